"""Cut a stretch out of a row and graft another in: the one move behind ragged variation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import IntArray, copy_items
from .jit import helper, kernel


@kernel
def spans(offsets: IntArray, rows: IntArray) -> IntArray:
    """The start and the stop of each of these rows."""
    found = np.empty((len(rows), 2), np.int64)
    for i, row in enumerate(rows):
        if not 0 <= row < len(offsets) - 1:
            raise IndexError("row out of range")
        found[i, 0], found[i, 1] = offsets[row], offsets[row + 1]
    return found


@kernel
def splice(
    hosts: NDArray[Any],
    donors: NDArray[Any],
    width: int,
    offsets: IntArray,
    rows: IntArray,
    cuts: IntArray,
    grafts: IntArray,
    longest: int,
) -> tuple[NDArray[Any], IntArray]:
    """`Ragged.splice` on words, `width` to a value. It gives no offsets if a stretch is astray."""
    new_offsets, fits = np.zeros(len(rows) + 1, np.int64), np.empty(len(rows), np.bool_)
    n_hosts, n_donors = len(hosts) // width, len(donors) // width
    for i, row in enumerate(rows):
        if not (
            0 <= row < len(offsets) - 1
            and 0 <= offsets[row] <= cuts[i, 0] <= cuts[i, 1] <= offsets[row + 1] <= n_hosts
            and 0 <= grafts[i, 0] <= grafts[i, 1] <= n_donors
        ):
            return np.empty(0, hosts.dtype), new_offsets[:0]
        old = offsets[row + 1] - offsets[row]
        new = old - (cuts[i, 1] - cuts[i, 0]) + (grafts[i, 1] - grafts[i, 0])
        fits[i] = 0 < new <= max(longest, old)
        new_offsets[i + 1] = new_offsets[i] + (new if fits[i] else old)
    children = np.empty(new_offsets[-1] * width, hosts.dtype)
    for i, row in enumerate(rows):
        at, rest = new_offsets[i], offsets[row]
        if fits[i]:
            at = _copy(hosts, rest, cuts[i, 0], children, at, width)
            at = _copy(donors, grafts[i, 0], grafts[i, 1], children, at, width)
            rest = cuts[i, 1]
        _copy(hosts, rest, offsets[row + 1], children, at, width)
    return children, new_offsets


@helper
def _copy(
    source: NDArray[Any], start: int, stop: int, target: NDArray[Any], at: int, width: int
) -> int:
    copy_items(source, start * width, target, at * width, (stop - start) * width)
    return at + stop - start
