"""Lexicase selection."""

from dataclasses import dataclass

import numpy as np

from ..contracts import Population, Run, Selection
from ..errors import InputError
from ..kernels import FloatArray, IntArray, below, kernel, natural, new_stream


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
        by_case = np.ascontiguousarray(population.case_errors.T)
        if isinstance(self.epsilon, str):
            with np.errstate(invalid="ignore", over="ignore"):
                tolerance = _finite_median(np.abs(by_case - _finite_median(by_case)[:, None]))
            if self.epsilon == "real":
                tolerance[~(by_case > np.floor(by_case)).any(axis=1)] = 0
        else:
            tolerance = np.full(len(by_case), float(self.epsilon))
        return lexicase(by_case, tolerance, k, seed)


def _finite_median(rows: FloatArray) -> FloatArray:
    """The median of each row's finite values, or 0 if it has none. No value may be −∞."""
    ordered, size = np.sort(rows, axis=1), rows.shape[1]
    if size and np.isfinite(ordered[:, -1]).all():
        return ordered[:, (size - 1) // 2] / 2 + ordered[:, size // 2] / 2
    each, finite = np.arange(len(rows)), np.isfinite(rows).sum(axis=1)
    middle = ordered[each, (finite - 1) // 2] / 2 + ordered[each, finite // 2] / 2
    return np.where(finite > 0, middle, 0.0)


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
