"""Pearson's correlation, of many rows of outputs with one target."""

import math

import numpy as np

from deap_ge.kernels import FloatArray, kernel

# Outputs that vary by less than this share of their magnitude are a constant and rounding noise.
NOISE = 1e-10


def unit_target(ratings: FloatArray) -> FloatArray:
    """Ratings with a mean of 0 and a length of 1, as the kernels take them."""
    scaled = ratings / np.abs(ratings).max()
    centred = scaled - scaled.mean()
    centred -= centred.mean()  # what rounding left, which matters if ratings differ little
    return np.asarray(centred / np.linalg.norm(centred))


@kernel
def pearson(outputs: FloatArray, target: FloatArray, magnitude: float) -> FloatArray:
    """Each row's correlation; NaN if it is not finite, or constant but for noise.

    `magnitude` is that of the inputs, whose rounding is all that `x + y - y - x` holds.
    """
    correlations, n = np.empty(len(outputs)), len(target)
    for row in range(len(outputs)):
        # Measured from one of the values, the sums lose no digits to a large mean.
        origin, total, squares, products = outputs[row, 0], 0.0, 0.0, 0.0
        for i in range(n):
            step = outputs[row, i] - origin
            total += step
            squares += step * step
            products += step * target[i]
        length = math.sqrt(squares - total * total / n)
        noise = NOISE * max(abs(origin + total / n), magnitude) * math.sqrt(n)
        is_signal = noise < length < math.inf
        correlations[row] = max(min(products / length, 1.0), -1.0) if is_signal else math.nan
    return correlations
