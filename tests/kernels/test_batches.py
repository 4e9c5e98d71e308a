"""Batches give the same rows however they are joined and taken."""

import numpy as np
import pytest

from deap_ge import InputError
from deap_ge.kernels import Matrix, Ragged

ROWS = [[], [4, 0, 6, 6, 2, 3], [0, 1], [5]]


@pytest.mark.parametrize("rows", ROWS)
@pytest.mark.parametrize("shape", [(0,), (1,), (7,), (8,), (2, 3)])
@pytest.mark.parametrize("dtypes", ["BB", "hh", "qq", "dd", "OO", "qd"])
def test_a_matrix(dtypes, shape, rows):
    values = np.random.default_rng(0).integers(0, 200, (7, *shape))
    first, second = Matrix(values[:3].astype(dtypes[0])), Matrix(values[3:].astype(dtypes[1]))
    taken = first.take_joined(second, np.array(rows, int)).values
    assert taken.dtype == dtypes[1]
    assert np.array_equal(taken, values[rows])


@pytest.mark.parametrize("rows", ROWS)
@pytest.mark.parametrize("dtype", ["u1", "i2", "i4", "f8"])
def test_ragged_rows(dtype, rows):
    lists = [[1, 2], [], [3], [4, 5, 6], list(range(99)), [], [7]]
    first, second = Ragged.from_rows(lists[:3], dtype), Ragged.from_rows(lists[3:], dtype)
    for taken in (first.take_joined(second, rows), first.join(second).take(rows)):
        assert [taken[i].tolist() for i in range(len(taken))] == [lists[row] for row in rows]


@pytest.mark.parametrize("row", [-1, 2])
def test_a_row_out_of_range_is_refused(row):
    batch = Ragged.from_rows([[1]], np.int32)
    with pytest.raises(IndexError):
        batch.take_joined(batch, [row])
    with pytest.raises(IndexError):
        batch.join(batch).take([row])


def test_rows_of_two_dtypes_are_refused():
    wide, narrow = Ragged.from_rows([[1]], np.int64), Ragged.from_rows([[2]], np.int32)
    with pytest.raises(InputError, match="int64 and int32"):
        wide.join(narrow)
    with pytest.raises(InputError, match="int64 and int32"):
        wide.take_joined(narrow, [1])


def test_values_with_a_stride():
    batch = Ragged(np.arange(8, dtype=np.int32)[::2], np.array([0, 1, 4]))
    assert batch.take([1]).values.tolist() == [2, 4, 6]
