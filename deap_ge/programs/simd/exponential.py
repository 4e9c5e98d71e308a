"""exp and log on whole `Lanes`, within one ULP. A `tail` is what rounding took from a `head`."""

import math
from decimal import Context
from fractions import Fraction
from typing import Any

import numpy as np

from .precision import fma, is_single, low_bits, nearest_whole, parts, polynomial, rounding_shift

_LN2 = Fraction(Context(prec=50).ln(2))
_EXP = [1 / math.factorial(n) for n in range(2, 17)]  # (exp r − 1 − r) / r², in r
_LOG = [2 / (2 * n + 1) for n in range(1, 14)]  # (2 atanh s − 2s) / s³, in s²


def exp(x: Any) -> Any:
    """2^k × exp(r), where r = x − k ln 2."""
    info = np.finfo(x.writer.dtype)
    limit = 1.1 * math.log(info.max) + 10  # beyond this, every result is 0 or infinite
    x = np.where(x > limit, limit, x)
    x = np.where(x < -limit, -limit, x)
    k = nearest_whole(x, 1 / math.log(2))
    first, second = parts(_LN2, 2, x.writer.dtype)
    rough = fma(k, -first, x)
    r = fma(k, -second, rough)
    head = 1 + rough
    tail = fma(k, -second, (1 - head) + rough)
    y = head + fma(r * r, polynomial(r, _EXP, (-0.347, 0.347), 5 if is_single(x) else 11), tail)
    # In two steps, since 2^k itself may be out of range when the result is not.
    half = low_bits(k) >> 1
    return y * _power_of_two(half, info) * _power_of_two(low_bits(k) - half, info)


def log(x: Any) -> Any:
    """k ln 2 + log(1 + f), where log(1 + f) = 2 atanh(s) and s = f / (2 + f)."""
    k, f = _exponent_and_fraction(x)
    s, half_square = f / (2 + f), f * f * 0.5
    z = s * s
    rest = s * fma(z, polynomial(z, _LOG, (0, 0.1716**2), 3 if is_single(x) else 7), half_square)
    head = fma(f * -0.5, f, f)
    tail = fma(f * -0.5, f, f - head)
    first, second = parts(_LN2, 2, x.writer.dtype)
    total = fma(k, first, head)
    y = total + (fma(k, first, -total) + head + fma(k, second, tail) + rest)
    return np.where(x > 0, np.where(x < np.inf, y, x), np.where(x == 0, -np.inf, np.nan))


def _exponent_and_fraction(x: Any) -> tuple[Any, Any]:
    """k and f, where a positive x is 2^k × (1 + f), and 1 + f lies between √½ and √2."""
    info, shift = np.finfo(x.writer.dtype), rounding_shift(x)
    subnormal = x < info.smallest_normal
    bits = subnormal.where(x * 2.0**info.nmant, x).reinterpreted()
    exponent = (bits - _bits_of(math.sqrt(0.5), x)) >> info.nmant
    k = (exponent + _bits_of(shift, x)).reinterpreted() - subnormal.where(shift + info.nmant, shift)
    return k, (bits - (exponent << info.nmant)).reinterpreted() - 1


def _power_of_two(exponent: Any, info: Any) -> Any:
    return (exponent + (info.maxexp - 1) << info.nmant).reinterpreted()


def _bits_of(number: float, x: Any) -> int:
    return int(x.writer.dtype.type(number).view(f"i{x.writer.dtype.itemsize}"))
