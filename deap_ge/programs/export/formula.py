"""A program as a line of text for people to read."""

import math
from collections.abc import Sequence

from ...errors import InputError
from ..instructions import Function
from ..reading.names import column_text
from ..table import Operator
from .printer import Printable, Printer, Text, call, signed


def formula(
    program: Printable, names: Sequence[str] | None, digits: int | None, wholes: bool = False
) -> str:
    """Python's notation, with a step such as `t1 = x0 + 1.0;` for each result used twice.

    `InfixReader.read` reads it back. With `wholes`, 3.0 is written 3 even if all digits are kept.
    """
    if names is None:
        names = [f"x{column}" for column in range(max(program.inputs, default=0) + 1)]
    elif (last := max(program.inputs, default=-1)) >= len(names):
        raise InputError(f"the formula reads x{last}, but only {len(names)} columns have names")
    steps, outputs = _FormulaPrinter(names, digits, wholes).listing(program)
    result = outputs[0] if len(outputs) == 1 else f"[{', '.join(outputs)}]"
    return "; ".join([*(f"{name} = {text}" for name, text in steps), result])


class _FormulaPrinter(Printer):
    def __init__(self, names: Sequence[str], digits: int | None, wholes: bool) -> None:
        super().__init__([column_text(name) for name in names])
        self._digits, self._wholes = digits, wholes

    def number(self, value: float) -> Text:
        if not math.isfinite(value):
            return signed(f"{'-' * (value < 0)}np.{abs(value)}")
        if value == math.pi and "pi" not in self.inputs:
            return Text("pi")
        if self._digits is not None:
            return signed(f"{value:.{self._digits}g}")
        return signed(repr(value).removesuffix(".0") if self._wholes and value else repr(value))

    def operation(self, operator: Operator, operands: list[Text]) -> Text:
        if operator.symbol:
            return self.infix(operator.symbol, operands)
        return call(operator.infix_name, operands)

    def function(self, function: Function, operands: list[Text]) -> Text:
        return call(function.name, operands)

    def temporary(self, number: int) -> str:
        name = super().temporary(number)
        while name in self.inputs:
            name += "_"
        return name
