"""Make a fitted formula as plain as the data allow."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ...programs import Op
from ..algebra.form import (
    BRACKETS,
    Call,
    Factor,
    Number,
    Sum,
    Term,
    freed,
    is_free,
    is_group,
    led_by,
    multiplied,
    product,
    rebuilt,
    scaled,
)
from ..algebra.numbers import near
from ..algebra.tape import FREEDOM, KIND, NUMBER, WEIGHT, with_numbers
from .archive import Archive, Entry
from .powers import balanced, factored
from .sites import sites_of, with_factors

# A snap may cost this many nats at most, which is a move of three and a half standard errors.
_MAX_RISE = 6.0
# Any number is near a simple one. So a weight is snapped to 1 only if it is known to one part in so
# many, and it must be known better for a number that is less simple.
_LEAST_PRECISION = 15
_MAX_REGAUGED = 30  # items; a longer formula is no law, and keeps its brackets as they are
_ODD, _EVEN = (Op.SIN, Op.TANH, Op.ARCTAN, Op.ARCSIN), (Op.COS, Op.ABS)


def finished(archive: Archive, entry: Entry, positive: Collection[int]) -> Entry:
    """The shortest description among the ways to write a formula and to snap its numbers."""
    count, formula = archive.fitter.count, entry.fit.formula
    forms = [formula]
    if entry.description.size <= _MAX_REGAUGED:
        if (shorter := factored(formula, positive)) != formula:
            forms.append(shorter)
        forms += list(_other_leads(forms[-1]))[:4]
    entries = [entry, *(archive.judge(form, 3) for form in forms[1:])]
    best = min((snapped(archive, each) for each in entries if each), key=lambda e: e.score(count))
    plain = balanced(rebuilt(best.fit.formula, _with_plain_signs), positive, for_print=True)
    entries = [archive.judge(form, 2) for form in dict.fromkeys([plain, factored(plain, positive)])]
    same = [each for each in entries if each and count * (each.misfit - best.misfit) < 0.1]
    if not same:
        return best
    shortest = min(same, key=lambda each: each.nats)
    return replace(shortest, nats=min(shortest.nats, best.nats))


def without_roots_of_squares(archive: Archive, entry: Entry, positive: Collection[int]) -> Entry:
    """√(u²) as u or −u, if u keeps its sign on the rows. A search for y² leaves such roots."""

    def opened(term: Term) -> Term:
        factors: list[Factor] = []
        for base, power in term.factors:
            lone = base.inner[0] if isinstance(base, Call) and len(base.inner) == 1 else None
            if lone and is_group(base) and all(own * power % 1 == 0 for _, own in lone.factors):
                factors += [(each, own * power) for each, own in lone.factors]
                base = Call(BRACKETS, (Term(lone.weight),))
            factors.append((base, power))
        return Term(term.weight, tuple(factors))

    formula, count = entry.fit.formula, archive.fitter.count
    if (plain := rebuilt(formula, opened)) != rebuilt(formula):
        other = archive.judge(freed(plain), 20, 0.001 / count, is_rough=True)
        if other and count * (other.misfit - entry.misfit) < 0.1:
            return finished(archive, other, positive)
    return entry


def snapped(archive: Archive, entry: Entry) -> Entry:
    """Fix numbers at simple values, the likeliest first, while the fit stays as good."""
    fitter, refusals = archive.fitter, 0
    while True:
        formula = entry.fit.formula
        for _, place, value in sorted(_snaps(archive, formula), reverse=True)[:2]:
            numbers: list[Number] = entry.fit.numbers.tolist()
            numbers[place] = value
            other = archive.judge(with_numbers(formula, numbers), 10, 0.01 / fitter.count)
            if other and fitter.count * (other.misfit - entry.misfit) < _MAX_RISE:
                entry = other
                break
            refusals += 1
        else:
            return entry
        if refusals > 4:
            return entry


def _snaps(archive: Archive, formula: Sum) -> Iterator[tuple[float, int, Number]]:
    """For each free number that has one, its best simple value and the nats that this saves."""
    fitter = archive.fitter
    linear = fitter.linearised(formula)
    variance = linear.errors @ linear.errors / fitter.count + 1e-20 * fitter.variance
    errors = np.sqrt(variance * linear.covariance().diagonal()) + 1e-300
    steps = linear.tape[linear.tape[:, FREEDOM] > 0]
    for place, (step, error) in enumerate(zip(steps.tolist(), errors.tolist(), strict=True)):
        value, precision = step[NUMBER], abs(step[NUMBER]) / error
        if not 0 < precision < 1e150:
            continue
        if step[KIND] != WEIGHT:
            options: list[tuple[Number, float]] = [(round(value), 0.0)]
            options += [(Fraction(round(k * value), k), k - 1.0) for k in (2, 3, 4)]
        else:
            options = [o for o in near(value) if precision > _LEAST_PRECISION * math.exp(o[1])]
        for target, length in options:
            rise = min(abs(value - target) / error, 1e9) ** 2 / 2
            if rise < _MAX_RISE and (saving := math.log(precision) + 0.5 - length - rise) > 0:
                yield saving, place, target


def _other_leads(formula: Sum) -> Iterator[Sum]:
    """The formula with another term of some brackets as the one whose weight is ±1."""
    for site in sites_of(formula).terms:
        [term] = site.terms
        for place, (base, power) in enumerate(term.factors if is_free(term.weight) else ()):
            if isinstance(base, Call) and base.op == BRACKETS and not is_free(power):
                for lead in (i for i, each in enumerate(base.inner) if is_free(each.weight)):
                    scale, group = led_by(base.inner, lead, power)
                    rescaled = Term(term.weight * scale, term.factors)
                    yield site.put([with_factors(rescaled, place, (group, power))])


def _with_plain_signs(term: Term) -> Term:
    """Take minus signs out of odd and even functions, and whole turns out of phases."""
    weight, factors = term.weight, []
    for base, power in term.factors:
        if isinstance(base, Call) and power % 1 == 0:
            inner, is_odd = base.inner, base.op in (*_ODD, BRACKETS)
            is_negative = all(each.weight < 0 for each in inner if each.factors or not base.op)
            is_turned = base.op == BRACKETS and weight < 0 and power % 2
            if (is_odd or base.op in _EVEN) and (
                is_negative or (is_turned and any(each.weight < 0 for each in inner))
            ):
                inner, weight = scaled(inner, -1), -weight if is_odd and power % 2 else weight
            if base.op == Op.LOG and weight < 0 and power == 1 and _is_quotient(inner):
                inner, weight = multiplied((inner, -1)), -weight
            if base.op in (Op.SIN, Op.COS):
                inner = tuple(_within_a_turn(each) for each in inner)
            base = Call(base.op, inner)
        factors.append((base, power))
    return product(weight, factors)


def _is_quotient(inner: Sum) -> bool:
    return len(inner) == 1 and any(power < 0 for _, power in inner[0].factors)


def _within_a_turn(term: Term) -> Term:
    is_phase = not term.factors and is_free(term.weight) and math.isfinite(term.weight)
    return Term(math.remainder(term.weight, math.tau)) if is_phase else term
