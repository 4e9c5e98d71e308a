"""Many genotypes or phenotypes in flat arrays: rows of one length, or of many."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..errors import InputError
from .arrays import IntArray, copy_items
from .jit import kernel


class Batch(Protocol):
    """All that the loop does with a batch. A batch is never changed once it is made.

    It may also have `take_joined`, as `Matrix` has, which saves a copy in each generation.
    """

    def __len__(self) -> int: ...

    def take(self, rows: IntArray) -> Self:
        """The given rows, in order, with any repeats."""

    def join(self, *others: Self) -> Self:
        """These rows, then those of the others."""


@dataclass(frozen=True, eq=False)
class Matrix:
    """A batch of rows of one length, in a C-contiguous array."""

    values: NDArray[Any]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, row: int) -> NDArray[Any]:
        return np.asarray(self.values[row])

    def take(self, rows: IntArray) -> Self:
        """The given rows, in order, with any repeats."""
        return type(self)(self.values.take(rows, axis=0))

    def join(self, *others: Self) -> Self:
        """These rows, then those of the others."""
        return type(self)(np.concatenate([self.values, *(other.values for other in others)]))

    def take_joined(self, other: Self, rows: IntArray) -> Self:
        """`join(other).take(rows)`, copying only the rows that are taken."""
        one, two = self.values, other.values
        if one.dtype.hasobject or (one.dtype, one.shape[1:]) != (two.dtype, two.shape[1:]):
            return self.join(other).take(rows)
        taken = self._as_ragged().take_joined(other._as_ragged(), rows).values
        return type(self)(taken.view(one.dtype).reshape(len(rows), *one.shape[1:]))

    def _as_ragged(self) -> "Ragged":
        row_bytes = math.prod(self.values.shape[1:]) * self.values.itemsize
        words = self.values.ravel().view(np.uint8 if row_bytes % 4 else np.int32)
        return Ragged(words, np.arange(len(self) + 1) * (row_bytes // words.itemsize))


@dataclass(frozen=True, eq=False)
class Ragged:
    """A batch of rows of any length: row i is `values[offsets[i] : offsets[i + 1]]`.

    `values` is 1-D and contiguous, of any dtype, records included. `offsets` is int64, and runs
    from 0 to `len(values)`.
    """

    values: NDArray[Any]
    offsets: IntArray

    @classmethod
    def from_rows(cls, rows: Sequence[ArrayLike], dtype: DTypeLike) -> Self:
        """Copy separate rows into one batch."""
        arrays = [np.asarray(row, dtype) for row in rows]
        offsets = np.cumsum([0, *map(len, arrays)], dtype=np.int64)
        return cls(np.concatenate([np.empty(0, dtype), *arrays]), offsets)

    @property
    def lengths(self) -> IntArray:
        """The number of values in each row."""
        return self.offsets[1:] - self.offsets[:-1]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> NDArray[Any]:
        row = range(len(self))[row]
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def take(self, rows: IntArray) -> Self:
        """The given rows, in order, with any repeats."""
        return self._take(self, self.offsets[:1], rows)

    def take_joined(self, other: Self, rows: IntArray) -> Self:
        """`join(other).take(rows)`, copying only the rows that are taken."""
        self._require_alike(other)
        return self._take(other, other.offsets, rows)

    def join(self, *others: Self) -> Self:
        """These rows, then those of the others."""
        offsets, end = [self.offsets], len(self.values)
        for other in others:
            self._require_alike(other)
            offsets.append(other.offsets[1:] + end)
            end += len(other.values)
        words = np.concatenate([batch._words()[0] for batch in (self, *others)])
        return type(self)(words.view(self.values.dtype), np.concatenate(offsets))

    def _require_alike(self, other: Self) -> None:
        if other.values.dtype != self.values.dtype:  # their bytes are copied as they are
            raise InputError(f"rows of {self.values.dtype} and {other.values.dtype} cannot join")

    def _take(self, other: Self, other_offsets: IntArray, rows: IntArray) -> Self:
        (words, width), rows = self._words(), np.ascontiguousarray(rows, np.int64)
        other_words = words if other is self else other._words()[0]
        taken, offsets = _take(words, self.offsets, other_words, other_offsets, width, rows)
        return type(self)(taken.view(self.values.dtype), offsets)

    def _words(self) -> tuple[NDArray[Any], int]:
        # Plain words copy faster than records, and one compiled kernel serves most dtypes.
        values, size = np.ascontiguousarray(self.values), self.values.itemsize
        return (values.view(np.uint8), size) if size % 4 else (values.view(np.int32), size // 4)


@kernel
def _take(
    words: NDArray[Any],
    offsets: IntArray,
    later_words: NDArray[Any],
    later_offsets: IntArray,
    width: int,
    rows: IntArray,
) -> tuple[NDArray[Any], IntArray]:
    """Take from two batches, the later one's rows being numbered after the first's."""
    split, new_offsets = len(offsets) - 1, np.empty(len(rows) + 1, np.int64)
    new_offsets[0] = 0
    for i, row in enumerate(rows):
        if not 0 <= row < split + len(later_offsets) - 1:
            raise IndexError("row out of range")
        if row < split:
            length = offsets[row + 1] - offsets[row]
        else:
            length = later_offsets[row - split + 1] - later_offsets[row - split]
        new_offsets[i + 1] = new_offsets[i] + length
    taken = np.empty(new_offsets[-1] * width, words.dtype)
    for i, row in enumerate(rows):
        target, count = new_offsets[i] * width, (new_offsets[i + 1] - new_offsets[i]) * width
        if row < split:
            copy_items(words, offsets[row] * width, taken, target, count)
        else:
            copy_items(later_words, later_offsets[row - split] * width, taken, target, count)
    return taken, new_offsets
