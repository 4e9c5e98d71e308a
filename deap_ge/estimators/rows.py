"""The rows that an estimator learns from, each once and with its weight."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..kernels import FloatArray, IntArray
from ..regression.examples import finite_numbers

# Greater whole weights, such as the populations of towns, would pass for evidence and overfit.
_MAX_REPEATS = 4


@dataclass(frozen=True, eq=False)
class Rows:
    """Distinct rows in a fixed order, so that a weight of 2 and a repeated row are the same.

    Attributes:
        y: The targets, or the numbers of the classes.
        weights: All above 0.
        count: How many examples they are worth as evidence.
    """

    X: FloatArray
    y: NDArray[Any]
    weights: FloatArray
    count: float

    @classmethod
    def of(cls, X: FloatArray, y: NDArray[Any], sample_weight: ArrayLike | None) -> Self:
        """Small whole weights count examples. Others are relative, and are worth Kish's size."""
        given = np.ones(len(y)) if sample_weight is None else _checked(sample_weight, len(y))
        is_counts = (given % 1 == 0).all() and given[given > 0].mean() <= _MAX_REPEATS
        given = given if is_counts else given / given.max()
        count = given.sum() if is_counts else given.sum() ** 2 / np.square(given).sum()
        order = np.lexsort([y, *X.T[::-1]])  # `np.unique` would copy the table four times
        order = order[given[order] > 0]
        is_first = np.arange(len(order)) == 0
        for column in (*X.T, y):
            is_first[1:] |= column[order[1:]] != column[order[:-1]]
        rows = order[is_first]
        weights = np.asarray(np.bincount(is_first.cumsum() - 1, given[order]), np.float64)
        return cls(X[rows], y[rows], weights, float(count))

    def reweighted(self, factors: FloatArray) -> Self:
        """With other weights, which change what is minimised and not the amount of evidence."""
        return replace(self, weights=self.weights * factors)

    def drawn(self, most: int, seed: int) -> IntArray:
        """At most so many rows, each about as often as its weight says."""
        rng, size = np.random.default_rng(seed), max(min(round(self.count), most), 2)
        order = rng.permutation(len(self.y))
        ends = np.cumsum(self.weights[order])
        marks = (np.arange(size) + 0.5) * ends[-1] / size
        return np.sort(order[np.searchsorted(ends, marks)])


def _checked(sample_weight: ArrayLike, rows: int) -> FloatArray:
    weights = finite_numbers("sample_weight", np.asarray(sample_weight))
    if weights.shape not in [(), (rows,)]:
        raise InputError(
            f"sample_weight must have one number for each of the {rows:,} rows, but its shape is "
            f"{weights.shape}"
        )
    if (weights < 0).any():
        raise InputError(f"sample_weight must not be negative, but has {weights.min():g}")
    if not weights.any():
        raise InputError("sample_weight is zero for every row; some weight must be above zero")
    return np.broadcast_to(weights, rows)
