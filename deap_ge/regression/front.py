"""The front of size against error."""

import numpy as np

from ..kernels import FloatArray, IntArray
from ..operators import front_ranks


def front_rows(costs: FloatArray) -> IntArray:
    """The rows of costs that no other dominates, in the order of their costs.

    Of equal rows it gives the first, and it leaves out those that are not finite.

    Example:
        >>> front_rows(np.array([[5, 0.1], [3, 0.2], [4, 0.2], [3, 0.2], [1, np.nan]])).tolist()
        [1, 0]
    """
    rows = np.flatnonzero(np.isfinite(costs).all(axis=1))
    if costs.shape[1] == 2:  # in the order of the first, each must beat all before it on the second
        rows = rows[np.lexsort((costs[rows, 1], costs[rows, 0]))]
        least, is_better = np.minimum.accumulate(costs[rows, 1]), np.ones(len(rows), np.bool_)
        is_better[1:] = least[1:] < least[:-1]
        return rows[is_better]
    rows = rows[front_ranks(costs[rows]) == 0]
    rows = rows[np.lexsort(costs[rows].T[::-1])]
    is_new = np.ones(len(rows), np.bool_)
    is_new[1:] = (costs[rows[1:]] != costs[rows[:-1]]).any(axis=1)
    return np.asarray(rows[is_new])
