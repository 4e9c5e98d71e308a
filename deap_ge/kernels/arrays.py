"""Names for the kinds of array, and ways to index, copy and grow one in a kernel."""

from typing import Any, TypeAlias

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from .jit import helper, kernel

BoolArray: TypeAlias = NDArray[np.bool_]
ByteArray: TypeAlias = NDArray[np.uint8]
FloatArray: TypeAlias = NDArray[np.floating[Any]]
IntArray: TypeAlias = NDArray[np.signedinteger[Any]]
KeyArray: TypeAlias = NDArray[np.uint64]

_DEBUGGING = bool(numba.config.BOUNDSCHECK or numba.config.DISABLE_JIT)


@kernel
def grown(values: NDArray[Any], needed: int) -> NDArray[Any]:
    """A copy of a 1-D array with room for `needed` items, and at least twice as long."""
    larger = np.empty(max(needed, 2 * len(values)), values.dtype)
    for i in range(len(values)):
        larger[i] = values[i]
    return larger


@helper
def copy_items(source: NDArray[Any], start: int, target: NDArray[Any], at: int, count: int) -> None:
    """Copy between two contiguous 1-D arrays of one dtype, which must not overlap."""
    if _DEBUGGING:
        for i in range(count):
            target[at + i] = source[start + i]
    else:
        size = source.itemsize
        _memcpy(target.ctypes.data + at * size, source.ctypes.data + start * size, count * size)


@intrinsic  # type: ignore[untyped-decorator]
def _memcpy(typer: Any, target: Any, source: Any, length: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointers = [builder.inttoptr(address, cgutils.voidptr_t) for address in arguments[:2]]
        cgutils.raw_memcpy(builder, *pointers, arguments[2], 1)

    return numba.void(numba.int64, numba.int64, numba.int64), write


@helper
def copy_eight(values: NDArray[Any], start: int, at: int) -> None:
    """Copy eight items within a contiguous 1-D array, in one move. They may overlap."""
    if _DEBUGGING:
        for i in range(8):
            values[at + i] = values[start + i]
    else:
        _move_eight(values, start, at)


@intrinsic  # type: ignore[untyped-decorator]
def _move_eight(typer: Any, values: Any, start: Any, at: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(values)(context, builder, arguments[0]).data
        source, target = (builder.gep(data, [place]) for place in arguments[1:])
        cgutils.raw_memmove(builder, target, source, cgutils.intp_t(8), values.dtype.bitwidth // 8)

    return numba.void(values, numba.int64, numba.int64), write


@helper
def natural(number: Any) -> int:
    """A number from 0 to 2³² − 1, as it is. The compiler then knows that it is not negative.

    That saves the test for wrapping round on an index, and Python's signed division.
    """
    return int(np.int64(np.uint32(number)))
