"""From derivation trees to the machine's instructions.

The programs of a batch have much in common: children with their parents, and all with the library.
So equal subtrees become one subprogram. If that uses no variable of a loop around it, its value
depends on the case alone. It is then written once, for the machine to run once and to recall.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..kernels import IntArray, Ragged, helper, natural
from ..kernels.jit import lean_kernel
from . import instructions as op

Records: TypeAlias = NDArray[Any]

WORD = np.dtype((np.record, [("opcode", "i4"), ("place", "i4"), ("operand", "f8")]))
"""An instruction. Its `place` is that of a variable, an argument, a jump or a shared subprogram."""

_FIELDS = [("start", "i4"), ("length", "i4"), ("reads", "i4")]
ROUTINE = np.dtype((np.record, [*_FIELDS, ("binds", "i4"), ("arity", "i4")]))
"""An option's code. It `reads` and `binds` sets of variables, which have a bit for each slot."""

_SUBPROGRAM = np.dtype(
    (np.record, [*_FIELDS, ("uses", "i4"), ("place", "i4"), ("arguments", "i4", 3)])
)


class Code(NamedTuple):
    """The code of a grammar. Its `words` begin with a program that fails, for empty trees.

    Attributes:
        routines: One for each option. Those that do the same have one `start` in the `words`.
        wholes: For each option, the start of the code that has it as a whole program.
        longest: The most words in one piece of code.
    """

    words: Records
    routines: Records
    wholes: IntArray
    longest: int


class Programs(NamedTuple):
    """The code of a batch, with the start of each program and of each shared subprogram."""

    words: Records
    starts: IntArray
    shared: IntArray


def lowered(code: Code, trees: Ragged, most_shared: int) -> Programs:
    """The instructions for some trees. Beyond `most_shared`, subprograms are written out."""
    most = int(np.count_nonzero(trees.values >= 0)) + len(trees) + 1
    deepest = int(trees.lengths.max(initial=0)) + 4
    subprograms, table = np.zeros(most, _SUBPROGRAM), np.zeros(1 << most.bit_length(), np.int32)
    stack = np.zeros(3 * deepest, np.int64)
    _share(code.routines, code.wholes, trees.values, trees.offsets, table, stack, subprograms)
    starts = np.arange(1, min(most, len(trees) + most_shared + 1))
    unshared = subprograms["length"][subprograms["arguments"][1 : len(trees) + 1, 0]].sum()
    words = np.empty(unshared + code.longest * len(trees) + 2 * len(starts), WORD)
    blocks = np.empty(2 * deepest * code.longest, np.int64)
    count = _write(code.words, subprograms, len(trees), stack, blocks, words, starts)
    return Programs(words, starts[: len(trees)], starts[len(trees) : count])


@lean_kernel
def _share(
    routines: Records,
    wholes: IntArray,
    nodes: IntArray,
    offsets: IntArray,
    table: IntArray,
    stack: IntArray,
    found: Records,
) -> None:
    """Find the distinct subtrees, from the leaves up, with a hash table.

    Subprogram 0 stands for none, and the whole programs come next.
    """
    count, mask = len(offsets), len(table) - 1
    for row in range(len(offsets) - 1):
        n, whole = natural(2), found[row + 1]
        for node in range(offsets[row + 1] - 1, offsets[row] - 1, -1):
            option = nodes[natural(node)]
            if option < 0:
                continue
            routine = routines[natural(option)]
            start, arity = natural(routine.start), natural(routine.arity)
            a = stack[natural(n)] * (arity > 0)
            b = stack[natural(n - 1)] * (arity > 1)
            c = stack[natural(n - 2)] * (arity > 2)
            key = (start * 0x9E3779B1 + a * 0x85EBCA6B + b * 0xC2B2AE35 + c * 0x27D4EB2F) >> 9
            while True:
                number = table[natural(key & mask)]
                own = found[natural(number)]
                x, y, z = own.arguments[0], own.arguments[1], own.arguments[2]
                if number == 0 or (own.start ^ start) | (x ^ a) | (y ^ b) | (z ^ c) == 0:
                    break
                key += 1
            if number == 0:
                table[natural(key & mask)] = number = count
                own, count = found[natural(count)], count + 1
                own.start, own.length, own.reads = start, routine.length, routine.reads
                for i in range(arity):
                    own.arguments[i] = stack[natural(n - i)]
                    argument = found[natural(own.arguments[i])]
                    argument.uses += 1
                    own.length += argument.length
                    own.reads |= argument.reads
                own.reads &= ~routine.binds
            n += 1 - arity
            stack[natural(n)] = whole.arguments[0] = number
            whole.start = wholes[natural(option)]
        found[whole.arguments[0]].uses += 1


@lean_kernel
def _write(
    code: Records,
    subprograms: Records,
    n_programs: int,
    callers: IntArray,
    blocks: IntArray,
    words: Records,
    queue: IntArray,
) -> int:
    """Write each subprogram of the queue, and put its start in its place there. Gives their number.

    An argument's code goes in the argument's place, unless it is shared and so joins the queue.
    A turn of a loop costs as many steps as its body has instructions when nothing is shared.
    """
    size, done, count = natural(0), natural(0), n_programs
    while done < count:
        node, queue[done] = queue[done], size
        at = natural(subprograms[node].start)
        depth = n_open = bound = steps = natural(0)
        while depth >= 0:
            old, new = code[natural(at)], words[natural(size)]
            opcode, at = old.opcode, at + 1
            new.opcode, new.place, new.operand = opcode, old.place, old.operand
            if opcode == op.ARGUMENT:
                number = subprograms[natural(node)].arguments[natural(old.place)]
                argument = subprograms[natural(number)]
                is_free = argument.reads & bound == 0
                is_repeated = argument.length > 1 and (bound > 0 or argument.uses > 1)
                if is_free and is_repeated and not argument.place and count < len(queue):
                    queue[count], argument.place, count = number, count, count + 1
                if is_free and argument.place:
                    new.opcode, new.place = op.RECALL, argument.place - n_programs
                    size, steps = size + 1, steps + argument.length
                else:
                    depth = push(callers, depth, node, at, bound)
                    node, at = natural(number), natural(argument.start)
            elif opcode == op.END and depth == 0:
                new.opcode = op.END if done < n_programs else op.KEEP
                size, done, depth = size + 1, done + 1, -1
            elif opcode == op.END:
                depth, node, at, bound = pop(callers, depth)
            else:
                if opcode == op.ELSE or opcode == op.THEN or opcode == op.NEXT:
                    n_open -= 2
                    words[blocks[n_open]].place = size + (opcode == op.ELSE)
                    new.place, new.operand = blocks[n_open] + 1, steps - blocks[n_open + 1]
                if opcode == op.IF or opcode == op.ELSE or opcode == op.FOR:
                    blocks[n_open], blocks[n_open + 1] = size, steps
                    n_open += 2
                bound |= (opcode == op.STORE) << old.place
                size, steps = size + (opcode != op.THEN), steps + (opcode != op.THEN)
    return count


@helper
def push(frames: IntArray, depth: int, a: int, b: int, c: int) -> int:
    """Put a frame of three numbers on a stack, and give its new depth."""
    frames[natural(depth)], frames[natural(depth + 1)], frames[natural(depth + 2)] = a, b, c
    return depth + 3


@helper
def pop(frames: IntArray, depth: int) -> tuple[int, int, int, int]:
    """The depth without the last frame, and that frame."""
    depth = natural(depth - 3)
    return depth, frames[depth], frames[depth + 1], frames[depth + 2]
