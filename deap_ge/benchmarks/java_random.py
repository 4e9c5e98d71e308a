"""The numbers that the WHGE paper's problems were drawn from."""

import numpy as np

from ..kernels import FloatArray

_MULTIPLIER = 0x5DEECE66D


def java_doubles(count: int, seed: int = 1) -> FloatArray:
    """The first doubles of Java's `new Random(seed)`."""
    state, states = seed ^ _MULTIPLIER, []
    for _ in range(2 * count):
        state = (state * _MULTIPLIER + 11) % 2**48
        states.append(state)
    high, low = np.array(states).reshape(count, 2).T
    return np.asarray(((high >> 22 << 27) + (low >> 21)) / 2**53)
