"""The machine, which runs programs on cases.

Every turn of a loop and every item that is made costs steps. So the limit on steps also bounds
the stack and the heap, and the sizes of their buffers follow from it. A value that is recalled
costs the steps that it took, so a program's outcome does not depend on the rest of its batch.
"""

import math
import sys
from typing import NamedTuple

import numpy as np

from ..kernels import FloatArray, IntArray, Ragged, helper, natural
from ..kernels.jit import lean_kernel
from . import instructions as op
from . import sequences
from .errors import RECENT, TALLIES, digest, sequence_error
from .instructions import LARGEST, PAST_LIMIT, RAISES, sequence, stretch
from .lowering import Code, Programs, lowered, pop, push

LATIN_1 = 256
_MAX_KEPT = 2**21  # for one batch: values of shared subprograms, and items of such values


class Limits(NamedTuple):
    """The most steps for a case and items in a sequence; and the most cases to fail and go on."""

    steps: int
    size: int
    failures: int = sys.maxsize


class Given(NamedTuple):
    """The cases.

    Attributes:
        data: The items of every sequence that is given.
        variables: A row for each case, with a slot for each input and each bound variable.
        wanted: The right output of each case; empty if no errors are needed.
        tolerance: How far from it a number may be.
    """

    data: FloatArray
    variables: FloatArray
    wanted: FloatArray
    tolerance: float
    limits: Limits


class Outcome(NamedTuple):
    """Arrays with a row for each program and a column for each case.

    Attributes:
        outputs: A number, the digest of a sequence, `RAISES` or `PAST_LIMIT`.
        errors: Infinite where the program failed.
        place_errors: A sequence's error in its length first, and then place by place.
        steps: How many each program took in all.
        runs: On how many cases each program ran, before it was given up.
    """

    outputs: FloatArray
    errors: FloatArray
    place_errors: FloatArray
    steps: IntArray
    runs: IntArray


class _Room(NamedTuple):
    heap: FloatArray
    memory: FloatArray  # by shared subprogram and case, its value and its steps; or −1
    stack: FloatArray
    variables: FloatArray
    frames: IntArray
    tally: IntArray
    recent: IntArray


def run(code: Code, trees: Ragged, given: Given) -> Outcome:
    """Run each tree on each case. An empty row fails them all."""
    n_programs, n_cases, (steps, size, _) = len(trees), len(given.variables), given.limits
    programs = lowered(code, trees, _MAX_KEPT // max(n_cases, 1))
    most_code = (int(trees.lengths.max(initial=0)) + 1) * code.longest
    room = _Room(
        heap=np.empty(len(given.data) + _MAX_KEPT + steps + 2 * size + 32),
        memory=np.full(2 * n_cases * len(programs.shared), -1.0),
        stack=np.zeros(steps + most_code + 4),
        variables=np.empty(given.variables.shape[1]),
        frames=np.empty(3 * most_code, np.int64),
        tally=np.zeros(TALLIES, np.int64),
        recent=np.full(RECENT, -1),
    )
    room.heap[: len(given.data)] = given.data
    widths = n_cases, len(given.wanted), len(given.wanted)
    tables = (np.full((n_programs, width), np.inf) for width in widths)
    outcome = Outcome(*tables, *np.zeros((2, n_programs), np.int64))
    _run_all(programs, given, room, outcome)
    return outcome


@lean_kernel
def _run_all(programs: Programs, given: Given, room: _Room, found: Outcome) -> None:
    heap, wanted, tolerance, limits = room.heap, given.wanted, given.tolerance, given.limits
    free = len(given.data)
    for row in range(len(found.runs)):
        case = failures = natural(0)
        while case < len(given.variables) and failures <= limits.failures:
            for slot in range(len(room.variables)):
                room.variables[slot] = given.variables[case, slot]
            value, is_sequence, left, free = _execute(programs, row, given, case, room, free)
            found.outputs[row, case] = value
            found.steps[row] += limits.steps - max(left, 0)
            if not abs(value) < LARGEST:
                failures += 1
            elif is_sequence:
                found.outputs[row, case] = key = digest(heap, value)
                if len(wanted):
                    errors = sequence_error(
                        heap, value, wanted[case], key, tolerance, room.tally, room.recent
                    )
                    found.errors[row, case], found.place_errors[row, case] = errors
            elif len(wanted):
                error = abs(value - wanted[case])
                found.errors[row, case] = error if error > tolerance else 0.0
            found.runs[row] = case = natural(case + 1)


@helper
def _execute(
    programs: Programs, row: int, given: Given, case: int, room: _Room, free: int
) -> tuple[float, bool, int, int]:
    """A program's value, whether that is a sequence, the steps left, and the heap that is kept.

    The stack has its `top` at n. Each loop and each call has three `frames`.
    """
    heap, memory, stack, variables, frames = room[:5]
    words, at, limits = programs.words, programs.starts[row], given.limits
    top, steps, kept = 0.0, limits.steps, free
    n = collected = natural(2)  # for a plain 2, Numba would compile what it calls once more
    depth = item = stop = base = natural(0)  # the last three are of the innermost loop
    while True:
        word, stack[natural(n)] = words[natural(at)], top
        while word.opcode <= op.LOAD:  # a third of all instructions, so they skip the dispatch
            top = variables[natural(word.place)] if word.opcode == op.LOAD else word.operand
            n, at = n + 1, at + 1
            word, stack[natural(n)] = words[natural(at)], top
        code, at, below = word.opcode, at + 1, stack[natural(n - 1)]
        if code == op.STORE:
            variables[natural(word.place)] = top
            top, n = below, n - 1
        elif code == op.DUP:
            n += 1
        elif code == op.OVER:
            top, n = below, n + 1
        elif code == op.SWAP:
            stack[natural(n - 1)], top = top, below
        elif code == op.DROP:
            top, n = below, n - 1
        elif code == op.IF:
            at = at if top else word.place
            top, n = below, n - 1
        elif code == op.ELSE:
            at = word.place
        elif code == op.FOR:
            depth = push(frames, depth, item, stop, base)
            item, length = stretch(top)
            stop, base, at = item + length, n, word.place
            top, n = below, n - 1
        elif code == op.NEXT and item >= stop:
            collected = base
            depth, item, stop, base = pop(frames, depth)
        elif code == op.NEXT:
            steps, at = steps - int(word.operand), word.place
            if steps < 0:
                return PAST_LIMIT, False, steps, kept
            first, value, item = words[natural(at)], heap[natural(item)], item + 1
            if first.opcode == op.STORE:
                variables[natural(first.place)], at = value, at + 1
            else:
                top, n = value, n + 1
        elif code == op.ITEM:
            top, n, item = heap[natural(item)], n + 1, item + 1
        elif code == op.BREAK:
            item = stop
        elif code == op.RECALL:
            cell = natural(2 * (word.place * len(given.variables) + case))
            if memory[cell + 1] < 0:
                depth = push(frames, depth, natural(at), cell, steps)
                at = programs.shared[natural(word.place)]
            else:
                top, n, steps = memory[cell], n + 1, steps - int(memory[cell + 1])
                if steps < 0:
                    return PAST_LIMIT, False, steps, kept
        elif code == op.KEEP:
            depth, at, cell, before = pop(frames, depth)
            if not word.operand or free <= len(given.data) + _MAX_KEPT:
                memory[natural(cell)], memory[natural(cell + 1)] = top, before - steps
                kept = free if word.operand else kept
        elif code == op.SINGLE:
            heap[natural(free)], top, free, steps = top, sequence(free, 1), free + 1, steps - 1
            if steps < 0:
                return PAST_LIMIT, False, steps, kept
        elif code == op.END:
            return top, word.operand > 0, steps, kept
        else:
            if code < op.ADD:
                top = _unary(code, top)
            elif code < op.SLICE:
                top, n = _binary(heap, code, below, top), n - 1
            elif code == op.SLICE:
                top, n = sequences.sliced(stack[natural(n - 2)], below, top), n - 2
            elif code < op.COLLECT:
                n -= code != op.PARSE
                top, steps = _search(heap, code, stack[natural(n)], top, word.operand > 0, steps)
            else:
                last = n
                n -= (code >= op.CONCAT) + (code == op.RANGE)
                n = collected if code == op.COLLECT else n
                top, free, steps = _make(
                    heap, code, stack, n, last, word.operand, free, steps, limits
                )
            if not abs(top) < LARGEST:
                return top if top != top else PAST_LIMIT, False, steps, kept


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
    else:
        found, first = sequences.count(heap, start, n, part, deep)
        value = float(found) if code == op.COUNT else float(first) if found else RAISES
    return value, steps


@helper
def _make(
    heap: FloatArray,
    code: int,
    stack: FloatArray,
    first: int,
    last: int,
    operand: float,
    free: int,
    steps: int,
    limits: Limits,
) -> tuple[float, int, int]:
    """A new sequence from the stack's values `first` to `last`, with the heap and steps left."""
    a, b, most = stack[natural(first)], stack[natural(last)], limits.size
    if code == op.COLLECT:
        n = last + 1 - first
        for i in range(min(n, most)):
            heap[natural(free + i)] = stack[natural(first + i)]
    elif code < op.CONCAT:
        n = sequences.from_one(heap, code, a, operand > 0, free, steps)
        steps -= stretch(a)[1] * (4 + n // 4) * (code == op.UNIQUE) + 8 * n * (code == op.SORT)
        steps -= 4 * n * (code == op.DIGITS)
    elif (
        code == op.CONCAT and stretch(a)[0] + stretch(a)[1] == stretch(b)[0]
    ):  # they are together already
        n = stretch(a)[1] + stretch(b)[1]
        return PAST_LIMIT if n > min(most, steps) else a + stretch(b)[1], free, steps - n
    elif code == op.RANGE:
        if b == 0:
            return RAISES, free, steps
        n = sequences.count_up(heap, a, stack[first + 1], b, free, most)
    elif code == op.SPLIT or code == op.WORDS:
        n = sequences.split(heap, code, a, b, free, most)
        steps -= stretch(a)[1]
    else:
        n = sequences.combine(heap, code, a, b, free, most)
        steps -= 4 * n * (code == op.LOOKUP)
    return PAST_LIMIT if n > min(most, steps) else sequence(free, n), free + n, steps - n
