"""Tests that compare samples of runs."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats

from ..errors import InputError, require_choice, require_probability
from .normality import lilliefors_tail

_FEWEST_FOR_LILLIEFORS = 4


def lilliefors(sample: ArrayLike) -> float:
    """The p-value of Lilliefors' test that a sample is normal, from 0.001 to 0.99.

    It comes from a seeded simulation of 100,000 normal samples.
    It is NaN where the test does not apply: to fewer than four values, equal values or infinities.
    """
    values = _sample(sample)
    if len(values) < _FEWEST_FOR_LILLIEFORS or not np.isfinite(values).all() or not np.ptp(values):
        return np.nan
    # The test ignores scale, and the squares of huge errors would overflow.
    return float(np.clip(lilliefors_tail(values / np.abs(values).max()), 0.001, 0.99))


def mann_whitney(first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p-value of the Mann-Whitney U test, corrected for ties.

    Infinities rank as the extremes that they are. Samples of one repeated value give 1.
    """
    a, b = _ranked(first, second)
    if (a == a[0]).all() and (b == a[0]).all():
        return 1.0
    return float(stats.mannwhitneyu(a, b, alternative="two-sided").pvalue)


def vargha_delaney(first: ArrayLike, second: ArrayLike) -> float:
    """Vargha and Delaney's A: the chance that a value of `first` exceeds one of `second`.

    A tie counts as half, so 0.5 is no effect.
    """
    a, b = _ranked(first, second)
    return float((a.mean() - (len(a) + 1) / 2) / len(b))


def compare_methods(
    runs: pd.DataFrame,
    value: str,
    by: str = "method",
    within: str | Sequence[str] = (),
    alpha: float = 0.05,
) -> pd.DataFrame:
    """Test each pair of methods by Mann-Whitney, with Bonferroni's correction.

    Args:
        runs: One row for each run, as in `Results.runs`.
        value: The column to compare.
        by: The column that names the methods.
        within: Columns, such as the problem, whose groups are tested and corrected apart.
        alpha: The chance of any false finding in a group.

    Returns:
        A row for each group and pair: the `within` columns, `first`, `second`, `first_median`,
        `second_median`, `p`, `p_adjusted`, `significant` and Vargha and Delaney's `a12`.
    """
    keys = [within] if isinstance(within, str) else list(within)
    for column in (value, by, *keys):
        require_choice("column", column, runs.columns)
    if by in (value, *keys):
        raise InputError(f"{by!r} names the methods, so it cannot also be `value` or in `within`")
    require_probability("alpha", alpha)
    rows = []
    for labels, group in runs.groupby(keys, sort=False, dropna=False) if keys else [((), runs)]:
        pairs = list(combinations(group.groupby(by, sort=False, dropna=False)[value], 2))
        for (first, a), (second, b) in pairs:
            p = mann_whitney(a, b)
            adjusted = min(1.0, p * len(pairs))
            test = p, adjusted, adjusted < alpha, vargha_delaney(a, b)
            rows.append((*labels, first, second, a.median(), b.median(), *test))
    names = ["first", "second", "first_median", "second_median", "p", "p_adjusted"]
    return pd.DataFrame(rows, columns=[*keys, *names, "significant", "a12"])


def _sample(sample: ArrayLike) -> NDArray[np.float64]:
    values = np.asarray(sample, dtype=np.float64)
    if values.ndim != 1 or not len(values):
        raise InputError("a sample must be a flat sequence of at least one number")
    if np.isnan(values).any():
        raise InputError("a sample holds NaN, which has no rank; drop it or make it an infinity")
    return values


def _ranked(first: ArrayLike, second: ArrayLike) -> list[NDArray[np.float64]]:
    a, b = _sample(first), _sample(second)
    return np.split(stats.rankdata(np.concatenate([a, b])), [len(a)])
