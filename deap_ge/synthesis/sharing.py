"""From derivation trees to the subprograms that the machine runs.

The programs of a batch have much in common: children with their parents, and all with the library.
So equal subtrees become one subprogram. If that uses no variable of a loop around it, its value
depends on the case alone, and the machine runs it once and then recalls it.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..kernels import IntArray, Ragged, natural
from ..kernels.jit import lean_kernel

Record: TypeAlias = Any
Records: TypeAlias = NDArray[Any]

WORD = np.dtype((np.record, [("opcode", "i4"), ("place", "i4"), ("operand", "f8")]))
"""An instruction. Its `place` is that of a variable or an argument, or an operator's arity."""

_FIELDS = [("start", "i4"), ("length", "i4"), ("reads", "i4")]
ROUTINE = np.dtype((np.record, [*_FIELDS, ("binds", "i4"), ("arity", "i4")]))
"""An option's code. It `reads` and `binds` sets of variables, which have a bit for each slot."""

_KEPT = [("values", "u4"), ("steps", "u4")]  # its columns, once the machine has run it
_SUBPROGRAM = np.dtype((np.record, [*_FIELDS, *_KEPT, ("uses", "i4"), ("arguments", "i4", 3)]))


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


def subprograms_of(code: Code, trees: Ragged) -> Records:
    """The distinct subtrees. Number 0 stands for none, and the whole programs come next."""
    most = int(np.count_nonzero(trees.values >= 0)) + len(trees) + 1
    found, table = np.zeros(most, _SUBPROGRAM), np.zeros(1 << most.bit_length(), np.int32)
    stack = np.zeros(int(trees.lengths.max(initial=0)) + 4, np.int64)
    count = _share(code.routines, code.wholes, trees.values, trees.offsets, table, stack, found)
    return found[:count]


@lean_kernel
def _share(
    routines: Records,
    wholes: IntArray,
    nodes: IntArray,
    offsets: IntArray,
    table: IntArray,
    stack: IntArray,
    found: Records,
) -> int:
    """Find them from the leaves up, with a hash table. Gives their number."""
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
    return count
