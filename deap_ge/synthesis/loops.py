"""The instructions that start and end loops.

A loop's scope has a lane for each turn, in the order of the lanes around it, and so of the cases.
"""

import numpy as np

from ..kernels import FloatArray, IntArray, helper, natural
from ..kernels.jit import subroutine
from . import instructions as op
from .columns import failure
from .instructions import is_value, sequence, stretch
from .sequences import copy
from .sharing import Record

_SLOTS = 32
_FIELDS = [(name, "i8") for name in ("lanes", "counts", "turns", "bound", "outer", "start")]
SCOPE = np.dtype((np.record, [*_FIELDS, ("variables", "i8", _SLOTS)]))
"""The `lanes` of a loop, or of the cases. The column `counts` has how many belong to each case, and
`turns` how many to each lane of the `outer` scope. A `bound` slot has its column in `variables`."""


@subroutine
def spread(heap: FloatArray, column: int, counts: int, lanes: int, free: int) -> int:
    """Repeat each value of a column by its count. Gives the place after the new one."""
    for lane in range(lanes):
        value, stop = heap[natural(column + lane)], free + int(heap[natural(counts + lane)])
        while free < stop:  # writing past the stop is quicker than finding it
            at = natural(free)
            heap[at] = heap[at + 1] = heap[at + 2] = heap[at + 3] = value
            heap[at + 4] = heap[at + 5] = heap[at + 6] = heap[at + 7] = value
            free += 8
        free = stop
    return free


@helper
def charge(
    heap: FloatArray, steps: int, left: int, budget: float, counts: int, n_cases: int
) -> None:
    """Take from each case's steps, for each of its lanes, what a subprogram took of its budget."""
    for case in range(n_cases):
        rest = heap[natural(steps + case)] - heap[counts + case] * (budget - heap[left + case])
        heap[natural(steps + case)] = rest if rest > -1 else -1.0


@subroutine
def enter(
    heap: FloatArray,
    code: int,
    stack: IntArray,
    n: int,
    outer: Record,
    inner: Record,
    cost: int,
    steps: int,
    n_cases: int,
    free: int,
) -> tuple[int, int]:
    """Pay for all the turns, and give the stack's top and the free heap.

    FOR and ZIP turn their sequences into a column of failures and columns of items. TURN keeps the
    rest of its sequence and its value so far, and adds columns of that value and of the next item.
    """
    n -= code != op.FOR
    one, other = natural(stack[n]), natural(stack[n + (code != op.FOR)])
    results, turns, counts = free, free + outer.lanes, free + 2 * outer.lanes
    lane = stop = total = natural(0)
    for case in range(n_cases):
        left, count = int(heap[natural(steps + case)]), 0
        stop += int(heap[natural(outer.counts + case)])
        while lane < stop:
            a, b, length = heap[natural(one + lane)], heap[natural(other + lane)], 0
            if not is_value(a + b):
                b = failure(a, b, b)
            elif left >= 0:
                length = min(stretch(a)[1], 1 if code == op.TURN else stretch(b)[1])
                left -= length * cost
                length *= left >= 0
            heap[natural(results + lane)], heap[natural(turns + lane)] = b, length
            lane, count = lane + 1, count + length
        heap[natural(steps + case)], heap[natural(counts + case)] = left, count
        total += count
    inner.lanes, inner.counts, inner.turns, inner.bound = total, counts, turns, outer.bound
    free, slot = counts + n_cases, 0
    while outer.bound >> slot:
        if outer.bound >> slot & 1:
            inner.variables[slot] = free
            free = spread(heap, outer.variables[slot], turns, outer.lanes, free)
        slot += 1
    stack[n] = results
    if code == op.TURN:
        stack[n], stack[n + 1], n = free, results, n + 2
        for lane in range(outer.lanes):
            rest, turn = heap[one + lane], heap[natural(turns + lane)]
            heap[natural(free + lane)] = rest + turn * (op.SPAN - 1)
        stack[n] = free = free + outer.lanes
        free = spread(heap, results, turns, outer.lanes, free)
    for i in range(1 + (code == op.ZIP)):
        stack[n + 1], n, column = free, n + 1, other if i else one
        for lane in range(outer.lanes):
            length = int(heap[natural(turns + lane)])
            if length:
                free = copy(heap, stretch(heap[column + lane])[0], length, free)
    return n, free


@subroutine
def leave(
    heap: FloatArray, code: int, stack: IntArray, n: int, scope: Record, lanes: int, free: int
) -> tuple[int, int]:
    """Put a result in each of the outer `lanes` that has not failed. Gives the same as `enter`.

    As in Python, the first failure of the body counts, unless ALL or ANY is decided before it.
    """
    items, n = natural(stack[n]), n - (code == op.FILTER)
    at, results = natural(stack[n]), natural(stack[n - 1])
    items, undecided = items - at, 1.0 if code == op.ALL else 0.0
    for lane in range(lanes):
        stop = at + int(heap[natural(scope.turns + lane)])
        value, start = heap[results + lane], free
        if code == op.AGAIN:
            value = heap[natural(at)] if at < stop else value
        elif is_value(value):
            if code == op.COLLECT:
                value = sequence(at, stop - at)
                while at < stop and is_value(heap[natural(at)]):
                    at += 1
            elif code == op.FILTER:
                while at < stop and is_value(heap[natural(at)]):
                    heap[natural(free)] = heap[natural(at + items)]
                    free, at = free + int(heap[natural(at)]), at + 1
                value = sequence(start, free - start)
            else:
                value = undecided
                while at < stop and heap[natural(at)] == undecided:
                    at += 1
            value = heap[natural(at)] if at < stop else value
        heap[results + lane], at = value, stop
    n -= 1
    if code == op.AGAIN and not scope.lanes:
        stack[n - 1], n = results, n - 1
    return n, free
