"""Lower formulas in Python's notation to programs, by operator precedence and without recursion.

Whatever stands for a value or makes one (a number, a variable, a sign, a function) is a *word*,
with a recipe of instructions. It waits on a stack until a word that binds less tightly follows.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ...errors import require_at_least
from ...kernels import BoolArray, IntArray, Ragged, grown, helper, kernel
from ..instructions import ARITY, INSTRUCTION, Code, ConstantKind, emit, longest
from ..table import Op
from .lexer import END, MALFORMED, Tokens

MAX_NESTING = 10_000
_MAX_OUTPUTS = 1_000_000


class Role(IntEnum):
    """Where a word stands. One spelling may have several: `-x`, `x - y`; `exp`, `exp(x)`."""

    OPERAND = 0
    CALLED = 1
    FOLLOWER = 2


class Kind(IntEnum):
    """What a word does."""

    UNKNOWN = 0
    NUMBER = 1
    LEAF = 2
    FUNCTION = 3
    PREFIX = 4
    BINARY = 5
    COMPARISON = 6
    OPEN = 7
    CLOSE = 8
    COMMA = 9
    IF = 10
    ELSE = 11
    LIST = 12
    END = 13


class Fault(IntEnum):
    """Why a text is not a formula."""

    NONE = 0
    SYNTAX = 1
    NAME = 2
    ARGUMENTS = 3
    TRUTH = 4
    NESTING = 5


# A word waits with its `binding`, once it has applied those that wait with at least its `reach`.
# Its recipe is `recipes[first:last]`, or the one operator `logical` if that is not 0 and every
# operand is a truth value. A word with `logical` and no recipe takes nothing but truth values.
WORD = np.dtype(
    [("key", "i8")]
    + [(name, "i4") for name in ("kind", "binding", "reach", "arity", "first", "last", "logical")],
    align=True,
)
_WAITING = np.dtype([("word", "i8"), ("token", "i8"), ("operands", "i8")])


class Lexicon(NamedTuple):
    """Words, laid out for the kernel.

    Attributes:
        words: A hash table of `WORD`s by token key plus role, probed in order. Its length is a
            power of two, and some of it is empty.
        recipes: Instructions whose operands count from their recipe's start; `~i` is argument i.
        binary_columns: Whether each column holds only 0 and 1, and so counts as truth values.
        bracket: The place in `words` of `(`.
        link: That of `and` as it joins a chain of comparisons.
        longest: The length of the longest recipe.
    """

    words: Code
    recipes: Code
    binary_columns: BoolArray
    bracket: int
    link: int
    longest: int


class _Stacks(NamedTuple):
    waiting: Code
    operands: IntArray
    is_truth: BoolArray


def lower_tokens(tokens: Ragged, lexicon: Lexicon, outputs: int) -> tuple[Ragged, IntArray]:
    """Each row's instructions; and its `Fault` with the index in `tokens.values` where it arose."""
    require_at_least("outputs", outputs, 1, _MAX_OUTPUTS)
    code, offsets, faults = _lower(tokens.values, tokens.offsets, lexicon, int(outputs))
    return Ragged(code, offsets), faults


@kernel
def _lower(
    tokens: Tokens, offsets: IntArray, lexicon: Lexicon, outputs: int
) -> tuple[Code, IntArray, IntArray]:
    rows, most = len(offsets) - 1, longest(offsets)
    room = most * (lexicon.longest + 1) + outputs
    code, new_offsets = np.empty(len(tokens) + room, INSTRUCTION), np.empty(rows + 1, np.int64)
    faults = np.empty((rows, 2), np.int64)
    stacks = _Stacks(
        np.empty(2 * most + 1, _WAITING), np.empty(2 * most, np.int64), np.empty(room, np.bool_)
    )
    new_offsets[0] = end = 0
    for row in range(rows):
        if end + room > len(code):
            code = grown(code, end + room)
        formula = tokens[offsets[row] : offsets[row + 1]]
        fault, count = _lower_row(formula, lexicon, outputs, stacks, code[end:])
        faults[row, 0], faults[row, 1] = fault, offsets[row] + count
        end += count if fault == Fault.NONE else 0
        new_offsets[row + 1] = end
    return code[:end], new_offsets, faults


@helper
def _lower_row(
    tokens: Tokens, lexicon: Lexicon, outputs: int, stacks: _Stacks, code: Code
) -> tuple[int, int]:
    """Gives `Fault.NONE` and the number of instructions, or a fault and its token."""
    words, waiting, operands = lexicon.words, stacks.waiting, stacks.operands
    # Numba would compile each helper once more for a literal 0.
    length = count = depth = int(np.int64(0))  # of instructions, operands and waiting words
    depth = _wait(waiting, depth, lexicon.bracket, length, count)  # as if the text had brackets
    role, listed = Role.OPERAND, False
    for at in range(len(tokens)):
        if depth > MAX_NESTING + 2:
            return Fault.NESTING.value, at
        if role == Role.OPERAND:
            found = _operand(tokens, at, lexicon)
            kind, before = words[found]["kind"], words[waiting[depth - 1]["word"]]
            if kind == Kind.UNKNOWN:
                return Fault.NAME.value if _may_be_name(
                    tokens[at], words
                ) else Fault.SYNTAX.value, at
            if kind == Kind.LIST and at == 0 and outputs > 1:
                listed = True
                continue
            if kind == Kind.LIST or before["binding"] > words[found]["reach"]:  # such as 1 + not x
                return Fault.SYNTAX.value, at
            depth = _wait(waiting, depth, found, at, count)
            role = Role.FOLLOWER if kind <= Kind.LEAF else Role.OPERAND
            continue

        found = _find(words, tokens[at]["key"] + Role.FOLLOWER)
        kind, role = words[found]["kind"], Role.OPERAND
        if kind == Kind.UNKNOWN:
            return Fault.SYNTAX.value, at
        while words[waiting[depth - 1]["word"]]["binding"] >= words[found]["reach"]:
            depth -= 1
            word, token = words[waiting[depth]["word"]], waiting[depth]["token"]
            last = operands[count - 1] if count else 0
            count -= word["arity"]
            length = _apply(word, tokens[token]["value"], lexicon, stacks, count, code, length)
            if length < 0:
                return Fault.TRUTH.value, token
            count += 1
            if word["kind"] == kind == Kind.COMPARISON:  # a < b < c is a < b and b < c
                depth = _wait(waiting, depth, lexicon.link, at, count)
                operands[count] = last
                count += 1

        inner = waiting[depth - 1]
        in_condition, items = words[inner["word"]]["kind"] == Kind.IF, count - inner["operands"]
        if kind > Kind.COMPARISON and in_condition != (kind == Kind.ELSE):
            return Fault.SYNTAX.value, at
        if kind == Kind.END:
            closes_list = tokens[at]["key"] != END
            if (
                depth > 1
                or items != outputs
                or closes_list != listed
                or at + listed + 1 < len(tokens)
            ):
                return Fault.SYNTAX.value, at
            for output in range(outputs if outputs > 1 else 0):
                emit(code, length, Op.OUTPUT.value, operands[output], 0, 0, 0.0)
                length += 1
            return Fault.NONE.value, length
        if kind == Kind.CLOSE:
            if depth == 1:
                return Fault.SYNTAX.value, at
            depth, role = depth - 1, Role.FOLLOWER
            owner = words[waiting[depth - 1]["word"]]
            if owner["kind"] == Kind.FUNCTION and items != owner["arity"]:
                return Fault.ARGUMENTS.value, waiting[depth - 1]["token"]
            if owner["kind"] != Kind.FUNCTION and items != 1:
                return Fault.SYNTAX.value, at
        elif kind != Kind.COMMA:
            depth = _wait(waiting, depth - (kind == Kind.ELSE), found, at, count)
    return Fault.SYNTAX.value, len(tokens) - 1


@helper
def _operand(tokens: Tokens, at: int, lexicon: Lexicon) -> int:
    """The word for a token where an operand is due: a function, if one is called there."""
    if at + 1 < len(tokens) and tokens[at + 1]["key"] == lexicon.words[lexicon.bracket]["key"]:
        called = _find(lexicon.words, tokens[at]["key"] + Role.CALLED)
        if lexicon.words[called]["kind"] != Kind.UNKNOWN:
            return called
    return _find(lexicon.words, tokens[at]["key"])


@helper
def _may_be_name(token: Any, words: Code) -> bool:
    follower = words[_find(words, token["key"] + Role.FOLLOWER)]
    return bool(token["key"] != MALFORMED and follower["kind"] == Kind.UNKNOWN)


@helper
def _find(words: Code, key: int) -> int:
    place = key & (len(words) - 1)
    while words[place]["key"] != key and words[place]["kind"] != Kind.UNKNOWN:
        place = (place + 1) & (len(words) - 1)
    return place


@helper
def _wait(waiting: Code, depth: int, word: int, token: int, operands: int) -> int:
    top = waiting[depth]
    top["word"], top["token"], top["operands"] = word, token, operands
    return depth + 1


@helper
def _apply(
    word: Any, number: float, lexicon: Lexicon, stacks: _Stacks, base: int, code: Code, length: int
) -> int:
    """Write a word's instructions on the operands from `base` up, and leave its result there.

    Gives the new number of instructions, or −1 if the word needs truth values and has others.
    """
    operands, is_truth = stacks.operands, stacks.is_truth
    if word["logical"]:
        a, b = operands[base], operands[base + word["arity"] - 1]
        if is_truth[a] and is_truth[b]:
            emit(code, length, word["logical"], a, b, 0, 0.0)
            operands[base], is_truth[length] = length, True
            return length + 1
        if word["first"] == word["last"]:
            return -1
    start = length
    for step in range(word["first"], word["last"]):
        recipe = lexicon.recipes[step]
        op, a, b, c = recipe["op"], recipe["a"], 0, 0
        value = number if word["kind"] == Kind.NUMBER else recipe["value"]
        if ARITY[op]:
            a = _place(recipe["a"], operands, base, start)
            b = _place(recipe["b"], operands, base, start)
            c = _place(recipe["c"], operands, base, start)
        if op == Op.POW and word["kind"] == Kind.BINARY and _is_two(code[b]):
            op, length = Op.SQUARE.value, b  # as NumPy does, and many times faster
        emit(code, length, op, a, b, c, value)
        is_truth[length] = _is_truth(code[length], is_truth, lexicon.binary_columns)
        length += 1
    if word["first"] < word["last"]:
        operands[base] = length - 1
    return length


@helper
def _place(reference: int, operands: IntArray, base: int, start: int) -> int:
    return int(operands[base + ~reference]) if reference < 0 else start + reference


@helper
def _is_two(instruction: Any) -> bool:
    return bool(instruction["op"] == Op.CONSTANT and instruction["value"] == 2)


@helper
def _is_truth(instruction: Any, is_truth: BoolArray, binary_columns: BoolArray) -> bool:
    op, a, b, c = instruction["op"], instruction["a"], instruction["b"], instruction["c"]
    if op == Op.INPUT:
        return bool(binary_columns[a])
    if op == Op.CONSTANT:
        value = instruction["value"]
        return bool(a < ConstantKind.FREE and (value == 0 or value == 1))
    if op == Op.SELECT:
        return bool(is_truth[b] and is_truth[c])
    if op == Op.MUL or op == Op.MIN or op == Op.MAX:
        return bool(is_truth[a] and is_truth[b])
    return bool(Op.LT <= op <= Op.NOT or Op.CALL1 <= op <= Op.CALL3)
