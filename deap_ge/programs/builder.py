"""Make a program from Python."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import InputError, require_at_least
from .instructions import ARITY, CALLS, INSTRUCTION, ConstantKind, Function
from .program import Program
from .table import OPERATORS, Op, operator_named

_ARITIES = ARITY.tolist()


class Builder:
    """Collects instructions. Each method gives the place of a result, for later ones to use.

    Example:
        >>> builder = Builder()
        >>> total = builder.apply("+", builder.input(0), builder.constant(2))
        >>> str(builder.build(builder.apply("sin", total)))
        'sin(x0 + 2.0)'
    """

    def __init__(self) -> None:
        self._code: list[tuple[int, int, int, int, float]] = []
        self._functions: list[Function] = []

    def input(self, column: int) -> int:
        """Read a column, counted from 0."""
        require_at_least("a column's number", column, 0, 2**31 - 1)
        return self._append(Op.INPUT, column)

    def constant(self, value: float, kind: int = ConstantKind.WRITTEN) -> int:
        """A number, whose `ConstantKind` says whether it may be fitted."""
        require_at_least("a constant's kind", kind, ConstantKind.FIXED.value, 2**31 - 1)
        return self._append(Op.CONSTANT, kind, value=float(value))

    def apply(self, operator: str | Op | Function, *operands: int) -> int:
        """Apply an operator, given by name, sign or opcode, or a user's function."""
        if isinstance(operator, Function):
            if operator not in self._functions:
                self._functions.append(operator)
            name, code, arity = operator.name, operator.code, operator.arity
            value = self._functions.index(operator)
        else:
            row = operator_named(
                operator if isinstance(operator, str) else Op(operator).name.lower()
            )
            name, code, arity, value = row.name, row.code, row.arity, 0
        if len(operands) != arity:
            raise InputError(f"{name} takes {arity} operands, not {len(operands)}")
        self._check(operands)
        return self._append(code, *operands, value=value)

    def include(self, program: Program, inputs: Mapping[int, int] | None = None) -> list[int]:
        """Copy a whole program in, and give the places of its outputs.

        `inputs` maps columns to the places of earlier results, which it then reads instead.
        """
        inputs = inputs or {}
        self._check(tuple(inputs.values()))
        places: list[int] = []
        for op, a, b, c, value in program.code.tolist():
            if op == Op.INPUT:
                places.append(inputs[a] if a in inputs else self.input(a))
            elif op == Op.CONSTANT:
                places.append(self.constant(value, a))
            elif op == Op.OUTPUT:
                places.append(places[a])
            elif op in CALLS:
                function = program.functions[int(value)]
                operands = [places[place] for place in (a, b, c)[: function.arity]]
                places.append(self.apply(function, *operands))
            else:
                operands = [places[place] for place in (a, b, c)[: OPERATORS[op].arity]]
                places.append(self._append(op, *operands))
        return places[-program.outputs :]

    def build(self, *outputs: int) -> Program:
        """The program with these outputs, less whatever they do not need."""
        if not outputs:
            raise InputError("a program needs at least one output")
        self._check(outputs)
        new_places = {place: i for i, place in enumerate(self._needed_by(outputs))}
        code: list[tuple[Any, ...]] = []
        for op, a, b, c, value in map(self._code.__getitem__, new_places):
            fields, arity = (a, b, c), _ARITIES[op]
            code.append((op, *map(new_places.get, fields[:arity]), *fields[arity:], value))
        if len(outputs) > 1:
            code += [(Op.OUTPUT, new_places[place], 0, 0, 0.0) for place in outputs]
        return Program(np.array(code, INSTRUCTION), self._functions)

    def _needed_by(self, outputs: tuple[int, ...]) -> list[int]:
        """Found in Python, so that loading a model needs no kernel."""
        needed: set[Any] = set(outputs)
        for place in range(max(outputs), -1, -1):
            if place in needed:
                instruction = self._code[place]
                needed.update(instruction[1 : 1 + _ARITIES[instruction[0]]])
        return sorted(needed)

    def _check(self, places: tuple[int, ...]) -> None:
        for place in places:
            if not isinstance(place, int | np.integer) or not 0 <= place < len(self._code):
                raise InputError(f"there is no earlier result at place {place!r}")

    def _append(self, op: Op, a: int = 0, b: int = 0, c: int = 0, *, value: float = 0.0) -> int:
        self._code.append((op, a, b, c, value))
        return len(self._code) - 1
