"""The instructions that make a column from others, lane by lane.

A column is a stretch of the heap with a value for each lane, and is known by its start. A failure
is a value too, which each operator hands on. A new column goes at `free`.
"""

import math

import numpy as np

from ..kernels import FloatArray, helper, natural
from ..kernels.jit import subroutine
from . import instructions as op
from . import sequences
from .instructions import LARGEST, LATIN_1, PAST_LIMIT, RAISES, is_value, sequence, stretch


@subroutine
def fill(heap: FloatArray, value: float, lanes: int, free: int) -> int:
    """One value in every lane. Gives the place after the column."""
    start = natural(free)
    for lane in range(lanes):
        heap[start + lane] = value
    return start + lanes


@helper
def choose(heap: FloatArray, tests: int, thens: int, elses: int, lanes: int, free: int) -> None:
    """Both branches have run, but only a failure of the chosen one counts."""
    for lane in range(lanes):
        test, then, other = heap[tests + lane], heap[thens + lane], heap[elses + lane]
        heap[free + lane] = then if test == 1 else other if test == 0 else test


@subroutine
def calculate(heap: FloatArray, code: int, a: int, b: int, lanes: int, free: int) -> None:
    """An operator that takes constant time. The commonest are compiled to loops of their own."""
    a, b, free = natural(a), natural(b), natural(free)
    if code == op.ADD:
        _calculate(heap, op.ADD, a, b, lanes, free)
    elif code == op.SUB:
        _calculate(heap, op.SUB, a, b, lanes, free)
    elif code == op.MUL:
        _calculate(heap, op.MUL, a, b, lanes, free)
    elif code == op.LT:
        _calculate(heap, op.LT, a, b, lanes, free)
    elif code == op.EQ:
        _calculate(heap, op.EQ, a, b, lanes, free)
    elif code == op.INDEX:
        _calculate(heap, op.INDEX, a, b, lanes, free)
    elif code == op.SINGLE:
        _calculate(heap, op.SINGLE, a, b, lanes, free)
    else:
        _calculate(heap, code, a, b, lanes, free)


@helper
def _calculate(heap: FloatArray, code: int, a: int, b: int, lanes: int, free: int) -> None:
    for lane in range(lanes):
        x, y = heap[a + lane], heap[b + lane]
        if not is_value(x + y):
            value = failure(x, y, y)
        elif code == op.SINGLE:
            value = sequence(a + lane, 1)
        else:
            value = _unary(code, x) if code < op.ADD else _binary(heap, code, x, y)
        heap[free + lane] = PAST_LIMIT if abs(value) >= LARGEST else value


@helper
def failure(a: float, b: float, c: float) -> float:
    """That of an operator on these. Python might never get past a limit to where it raises."""
    return PAST_LIMIT if (a == PAST_LIMIT) | (b == PAST_LIMIT) | (c == PAST_LIMIT) else RAISES


@helper
def _unary(code: int, a: float) -> float:
    if code == op.NOT:
        return 1 - a
    if code == op.ABS:
        return abs(a)
    if code == op.SQRT:
        return math.sqrt(a)
    if code == op.TRUNC:
        return float(int(a))
    if code == op.FLOOR:
        return float(np.floor(a))
    if code == op.CHR:
        return RAISES if a < 0 else a if a < LATIN_1 else PAST_LIMIT
    return float(stretch(a)[1])


@helper
def _binary(heap: FloatArray, code: int, a: float, b: float) -> float:
    if code == op.ADD:
        return a + b
    if code == op.SUB:
        return a - b
    if code == op.MUL:
        return a * b
    if code == op.LT:
        return 1.0 if a < b else 0.0
    if code == op.LE:
        return 1.0 if a <= b else 0.0
    if code == op.EQ:
        return 1.0 if a == b else 0.0
    if code == op.MIN:
        return min(a, b)
    if code == op.MAX:
        return max(a, b)
    if code == op.INDEX:
        (start, n), i = stretch(a), int(b)
        return float(heap[natural(start + i + n * (i < 0))]) if -n <= i < n else RAISES
    if code == op.POW:
        # Python would leave the integers with a negative exponent.
        return PAST_LIMIT if b < 0 else math.pow(a, b)
    if code == op.GCD:
        return float(math.gcd(int(a), int(b)))
    if b == 0:
        return RAISES
    if code == op.DIV:
        return a / b
    quotient, remainder = divmod(int(a), int(b))
    return float(quotient if code == op.FLOORDIV else remainder)


@subroutine
def on_sequences(
    heap: FloatArray,
    code: int,
    deep: bool,
    arguments: tuple[int, int, int],
    counts: int,
    steps: int,
    n_cases: int,
    most: int,
    free: int,
    end: int,
) -> int:
    """An operator on sequences, which costs each case `steps`. New items go from the `end` on."""
    lane = stop = natural(0)
    for case in range(n_cases):
        left, stop = int(heap[natural(steps + case)]), stop + int(heap[natural(counts + case)])
        while lane < stop:
            a, b = heap[natural(arguments[0] + lane)], heap[natural(arguments[1] + lane)]
            c = heap[natural(arguments[2] + lane)]
            if left < 0 or not is_value(a + b + c):
                value = failure(a, b, c)
            elif code == op.SLICE:
                value = sequences.sliced(a, b, c)
            elif code < op.REVERSE:
                value, left = _search(heap, code, a, b, deep, left)
            else:
                value, end, left = _make(heap, code, a, b, c, deep, end, left, most)
            heap[natural(free + lane)], lane = value, lane + 1
        heap[natural(steps + case)] = left
    return end


@helper
def _search(
    heap: FloatArray, code: int, whole: float, part: float, deep: bool, steps: int
) -> tuple[float, int]:
    start, n = stretch(whole)
    steps -= n * (1 + (code >= op.SUM))
    if steps < 0:
        value = PAST_LIMIT
    elif code >= op.SUM:
        value = sequences.fold(heap, code, start, n, part)
    elif code == op.PARSE:
        value = sequences.parse(heap, start, n)
    elif code == op.COMPARE:
        value = sequences.compare(heap, whole, part)
    elif code == op.FIND:
        value = float(sequences.find(heap, start, n, part))
    elif code == op.COUNT and not deep:
        value = float(sequences.count(heap, start, n, part))
    else:
        found, at = 0, sequences.position(heap, start, start + n, part, deep)
        value = float(at - start) if at < start + n else RAISES
        while code == op.COUNT and at < start + n:
            found, at = found + 1, sequences.position(heap, at + 1, start + n, part, deep)
        value = float(found) if code == op.COUNT else value
    return value, steps


@helper
def _make(
    heap: FloatArray,
    code: int,
    a: float,
    b: float,
    c: float,
    deep: bool,
    free: int,
    steps: int,
    most: int,
) -> tuple[float, int, int]:
    """A new sequence of at `most` so many items, with the heap and the steps that are left."""
    if code < op.CONCAT:
        n = sequences.from_one(heap, code, a, deep, free, steps, most)
        steps -= stretch(a)[1] * (4 + n // 4) * (code == op.UNIQUE) + 8 * n * (code == op.SORT)
        steps -= 4 * n * (code == op.DIGITS)
    elif code == op.RANGE:
        if c == 0:
            return RAISES, free, steps
        n = sequences.count_up(heap, a, b, c, free, most)
    elif code == op.SPLIT or code == op.WORDS:
        n = sequences.split(heap, code, a, b, free, most)
        steps -= stretch(a)[1]
    else:
        n = sequences.combine(heap, code, a, b, free, most)
        steps -= 5 * n * (code == op.TRANSLATE)
    return PAST_LIMIT if n > most else sequence(free, n), free + n, steps - n
