"""The instructions that search and make sequences, each as Python does it.

`deep` says that the items are strings. One that makes a sequence writes its items at `free` and
gives their number. It writes nothing if that would pass `most`, or else at most twice `most`.
"""

import numpy as np

from ..kernels import FloatArray, helper, natural
from ..kernels.arrays import copy_items
from . import instructions as op
from .instructions import LARGEST, PAST_LIMIT, RAISES, sequence, stretch

_MINUS, _ZERO = ord("-"), ord("0")


@helper
def compare(heap: FloatArray, one: float, other: float) -> float:
    """Negative, zero or positive, as one sequence is less than, equal to or more than another."""
    (a, n), (b, m) = stretch(one), stretch(other)
    i = 0
    while i < n and i < m:
        difference = heap[natural(a + i)] - heap[natural(b + i)]
        if difference != 0:
            return float(difference)
        i += 1
    return float(n - m)


@helper
def count(heap: FloatArray, start: int, n: int, item: float, deep: bool) -> tuple[int, int]:
    """How often an item occurs, and where first."""
    found = first = 0
    while n > 0:
        n -= 1
        other = heap[natural(start + n)]
        if other == item or (deep and compare(heap, other, item) == 0):
            found, first = found + 1, n
    return found, first


@helper
def find(heap: FloatArray, start: int, n: int, part: float) -> int:
    """`str.find`."""
    m, i = stretch(part)[1], 0
    while i + m <= n:
        if compare(heap, sequence(start + i, m), part) == 0:
            return i
        i += 1
    return -1


@helper
def parse(heap: FloatArray, start: int, n: int) -> float:
    """`int` of a sign and ASCII digits. Python reads a few more forms."""
    is_negative = n > 1 and heap[start] == _MINUS
    value, i = 0.0, int(is_negative)
    while i < n:
        digit = heap[start + i] - _ZERO
        value = 10 * value + digit if 0 <= digit <= 9 else PAST_LIMIT
        i += 1
    return RAISES if n == 0 else -value if is_negative else value


@helper
def fold(heap: FloatArray, code: int, start: int, n: int, value: float) -> float:
    """SUM, PRODUCT, LEAST and MOST. It stops at an overflow."""
    while n > 0 and abs(value) < LARGEST:
        item, start, n = heap[natural(start)], start + 1, n - 1
        if code < op.LEAST:
            value = value + item if code == op.SUM else value * item
        elif (item < value) == (code == op.LEAST):
            value = item
    return value


@helper
def copy(heap: FloatArray, start: int, n: int, free: int) -> int:
    """Copy n items, and give the place after them."""
    if n == 1:
        heap[natural(free)] = heap[natural(start)]
    elif n:
        copy_items(heap, start, heap, free, n)
    return free + n


@helper
def sort(heap: FloatArray, start: int, n: int, deep: bool) -> None:
    """Shell's sort, in place."""
    gap = n
    while gap > 1:
        gap = gap // 3 + 1
        i = start + gap
        while i < start + n:
            item, j = heap[natural(i)], i
            while j - gap >= start:
                other = heap[natural(j - gap)]
                if (compare(heap, other, item) if deep else other - item) <= 0:
                    break
                heap[natural(j)], j = other, j - gap
            heap[natural(j)] = item
            i += 1


@helper
def from_one(heap: FloatArray, code: int, value: float, deep: bool, free: int, steps: int) -> int:
    """REVERSE, SORT, UNIQUE, DECIMAL and DIGITS. UNIQUE stops once the steps are used up."""
    start, n = stretch(value)
    made = 0
    if code >= op.DECIMAL:
        heap[natural(free)], rest, made, power = _MINUS, abs(int(value)), int(value < 0) + 1, 10
        while rest >= power:
            made, power = made + 1, power * 10
        place, zero = free + made, _ZERO * (code == op.DECIMAL)
        while place > free + (value < 0):
            tens, place = int(np.int64(np.uint64(rest) // np.uint64(10))), place - 1
            heap[natural(place)], rest = zero + rest - 10 * tens, tens
    elif code == op.UNIQUE:
        end = free
        for place in range(start, start + n):
            heap[natural(end)] = item = heap[natural(place)]
            end += count(heap, free, end - free, item, deep)[0] == 0
            if (end - free) // 4 * n > steps:
                break
        made = end - free
    else:
        while made < n:
            heap[natural(free + made)] = heap[natural(start + n - 1 - made)]
            made += 1
        if code == op.SORT:
            sort(heap, free, n, deep)
    return made


@helper
def combine(heap: FloatArray, code: int, one: float, other: float, free: int, most: int) -> int:
    """CONCAT, REPEAT, ZIP, JOIN, and LOOKUP in a table of the characters."""
    (a, n), (b, m), end = stretch(one), stretch(other), free
    if code == op.CONCAT:
        end = copy(heap, b, m, copy(heap, a, n, free))
    elif code == op.REPEAT:
        if n * other > most:
            return most + 1
        stop = free + int(n * other * (other > 0))
        while end < stop:  # once, and then all that it has made so far
            end = copy(heap, a, min(n, stop - end), end)
            a, n = free, end - free
    elif code == op.ZIP:
        for i in range(min(n, m)):
            heap[natural(end)], heap[natural(end + 1)] = heap[natural(a + i)], heap[natural(b + i)]
            end += 2
    elif code == op.LOOKUP:
        for i in range(n):
            place = natural(heap[natural(a + i)])
            heap[natural(end)] = entry = heap[natural(b + place)] if place < m else PAST_LIMIT
            if entry == PAST_LIMIT:
                return most + 1
            end += 1
    else:
        for i in range(n):
            start, length = stretch(heap[natural(a + i)])
            if end - free + length + m > 2 * most:
                return most + 1
            end = copy(heap, start, length, copy(heap, b, m if i else 0, end))
    return end - free


@helper
def split(heap: FloatArray, code: int, text: float, by: float, free: int, most: int) -> int:
    """SPLIT at a string, or into the WORDS between the characters that a table marks."""
    (start, n), (table, m) = stretch(text), stretch(by)
    if m == 0:
        return most + 1
    made, stop = 0, start + n
    while start <= stop:
        if code == op.SPLIT:
            length = find(heap, start, stop - start, by)
            length, gap = (stop - start if length < 0 else length), m
        else:
            length, gap = 0, 1
            while (
                start + length < stop and not heap[natural(table + heap[natural(start + length)])]
            ):
                length += 1
        heap[natural(free + made)] = sequence(start, length)
        made += code == op.SPLIT or length > 0
        start += length + gap
    return made


@helper
def count_up(heap: FloatArray, start: float, stop: float, step: float, free: int, most: int) -> int:
    """`range`, with a step that is not zero."""
    item, stride = int(start), int(step)
    n = max(-((item - int(stop)) // stride), 0)
    for i in range(n if n <= most else 0):
        heap[natural(free + i)], item = item, item + stride
    return min(n, most + 1)


@helper
def sliced(value: float, low: float, high: float) -> float:
    """`value[low:high]`."""
    start, n = stretch(value)
    first = min(max(int(low) + n * (low < 0), 0), n)
    stop = min(max(int(high) + n * (high < 0), first), n)
    return sequence(start + first, stop - first)
