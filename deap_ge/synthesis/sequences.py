"""The instructions that search and make sequences, each as Python does it.

`deep` says that the items are strings. One that makes a sequence writes its items at `free` and
gives their number. It may stop once that would pass `most`. With its scratch space, it writes
at most twice `most` items and `_SPARE` + 8 more.
"""

import numpy as np

from ..kernels import FloatArray, helper, natural
from ..kernels.arrays import copy_eight
from ..kernels.jit import subroutine
from . import instructions as op
from .instructions import LARGEST, PAST_LIMIT, RAISES, sequence, stretch

_MINUS, _ZERO = ord("-"), ord("0")
_SPARE = 100  # by how much a table of counts may be longer than its sequence


@helper
def compare(heap: FloatArray, one: float, other: float) -> float:
    """Negative, zero or positive, as one sequence is less than, equal to or more than another."""
    (a, n), (b, m) = stretch(one), stretch(other)
    i = 0
    while i < n and i < m:
        difference = heap[natural(a + i)] - heap[natural(b + i)]
        if difference != 0:
            return 1.0 if difference > 0 else -1.0
        i += 1
    return float(n - m)


@helper
def count(heap: FloatArray, start: int, n: int, item: float) -> int:
    """How often a number or a character occurs."""
    found = 0
    for i in range(n):
        found += heap[start + i] == item
    return found


@helper
def position(heap: FloatArray, start: int, stop: int, item: float, deep: bool) -> int:
    """Where an item next occurs in the heap, or else the stop."""
    while start < stop:
        other = heap[natural(start)]
        if other == item or (deep and compare(heap, other, item) == 0):
            break
        start += 1
    return start


@helper
def find(heap: FloatArray, start: int, n: int, part: float) -> int:
    """`str.find`."""
    (first, m), i = stretch(part), 0
    while i + m <= n:
        same = 0
        while same < m and heap[natural(start + i + same)] == heap[natural(first + same)]:
            same += 1
        if same == m:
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
    if value >= LARGEST:
        return PAST_LIMIT
    return RAISES if n == 0 else -value if is_negative else value


@helper
def fold(heap: FloatArray, code: int, start: int, n: int, value: float) -> float:
    """SUM, PRODUCT, LEAST and MOST. An overflow on the way counts."""
    largest = 0.0
    for i in range(n):
        item = heap[start + i]
        if code < op.LEAST:
            value = value + item if code == op.SUM else value * item
        else:
            value = item if (item < value if code == op.LEAST else item > value) else value
        largest = abs(value) if abs(value) > largest else largest
    return value if largest < LARGEST else PAST_LIMIT


@helper
def copy(heap: FloatArray, start: int, n: int, free: int) -> int:
    """Copy n items, and give the place after them. Up to eight more are written past that."""
    done = 0
    while True:
        copy_eight(heap, natural(start + done), natural(free + done))
        done += 8
        if done >= n:
            return free + n


@helper
def _tallied(heap: FloatArray, start: int, n: int, at: int) -> tuple[int, int]:
    """Count whole numbers that lie close together, as characters do, in a table `at` a place.

    Gives where 0 would be in the table, and the table's end. For other items it is empty.
    """
    low, high, fractions = PAST_LIMIT, -PAST_LIMIT, 0
    for i in range(n):
        item = heap[start + i]
        low, high = item if item < low else low, item if item > high else high
        fractions += item != np.floor(item)
    if fractions or not 0 <= high - low < n + _SPARE:
        return 0, at
    zero, end = at - int(low), at + int(high - low) + 1
    for place in range(at, end):
        heap[natural(place)] = 0.0
    for i in range(n):
        heap[natural(zero + int(heap[start + i]))] += 1
    return zero, end


@subroutine
def sort(heap: FloatArray, source: int, n: int, deep: bool, start: int) -> None:
    """A sorted copy at the `start`: by counting if it can be, and otherwise by Shell's sort."""
    table = start + n + 8
    zero, end = (0, table) if deep else _tallied(heap, natural(source), n, table)
    for place in range(table, end):
        stop, item = start + int(heap[natural(place)]), float(place - zero)
        heap[natural(start)] = heap[natural(start + 1)] = heap[natural(start + 2)] = item
        start += 3
        while start < stop:
            heap[natural(start)], start = item, start + 1
        start = stop
    if end > table:
        return
    copy(heap, source, n, start)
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
def from_one(
    heap: FloatArray, code: int, value: float, deep: bool, free: int, steps: int, most: int
) -> int:
    """REVERSE, SORT, UNIQUE, DECIMAL, DIGITS and ACCUMULATE. UNIQUE stops when the steps do."""
    start, n = stretch(value)
    made = 0
    if code == op.ACCUMULATE:
        total = 0.0
        for i in range(n):
            heap[natural(free + i)] = total = total + heap[natural(start + i)]
            if abs(total) >= LARGEST:
                return most + 1
        made = n
    elif code >= op.DECIMAL:
        heap[natural(free)], rest, made, power = _MINUS, abs(int(value)), int(value < 0) + 1, 10
        while rest >= power:
            made, power = made + 1, power * 10
        place, zero = free + made, _ZERO * (code == op.DECIMAL)
        while place > free + (value < 0):
            tens, place = int(np.int64(np.uint64(rest) // np.uint64(10))), place - 1
            heap[natural(place)], rest = zero + rest - 10 * tens, tens
    elif code == op.UNIQUE:
        made = _unique(heap, start, n, deep, free, steps)
    elif code == op.SORT:
        sort(heap, start, n, deep, free)
        made = n
    else:
        while made < n:
            heap[natural(free + made)] = heap[natural(start + n - 1 - made)]
            made += 1
    return made


@subroutine
def _unique(heap: FloatArray, start: int, n: int, deep: bool, free: int, steps: int) -> int:
    start, table, end = natural(start), free + n + 1, free
    zero, stop = (0, table) if deep else _tallied(heap, start, n, table)
    for i in range(n):
        heap[natural(end)] = item = heap[start + i]
        if stop > table:
            end += heap[natural(zero + int(item))] > 0
            heap[natural(zero + int(item))] = 0.0
        elif (end - free) // 4 * n <= steps:
            end += position(heap, free, end, item, deep) == end
    return end - free


@helper
def combine(heap: FloatArray, code: int, one: float, other: float, free: int, most: int) -> int:
    """CONCAT, REPEAT, JOIN, and TRANSLATE by a table of the characters."""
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
    elif code == op.TRANSLATE:
        for i in range(n):
            place = natural(heap[a + i])
            entry = heap[natural(b + place)] if place < m else PAST_LIMIT
            if entry == PAST_LIMIT or end - free > most:
                return most + 1
            start, length = stretch(entry)
            end = copy(heap, start, length, end)
    else:
        for i in range(n):
            start, length = stretch(heap[a + i])
            if end - free + length + m > 2 * most:
                return most + 1
            end = copy(heap, start, length, copy(heap, b, m, end) if i and m else end)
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
