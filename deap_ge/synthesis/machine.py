"""The machine, which runs each instruction on many lanes at once.

Outside loops, a lane is a case. A loop has a lane for each item of each case, so its body is run
once for all its turns. Only a fold takes one turn after another.

Every turn of a loop and every item that is made costs steps, which bounds what one instruction
can write. A subprogram that is recalled costs the steps that it took, so a program's outcome on
a case depends neither on the other cases nor on the rest of its batch.
"""

import sys
from typing import NamedTuple

import numpy as np

from ..kernels import FloatArray, IntArray, Ragged, helper, natural
from ..kernels.jit import lean_kernel
from . import columns, loops
from . import instructions as op
from .errors import TALLIES, digest, sequence_error, tally
from .instructions import PAST_LIMIT, is_value
from .sharing import Code, Record, Records, subprograms_of

_TURN = 2  # the steps of a turn of a loop, beside one for each instruction of its body
_MAX_CASES, _MAX_STEPS = 32, 2**19  # of the cases that run together
_MAX_KEPT = 2**19  # items of the heap, past which the values of subprograms are forgotten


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
    stack: IntArray
    frames: IntArray
    scopes: Records
    failures: IntArray
    tallies: IntArray  # of the wanted sequence of each case in hand, and then its number from 1


def run(code: Code, trees: Ragged, given: Given) -> Outcome:
    """Run each tree on each case. An empty row fails them all."""
    n_cases, (steps, size, _) = len(given.variables), given.limits
    subprograms, deepest = subprograms_of(code, trees), int(trees.lengths.max(initial=0)) + 3
    together = max(min(n_cases, _MAX_CASES, _MAX_STEPS // steps), 1)
    margin = 2 * together * (steps + size + 64)  # the most that one instruction writes
    most_kept, spare = len(given.data) + _MAX_KEPT, _MAX_KEPT + margin
    while True:
        room = _Room(
            heap=np.empty(most_kept + spare + margin),
            stack=np.zeros(deepest * code.longest, np.int64),
            frames=np.empty((deepest, 4), np.int64),
            scopes=np.empty(deepest, loops.SCOPE),
            failures=np.zeros(len(trees), np.int64),
            tallies=np.zeros((together, TALLIES), np.int32),
        )
        room.heap[: len(given.data)] = given.data
        widths = n_cases, len(given.wanted), len(given.wanted)
        tables = (np.full((len(trees), width), np.inf) for width in widths)
        outcome = Outcome(*tables, *np.zeros((2, len(trees)), np.int64))
        if _run_all(code.words, subprograms, given, together, most_kept, margin, room, outcome):
            return outcome
        spare *= 4


@lean_kernel
def _run_all(
    words: Records,
    subprograms: Records,
    given: Given,
    together: int,
    most_kept: int,
    margin: int,
    room: _Room,
    found: Outcome,
) -> bool:
    """Whether the heap was large enough."""
    limits, full = given.limits, len(room.heap) - margin
    for first in range(0, len(given.variables), together):
        n_cases, free = min(together, len(given.variables) - first), full
        for row in range(len(found.runs)):
            if room.failures[row] > limits.failures:
                continue
            if free > most_kept:
                free = _begin(subprograms, given, first, n_cases, room)
            free, is_sequence = _execute(
                words, subprograms, row + 1, n_cases, limits, room, free, full
            )
            if free < 0:
                return False
            _judge(subprograms[row + 1], is_sequence, given, row, first, n_cases, room, found)
    return True


@helper
def _begin(subprograms: Records, given: Given, first: int, n_cases: int, room: _Room) -> int:
    """Forget all values, and make some cases the outermost scope. Gives the free heap."""
    for number in range(len(subprograms)):
        subprograms[number].steps = 0
    scope = room.scopes[0]
    scope.counts, scope.lanes, scope.bound = len(given.data), n_cases, 0
    free = columns.fill(room.heap, 1.0, n_cases, len(given.data))
    for slot in range(given.variables.shape[1]):
        scope.variables[slot] = free
        for case in range(n_cases):
            room.heap[free], free = given.variables[first + case, slot], free + 1
    return free


@helper
def _judge(
    program: Record,
    is_sequence: bool,
    given: Given,
    row: int,
    first: int,
    n_cases: int,
    room: _Room,
    found: Outcome,
) -> None:
    heap, wanted, tolerance, limits = room.heap, given.wanted, given.tolerance, given.limits
    row, spent = natural(row), 0
    for lane in range(n_cases):
        case, left = natural(first + lane), heap[natural(program.steps + lane)]
        value = heap[natural(program.values + lane)] if left >= 0 else PAST_LIMIT
        found.outputs[row, case] = value
        spent += limits.steps - max(int(left), 0)
        if not is_value(value):
            room.failures[row] += 1
            if room.failures[row] > limits.failures:
                break
        elif is_sequence:
            found.outputs[row, case] = digest(heap, value)
            if len(wanted):
                tallies = room.tallies[lane]
                if tallies[-1] != case + 1:
                    tally(heap, wanted[case], tallies)
                    tallies[-1] = case + 1
                found.errors[row, case], found.place_errors[row, case] = sequence_error(
                    heap, value, wanted[case], tolerance, tallies
                )
        elif len(wanted):
            error = abs(value - wanted[case])
            found.errors[row, case] = error if error > tolerance else 0.0
    found.steps[row] += spent
    found.runs[row] += n_cases


@helper
def _execute(
    words: Records,
    subprograms: Records,
    node: int,
    n_cases: int,
    limits: Limits,
    room: _Room,
    free: int,
    full: int,
) -> tuple[int, bool]:
    """Give a program its columns of values and of steps left.

    Gives the end of the heap that is kept, or −1 if it is `full`; and whether they are sequences.
    The stack holds columns, with its top at n. A call's loop has the scope after its depth.
    """
    heap, stack, frames, scopes = room[:4]
    at, steps, kept, budget = natural(subprograms[node].start), free, free, float(limits.steps)
    free = columns.fill(heap, budget, n_cases, free)
    n, depth, level = natural(2), natural(0), natural(0)
    while free < full:
        word, at, scope = words[natural(at)], at + 1, scopes[natural(level)]
        lanes, counts, free = natural(scope.lanes), natural(scope.counts), natural(free)
        if word.opcode == op.ARGUMENT:
            number = subprograms[natural(node)].arguments[natural(word.place)]
            argument = subprograms[natural(number)]
            is_shared = argument.reads & scope.bound == 0 and (level > 0 or argument.uses > 1)
            if not argument.arguments[0]:
                word = words[natural(argument.start)]
            elif is_shared and argument.steps:
                loops.charge(heap, steps, natural(argument.steps), budget, counts, n_cases)
                n += 1
                stack[natural(n)], free = _in_scope(heap, argument.values, scope, n_cases, free)
                continue
            else:
                frame, depth = frames[natural(depth)], depth + 1
                frame[0], frame[1], frame[2], frame[3] = node, at, level, steps
                node, at = natural(number), natural(argument.start)
                if is_shared:
                    level, steps, free = 0, free, columns.fill(heap, budget, n_cases, free)
                continue

        code, top, below = word.opcode, natural(stack[natural(n)]), natural(stack[natural(n - 1)])
        if code == op.END:
            frame = frames[natural(max(depth - 1, 0))]
            is_shared = frame[3] != steps
            if is_shared or depth == 0:
                subprograms[natural(node)].values, subprograms[natural(node)].steps = top, steps
            if depth == 0:
                return kept, word.operand > 0
            node, at, level, steps, depth = frame[0], frame[1], frame[2], frame[3], depth - 1
            if is_shared:  # its caller asks again, and recalls it
                n, at, kept = n - 1, at - 1, free
        elif code >= op.NOT:
            n += 1 - word.place
            a, b = stack[natural(n)], below if word.place == 3 else top
            stack[natural(n)], end = free, free + lanes
            if code < op.CHOOSE:
                columns.calculate(heap, code, a, b, lanes, free)
            elif code == op.CHOOSE:
                columns.choose(heap, natural(a), b, top, lanes, free)
            else:
                deep, size = word.operand > 0, limits.size
                end = columns.on_sequences(
                    heap, code, deep, (a, b, top), counts, steps, n_cases, size, free, end
                )
            free = end
        elif code == op.CONSTANT:
            n += 1
            stack[natural(n)], free = free, columns.fill(heap, word.operand, lanes, free)
        elif code == op.LOAD:
            n += 1
            if scope.bound >> word.place & 1:
                stack[natural(n)] = scope.variables[natural(word.place)]
            else:
                column = scopes[0].variables[natural(word.place)]
                stack[natural(n)], free = _in_scope(heap, column, scope, n_cases, free)
        elif code == op.STORE:
            scope.variables[natural(word.place)], n = top, n - 1
            scope.bound |= 1 << word.place
        elif code == op.DUP or code == op.OVER:
            stack[natural(n + 1)], n = top if code == op.DUP else below, n + 1
        elif code == op.SWAP:
            stack[natural(n)], stack[natural(n - 1)] = below, top
        elif code <= op.TURN:
            inner, body = scopes[natural(depth + 1)], subprograms[node].arguments[word.place]
            inner.outer, inner.start, level = level, at - 1, depth + 1
            cost = subprograms[body].length + _TURN
            n, free = loops.enter(heap, code, stack, n, scope, inner, cost, steps, n_cases, free)
        else:
            level = natural(scope.outer)
            at = natural(scope.start) if code == op.AGAIN and lanes else at
            outer_lanes = scopes[level].lanes
            n, free = loops.leave(heap, code, stack, n, scope, outer_lanes, free)
    return -1, False


@helper
def _in_scope(
    heap: FloatArray, column: int, scope: Record, n_cases: int, free: int
) -> tuple[int, int]:
    """A column of the cases as one of a scope's lanes; and the free heap."""
    if scope.bound == 0:
        return natural(column), free
    return free, loops.spread(heap, column, scope.counts, n_cases, free)
