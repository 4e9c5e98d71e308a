"""How far a sequence is from the one that is wanted, in time linear in its length."""

import numpy as np

from ..kernels import FloatArray, IntArray, helper
from ..kernels.jit import subroutine
from .instructions import SPAN, stretch

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_BUCKETS = 1024
TALLIES = 2 * _BUCKETS + 1
"""Those of items, then those of pairs of neighbours; and one number about them all."""


@subroutine
def digest(heap: FloatArray, value: float) -> float:
    """A number that tells a sequence from others."""
    start, n = stretch(value)
    key = np.uint64(n) * _MIXER
    for i in range(n):
        bits = np.float64(heap[start + i] + 0.0).view(np.uint64)
        key = key * _MIXER + (bits ^ (bits >> np.uint64(37)))
    return float(np.int64(key * _MIXER >> np.uint64(12)))


@helper
def _buckets(item: float, last: np.uint64) -> tuple[np.uint64, np.uint64, np.uint64]:
    """Where an item and its pair are tallied, and what the next pair needs of it."""
    key = np.uint64(int(item)) * _MIXER + _MIXER
    pair = ((key ^ last) >> np.uint64(54)) + np.uint64(_BUCKETS)
    return key >> np.uint64(54), pair, key << np.uint64(10)


@helper
def tally(heap: FloatArray, value: float, tallies: IntArray) -> None:
    """Count each item of a sequence, and each pair of neighbours."""
    for bucket in range(2 * _BUCKETS):
        tallies[bucket] = 0
    start, n = stretch(value)
    _count(heap, start, n, tallies)


@helper
def _count(heap: FloatArray, start: int, n: int, tallies: IntArray) -> None:
    last = np.uint64(0)
    for i in range(n):
        alone, pair, last = _buckets(heap[start + i], last)
        tallies[alone] += 1
        tallies[pair] += 1


@subroutine
def sequence_error(
    heap: FloatArray,
    value: float,
    wanted: float,
    tolerance: float,
    tallies: IntArray,
) -> tuple[float, float]:
    """The error, which is 0 only if they are equal; and one that puts the right length first.

    The error counts the items and the pairs of neighbours that they do not share, which follows the
    edit distance (Ukkonen's q-gram distance), and the places that differ. Floats seldom match, so
    for those it counts the places and adds how far off they are. `tallies` are the wanted ones.
    """
    (a, n), (b, m) = stretch(value), stretch(wanted)
    misplaced, distance, shared, last = abs(n - m), 0.0, 0, np.uint64(0)
    if tolerance > 0:
        for i in range(min(n, m)):
            gap = abs(heap[a + i] - heap[b + i])
            misplaced, distance = misplaced + (gap > tolerance), distance + gap
        error = misplaced + abs(n - m) + distance / (1 + distance) if misplaced else 0.0
    else:
        for i in range(min(n, m)):
            misplaced += heap[a + i] != heap[b + i]
        for i in range(n):
            alone, pair, last = _buckets(heap[a + i], last)
            tallies[alone] = items = tallies[alone] - 1
            tallies[pair] = pairs = tallies[pair] - 1
            shared += 2 + (items >> 31) + (pairs >> 31)  # less one for each that was used up
        _count(heap, a, n, tallies)
        error = float(2 * (2 * max(n, m) - shared) + misplaced + abs(n - m))
    return error, misplaced + float(SPAN) * abs(n - m)
