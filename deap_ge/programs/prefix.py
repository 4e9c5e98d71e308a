"""Lower formulas in prefix notation, such as `+ x sin 1.0`, to programs."""

from collections.abc import Sequence

import numpy as np

from ..kernels import IntArray, Ragged, helper, kernel
from .instructions import ARITY, INSTRUCTION, Code, emit, longest
from .program import Programs
from .table import NAMES, Op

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
        start = new_offsets[row]
        formula = tokens[offsets[row] : offsets[row + 1]]
        new_offsets[row + 1] = start + _lower_row(formula, table, stack, code[start:])
    return code[: new_offsets[-1]], new_offsets


@helper
def _lower_row(tokens: IntArray, table: Code, stack: IntArray, code: Code) -> int:
    # Read backwards, operands come first. Three spare places under the stack let every
    # instruction read three operands, which saves a branch that no processor can predict.
    length, top = 0, 2
    for i in range(len(tokens) - 1, -1, -1):
        if not 0 <= tokens[i] < len(table):
            return 0
        entry = table[tokens[i]]
        if entry["op"] == _BLANK:
            continue
        if entry["op"] == _UNKNOWN or top - ARITY[entry["op"]] < 2:
            return 0
        arity = ARITY[entry["op"]]
        a = stack[top] * (arity > 0) + entry["a"]
        b, c = stack[top - 1] * (arity > 1), stack[top - 2] * (arity > 2)
        emit(code, length, entry["op"], a, b, c, entry["value"])
        top += 1 - arity
        stack[top] = length
        length += 1
    return length if top == 3 else 0
