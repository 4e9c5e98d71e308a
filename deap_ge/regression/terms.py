"""Split a formula into the terms of its outermost sum."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..kernels import FloatArray, IntArray, Ragged, grown, helper, kernel
from ..programs import ARITY, INSTRUCTION, Columns, Op, Programs, emit
from ..programs.instructions import Code, longest, operand

MAX_TERMS = 32
_CHUNK_BYTES = 2**19


class Terms(NamedTuple):
    """The terms of a batch of formulas: formula i has `programs[firsts[i] : firsts[i + 1]]`."""

    programs: Programs
    firsts: IntArray

    def chunks(self, columns: Columns) -> Iterator[tuple[slice, FloatArray]]:
        """A few formulas at a time, with a row of values for each of their terms."""
        share = max(1, _CHUNK_BYTES // (columns.rows * columns.dtype.itemsize))
        start = 0
        while start < len(self.firsts) - 1:
            stop = int(np.searchsorted(self.firsts, self.firsts[start] + share, "right")) - 1
            stop = max(stop, start + 1)
            rows = np.arange(self.firsts[start], self.firsts[stop])
            yield slice(start, stop), self.programs.take(rows).evaluate(columns)
            start = stop


def whole(programs: Programs) -> Terms:
    """Each formula as its own one term."""
    return Terms(programs, np.arange(len(programs) + 1))


def split(programs: Programs) -> Terms:
    """Each formula's terms, from left to right and without their signs.

    Past `MAX_TERMS`, the rest of a sum stays one term. An invalid formula has one invalid term.
    """
    code, offsets, firsts = _split(programs.code.values, programs.code.offsets)
    return Terms(Programs(Ragged(code, offsets), programs.functions), firsts)


@kernel
def _split(code: Code, offsets: IntArray) -> tuple[Code, IntArray, IntArray]:
    rows = len(offsets) - 1
    terms = np.empty(len(code), INSTRUCTION)
    ends, firsts = np.zeros(rows * MAX_TERMS + 1, np.int64), np.zeros(rows + 1, np.int64)
    roots, places = np.empty(MAX_TERMS, np.int64), np.zeros(longest(offsets), np.int64)
    count = 0
    for row in range(rows):
        program = code[offsets[row] : offsets[row + 1]]
        for term in range(_find_roots(program, roots)):
            end = ends[count]
            if end + len(program) > len(terms):  # terms that share a result each get a copy
                terms = grown(terms, end + len(program))
            count += 1
            ends[count] = end + _copy_term(program, roots[term], places, terms[end:])
        firsts[row + 1] = count
    return terms[: ends[count]], ends[: count + 1], firsts


@helper
def _find_roots(program: Code, roots: IntArray) -> int:
    roots[0], count, done = len(program) - 1, 1, 0
    while done < count and len(program):
        instruction = program[roots[done]]
        if instruction["op"] == Op.NEG:
            roots[done] = instruction["a"]
        elif Op.ADD <= instruction["op"] <= Op.SUB and count < MAX_TERMS:
            for i in range(count, done + 1, -1):
                roots[i] = roots[i - 1]
            roots[done], roots[done + 1] = instruction["a"], instruction["b"]
            count += 1
        else:
            done += 1
    return count


@helper
def _copy_term(program: Code, root: int, places: IntArray, term: Code) -> int:
    """Copy what a root depends on. `places` is all 0, before and after."""
    if root < 0:
        return 0
    places[root], first, i = 1, root, root
    while i >= first:
        for which in range(ARITY[program[i]["op"]] * places[i]):
            place = operand(program[i], which)
            places[place], first = 1, min(first, place)
        i -= 1
    length = 0
    for i in range(first, root + 1):
        if places[i]:
            old, arity = program[i], ARITY[program[i]["op"]]
            a = places[old["a"]] if arity > 0 else old["a"]
            b = places[old["b"]] if arity > 1 else 0
            c = places[old["c"]] if arity > 2 else 0
            emit(term, length, old["op"], a, b, c, old["value"])
            places[i] = length
            length += 1
    for i in range(first, root + 1):
        places[i] = 0
    return length
