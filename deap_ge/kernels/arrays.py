"""Names for the kinds of array, and ways to index and grow one in a kernel."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .jit import helper, kernel

BoolArray: TypeAlias = NDArray[np.bool_]
ByteArray: TypeAlias = NDArray[np.uint8]
FloatArray: TypeAlias = NDArray[np.floating[Any]]
IntArray: TypeAlias = NDArray[np.signedinteger[Any]]
KeyArray: TypeAlias = NDArray[np.uint64]


@kernel
def grown(values: NDArray[Any], needed: int) -> NDArray[Any]:
    """A copy of a 1-D array with room for `needed` items, and at least twice as long."""
    larger = np.empty(max(needed, 2 * len(values)), values.dtype)
    for i in range(len(values)):
        larger[i] = values[i]
    return larger


@helper
def natural(number: Any) -> int:
    """A number from 0 to 2³² − 1, as it is. The compiler then knows that it is not negative.

    That saves the test for wrapping round on an index, and Python's signed division.
    """
    return int(np.int64(np.uint32(number)))
