"""Lexicase selection."""

from dataclasses import dataclass

import numpy as np

from ..contracts import Population, Run, Selection
from ..errors import InputError
from ..kernels import FloatArray, IntArray, below, helper, kernel, natural, new_stream

_CASES_A_BLOCK = 8


@dataclass(frozen=True, kw_only=True)
class Lexicase(Selection):
    """Each parent is what remains after keeping the best on one case after another, shuffled.

    Attributes:
        epsilon: How far from a case's best an error may be. 0 is plain lexicase; `"auto"` is
            ε-lexicase, with each case's median absolute deviation over the finite errors.
            `"real"` is `"auto"` on the cases whose errors are not all whole numbers, and 0 on
            the others.
    """

    epsilon: float | str = 0.0

    def __post_init__(self) -> None:
        epsilon = self.epsilon
        if not (epsilon in ("auto", "real") if isinstance(epsilon, str) else epsilon >= 0):
            raise InputError(f"epsilon must be 'auto', 'real' or at least 0, not {epsilon!r}")

    def reads_cases(self, run: Run) -> bool:
        return True

    def batch(self, population: Population, k: int, seed: int) -> IntArray:
        by_case = _transposed(np.ascontiguousarray(population.case_errors, np.float64))
        if isinstance(self.epsilon, str):
            tolerance = _median_deviations(np.sort(by_case, axis=1))
            if self.epsilon == "real":
                tolerance[~(by_case > np.floor(by_case)).any(axis=1)] = 0
        else:
            tolerance = np.full(len(by_case), float(self.epsilon))
        return lexicase(by_case, tolerance, k, seed)


@kernel
def _transposed(errors: FloatArray) -> FloatArray:
    """A few cases at a time, since rows that are a power of two long crowd each other's cache."""
    size, n_cases = errors.shape
    by_case = np.empty((n_cases, size))
    for first in range(0, n_cases, _CASES_A_BLOCK):
        for row in range(size):
            for case in range(first, min(first + _CASES_A_BLOCK, n_cases)):
                by_case[natural(case), row] = errors[row, natural(case)]
    return by_case


@kernel
def _median_deviations(ordered: FloatArray) -> FloatArray:
    """The median absolute deviation of each sorted row's finite values, or 0 if it has none."""
    deviations = np.zeros(len(ordered))
    for case in range(len(ordered)):
        errors = ordered[case]
        first, count = _finite_from(errors, 0.0)
        if count:
            median = errors[first + (count - 1) // 2] / 2 + errors[first + count // 2] / 2
            first, count = _finite_from(errors, median)
            near = errors[first : first + count]
            lower, upper = (
                _reach(near, median, (count + 1) // 2),
                _reach(near, median, count // 2 + 1),
            )
            deviations[case] = lower / 2 + upper / 2
    return deviations


@helper
def _finite_from(ordered: FloatArray, centre: float) -> tuple[int, int]:
    """The first of the values whose distance from the centre is finite, and their number."""
    first, stop = 0, len(ordered)
    while first < stop and not abs(ordered[first] - centre) < np.inf:
        first += 1
    while first < stop and not abs(ordered[stop - 1] - centre) < np.inf:
        stop -= 1
    return first, stop - first


@helper
def _reach(ordered: FloatArray, centre: float, count: int) -> float:
    """The least distance from the centre within which there are so many values."""
    least = np.inf
    for first in range(len(ordered) - count + 1):
        down, up = centre - ordered[first], ordered[natural(first + count - 1)] - centre
        farther = down if down > up else up
        least = farther if farther < least else least
    return least


@kernel
def lexicase(by_case: FloatArray, tolerance: FloatArray, k: int, seed: int) -> IntArray:
    """k winners, given a row of errors and a tolerance for each case."""
    stream = new_stream(seed)
    n_cases, size = by_case.shape
    cases, pool = np.empty(n_cases, np.int64), np.empty(size, np.int64)
    for case in range(n_cases):
        cases[case] = case
    winners = np.empty(k, np.int64)
    for winner in range(k):
        for row in range(size):
            pool[row] = row
        remaining, turn = size, 0
        while remaining > 1 and turn < n_cases:
            drawn = turn + below(stream, n_cases - turn)
            case = cases[drawn]
            cases[drawn], cases[turn] = cases[turn], case
            errors, best = by_case[case], np.inf
            for i in range(remaining):
                error = errors[natural(pool[i])]
                best = error if error < best else best
            kept, most = 0, best + tolerance[case]
            for i in range(remaining):
                pool[natural(kept)] = row = pool[i]
                kept += int(errors[natural(row)] <= most)
            remaining, turn = kept, turn + 1
        winners[winner] = pool[below(stream, remaining)]
    return winners
