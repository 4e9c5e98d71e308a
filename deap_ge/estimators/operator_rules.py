"""Which operators an estimator's formulas may use, at what price, and inside which others."""

import math
from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from ..errors import InputError, require_at_least
from ..kernels import FloatArray, IntArray, kernel
from ..programs import ARITY, InfixReader, Op, Program, Programs, operator_named
from ..programs.instructions import CALLS, Code, longest, operand
from ..programs.reading.names import arities, signature
from ..programs.reading.reader import Functions

Operators: TypeAlias = Collection[str] | Mapping[str, float]
Nesting: TypeAlias = Mapping[str, Mapping[str, int]]

# A weighted sum needs these.
_ALWAYS = (Op.INPUT, Op.CONSTANT, Op.OUTPUT, Op.ADD, Op.SUB, Op.MUL, Op.NEG, *CALLS)
_NATS_A_POINT = 2.0  # about what one more function costs


class OperatorRules:
    """The settings `operators` and `nesting`, checked.

    Attributes:
        listed: The built-in operators that the user named; None if there is no such list.
        allowed: Those, and the ones that sums and the user's own functions need.
    """

    def __init__(
        self, operators: Operators | None, nesting: Nesting | None, functions: Functions | None
    ) -> None:
        self.listed: list[Op] | None = None
        self.allowed: frozenset[int] | None = None
        self._functions = dict(functions or {})
        # The user's functions are numbered after the opcodes.
        self._numbers = {name: len(Op) + i for i, name in enumerate(arities(functions))}
        self._nats = np.zeros(len(Op) + len(self._numbers))
        if operators is not None:
            prices = {self._number(name): price for name, price in _prices(operators).items()}
            self.listed = [Op(number) for number in sorted(prices) if number < len(Op)]
            self.allowed = frozenset([*_ALWAYS, *self.listed, *_used_by(self._functions)])
            self._nats[[op for op in Op if op not in self.allowed]] = math.inf
            self._nats[list(prices)] = [_NATS_A_POINT * (price - 1) for price in prices.values()]
        limits = [(self._number(a), self._number(b), most) for a, b, most in _limits(nesting)]
        self._limits = np.array(limits, np.int64).reshape(-1, 3)

    def __bool__(self) -> bool:
        return self.allowed is not None or len(self._limits) > 0

    def surcharges(self, programs: Programs) -> FloatArray:
        """The nats that each program's operators add; infinite if it breaks a rule."""
        code = programs.code.values
        numbers = code["op"].astype(np.int64)
        for place, function in enumerate(programs.functions):
            is_call = (code["op"] == function.code) & (code["value"] == place)
            numbers[is_call] = self._numbers.get(function.name, function.code)
        return _surcharges(code, numbers, programs.code.offsets, self._nats, self._limits)

    def surcharge(self, program: Program) -> float:
        """That of one program."""
        return float(self.surcharges(program.as_batch())[0])

    def _number(self, name: str) -> int:
        if name not in self._numbers:
            return operator_named(name).code
        if name not in self._functions:
            raise InputError(
                f"{name} is given as text, so formulas hold the operators that it is written "
                "with; name those in operators= and nesting="
            )
        return self._numbers[name]


def _prices(operators: Any) -> dict[str, float]:
    if isinstance(operators, str) or not isinstance(operators, Collection):
        example = '["/", "sin"] or {"/": 1, "sin": 3}'
        raise InputError(
            f"operators must be names or their prices, as {example}, not {operators!r}"
        )
    prices = operators if isinstance(operators, Mapping) else dict.fromkeys(operators, 1)
    for name, price in prices.items():
        if not (isinstance(price, Real) and 0 <= float(price) < math.inf):
            raise InputError(f"the price of {name} must be a number from 0 up, not {price!r}")
    return {name: float(price) for name, price in prices.items()}


def _limits(nesting: Any) -> Iterable[tuple[str, str, int]]:
    if nesting is None:
        return
    if not isinstance(nesting, Mapping) or not all(
        isinstance(v, Mapping) for v in nesting.values()
    ):
        example = '{"sin": {"sin": 0, "exp": 1}}'
        raise InputError(f"nesting must be a dict of dicts, such as {example}, not {nesting!r}")
    for outer, inners in nesting.items():
        for inner, most in inners.items():
            require_at_least(f"the nesting of {inner} in {outer}", most, 0, 2**31)
            yield outer, inner, most


def _used_by(functions: Functions) -> set[int]:
    """The operators in the functions that are given as text."""
    calls = [signature(key) for key, meaning in functions.items() if isinstance(meaning, str)]
    reader = InfixReader(["x"], functions)
    programs = [reader.read(f"{name}({', '.join(['x'] * len(names))})") for name, names in calls]
    return {op for program in programs for op in program.code["op"].tolist()}


@kernel
def _surcharges(
    code: Code, numbers: IntArray, offsets: IntArray, nats: FloatArray, limits: IntArray
) -> FloatArray:
    totals, depths = np.zeros(len(offsets) - 1), np.zeros(longest(offsets), np.int64)
    for row in range(len(totals)):
        start, stop = offsets[row], offsets[row + 1]
        program, operators = code[start:stop], numbers[start:stop]
        for i in range(len(program)):
            totals[row] += nats[operators[i]]
        for limit in range(len(limits)):
            outer, inner, most = limits[limit, 0], limits[limit, 1], limits[limit, 2]
            for i in range(len(program)):
                op, depth = operators[i], 0
                for which in range(ARITY[program[i]["op"]]):
                    depth = max(depth, depths[operand(program[i], which)])
                if op == outer and depth > most:
                    totals[row] = np.inf
                depths[i] = depth + (op == inner)
    return totals
