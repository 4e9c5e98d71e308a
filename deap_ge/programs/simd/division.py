"""`%` and `//` on `Lanes`, as NumPy has them. Numba's own differ: its 1 // 0.1 is 10, not 9."""

from typing import Any

import numpy as np


def remainder(a: Any, b: Any) -> Any:
    """What is left of a, with the sign of b."""
    rest = np.fmod(a, b)
    return np.where(rest == 0, np.copysign(rest, b), np.where(_opposed(rest, b), rest + b, rest))


def floor_divide(a: Any, b: Any) -> Any:
    """The whole number that goes with that remainder."""
    rest = np.fmod(a, b)
    quotient = np.rint((a - rest) / b - _opposed(rest, b).where(1, 0))
    return np.where(b == 0, a / b, np.copysign(quotient, a / b))


def _opposed(rest: Any, b: Any) -> Any:
    return (rest != 0) & ((rest < 0) ^ (b < 0))
