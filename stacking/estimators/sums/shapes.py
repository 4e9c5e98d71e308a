"""Checks of an evolved term: that enough rows take each branch, and that it is monotone."""

import math

import numpy as np

from deap_ge.kernels import FloatArray
from deap_ge.programs import Builder, Columns, Op, Program

MONOTONE_OPERATORS = ("add", "mul", "max", "min", "psqrt", "square")

_BENDS = (Op.MIN, Op.MAX, Op.ABS, Op.PSQRT, Op.GDIV, Op.PDIV, Op.PLOG)
_GDIV_GUARD = 0.001


def rows_for_a_bend(rows: int) -> float:
    return math.sqrt(rows)


def has_rows_behind_each_bend(program: Program, columns: Columns) -> bool:
    """Whether each `min`, `max` and protected operator takes each branch often, or never."""
    needed = rows_for_a_bend(columns.rows)
    for op, a, b, _, _ in program.code.tolist():
        if op not in _BENDS:
            continue
        side = part(program, b if op in (Op.GDIV, Op.PDIV) else a)(columns)
        if op in (Op.MIN, Op.MAX):
            side = side - part(program, b)(columns)
        elif op in (Op.GDIV, Op.PDIV):
            side = np.where(np.abs(side) > _GDIV_GUARD * (op == Op.GDIV), 1, -1)
        if any(0 < np.count_nonzero(branch) < needed for branch in (side < 0, side > 0)):
            return False
    return True


def is_monotone(program: Program, least: FloatArray) -> bool:
    """Whether it can be shown never to fall as an input rises, from these least values up."""
    lows: list[float] = []  # the least value of each result
    fixed: list[bool] = []
    for op, a, b, _, value in program.code.tolist():
        if op in (Op.INPUT, Op.CONSTANT):
            lows.append(float(least[a]) if op == Op.INPUT else value)
            fixed.append(op == Op.CONSTANT)
            continue
        b = a if op in (Op.SQUARE, Op.PSQRT) else b
        x, y = lows[a], lows[b]
        if op in (Op.ADD, Op.MIN, Op.MAX):
            low = x + y if op == Op.ADD else min(x, y) if op == Op.MIN else max(x, y)
        elif op in (Op.MUL, Op.SQUARE, Op.PSQRT) and min(x, y) >= 0:
            low = math.sqrt(x) if op == Op.PSQRT else x * y
        elif op == Op.SUB and fixed[b]:  # this and the next come from rescaling
            low = x - y
        elif op == Op.DIV and fixed[b] and y > 0:
            low = x / y
        else:
            return False
        lows.append(low)
        fixed.append(fixed[a] and fixed[b])
    return True


def part(program: Program, place: int) -> Program:
    """The formula of one of a program's results."""
    builder = Builder()
    builder.include(program)
    return builder.build(place)
