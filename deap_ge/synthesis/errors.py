"""How far a sequence is from the one that is wanted, in time linear in their lengths."""

import numpy as np

from ..kernels import FloatArray, IntArray, helper, natural
from .instructions import SPAN, stretch

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_BUCKETS = 1024
TALLIES = 2 * _BUCKETS + 1
_RECENT_BITS = 12
RECENT = 2 << _RECENT_BITS


@helper
def _mixed(key: np.uint64, item: float) -> np.uint64:
    bits = np.float64(item + 0.0).view(np.uint64)
    return (key ^ bits ^ (bits >> np.uint64(37))) * _MIXER + _MIXER


@helper
def digest(heap: FloatArray, value: float) -> float:
    """A number that tells a sequence from others."""
    (start, n), key = stretch(value), np.uint64(0)
    for i in range(n):
        key = _mixed(key, heap[natural(start + i)])
    return float(np.int64(key >> np.uint64(12)))


@helper
def _count(heap: FloatArray, value: float, change: int, floor: int, tally: IntArray) -> int:
    """Change the tally of each item and each pair of neighbours, counting from a floor.

    Gives how many of those tallies were above the floor.
    """
    (start, n), last, above = stretch(value), np.uint64(0), 0
    for i in range(n):
        key = _mixed(np.uint64(0), heap[natural(start + i)])
        alone = key >> np.uint64(54)
        pair = ((key ^ last) >> np.uint64(54)) + np.uint64(_BUCKETS)
        above += int(tally[alone] > floor) + int(tally[pair] > floor)
        tally[alone] = max(tally[alone], floor) + change
        tally[pair] = max(tally[pair], floor) + change
        last = key << np.uint64(10)
    return above


@helper
def sequence_error(
    heap: FloatArray,
    value: float,
    wanted: float,
    key: float,
    tolerance: float,
    tally: IntArray,
    recent: IntArray,
) -> tuple[float, float]:
    """The error, which is 0 only if they are equal; and one that puts the right length first.

    The error counts the items and the pairs of neighbours that they do not share, which follows the
    edit distance (Ukkonen's q-gram distance), and the places that differ. Floats seldom match, so
    for those it counts the places and adds how far off they are.

    Many programs give the same output, so `recent` keeps the count by the value's digest, `key`.
    """
    (a, n), (b, m) = stretch(value), stretch(wanted)
    misplaced, distance = abs(n - m), 0.0
    for i in range(min(n, m)):
        gap = abs(heap[natural(a + i)] - heap[natural(b + i)])
        misplaced += gap > tolerance
        distance += gap
    if misplaced == 0:
        return 0.0, 0.0
    by_place = misplaced + float(SPAN) * abs(n - m)
    if tolerance > 0:
        return misplaced + abs(n - m) + distance / (1 + distance), by_place
    pair = int(key + wanted)
    place = 2 * natural(np.uint64(pair) * _MIXER >> np.uint64(64 - _RECENT_BITS))
    if recent[place] != pair:
        floor = tally[-1] = tally[-1] + SPAN  # above every earlier tally, so none needs clearing
        for counted, change in (wanted, 1), (value, -1):
            recent[place], recent[place + 1] = pair, _count(heap, counted, change, floor, tally)
    shared = recent[place + 1]
    return float(2 * (2 * max(n, m) - shared) + misplaced + abs(n - m)), by_place
