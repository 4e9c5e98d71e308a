"""sin, cos, exp and log on whole `Lanes`, which Numba would compute one number at a time.

Each reduces its argument to a short interval and sums a polynomial there. A name such as
`r_tail` holds what rounding took from `r`, which keeps float64 results within one ULP.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

_PI = Fraction("3.14159265358979323846264338327950288419716939937510582097494459")
_LN2 = Fraction("0.69314718055994530941723212145817656807550013436025525412068001")

# What follows the first terms of each series, which are summed apart.
_SIN = [(-1) ** n / math.factorial(2 * n + 1) for n in range(1, 13)]  # (sin r − r) / r³, in r²
_COS = [(-1) ** n / math.factorial(2 * n) for n in range(2, 13)]  # (cos r − 1 + r²/2) / r⁴, in r²
_EXP = [1 / math.factorial(n) for n in range(2, 17)]  # (exp r − 1 − r) / r², in r
_LOG = [2 / (2 * n + 1) for n in range(1, 14)]  # (2 atanh s − 2s) / s³, in s²


def sin(x: Any) -> Any:
    y = _quick_sine(x, 0) if _is_single(x) else _exact_sine(x, 0)
    return (x == 0).where(x, y).patched(_too_large(x), np.sin, x)


def cos(x: Any) -> Any:
    y = _quick_sine(x, 1) if _is_single(x) else _exact_sine(x, 1)
    return y.patched(_too_large(x), np.cos, x)


def _too_large(x: Any) -> Any:
    """Where three floats' worth of π are too few, so that the C library must take over."""
    return (abs(x) > (2.0**17 if _is_single(x) else 2.0**43)) & (abs(x) < np.inf)


def _exact_sine(x: Any, quarters: int) -> Any:
    """sin(x + quarters × π/2), from the sine or cosine of r = x − kπ/2."""
    k, k_bits = _nearest_whole(x, 2 / math.pi)
    first, second, third = _parts(x, _PI / 2, 3)
    rough, excess = _fma(k, -first, x), k * second
    r = rough - excess
    r_tail = ((rough - r) - excess) - _fma(k, third, _fma(k, second, -excess))
    z, interval = r * r, (0, 0.79**2)
    head = _fma(z, -0.5, 1)
    sine = r + _fma(r * z, _polynomial(z, _SIN, interval, 7), r_tail * head)
    head_tail = _fma(r * -0.5, r, 1 - head)
    cosine = head + _fma(z * z, _polynomial(z, _COS, interval, 6), _fma(-r, r_tail, head_tail))
    quadrant = k_bits + quarters
    odd = (quadrant << 62 & 1 << 62).reinterpreted() > 0
    return _negated_if_odd(np.where(odd, cosine, sine), quadrant >> 1)


def _quick_sine(x: Any, quarters: int) -> Any:
    """The same with one polynomial and no tails, from r = x − (k − quarters/2)π."""
    if quarters:
        k, k_bits = _nearest_whole(_fma(x, 1 / math.pi, 0.5), 1)
        k = k - 0.5
    else:
        k, k_bits = _nearest_whole(x, 1 / math.pi)
    r = x
    for part in _parts(x, _PI, 3):
        r = _fma(k, -part, r)
    z = r * r
    return _negated_if_odd(_fma(r * z, _polynomial(z, _SIN, (0, 1.6**2), 5), r), k_bits)


def exp(x: Any) -> Any:
    """2^k × exp(r), where r = x − k ln 2."""
    info = np.finfo(x.writer.dtype)
    limit = 1.1 * math.log(info.max) + 10  # beyond this, every result is 0 or infinite
    x = np.where(x > limit, limit, np.where(x < -limit, -limit, x))
    k, k_bits = _nearest_whole(x, 1 / math.log(2))
    first, second = _parts(x, _LN2, 2)
    rough = _fma(k, -first, x)
    r = _fma(k, -second, rough)
    head = 1 + rough
    tail = _fma(k, -second, (1 - head) + rough)
    y = head + _fma(r * r, _polynomial(r, _EXP, (-0.347, 0.347), 5 if _is_single(x) else 11), tail)
    # In two steps, since 2^k itself may be out of range when the result is not.
    half = k_bits >> 1
    return y * _power_of_two(half, info) * _power_of_two(k_bits - half, info)


def log(x: Any) -> Any:
    """k ln 2 + log(1 + f), where log(1 + f) = 2 atanh(s) and s = f / (2 + f)."""
    k, f = _exponent_and_fraction(x)
    s, half_square = f / (2 + f), f * f * 0.5
    z = s * s
    rest = s * _fma(z, _polynomial(z, _LOG, (0, 0.1716**2), 3 if _is_single(x) else 7), half_square)
    head = _fma(f * -0.5, f, f)
    head_tail = _fma(f * -0.5, f, f - head)
    first, second = _parts(x, _LN2, 2)
    total = _fma(k, first, head)
    y = total + (_fma(k, first, -total) + head + _fma(k, second, head_tail) + rest)
    return np.where(x > 0, np.where(x < np.inf, y, x), np.where(x == 0, -np.inf, np.nan))


def _exponent_and_fraction(x: Any) -> tuple[Any, Any]:
    """k and f, where a positive x is 2^k × (1 + f), and 1 + f lies between √½ and √2."""
    info = np.finfo(x.writer.dtype)
    subnormal = x < info.smallest_normal
    bits = subnormal.where(x * 2.0**info.nmant, x).reinterpreted()
    exponent = (bits - _bits_of(math.sqrt(0.5), x)) >> info.nmant
    shift = _rounding_shift(x)
    k = (exponent + _bits_of(shift, x)).reinterpreted()
    k = k - subnormal.where(shift + info.nmant, shift)
    return k, (bits - (exponent << info.nmant)).reinterpreted() - 1


def _nearest_whole(x: Any, factor: float) -> tuple[Any, Any]:
    """The whole number nearest to x × factor: as a float, and in the low bits of an integer."""
    shifted = _fma(x, factor, _rounding_shift(x))
    return shifted - _rounding_shift(x), shifted.reinterpreted()


def _rounding_shift(x: Any) -> float:
    """A number so large that adding it leaves no bits for a fraction."""
    return float(1.5 * 2.0 ** np.finfo(x.writer.dtype).nmant)


def _power_of_two(exponent: Any, info: Any) -> Any:
    return (exponent + (info.maxexp - 1) << info.nmant).reinterpreted()


def _negated_if_odd(y: Any, whole: Any) -> Any:
    return (y.reinterpreted() ^ whole << 8 * y.writer.dtype.itemsize - 1).reinterpreted()


def _polynomial(x: Any, series: Sequence[float], interval: tuple[float, float], terms: int) -> Any:
    """A power series, cut to a few terms with nearly the least error (Chebyshev economisation)."""
    coefficients = np.array(series)
    while len(coefficients) > terms:
        ripple = Chebyshev.basis(len(coefficients) - 1, interval).convert(kind=Polynomial).coef
        coefficients = (coefficients - ripple * (coefficients[-1] / ripple[-1]))[:-1]
    total = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = _fma(x, total, coefficient)
    return total


def _parts(x: Any, constant: Fraction, count: int) -> list[float]:
    """Floats of x's type, each far smaller than the last, whose sum is the constant."""
    parts = []
    for _ in range(count):
        parts.append(float(x.writer.dtype.type(float(constant))))
        constant -= Fraction(parts[-1])
    return parts


def _bits_of(number: float, x: Any) -> int:
    return int(x.writer.dtype.type(number).view(f"i{x.writer.dtype.itemsize}"))


def _fma(a: Any, b: Any, c: Any) -> Any:
    """a × b + c, rounded once."""
    return a.writer.intrinsic("fma", a, b, c)


def _is_single(x: Any) -> bool:
    return bool(x.writer.dtype == np.float32)
