"""Vectors of texts, dense or sparse: remembering them, and the products of pairs of them."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from deap_ge.kernels import FloatArray, IntArray, kernel, or_plain

Vectors = Any  # a NumPy array or a `csr_array`, with a row of length 1 or 0 for each text
SparseRow = tuple[NDArray[np.int32], NDArray[np.float32]]


class Cache:
    """Results by text, or by pair. Past `size`, the least recently used are forgotten."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._known: OrderedDict[Any, Any] = OrderedDict()
        self._lock = threading.RLock()

    def get(self, keys: Sequence[Any], compute: Callable[[list[Any]], Any]) -> list[Any]:
        """A result for each key. `compute` is given those that are new, each once."""
        with self._lock:
            if new := [key for key in dict.fromkeys(keys) if key not in self._known]:
                self._known.update(zip(new, compute(new), strict=True))
            for key in keys:
                self._known.move_to_end(key)
            results = [self._known[key] for key in keys]
            while len(self._known) > self._size:
                self._known.popitem(last=False)
            return results

    def clear(self) -> None:
        with self._lock:
            self._known.clear()


def rows_of(matrix: csr_array) -> list[SparseRow]:
    cuts = matrix.indptr[1:-1]
    return list(zip(np.split(matrix.indices, cuts), np.split(matrix.data, cuts), strict=True))


def stacked(rows: Sequence[SparseRow], width: int) -> csr_array:
    columns, values = zip(*rows, strict=True)
    ends = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    return csr_array((np.concatenate(values), np.concatenate(columns), ends), (len(rows), width))


def from_bags(bags: Sequence[Mapping[Any, float]], places: dict[Any, int]) -> csr_array:
    """A row for each bag. `places` has the keys' columns, and gains any that it lacks."""
    columns = np.array(
        [places.setdefault(key, len(places)) for bag in bags for key in bag], np.int32
    )
    values = np.array([value for bag in bags for value in bag.values()], np.float32)
    ends = np.cumsum([0, *map(len, bags)], dtype=np.int32)
    return csr_array((values, columns, ends), (len(bags), max(1, len(places))))


def is_known(vectors: Vectors) -> NDArray[np.bool_]:
    """Which rows are not all 0."""
    return np.asarray(np.diff(vectors.indptr) > 0 if issparse(vectors) else vectors.any(axis=1))


def dots(vectors: Vectors, first: IntArray, second: IntArray) -> FloatArray:
    """The product of row `first[i]` with row `second[i]`, for each i."""
    first, second = first.astype(np.int64), second.astype(np.int64)
    if not issparse(vectors):
        return _dense_dots(np.ascontiguousarray(vectors, np.float32), first, second)
    ends, columns = (
        each.astype(np.int32, copy=False) for each in (vectors.indptr, vectors.indices)
    )
    values = vectors.data.astype(np.float32, copy=False)
    return _sparse_dots(
        ends, columns, values, np.zeros(vectors.shape[1], np.float32), first, second
    )


def cosines(vectors: Vectors, first: IntArray, second: IntArray) -> FloatArray:
    """As `dots`, but NaN where either text has no vector."""
    known = is_known(vectors)
    return np.where(known[first] & known[second], dots(vectors, first, second), np.nan)


def root(cosines: FloatArray) -> FloatArray:
    """Cosines of sparse vectors crowd near 0, and their roots follow people's ratings better."""
    return np.asarray(np.sqrt(cosines.clip(0, 1)))


def scaled_rows(matrix: csr_array, power: int = 2) -> csr_array:
    """Each row of positive values with a length of 1, or for the power 1 a sum. In place."""
    counts = np.diff(matrix.indptr)
    totals = np.bincount(np.arange(len(counts)).repeat(counts), matrix.data**power, len(counts))
    matrix.data /= np.where(totals > 0, totals ** (1 / power), 1).repeat(counts)
    return matrix


@or_plain
@kernel
def _dense_dots(vectors: NDArray[np.float32], first: IntArray, second: IntArray) -> FloatArray:
    products = np.empty(len(first))
    for i in range(len(first)):
        products[i] = np.dot(vectors[first[i]], vectors[second[i]])
    return products


@or_plain
@kernel
def _sparse_dots(
    ends: NDArray[np.int32],
    columns: NDArray[np.int32],
    values: NDArray[np.float32],
    dense: NDArray[np.float32],
    first: IntArray,
    second: IntArray,
) -> FloatArray:
    """`dense` is all 0. A run of pairs with the same first row spreads that row out only once."""
    products = np.zeros(len(first))
    for i in range(len(first)):
        a, b = first[i], second[i]
        if i == 0 or a != first[i - 1]:
            for k in range(ends[a], ends[a + 1]):
                dense[columns[k]] = values[k]
        total = np.float64(0)
        for k in range(ends[b], ends[b + 1]):
            total += dense[columns[k]] * values[k]
        products[i] = total
        if i + 1 == len(first) or a != first[i + 1]:
            for k in range(ends[a], ends[a + 1]):
                dense[columns[k]] = 0
    return products
