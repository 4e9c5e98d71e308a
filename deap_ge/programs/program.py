"""One program, and many."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..cached import cached_property
from ..contracts import Phenotypes
from ..errors import InputError
from ..kernels import BoolArray, FloatArray, IntArray, KeyArray, Ragged, derive_seed
from .columns import Columns
from .evaluation import fill
from .export.formula import formula
from .instructions import CALLS, INSTRUCTION, Code, Function, remove_dead_code, summarise
from .table import Op

# The programs of a chunk share their subexpressions, and its outputs stay in a processor's cache.
_CHUNK_BYTES = 2**21


class Program:
    """A formula: instructions on inputs, constants and earlier results, with no dead code.

    Programs come from a `Builder` or a batch. Calling one on a table evaluates it, and `str`
    prints it. Two are equal if they have the same size and the same 64-bit hash of their structure.

    Attributes:
        code: Its instructions.
        functions: The user's functions that they may call.
    """

    def __init__(self, code: Code, functions: Sequence[Function] = ()) -> None:
        self.code = code
        self.functions = tuple(functions)

    @classmethod
    def from_instructions(cls, code: Sequence[Any], functions: Sequence[Function] = ()) -> Self:
        """A program from `(op, a, b, c, value)` tuples, which may hold dead code."""
        return cls(remove_dead_code(Ragged.from_rows([code], INSTRUCTION)).values, functions)

    @property
    def size(self) -> int:
        """How many operators, variables and constants it has, as `Programs.sizes` counts."""
        return self._summary[0]

    @property
    def outputs(self) -> int:
        """How many outputs it has."""
        return max(1, int(np.count_nonzero(self.code["op"] == Op.OUTPUT)))

    @property
    def inputs(self) -> list[int]:
        """The columns that it reads, in order."""
        return sorted(set(self.code["a"][self.code["op"] == Op.INPUT].tolist()))

    def as_batch(self) -> "Programs":
        """A batch of just this program."""
        return Programs(Ragged(self.code, np.array([0, len(self.code)], np.int64)), self.functions)

    def formula(self, names: Sequence[str] | None = None, digits: int | None = None) -> str:
        """Its text, with these names for the columns and constants to so many digits."""
        return formula(self, names, digits)

    def __call__(self, X: ArrayLike | Columns) -> FloatArray:
        """Its value on each row of X; with several outputs, a column for each."""
        columns = X if isinstance(X, Columns) else Columns(X)
        values: FloatArray = self.as_batch().evaluate(columns, self.outputs)[0]
        return values[0] if len(values) == 1 else values.T

    def __len__(self) -> int:
        return self.size

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and self._summary == other._summary

    def __hash__(self) -> int:
        return self._summary[1]

    def __str__(self) -> str:
        return self.formula()

    def __repr__(self) -> str:
        return f"<Program {self}>"

    @cached_property
    def _summary(self) -> tuple[int, int]:
        # A call is known by its function, whatever number that has in this program's batch.
        code = self.code.copy() if self.functions else self.code
        for i in np.flatnonzero(np.isin(code["op"], CALLS)) if self.functions else ():
            code["value"][i] = derive_seed(self.functions[int(code["value"][i])].name)
        sizes, keys = summarise(code, np.array([0, len(code)], np.int64))
        return int(sizes[0]), int(keys[0])


class Programs(Phenotypes):
    """A batch of programs.

    Args:
        code: One row of `INSTRUCTION` records for each program, with no dead code. The row of
            an invalid program is empty.
        functions: The user's functions that `CALL1`, `CALL2` and `CALL3` refer to.
    """

    def __init__(self, code: Ragged, functions: Sequence[Function] = ()) -> None:
        if code.values.dtype != INSTRUCTION:
            raise InputError(f"programs are made of INSTRUCTION records, not {code.values.dtype}")
        self.code = code
        self.functions = tuple(functions)
        self._known: tuple[IntArray, KeyArray] | None = None

    @classmethod
    def of(cls, programs: Sequence[Program | None]) -> Self:
        """A batch of these programs, in which None is invalid."""
        empty = Program(np.empty(0, INSTRUCTION))
        batches = [(empty if program is None else program).as_batch() for program in programs]
        return cls(Ragged.from_rows([], INSTRUCTION)).join(*batches)

    def __len__(self) -> int:
        return len(self.code)

    def __getitem__(self, row: int) -> Program | None:
        code = self.code[row]
        return Program(code.copy(), self.functions) if len(code) else None

    def take(self, rows: IntArray) -> Self:
        taken = type(self)(self.code.take(rows), self.functions)
        if self._known:
            taken._known = self.sizes.take(rows), self.keys.take(rows)
        return taken

    def join(self, *others: "Programs") -> Self:
        functions = list(self.functions)
        codes = [other._renumbered(functions) for other in others]
        joined = type(self)(self.code.join(*codes), functions)
        batches: list[Programs] = [self, *others]
        if not functions and all(batch._known for batch in batches):
            sizes, keys = zip(*(batch._summary() for batch in batches), strict=True)
            joined._known = np.concatenate(sizes), np.concatenate(keys)
        return joined

    def take_joined(self, other: "Programs", rows: IntArray) -> Self:
        """`join(other).take(rows)`, copying only the rows that are taken."""
        if self.functions or other.functions:
            return self.join(other).take(rows)
        taken = type(self)(self.code.take_joined(other.code, rows))
        if self._known and other._known:
            sizes, keys = (self.sizes, other.sizes), (self.keys, other.keys)
            taken._known = np.concatenate(sizes)[rows], np.concatenate(keys)[rows]
        return taken

    @property
    def valid(self) -> BoolArray:
        return self.code.lengths > 0

    @property
    def sizes(self) -> IntArray:
        """The items in each program: every operator once, however often its result is used,
        and every use of a variable or a constant. For a tree, that is its number of nodes."""
        return self._summary()[0]

    @property
    def keys(self) -> KeyArray:
        return self._summary()[1]

    def evaluate(self, columns: Columns, outputs: int | None = None) -> FloatArray:
        """Every program's value on every row, in the columns' dtype; NaN if it is invalid.

        Returns:
            An array of shape (programs, rows), or, given the number of `outputs` that each
            program has, (programs, outputs, rows).
        """
        values = np.empty((len(self), outputs or 1, columns.rows), columns.dtype)
        fill(values, self.code, 0, self.functions, columns)
        return values if outputs else values[:, 0]

    def chunks(
        self, columns: Columns, outputs: int | None = None
    ) -> Iterator[tuple[slice, FloatArray]]:
        """Evaluate a few programs at a time, so that memory does not grow with the batch.

        Yields:
            A slice of the batch, and what `evaluate` gives for it: a C-contiguous array of at
            most 2 MB, or one program's outputs. The next chunk overwrites it.
        """
        shape = (outputs or 1, columns.rows)
        step = max(1, _CHUNK_BYTES // max(1, shape[0] * shape[1] * columns.dtype.itemsize))
        buffer = np.empty((min(step, len(self)), *shape), columns.dtype)
        for first in range(0, len(self), step):
            values = buffer[: len(self) - first]
            fill(values, self.code, first, self.functions, columns)
            yield slice(first, first + len(values)), values if outputs else values[:, 0]

    def _summary(self) -> tuple[IntArray, KeyArray]:
        self._known = self._known or summarise(self.code.values, self.code.offsets)
        return self._known

    def _renumbered(self, functions: list[Function]) -> Ragged:
        """Its code, with calls numbered by a list of functions that gains any it lacks."""
        functions += [function for function in self.functions if function not in functions]
        if self.functions == tuple(functions[: len(self.functions)]):
            return self.code
        numbers = np.array([functions.index(function) for function in self.functions])
        code = self.code.values.copy()
        calls = np.isin(code["op"], CALLS)
        code["value"][calls] = numbers[code["value"][calls].astype(np.int64)]
        return Ragged(code, self.code.offsets)
