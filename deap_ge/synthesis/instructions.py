"""The instructions of the machine, which works on a stack of columns of doubles.

A number, a Boolean or a character is one double. So is a sequence: it holds the place of its items
in the heap, and their number. A slice therefore copies nothing.

The table of primitives names the instructions in its text. The machine tells their groups apart by
number, so their order matters.
"""

from ..kernels import helper, natural

# ARGUMENT runs one of a primitive's arguments, and END returns from that.
ARGUMENT, END, CONSTANT, LOAD, STORE, DUP, OVER, SWAP = range(8)
# A loop starts over the items of one sequence or of two, or over the next item of a fold.
FOR, ZIP, TURN = range(8, 11)
# It ends with a list of its body's values or of those that pass a test, or with Python's `all` or
# `any` of them. AGAIN takes a fold's next turn.
COLLECT, FILTER, ALL, ANY, AGAIN = range(11, 16)
# The operators: in constant time from one value, from two and from three.
NOT, ABS, SQRT, TRUNC, FLOOR, CHR, LEN, SINGLE = range(16, 24)
ADD, SUB, MUL, DIV, FLOORDIV, MOD, POW, GCD, MIN, MAX, LT, LE, EQ, INDEX = range(24, 38)
CHOOSE, SLICE = range(38, 40)
# A value from a search through sequences, then from a sequence and a number to start from.
PARSE, COMPARE, COUNT, POSITION, FIND, SUM, PRODUCT, LEAST, MOST = range(40, 49)
# A new sequence from one value, from two and from three.
REVERSE, SORT, UNIQUE, DECIMAL, DIGITS, ACCUMULATE = range(49, 55)
CONCAT, REPEAT, SPLIT, WORDS, JOIN, TRANSLATE, RANGE = range(55, 62)

EDITION = 2
"""Raised when instructions change their meaning, since a pickled problem holds its code."""

LATIN_1 = 256

LARGEST = 2.0**53
"""Doubles hold every integer below this, and a number that reaches it has overflowed."""

RAISES, PAST_LIMIT = float("nan"), float("inf")
"""The results of a program that would raise in Python, and of one that the machine gives up."""

SPAN = 2**20


def arity(opcode: int) -> int:
    """How many values an operator takes."""
    is_unary = opcode < ADD or opcode == PARSE or REVERSE <= opcode < CONCAT
    return 1 if is_unary else 3 if opcode in (CHOOSE, SLICE, RANGE) else 2


@helper
def is_value(value: float) -> bool:
    """Whether it is no failure."""
    return value < PAST_LIMIT


@helper
def sequence(start: int, length: int) -> float:
    """The value that stands for a stretch of the heap."""
    return float(start * SPAN + length)


@helper
def stretch(value: float) -> tuple[int, int]:
    """The start and the length of a sequence."""
    return natural(int(value) >> 20), int(value) & (SPAN - 1)
