"""Levenshtein's edit distance."""

import numpy as np

from .arrays import FloatArray, IntArray
from .batches import Ragged
from .jit import kernel
from .uncompiled import or_plain


def edit_distances(first: Ragged, second: Ragged) -> FloatArray:
    """From each int32 row of `first` to the same row of `second`, or to its only row."""
    if len(second) not in (1, len(first)):
        raise ValueError(f"cannot pair {len(first)} rows with {len(second)}")
    return _distances(first.values, first.offsets, second.values, second.offsets)


@kernel
def _edit_distances(
    items: IntArray, offsets: IntArray, targets: IntArray, target_offsets: IntArray
) -> FloatArray:
    distances = np.empty(len(offsets) - 1)
    to_prefix = np.empty(len(targets) + 1, np.int64)  # from the items read so far
    for row in range(len(distances)):
        other = min(row, len(target_offsets) - 2)
        target = targets[target_offsets[other] : target_offsets[other + 1]]
        for j in range(len(target) + 1):
            to_prefix[j] = j
        for item in items[offsets[row] : offsets[row + 1]]:
            diagonal = to_prefix[0]
            left = to_prefix[0] = diagonal + 1
            for j in range(len(target)):
                above = to_prefix[j + 1]
                left = min(left + 1, min(above + 1, diagonal + (item != target[j])))
                to_prefix[j + 1], diagonal = left, above
        distances[row] = to_prefix[len(target)]
    return distances


def _with_numpy(
    items: IntArray, offsets: IntArray, targets: IntArray, target_offsets: IntArray
) -> FloatArray:
    distances = np.empty(len(offsets) - 1)
    for row in range(len(distances)):
        other = min(row, len(target_offsets) - 2)
        target = targets[target_offsets[other] : target_offsets[other + 1]]
        # Less its prefix's length, a distance gains nothing by an insertion: a running minimum.
        excess = np.zeros(len(target) + 1, np.int64)
        for item in items[offsets[row] : offsets[row + 1]].tolist():
            changed = excess[:-1] - (target == item)
            excess += 1
            np.minimum(excess[1:], changed, out=excess[1:])
            np.minimum.accumulate(excess, out=excess)
        distances[row] = excess[-1] + len(target)
    return distances


_distances = or_plain(_edit_distances, _with_numpy, most=1_000_000)
