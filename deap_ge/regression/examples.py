"""Check a user's table of examples."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..errors import InputError
from ..kernels import FloatArray
from ..programs import Columns
from .units import require_moderate

# What a column must span, in roundings, for its differences to count. Scaling gives no weight to a
# term whose deviation is within a thousand.
_ROUNDINGS, _ROUNDINGS_IF_SCALED = 100, 5_000


def numbers(what: str, values: ArrayLike) -> FloatArray:
    """The values as float64."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        return np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must hold real numbers: {error}") from None


def finite_numbers(what: str, values: ArrayLike) -> FloatArray:
    """The values as float64, none of them NaN or infinite."""
    found = numbers(what, values)
    if not np.isfinite(found).all():
        place = np.argwhere(~np.isfinite(found))[0].tolist()
        raise InputError(f"{what}{place} is {found[tuple(place)]}, not a finite number")
    return found


def inputs(what: str, X: ArrayLike) -> FloatArray:
    """A table with a row for each example. One sequence of numbers is one column."""
    table = finite_numbers(what, X)
    if table.ndim not in (1, 2) or not table.size:
        raise InputError(f"{what} must have rows and columns, but its shape is {table.shape}")
    return table.reshape(len(table), -1)


def columns(table: FloatArray, dtype: DTypeLike, names: Sequence[str], is_scaled: bool) -> Columns:
    """The inputs, laid out. Weights need their squares, so scaling limits their size."""
    for name, values in zip(names, table.T, strict=True):
        if is_scaled:
            require_moderate(f"the values of column {name!r}", values)
        require_precision(f"the values of column {name!r}", values, dtype, is_scaled)
    return Columns(table, dtype)


def require_precision(what: str, values: FloatArray, dtype: DTypeLike, is_scaled: bool) -> None:
    """Refuse values that vary, if float32 would lose them or their differences."""
    if np.dtype(dtype) != np.float32 or values.min() == values.max():
        return
    limits, size = np.finfo(np.float32), float(np.abs(values).max())
    in_range = float(limits.tiny) <= size <= float(limits.max)
    roundings = _ROUNDINGS_IF_SCALED if is_scaled else _ROUNDINGS
    if not in_range or np.ptp(values) < roundings * float(limits.eps) * size:
        span = f"{float(values.min())!r} to {float(values.max())!r}"
        raise InputError(f"{what} run from {span}, which float32 cannot resolve; use dtype=float64")


def answers(what: str, y: ArrayLike, rows: int) -> NDArray[Any]:
    """One answer for each row."""
    values = np.asarray(y)
    if values.shape not in [(rows,), (rows, 1)]:
        raise InputError(
            f"{what} must have one value for each of the {rows:,} rows, but its shape is "
            f"{values.shape}; the table needs a row for each example and a column for each input"
        )
    return values.ravel()


def frame_names(X: Any) -> tuple[str, ...] | None:
    """The columns' names, if X is a data frame that has them."""
    names = tuple(getattr(X, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def column_names(given: Sequence[str] | None, width: int) -> tuple[str, ...]:
    """The given names, or `x0`, `x1`, ..."""
    names = tuple(f"x{i}" for i in range(width)) if given is None else tuple(given)
    if len(names) != width or not all(isinstance(name, str) for name in names):
        raise InputError(f"columns must be {width} names, one for each column of X")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"the column {name!r} appears {count} times")
    return names
