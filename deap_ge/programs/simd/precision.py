"""Floating-point tools for `Lanes`, from which the elementary functions are built."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial


def fma(a: Any, b: Any, c: Any) -> Any:
    """a × b + c, rounded once."""
    return a.writer.intrinsic("fma", a, b, c)


def exact_sum(a: Any, b: Any) -> tuple[Any, Any]:
    """a + b, and what rounding took from it."""
    total = a + b
    share = total - a
    return total, (a - (total - share)) + (b - share)


def exact_product(a: Any, b: Any) -> tuple[Any, Any]:
    """a × b, and what rounding took from it."""
    product = a * b
    return product, fma(a, b, -product)


def nearest_whole(x: Any, factor: float = 1) -> Any:
    """The whole number nearest to x × factor, which must be less than 2⁵¹ (2²² in float32)."""
    return fma(x, factor, rounding_shift(x)) - rounding_shift(x)


def low_bits(whole: Any) -> Any:
    """An integer whose lowest bits are those of such a whole number."""
    return (whole + rounding_shift(whole)).reinterpreted()


def rounding_shift(x: Any) -> float:
    """A number so large that adding it leaves no bits for a fraction."""
    return float(1.5 * 2.0 ** np.finfo(x.writer.dtype).nmant)


def polynomial(x: Any, series: Sequence[float], interval: tuple[float, float], terms: int) -> Any:
    """A power series, cut to a few terms with nearly the least error (Chebyshev economisation)."""
    coefficients = _economised(tuple(series), interval, terms)
    total = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = fma(x, total, coefficient)
    return total


@cache
def _economised(series: tuple[float, ...], interval: tuple[float, float], terms: int) -> Any:
    coefficients = np.array(series)
    while len(coefficients) > terms:
        ripple = Chebyshev.basis(len(coefficients) - 1, interval).convert(kind=Polynomial).coef
        coefficients = (coefficients - ripple * (coefficients[-1] / ripple[-1]))[:-1]
    return coefficients


def parts(constant: Fraction, count: int, dtype: np.dtype[Any]) -> list[float]:
    """Floats, each far smaller than the last, whose sum is the constant."""
    found = []
    for _ in range(count):
        found.append(float(dtype.type(float(constant))))
        constant -= Fraction(found[-1])
    return found


def is_single(x: Any) -> bool:
    """Whether the lanes hold float32."""
    return bool(x.writer.dtype == np.float32)
