"""The instructions of the machine, which works on a stack of doubles.

A number, a Boolean or a character is one double. So is a sequence: it holds the place of its items
in the heap, and their number. A slice therefore copies nothing.

The table of primitives names the instructions in its text. The machine tells their groups apart by
number, so their order matters.
"""

from ..kernels import helper, natural

# Control. `IF … ELSE … THEN` chooses, and `FOR … NEXT` runs once with each item of a sequence on
# the stack. In a loop, ITEM takes a further item and BREAK skips the rest. After one, COLLECT makes
# a sequence of what it left on the stack.
CONSTANT, LOAD, STORE, DUP, OVER, SWAP, DROP, IF, ELSE, FOR, NEXT, ITEM, BREAK = range(13)
# RECALL gives the value of a shared subprogram. If need be it calls its code, which ends in KEEP.
RECALL, KEEP = range(13, 15)
# A value from one value, then from two.
NOT, ABS, SQRT, TRUNC, FLOOR, CHR, LEN = range(15, 22)
ADD, SUB, MUL, DIV, FLOORDIV, MOD, POW, GCD, MIN, MAX, LT, LE, EQ, INDEX = range(22, 36)
# A value from a search through sequences, then from a sequence and a number to start from.
SLICE, PARSE, COMPARE, COUNT, POSITION, FIND, SUM, PRODUCT, LEAST, MOST = range(36, 46)
# A new sequence from one value, from two and from three.
COLLECT, SINGLE, REVERSE, SORT, UNIQUE, DECIMAL, DIGITS = range(46, 53)
CONCAT, REPEAT, ZIP, SPLIT, WORDS, JOIN, LOOKUP, RANGE = range(53, 61)
# Only in a primitive's code: the place of an argument's code, and the ends of a choice and of all.
ARGUMENT, THEN, END = range(61, 64)

LARGEST = 2.0**53
"""Doubles hold every integer below this, and a number that reaches it has overflowed."""

RAISES, PAST_LIMIT = float("nan"), float("inf")
"""The results of a program that would raise in Python, and of one that the machine gives up."""

SPAN = 2**20


@helper
def sequence(start: int, length: int) -> float:
    """The value that stands for a stretch of the heap."""
    return float(start * SPAN + length)


@helper
def stretch(value: float) -> tuple[int, int]:
    """The start and the length of a sequence."""
    return natural(int(value) >> 20), int(value) & (SPAN - 1)
