"""Programs as arrays of instructions, and the kernels that tidy and measure them.

An instruction's `a`, `b` and `c` are the places of its operands, which come earlier in the same
program. An `INPUT` reads column `a`; a `CONSTANT` is `value`; a `CALL1`, `CALL2` or `CALL3` calls
the user's function number `value`. Fields that an instruction does not use are ignored, but a
`CONSTANT`'s `a` is always kept: it is the number's `ConstantKind`.

A program's output is its last instruction. A program with several outputs ends instead in one
`OUTPUT` for each, whose `a` is the place of the result. An invalid program has no instructions.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import require_at_least
from ..kernels import IntArray, KeyArray, Ragged, helper, kernel, or_plain, scramble
from .table import OPERATORS, Op

INSTRUCTION = np.dtype(
    [("op", "i4"), ("a", "i4"), ("b", "i4"), ("c", "i4"), ("value", "f8")], align=True
)
Code: TypeAlias = NDArray[Any]
Whole: TypeAlias = int | np.integer[Any]

CALLS = (Op.CALL1, Op.CALL2, Op.CALL3)
_OTHER_ARITIES = {Op.INPUT: 0, Op.CONSTANT: 0, Op.OUTPUT: 1, Op.CALL1: 1, Op.CALL2: 2, Op.CALL3: 3}
ARITY = np.array([OPERATORS[op].arity if op in OPERATORS else _OTHER_ARITIES[op] for op in Op])
# For each opcode, a mask on each field that it uses. Kernels apply these in place of branches,
# since a processor cannot predict what kind of instruction comes next.
READS = np.array(
    [
        tuple(-used for used in (n > 0, n > 1, n > 2, op == Op.INPUT, op in (Op.CONSTANT, *CALLS)))
        for op, n in zip(Op, ARITY.tolist(), strict=True)
    ],
    [(field, "i1") for field in ("a", "b", "c", "column", "value")],
)


class ConstantKind(IntEnum):
    """Whether a constant may be fitted to data. Pickles hold these numbers.

    Attributes:
        FIXED: Never: it is `pi`, say, or part of a function's definition.
        WRITTEN: With `fit_numbers=True`. Any number is of this kind unless it says otherwise.
        FREE: Always, as a formula's `c` is.
        SHARED: Always, and as one value wherever it stands. `SHARED + i` is a formula's `c[i]`.
    """

    FIXED = -1
    WRITTEN = 0
    FREE = 2
    SHARED = 3


@dataclass(frozen=True)
class Function:
    """A user's own operator, which takes 1 to 3 arrays and works on them element by element."""

    name: str
    arity: int
    numpy: Callable[..., Any]

    def __post_init__(self) -> None:
        require_at_least(f"the number of arguments of {self.name}", self.arity, 1, len(CALLS))

    @property
    def code(self) -> Op:
        """The opcode of a call to it."""
        return CALLS[self.arity - 1]


@helper
def emit(code: Code, at: Whole, op: Whole, a: int, b: int, c: int, value: float) -> None:
    """Write one instruction, from inside a kernel."""
    instruction = code[at]
    instruction["op"], instruction["value"] = op, value
    instruction["a"], instruction["b"], instruction["c"] = a, b, c


@helper
def operand(instruction: Any, which: int) -> int:
    """The place of an instruction's operand 0, 1 or 2."""
    return int(
        instruction["a"] if which == 0 else instruction["b"] if which == 1 else instruction["c"]
    )


@helper
def counted_from_one(place: int, mask: int) -> Any:
    """An operand's place plus 1; 0 if its mask says that it is unused, and huge if negative."""
    return np.uint64((np.int64(place) & 0xFFFFFFFF) + 1 & mask)


@helper
def bits_of(value: float) -> np.int64:
    """A float's bits, as an integer."""
    return np.float64(value).view(np.int64)


@helper
def detail_of(instruction: Any, reads: Any) -> Any:
    """An input's column, the bits of a constant or of a function's number, or else 0."""
    return (
        np.int64(instruction["a"] & reads["column"])
        | bits_of(instruction["value"]) & reads["value"]
    )


@helper
def longest(offsets: IntArray) -> int:
    """The length of a batch's longest row."""
    length = 0
    for row in range(len(offsets) - 1):
        length = max(length, offsets[row + 1] - offsets[row])
    return length


def remove_dead_code(code: Ragged) -> Ragged:
    """Keep only the instructions that an output depends on.

    A row may end in a single `OUTPUT`, to name a result that is not its last instruction.
    """
    return Ragged(*_remove_dead_code(code.values, code.offsets))


@kernel
def _remove_dead_code(code: Code, offsets: IntArray) -> tuple[Code, IntArray]:
    kept, new_offsets = np.empty(len(code), INSTRUCTION), np.zeros(len(offsets), np.int64)
    places = np.empty(longest(offsets), np.int64)
    end = 0
    for row in range(len(offsets) - 1):
        program = code[offsets[row] : offsets[row + 1]]
        _mark_live(program, places)
        for i in range(len(program)):
            if places[i]:
                places[i] = end - new_offsets[row]
                old, arity = program[i], ARITY[program[i]["op"]]
                a = places[old["a"]] if arity > 0 else old["a"]
                b = places[old["b"]] if arity > 1 else 0
                c = places[old["c"]] if arity > 2 else 0
                emit(kept, end, old["op"], a, b, c, old["value"])
                end += 1
        if end > new_offsets[row] and kept[end - 1]["op"] == Op.OUTPUT != kept[end - 2]["op"]:
            end -= 1
        new_offsets[row + 1] = end
    return kept[:end], new_offsets


@helper
def _mark_live(program: Code, live: IntArray) -> None:
    for i in range(len(program)):
        live[i] = i == len(program) - 1 or program[i]["op"] == Op.OUTPUT
    for i in range(len(program) - 1, -1, -1):
        if live[i]:
            for which in range(ARITY[program[i]["op"]]):
                place = operand(program[i], which)
                if not 0 <= place < i:
                    raise ValueError("an operand must come before the instruction that reads it")
                live[place] = 1


@or_plain
@kernel
def summarise(code: Code, offsets: IntArray) -> tuple[IntArray, KeyArray]:
    """Each program's size, and a hash that does not depend on the order of its instructions."""
    sizes, keys = np.empty(len(offsets) - 1, np.int64), np.empty(len(offsets) - 1, np.uint64)
    hashes = np.zeros(longest(offsets) + 1, np.uint64)
    for row in range(len(sizes)):
        sizes[row], keys[row] = _summary(code, offsets[row], offsets[row + 1], hashes)
    return sizes, keys


@helper
def _summary(code: Code, start: int, stop: int, hashes: KeyArray) -> tuple[Whole, np.uint64]:
    # An unused operand reads the first hash, which stays 0. A hash's lowest bit marks a leaf.
    one, size = np.uint64(1), np.int64(stop - start == 1)
    for i in range(np.uint64(stop - start)):
        instruction = code[np.uint64(start) + i]
        op = min(np.uint32(instruction["op"]), np.uint32(len(READS) - 1))
        reads = READS[op]
        a = hashes[min(counted_from_one(instruction["a"], reads["a"]), i)]
        b = hashes[min(counted_from_one(instruction["b"], reads["b"]), i)]
        c = hashes[min(counted_from_one(instruction["c"], reads["c"]), i)]
        detail = detail_of(instruction, reads)
        word = np.uint64(detail + (np.int64(op) + 1) * 0x2545F4914F6CDD1D) + a
        word += b * np.uint64(0xD1342543DE82EF95) + c * np.uint64(0x9E3779B97F4A7C15)
        hashes[i + one] = scramble(word) & ~one | np.uint64(op <= Op.CONSTANT)
        size += np.int64((a & one) + (b & one) + (c & one)) + (op > Op.OUTPUT)
    key = np.uint64(size)
    for i in range(stop - 1, start - 1, -1):
        if i < stop - 1 and code[i]["op"] != Op.OUTPUT:
            break
        key = scramble(key + hashes[i - start + 1])
    return size, key
