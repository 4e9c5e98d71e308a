"""A formula that is to be spelled, and the ways in which each operator could make it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from ...programs import ARITY, Op, Program
from ...programs.instructions import CALLS
from ..algebra.form import BRACKETS, Base, Call, Sum
from ..algebra.reading import Atoms, read

Part = TypeVar("Part")
Goal: TypeAlias = tuple["Product", ...]  # their sum
Power: TypeAlias = tuple["int | Applied", float]
Operands: TypeAlias = Iterator[tuple[Goal, ...]]


class Applied(NamedTuple):
    """An operator or `BRACKETS`, with its operands. A user's function is known by its name."""

    op: int
    operands: tuple[Goal, ...]
    function: str = ""


class Product(NamedTuple):
    """A weight times powers of columns and of operations."""

    weight: float
    factors: tuple[Power, ...] = ()


ZERO, ONE = (Product(0.0),), (Product(1.0),)


def goal_of(formula: Sum, atoms: Atoms) -> Goal:
    """A normal form with plain floats for its numbers, and with its atoms opened."""
    return tuple(
        Product(float(weight), tuple((_opened(base, atoms), float(p)) for base, p in factors))
        for weight, factors in formula
    )


def _opened(base: Base, atoms: Atoms) -> int | Applied:
    if isinstance(base, Call):
        return Applied(base.op, (goal_of(base.inner, atoms),))
    if base < atoms.width:
        return base
    program, inner = atoms.programs[base - atoms.width], Atoms(atoms.width)
    code = program.code.tolist()
    op, *places, number = code[-1]
    parts = [
        Program.from_instructions(code[: i + 1], program.functions) for i in places[: ARITY[op]]
    ]
    name = program.functions[int(number)].name if op in CALLS else ""
    return Applied(op, tuple(goal_of(read(part, inner), inner) for part in parts), name)


def times(goal: Goal, scale: float) -> Goal:
    """A multiple of a goal."""
    return tuple(Product(scale * weight, factors) for weight, factors in goal)


def operands(op: int, goal: Goal, function: str = "") -> Operands:
    """Goals from which an operator makes this one. Some are idle, as the 1 of `1 × goal` is."""
    weight, factors = whole = (
        goal[0] if len(goal) == 1 else Product(1.0, ((Applied(BRACKETS, (goal,)), 1.0),))
    )
    base, power = factors[0] if len(factors) == 1 else (0, 0)
    if isinstance(base, Applied) and weight == power == 1:
        if (base.op, base.function) == (op, function):
            yield base.operands
        elif {base.op, op} == {Op.SIN, Op.COS}:
            yield (_shifted(base.operands[0], math.pi / 2 * (1 if op == Op.SIN else -1)),)
    if op in (Op.ADD, Op.SUB):
        sign = 1 if op == Op.ADD else -1
        yield from ((first, times(second, sign)) for first, second in _summands(goal))
    elif op == Op.MUL:
        for first, second in _multiplicands(whole, goal):
            yield from [(first, second), (second, first)]
    elif op == Op.DIV:
        yield from _quotients(whole)
        yield goal, ONE
    elif op == Op.NEG and any(each.weight < 0 for each in goal):
        yield (times(goal, -1),)
    elif factors:
        yield from _roots(op, whole)


def _product(weight: float, factors: Iterable[Power], power: float = 1) -> Goal:
    kept = tuple((base, own * power) for base, own in factors if own)
    base, own = kept[0] if len(kept) == 1 else (0, 0)
    if isinstance(base, Applied) and base.op == BRACKETS and own == abs(weight) == 1:
        return times(base.operands[0], weight)
    return (Product(weight, kept),)


def _shifted(goal: Goal, shift: float) -> Goal:
    level = shift + sum(weight for weight, factors in goal if not factors)
    return (*(each for each in goal if each.factors), *[Product(level)] * (abs(level) > 1e-9))


def _halves(parts: Sequence[Part]) -> Iterator[tuple[tuple[Part, ...], tuple[Part, ...]]]:
    """Cuts in two from the middle outwards, to keep trees low. Of few parts, also each alone."""
    for cut in sorted(range(1, len(parts)), key=lambda cut: abs(2 * cut - len(parts))):
        yield tuple(parts[:cut]), tuple(parts[cut:])
    for i in range(1, len(parts) - 1) if len(parts) <= 5 else ():
        yield (parts[i],), (*parts[:i], *parts[i + 1 :])


def _summands(goal: Goal) -> Iterator[tuple[Goal, Goal]]:
    for first, second in _halves(goal):
        yield from [(first, second), (second, first)]
    if len(goal) == 1 and abs(goal[0].weight) in (2, 3):
        once = times(goal, 1 / abs(goal[0].weight))
        yield once, times(once, abs(goal[0].weight) - 1)
    yield from [(goal, ZERO), (ZERO, goal)]


def _multiplicands(whole: Product, goal: Goal) -> Iterator[tuple[Goal, Goal]]:
    weight, factors = whole
    if weight != 1 and factors:
        yield (Product(weight),), _product(1.0, factors)
    if len(goal) > 1 and (lead := goal[0].weight) not in (0, 1):
        yield (Product(lead),), times(goal, 1 / lead)
    for first, second in _halves(sorted(factors, key=lambda factor: factor[1] % 1)):
        yield _product(weight, first), _product(1.0, second)
        if weight != 1:
            yield _product(1.0, first), _product(weight, second)
    for i, (base, power) in enumerate(factors):
        for part in sorted({1, power // 2} - {0}) if power > 1 and 4 * power % 1 == 0 else ():
            rest = (*factors[:i], (base, power - part), *factors[i + 1 :])
            yield _product(weight, rest), _product(1.0, [(base, part)])
    yield ONE, goal


def _quotients(whole: Product) -> Operands:
    weight, factors = whole.weight, [_as_divisor(factor) for factor in whole.factors]
    above = [factor for factor in factors if factor[1] > 0]
    if below := [factor for factor in factors if factor[1] < 0]:
        yield _product(weight, above), _product(1.0, below, -1)
        if weight not in (0, 1):
            yield _product(1.0, above), _product(1 / weight, below, -1)
        if len(below) > 1 or below[0][1] < -1:
            base, power = below[-1]
            part = max(power, -1)
            rest = [*above, *below[:-1], (base, power - part)]
            yield _product(weight, rest), _product(1.0, [(base, -part)])
    if 0 < abs(weight) < 1:
        yield _product(math.copysign(1, weight), whole.factors), (Product(1 / abs(weight)),)


def _as_divisor(factor: Power) -> Power:
    """exp(−a) as 1 / exp(a), for a grammar that has no minus sign."""
    base, power = factor
    if isinstance(base, Applied) and base.op == Op.EXP and all(w < 0 for w, _ in base.operands[0]):
        return Applied(base.op, (times(base.operands[0], -1),)), -power
    return factor


def _roots(op: int, whole: Product) -> Operands:
    """What a power, a square, a square root or a reciprocal would be taken of."""
    weight, factors = whole
    powers = [power for _, power in factors]
    if op == Op.SQRT and 0 < weight < 1e150 and all(p % 1 and 4 * p % 1 == 0 for p in powers):
        yield (_product(weight * weight, factors, 2),)
    elif op == Op.SQUARE and weight > 0 and all(power % 2 == 0 for power in powers):
        yield (_product(math.sqrt(weight), factors, 0.5),)
    elif op == Op.INV and weight and min(powers) < 0:
        yield (_product(1 / weight, factors, -1),)
    elif op == Op.POW and weight == 1 and len({abs(power) for power in powers}) == 1:
        top = max(powers)
        yield _product(1.0, [(base, power / top) for base, power in factors]), (Product(top),)
