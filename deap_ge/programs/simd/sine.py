"""sin and cos on whole `Lanes`, which Numba would compute one number at a time.

Both reduce x to a small r, and sum a polynomial there. A name such as `r_tail` holds what rounding
took from `r`, which keeps float64 results within one ULP.
"""

import math
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from ...kernels import FloatArray
from .precision import (
    exact_product,
    exact_sum,
    fma,
    is_single,
    low_bits,
    nearest_whole,
    parts,
    polynomial,
)

_SIN = [(-1) ** n / math.factorial(2 * n + 1) for n in range(1, 13)]  # (sin r − r) / r³, in r²
_COS = [(-1) ** n / math.factorial(2 * n) for n in range(2, 13)]  # (cos r − 1 + r²/2) / r⁴, in r²

# Above these powers of two, three floats' worth of π are too few.
_HUGE_SINGLE, _HUGE_DOUBLE = 17, 43


def sin(x: Any) -> Any:
    """The sine, which keeps the sign of a zero."""
    return (x == 0).where(x, _single(x, 0) if is_single(x) else _double(x, 0))


def cos(x: Any) -> Any:
    """The cosine."""
    return _single(x, 1) if is_single(x) else _double(x, 1)


def _single(x: Any, quarters: int) -> Any:
    """sin(x + quarters × π/2), from the sine of r = x − (k − quarters/2)π."""
    k = nearest_whole(fma(x, 1 / math.pi, 0.5)) if quarters else nearest_whole(x, 1 / math.pi)
    r, turns = x, k - 0.5 if quarters else k
    for part in parts(_pi(), 3, x.writer.dtype):
        r = fma(turns, -part, r)
    z = r * r
    y = _negated_if_odd(fma(r * z, polynomial(z, _SIN, (0, 1.6**2), 5), r), low_bits(k))
    return y.patched(abs(x) > 2.0**_HUGE_SINGLE, np.cos if quarters else np.sin, x)


def _double(x: Any, quarters: int) -> Any:
    """sin(x + quarters × π/2), from the sine or cosine of r = x − kπ/2."""
    huge = (abs(x) > 2.0**_HUGE_DOUBLE) & (abs(x) < np.inf)
    k, r, r_tail = huge.rarely(lambda: _reduce_huge(huge.where(x, 2.0**_HUGE_DOUBLE)), _reduce(x))
    z, interval = r * r, (0, 0.79**2)
    head = fma(z, -0.5, 1)
    sine = r + fma(r * z, polynomial(z, _SIN, interval, 7), r_tail * head)
    head_tail = fma(r * -0.5, r, 1 - head)
    cosine = head + fma(z * z, polynomial(z, _COS, interval, 6), fma(-r, r_tail, head_tail))
    quadrant = low_bits(k) + quarters
    odd = ((quadrant & 1) << 62).reinterpreted() > 0
    return _negated_if_odd(odd.where(cosine, sine), quadrant >> 1)


def _reduce(x: Any) -> tuple[Any, Any, Any]:
    """k, r and its tail, by Cody and Waite's method."""
    k = nearest_whole(x, 2 / math.pi)
    first, second, third = parts(_pi() / 2, 3, x.writer.dtype)
    rough = fma(k, -first, x)
    excess, excess_tail = exact_product(k, second)
    r = rough - excess
    return k, r, ((rough - r) - excess) - fma(k, third, excess_tail)


def _reduce_huge(x: Any) -> tuple[Any, Any, Any]:
    """The same, but for whole turns, by Payne and Hanek's. Evolved formulas often need it.

    x is m × 2^e for a whole m, so only 2^e × 2/π modulo 4 matters, and a table holds that.
    """
    e = (abs(x).reinterpreted() >> 52) - (1023 + 52)
    m = (x.reinterpreted() - (e << 52)).reinterpreted()
    factors = (e - (_HUGE_DOUBLE - 52)).look_up(_quarter_turns())
    (a, a_tail), (b, b_tail), (c, c_tail) = (exact_product(m, part) for part in factors[:3])
    coarse = fma(np.floor(a * 0.25), -4, a) + a_tail
    k = nearest_whole(coarse + b)
    fine, fine_tail = exact_sum(b_tail, c)
    rough, rough_tail = exact_sum(coarse - k, b)
    fraction, fraction_tail = exact_sum(rough, fine)
    fraction_tail = fraction_tail + rough_tail + (fine_tail + fma(m, factors[3], c_tail))
    first, second = parts(_pi() / 2, 2, x.writer.dtype)
    r, r_tail = exact_product(fraction, first)
    return k, r, fma(fraction_tail, first, fma(fraction, second, r_tail))


@cache
def _quarter_turns() -> FloatArray:
    """2^e × 2/π modulo 4, in four parts. The first is short, so that sums of it are exact."""
    one, least = 2**240, _HUGE_DOUBLE - 52
    digits = int(2 / _pi() * one * 2**1024)
    rows = []
    for e in range(least, 1024 - 52):
        turns = Fraction((digits >> 1024 - e) % (4 * one), one)
        first = Fraction(round(turns * 2**49), 2**49)
        rows.append([float(first), *parts(turns - first, 3, np.dtype(np.float64))])
    return np.array(rows)


@cache
def _pi() -> Fraction:
    """π to 1,300 bits, by Machin's formula."""
    one = 2**1320

    def arccot(n: int) -> int:
        return sum((-1) ** i * (one // n ** (2 * i + 1) // (2 * i + 1)) for i in range(300))

    return Fraction(16 * arccot(5) - 4 * arccot(239), one)


def _negated_if_odd(y: Any, whole: Any) -> Any:
    return (y.reinterpreted() ^ whole << 8 * y.writer.dtype.itemsize - 1).reinterpreted()
