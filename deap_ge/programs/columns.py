"""Data laid out for the interpreter."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..errors import InputError, require_choice
from ..kernels import FloatArray

VECTOR_BYTES = 64


class Columns:
    """A table of numbers, prepared once for many evaluations. Threads may share it.

    Args:
        X: One row for each case, and one column for each input.
        dtype: `float64`, or `float32`, which is faster and less exact.
    """

    def __init__(self, X: ArrayLike, dtype: DTypeLike = np.float64) -> None:
        self.dtype = np.dtype(dtype)
        require_choice("dtype", self.dtype.name, ["float64", "float32"])
        try:
            if np.iscomplexobj(X):
                raise TypeError("these are complex")
            table = np.asarray(X, self.dtype)
        except (TypeError, ValueError) as error:
            raise InputError(f"X must be a table of numbers: {error}") from None
        if table.ndim != 2:
            raise InputError(f"X must have rows and columns, but its shape is {table.shape}")
        self.rows: int = table.shape[0]
        self.width: int = table.shape[1]
        self.padded = _in_whole_vectors(table.T)

    @property
    def values(self) -> FloatArray:
        """The data, with one row for each input."""
        return self.padded[:, : self.rows]


def _in_whole_vectors(inputs: FloatArray) -> FloatArray:
    """A copy in which each input starts on a vector's boundary, and ends in spare ones."""
    lanes = VECTOR_BYTES // inputs.itemsize
    width, length = len(inputs), -(-inputs.shape[1] // lanes) * lanes
    memory = np.ones(width * length + lanes, inputs.dtype)
    start = -memory.ctypes.data % VECTOR_BYTES // inputs.itemsize
    padded = memory[start : start + width * length].reshape(width, length)
    padded[:, : inputs.shape[1]] = inputs
    return padded
