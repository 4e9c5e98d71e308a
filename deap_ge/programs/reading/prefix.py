"""Lower formulas in prefix notation, such as `+ x sin 1.0`, to programs."""

from collections.abc import Sequence

import numpy as np

from ...kernels import IntArray, Ragged, helper, kernel
from ..instructions import ARITY, INSTRUCTION, READS, Code, emit, longest
from ..program import Programs
from ..table import NAMES, Op

_UNKNOWN, _BLANK = -1, -2


def prefix_table(tokens: Sequence[str], variables: Sequence[str]) -> Code:
    """The instruction that each token stands for, as `lower_prefix` takes them.

    Args:
        tokens: The text of each token: a variable, an operator's name or sign, or a number.
            A blank token is skipped, and any other makes its formula invalid.
        variables: The names of the columns, in order.
    """
    return np.array([_instruction(token.strip(), variables) for token in tokens], INSTRUCTION)


def _instruction(token: str, variables: Sequence[str]) -> tuple[int, int, int, int, float]:
    if token in variables:
        return Op.INPUT, variables.index(token), 0, 0, 0.0
    if token in NAMES:
        return NAMES[token].code, 0, 0, 0, 0.0
    try:
        return Op.CONSTANT, 0, 0, 0, float(token)
    except ValueError:
        return _UNKNOWN if token else _BLANK, 0, 0, 0, 0.0


def lower_prefix(tokens: Ragged, table: Code) -> Programs:
    """One program for each row of int32 token numbers; invalid unless the row is one formula."""
    return Programs(Ragged(*_lower(tokens.values, tokens.offsets, table)))


@kernel
def _lower(tokens: IntArray, offsets: IntArray, table: Code) -> tuple[Code, IntArray]:
    code, new_offsets = np.empty(len(tokens), INSTRUCTION), np.zeros(len(offsets), np.int64)
    stack = np.zeros(longest(offsets) + 4, np.int32)
    for row in range(len(offsets) - 1):
        first, last, start = offsets[row], offsets[row + 1] - 1, new_offsets[row]
        new_offsets[row + 1] = start + _lower_row(tokens, first, last, table, stack, code, start)
    return code[: new_offsets[-1]], new_offsets


@helper
def _lower_row(
    tokens: IntArray, first: int, last: int, table: Code, stack: IntArray, code: Code, start: int
) -> int:
    # Read backwards, operands come first. Three spare places under the stack let every
    # instruction read three operands, and mask those that it lacks.
    length, top = 0, 2
    for i in range(last, first - 1, -1):
        token = np.uint32(tokens[np.uint64(i)])
        if token >= len(table):
            return 0
        entry = table[token]
        op = np.uint32(entry["op"])
        if op >= len(READS):
            if entry["op"] == _BLANK:
                continue
            return 0
        a = stack[np.uint64(top)] & READS[op]["a"] | entry["a"]
        b = stack[np.uint64(top - 1)] & READS[op]["b"]
        c = stack[np.uint64(top - 2)] & READS[op]["c"]
        top += 1 - ARITY[op]
        if top < 3:
            return 0
        emit(code, np.uint64(start + length), op, a, b, c, entry["value"])
        stack[np.uint64(top)] = length
        length += 1
    return length if top == 3 else 0
