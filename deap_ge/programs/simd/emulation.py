"""What the interpreter's vector instructions give, to the bit, computed with NumPy.

NumPy's own sin, exp and the like may differ from the interpreter's in the last place. So the
functions that are written for `Lanes` run here on arrays that behave as `Lanes` do.
"""

import math
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ...kernels import FloatArray
from .lanes import COMPOSITES
from .precision import exact_sum

_BLOCK = 2**13  # rows at a time, so that the many steps of a function stay in a processor's cache
# The interpreter calls the C library for these, as `math` does and NumPy may not.
_OF_THE_C_LIBRARY: dict[np.ufunc, Callable[..., float]] = {
    np.power: math.pow,
    np.tan: math.tan,
    np.arcsin: math.asin,
    np.arccos: math.acos,
    np.arctan: math.atan,
    np.sinh: math.sinh,
    np.cosh: math.cosh,
    np.tanh: math.tanh,
    np.log10: math.log10,
    np.log1p: math.log1p,
}


def as_in_vectors(meaning: Callable[..., Any], *operands: FloatArray) -> Any:
    """An operator's value on some columns. Only float64 is emulated, which is what models use."""
    if operands[0].dtype != np.float64:
        return meaning(*operands)
    result = np.empty(len(operands[0]))
    for start in range(0, len(result), _BLOCK):
        block = slice(start, start + _BLOCK)
        result[block] = meaning(*(_ArrayLanes(operand[block]) for operand in operands)).value
    return result


def _fma(a: Any, b: Any, c: Any) -> Any:
    """a × b + c, rounded once, by Boldo and Melquiond's rounding to odd."""
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    product_tail = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
    head, head_tail = exact_sum(c, product)
    tail, lost = exact_sum(head_tail, product_tail)
    is_inexact_and_even = (lost != 0) & (tail.view(np.int64) & 1 == 0)
    outwards = np.where((lost > 0) == (tail > 0), 1, -1)
    odd = (tail.view(np.int64) + is_inexact_and_even * outwards).view(np.float64)
    return np.where((tail != 0) & np.isfinite(tail), head + odd, head)


def _halves(x: Any) -> tuple[Any, Any]:
    """Two floats of 26 bits whose sum is x, so that their products are exact (Veltkamp)."""
    scaled = x * (2.0**27 + 1)
    high = scaled - (scaled - x)
    return high, x - high


def _intrinsic(name: str, *operands: Any) -> "_ArrayLanes":
    return _ArrayLanes({"fma": _fma}[name](*map(_plain, operands)))


def _in_c(ufunc: np.ufunc, *operands: FloatArray) -> FloatArray:
    function, results = _OF_THE_C_LIBRARY[ufunc], []
    for row in zip(*(operand.tolist() for operand in operands), strict=True):
        try:
            results.append(function(*row))
        except (ValueError, OverflowError):  # Python's way to say NaN or infinity
            results.append(ufunc(*row))
    return np.array(results)


def _plain(item: Any) -> Any:
    return item.value if isinstance(item, _ArrayLanes) else item


class _ArrayLanes(NDArrayOperatorsMixin):
    """An array of floats, integers or truth values, with the methods of `Lanes`."""

    writer = SimpleNamespace(dtype=np.dtype(np.float64), intrinsic=_intrinsic)

    def __init__(self, value: Any) -> None:
        self.value = value

    def reinterpreted(self) -> "_ArrayLanes":
        is_float = self.value.dtype.kind == "f"
        return _ArrayLanes(self.value.view(np.int64 if is_float else np.float64))

    def where(self, chosen: Any, otherwise: Any) -> "_ArrayLanes":
        return _ArrayLanes(np.where(self.value, _plain(chosen), _plain(otherwise)).astype(float))

    def rarely(self, compute: Callable[[], Sequence[Any]], usual: Sequence[Any]) -> Sequence[Any]:
        if not self.value.any():
            return usual
        return [self.where(*pair) for pair in zip(compute(), usual, strict=True)]

    def look_up(self, table: FloatArray) -> list["_ArrayLanes"]:
        return [_ArrayLanes(column) for column in table[self.value].T]

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return args[0].where(*args[1:]) if function is np.where else NotImplemented

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        if ufunc in COMPOSITES:
            return COMPOSITES[ufunc](*inputs)
        values = [_plain(item) for item in inputs]
        return _ArrayLanes(_in_c(ufunc, *values) if ufunc in _OF_THE_C_LIBRARY else ufunc(*values))
