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
from .splicing import spans, splice

_WORD = np.dtype(np.int32)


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

    @classmethod
    def checked(cls, batch: Any, counts: IntArray, dtype: DTypeLike, what: str) -> "Matrix":
        """A batch as a kernel takes it, if column i holds whole numbers below `counts[i]`."""
        values = np.asarray(batch.values) if isinstance(batch, Matrix) else np.empty(0)
        if values.ndim != 2 or values.shape[1] != len(counts) or values.dtype.kind not in "biu":
            wanted = f"a Matrix of {len(counts):,} whole numbers a row"
            raise InputError(f"{what} must be {wanted}, not {describe(batch)}")
        unsigned = values.view(f"u{values.itemsize}")  # a negative number is then a huge one
        if values.dtype.kind == "i" and values.itemsize < 4:
            unsigned = values.astype(np.int64).view(np.uint64)
        if (unsigned.max(axis=0, initial=0) >= counts).any():
            row, place = np.argwhere(unsigned >= counts)[0]
            limit, found = counts[place] - 1, values[row, place]
            raise InputError(f"place {place} of {what} must be from 0 to {limit}, not {found}")
        return cls(_plain(values, dtype))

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
        is_alike = (one.dtype, one.shape[1:]) == (two.dtype, two.shape[1:])
        if one.dtype.hasobject or not (is_alike and one.size):
            return self.join(other).take(rows)
        word, width = _word(math.prod(one.shape[1:]) * one.itemsize)
        each, rows = np.arange(max(len(one), len(two)) + 1), np.ascontiguousarray(rows, np.int64)
        first, second = one.ravel().view(word), two.ravel().view(word)
        taken, _ = _take(first, each[: len(one) + 1], second, each[: len(two) + 1], width, rows)
        return type(self)(taken.view(one.dtype).reshape(len(rows), *one.shape[1:]))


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

    @classmethod
    def checked(cls, batch: Any, dtype: DTypeLike, what: str) -> "Ragged":
        """A batch as a kernel takes it, if its offsets are in order and its values fit a dtype."""
        values = np.asarray(batch.values) if isinstance(batch, Ragged) else np.empty((0, 0))
        is_whole = values.dtype.kind in "biu" and np.dtype(dtype).kind == "i"
        if values.ndim != 1 or not (values.dtype == dtype or is_whole):
            raise InputError(f"{what} must be a Ragged of {np.dtype(dtype)}, not {describe(batch)}")
        offsets = np.asarray(batch.offsets)
        if not (
            offsets.ndim == 1
            and offsets.dtype.kind in "iu"
            and len(offsets)
            and (offsets[0], offsets[-1]) == (0, len(values))
            and not np.count_nonzero(offsets[1:] < offsets[:-1])
        ):
            raise InputError(f"the offsets of {what} must rise from 0 to the number of values")
        fitted = _plain(values, dtype)
        if fitted.dtype != values.dtype and (fitted != values).any():
            raise InputError(f"{what} must hold numbers that fit {fitted.dtype}")
        return cls(fitted, _plain(offsets, np.int64))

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
        return self._of_words(words, np.concatenate(offsets))

    def spans(self, rows: IntArray) -> IntArray:
        """Where each of these rows starts and stops in `values`, as two columns."""
        return spans(self.offsets, np.ascontiguousarray(rows, np.int64))

    def splice(
        self,
        rows: IntArray,
        cuts: IntArray,
        donors: Self,
        grafts: IntArray,
        longest: int | None = None,
    ) -> Self:
        """Each of these rows, with a stretch cut out and a stretch of the donors put in its place.

        A cut or a graft is a start and a stop in its batch's `values`. A row stays as it is if it
        would be empty, or would grow past `longest`.
        """
        words, width = donor_words, _ = self._words()
        if donors is not self:
            self._require_alike(donors)
            donor_words = donors._words()[0]
        rows = np.ascontiguousarray(rows, np.int64)
        cuts, grafts = np.ascontiguousarray(cuts, np.int64), np.ascontiguousarray(grafts, np.int64)
        if not cuts.shape == grafts.shape == (len(rows), 2):
            raise InputError("splice needs a cut and a graft for each row, each a start and a stop")
        most = 2**62 if longest is None else int(longest)
        children, offsets = splice(
            words, donor_words, width, self.offsets, rows, cuts, grafts, most
        )
        if len(offsets) == 0:
            raise InputError("each cut must lie in its row, and each graft in the donors")
        return self._of_words(children, offsets)

    def swap(self, rows: IntArray, cuts: IntArray, longest: int | None = None) -> Self:
        """`splice`, in which each row of the first half trades cuts with its like in the second."""
        pairs = len(cuts) // 2
        return self.splice(rows, cuts, self, np.concatenate((cuts[pairs:], cuts[:pairs])), longest)

    def _require_alike(self, other: Self) -> None:
        if other.values.dtype != self.values.dtype:  # their bytes are copied as they are
            raise InputError(f"rows of {self.values.dtype} and {other.values.dtype} cannot join")

    def _take(self, other: Self, other_offsets: IntArray, rows: IntArray) -> Self:
        (words, width), rows = self._words(), np.ascontiguousarray(rows, np.int64)
        other_words = words if other is self else other._words()[0]
        return self._of_words(*_take(words, self.offsets, other_words, other_offsets, width, rows))

    def _words(self) -> tuple[NDArray[Any], int]:
        values = np.ascontiguousarray(self.values)
        if values.dtype == _WORD:
            return values, 1
        word, width = _word(values.itemsize)
        return np.frombuffer(values, word), width

    def _of_words(self, words: NDArray[Any], offsets: IntArray) -> Self:
        dtype = self.values.dtype
        return type(self)(words if dtype == _WORD else np.frombuffer(words, dtype), offsets)


def _word(size: int) -> tuple[DTypeLike, int]:
    """What items of so many bytes are copied as, and how many of those each is."""
    # Plain words copy faster than records, and one compiled kernel serves most dtypes.
    return (np.uint8, size) if size % 4 else (_WORD, size // 4)


def _plain(values: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """A contiguous, writable array of a dtype. `np.require` gives the same, and is far slower."""
    values = np.ascontiguousarray(values, dtype)
    return values if values.flags.writeable else values.copy()


def describe(batch: Any) -> str:
    """What a message says of something that should have been a batch."""
    values: Any = getattr(batch, "values", None)
    kind = f"a {type(batch).__name__}"
    return f"{kind} of {values.dtype}, shaped {values.shape}" if hasattr(values, "dtype") else kind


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
            start, stop, end = offsets[row], offsets[row + 1], len(words)
        else:
            start, stop = later_offsets[row - split], later_offsets[row - split + 1]
            end = len(later_words)
        if not 0 <= start <= stop <= end or stop * width > end:
            raise IndexError("offsets out of range")
        new_offsets[i + 1] = new_offsets[i] + stop - start
    taken = np.empty(new_offsets[-1] * width, words.dtype)
    for i, row in enumerate(rows):
        target, count = new_offsets[i] * width, (new_offsets[i + 1] - new_offsets[i]) * width
        if row < split:
            copy_items(words, offsets[row] * width, taken, target, count)
        else:
            copy_items(later_words, later_offsets[row - split] * width, taken, target, count)
    return taken, new_offsets
