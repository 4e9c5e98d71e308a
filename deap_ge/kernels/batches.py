"""Many genotypes or phenotypes in flat arrays: rows of one length, or of many."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .arrays import IntArray
from .jit import kernel


class Batch(Protocol):
    """All that the loop does with a batch. A batch is never changed once it is made."""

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
        words, width = self._words()
        taken, offsets = _take(words, width, self.offsets, np.ascontiguousarray(rows, np.int64))
        return type(self)(taken.view(self.values.dtype), offsets)

    def join(self, *others: Self) -> Self:
        """These rows, then those of the others."""
        offsets, end = [self.offsets], len(self.values)
        for other in others:
            offsets.append(other.offsets[1:] + end)
            end += len(other.values)
        words = np.concatenate([batch._words()[0] for batch in (self, *others)])
        return type(self)(words.view(self.values.dtype), np.concatenate(offsets))

    def _words(self) -> tuple[NDArray[Any], int]:
        # Plain words copy faster than records, and one compiled kernel serves most dtypes.
        size = self.values.itemsize
        if size % 4:
            return self.values.view(np.uint8), size
        return self.values.view(np.int32), size // 4


@kernel
def _take(
    words: NDArray[Any], width: int, offsets: IntArray, rows: IntArray
) -> tuple[NDArray[Any], IntArray]:
    new_offsets = np.empty(len(rows) + 1, np.int64)
    new_offsets[0] = 0
    for i, row in enumerate(rows):
        if not 0 <= row < len(offsets) - 1:
            raise IndexError("row out of range")
        new_offsets[i + 1] = new_offsets[i] + offsets[row + 1] - offsets[row]
    taken = np.empty(new_offsets[-1] * width, words.dtype)
    for i, row in enumerate(rows):
        # Unsigned indices need no test for wrapping around, so the copy is vectorised.
        source, target = np.uint64(offsets[row] * width), np.uint64(new_offsets[i] * width)
        for word in range(np.uint64((offsets[row + 1] - offsets[row]) * width)):
            taken[target + word] = words[source + word]
    return taken, new_offsets
