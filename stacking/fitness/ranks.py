"""Average ranks, for Spearman's correlation.

Values are first rounded to whole steps, so that rounding noise does not break a tie. A step is a
billionth of their range, or more where they lie far from 0.
"""

import math

import numpy as np

from deap_ge.kernels import BoolArray, FloatArray, IntArray, helper, kernel

_DIGIT_BITS, _DIGITS = 10, 3
_STEPS = 2 ** (_DIGIT_BITS * _DIGITS) - 1
_LEAST_STEP = 1e-13  # as a share of the values' magnitude: some hundreds of roundings
_MAX_TO_COMPARE = 256  # up to here, comparing all pairs in vectors is quicker than sorting
_VECTOR = 32  # a loop of a multiple of this has no scalar remainder


def replace_by_ranks(outputs: FloatArray, wanted: BoolArray) -> None:
    """Overwrite the wanted rows with their ranks from 1. They must be finite, and not constant."""
    if outputs.shape[1] <= _MAX_TO_COMPARE:
        _rank_by_comparing(outputs, wanted)
    else:
        _rank_by_sorting(outputs, wanted)


@helper
def _round_to_steps(values: FloatArray, steps: IntArray) -> None:
    low = high = values[0]
    for i in range(len(values)):
        low, high = min(low, values[i]), max(high, values[i])
    per_unit = 1 / max((high - low) / _STEPS, _LEAST_STEP * max(-low, high))
    for i in range(len(values)):
        steps[i] = np.int32(math.floor((values[i] - low) * per_unit + 0.25))


@kernel
def _rank_by_comparing(outputs: FloatArray, wanted: BoolArray) -> None:
    n = outputs.shape[1]
    steps = np.full(-(-n // _VECTOR) * _VECTOR, _STEPS + 1, np.int32)
    lower, ties = np.empty(n, np.uint32), np.empty(n, np.int32)
    for row in range(len(outputs)):
        if not wanted[row]:
            continue
        _round_to_steps(outputs[row], steps)
        for i in range(n):
            count, ties[i] = np.int32(0), 0
            for j in range(len(steps)):
                count = np.int32(count + (steps[j] < steps[i]))
            lower[i] = count
        for i in range(n):
            ties[lower[i]] += 1  # equal values have equally many below them
        for i in range(n):
            outputs[row, i] = lower[i] + (ties[lower[i]] + 1) / 2


@kernel
def _rank_by_sorting(outputs: FloatArray, wanted: BoolArray) -> None:
    n = outputs.shape[1]
    steps, starts = np.empty(n, np.int32), np.empty(2**_DIGIT_BITS, np.int64)
    items, spare = np.empty(n, np.int64), np.empty(n, np.int64)
    for row in range(len(outputs)):
        if not wanted[row]:
            continue
        _round_to_steps(outputs[row], steps)
        for i in range(n):
            items[i] = np.int64(steps[i]) << 32 | i
        for digit in range(_DIGITS):
            _sort_by_digit(items, spare, starts, 32 + digit * _DIGIT_BITS)
            items, spare = spare, items
        first = 0
        for end in range(1, n + 1):
            if end == n or items[end] >> 32 != items[first] >> 32:
                for tied in range(first, end):
                    outputs[row, items[tied] & 0xFFFFFFFF] = (first + end + 1) / 2
                first = end


@helper
def _sort_by_digit(items: IntArray, out: IntArray, starts: IntArray, shift: int) -> None:
    """One stable pass of a radix sort."""
    mask = 2**_DIGIT_BITS - 1
    for digit in range(len(starts)):
        starts[digit] = 0
    for i in range(len(items)):
        starts[items[i] >> shift & mask] += 1
    total = 0
    for digit in range(len(starts)):
        starts[digit], total = total, total + starts[digit]
    for i in range(len(items)):
        digit = items[i] >> shift & mask
        out[np.uint64(starts[digit])] = items[i]
        starts[digit] += 1
