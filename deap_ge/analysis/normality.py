"""Lilliefors' statistic, and its distribution for normal samples, simulated as he did."""

import functools
import math

import numpy as np
from scipy.special import ndtr

from ..kernels import FloatArray

_BATCHES, _SAMPLES_A_BATCH = 20, 5_000
_LARGEST_SIMULATED = 100
# √n D + 0.19 / √n has much the same distribution for every n from there up.
_SIZE_CORRECTION = 0.19


def lilliefors_tail(sample: FloatArray) -> float:
    """The share of normal samples of this size that lie at least as far from their fitted curve."""
    simulated = _simulated(min(len(sample), _LARGEST_SIMULATED))
    return float(np.mean(simulated >= _statistic(sample[None, :])[0]))


def _statistic(samples: FloatArray) -> FloatArray:
    """For each row, the greatest gap D between its steps and its normal curve, scaled by size."""
    n = samples.shape[1]
    centred = np.sort(samples, axis=1) - samples.mean(axis=1, keepdims=True)
    curve = ndtr(centred / centred.std(axis=1, ddof=1, keepdims=True))
    gap = np.abs(curve - (np.arange(n) + 0.5) / n).max(axis=1) + 0.5 / n
    return np.asarray(math.sqrt(n) * gap + _SIZE_CORRECTION / math.sqrt(n))


@functools.lru_cache(maxsize=16)
def _simulated(n: int) -> FloatArray:
    generator = np.random.default_rng(0)
    batches = (generator.standard_normal((_SAMPLES_A_BATCH, n)) for _ in range(_BATCHES))
    return np.concatenate([_statistic(batch) for batch in batches])
