"""Find the powers in a formula's products: set them free, fit them, and round them.

This takes the place of a search through all the ways to multiply and divide the columns.
"""

from collections.abc import Collection, Sequence
from fractions import Fraction

import numpy as np

from ...kernels import FloatArray, kernel
from ...programs import Op
from ..algebra.fitting import Linearised
from ..algebra.form import (
    BRACKETS,
    Base,
    Call,
    Number,
    Sum,
    Term,
    is_free,
    is_group,
    product,
    rebuilt,
    total,
)
from ..algebra.tape import FREEDOM, KIND, NUMBER, WEIGHT, with_numbers
from .length import power_length

_GREATEST, _NEARLY = 8, 0.01


def loosened(
    formula: Sum, columns: Sequence[int], is_deep: bool = True, within: int | None = None
) -> Sum:
    """A formula in which each term with a free weight has a free power of each of these columns.

    Unless it `is_deep`, only the terms of the outermost sum do.
    """
    terms = []
    for weight, factors in formula:
        powers: dict[Base, Number] = {}
        if is_free(weight) and (factors or within not in (Op.SIN, Op.COS)):
            powers = dict.fromkeys(columns, 0.0)
            if within == Op.LOG and factors:  # else a power could stand in for the weight outside
                powers.pop(factors[0][0], None)
        for base, power in factors:
            if isinstance(base, Call) and is_deep:
                base = Call(base.op, loosened(base.inner, columns, True, base.op))
            powers[base] = powers.get(base, 0) + power
        terms.append(Term(weight, tuple(powers.items())))
    return tuple(terms)


def roundings(formula: Sum, near: Linearised) -> list[Sum]:
    """The formula with its free powers rounded to whole numbers, and to halves if that differs.

    The best determined is rounded first, and the other numbers move to make up for it.
    """
    steps = near.tape[near.tape[:, FREEDOM] > 0]
    is_power = steps[:, KIND] != WEIGHT
    covariance = np.ascontiguousarray(near.covariance()[np.ix_(is_power, is_power)])
    powers = np.tile(steps[is_power, NUMBER], (2, 1))
    _round_in_turn(powers, covariance)
    found = []
    for row in powers[: 2 - np.array_equal(*powers)]:
        if (np.abs(row) <= _GREATEST).all():
            numbers = steps[:, NUMBER].astype(object)
            numbers[is_power] = [Fraction(p) if p % 1 else int(p) for p in row.tolist()]
            found.append(rebuilt(with_numbers(formula, numbers.tolist())))
    return found


@kernel
def _round_in_turn(powers: FloatArray, covariance: FloatArray) -> None:
    """Round the first row to whole numbers and the second to halves. Both arrays are changed."""
    count = len(covariance)
    is_left = np.empty(count, np.bool_)
    for j in range(count):
        is_left[j] = True
    for _ in range(count):
        i = -1
        for j in range(count):
            if is_left[j] and (i < 0 or covariance[j, j] < covariance[i, i]):
                i = j
        is_left[i] = False
        for row in range(2):
            target = np.rint(powers[row, i] * (row + 1)) / (row + 1)
            for j in range(count):
                if is_left[j] and covariance[i, i] > 0:
                    powers[row, j] += (
                        (target - powers[row, i]) * covariance[i, j] / covariance[i, i]
                    )
            powers[row, i] = target
        for j in range(count):
            for k in range(count * (is_left[j] and covariance[i, i] > 0)):
                covariance[j, k] -= covariance[i, j] * covariance[i, k] / covariance[i, i]


def nearly_whole_rounded(formula: Sum) -> Sum:
    """The formula with only those free powers rounded that are all but whole already."""

    def tidy(power: Number) -> Number:
        return round(power) if abs(float(power) - round(power)) < _NEARLY else power

    return rebuilt(formula, lambda t: Term(t.weight, tuple((b, tidy(p)) for b, p in t.factors)))


def balanced(formula: Sum, positive: Collection[int], for_print: bool = False) -> Sum:
    """The same formula, with factors moved into or out of brackets wherever that shortens it.

    `for_print`, it also clears a term such as 1/x out of brackets that divide.
    """

    def balance(term: Term) -> Term:
        outer = {base: power for base, power in term.factors if not is_group(base)}
        groups = []
        for base, power in term.factors:
            if isinstance(base, Call) and base.op == BRACKETS:
                inner = _moved(base.inner, power, outer, positive, for_print and power < 0)
                groups.append((Call(BRACKETS, inner), power))
        return Term(term.weight, (*outer.items(), *groups))

    return rebuilt(formula, balance)


def factored(formula: Sum, positive: Collection[int]) -> Sum:
    """The same formula, with what its terms have in common in front of brackets."""
    terms = tuple(term for term in formula if term.factors)
    outer: dict[Base, Number] = {}
    inner = _moved(terms, 1, outer, positive) if len(terms) > 1 else terms
    if not outer:
        return formula
    weight = 1.0 if all(is_free(term.weight) for term in terms) else 1
    whole = product(weight, [*outer.items(), (Call(BRACKETS, inner), 1)])
    return total([whole, *(term for term in formula if not term.factors)])


def _moved(
    inner: Sum,
    power: Number,
    outer: dict[Base, Number],
    positive: Collection[int],
    clears: bool = False,
) -> Sum:
    """The terms in brackets, less what is better added to the `outer` powers."""
    rows = [dict(term.factors) for term in inner]
    for base in dict.fromkeys(base for row in rows for base in row):
        own, outside = [row.get(base, 0) for row in rows], outer.get(base, 0)
        if any(map(is_free, [*own, outside, power])) or (power % 1 and base not in positive):
            continue
        lengths = {
            k: sum(2 + power_length(p) for p in (outside + power * k, *(p - k for p in own)) if p)
            for k in dict.fromkeys([0, *own])
        }
        if clears and any(row.get(base) and max(row.values()) <= 0 for row in rows):
            lengths[min(own)] -= 2.1
        if shift := min(lengths, key=lambda k: round(lengths[k], 6)):
            outer[base] = outside + power * shift
            for row, each in zip(rows, own, strict=True):
                row[base] = each - shift
    return total(product(term.weight, row.items()) for term, row in zip(inner, rows, strict=True))
