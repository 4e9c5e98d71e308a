"""The WHGE paper's operators on bits."""

from dataclasses import dataclass

import numpy as np

from ...contracts import Crossover, Mutation, Population
from ...errors import require_probability
from ...kernels import ByteArray, IntArray, Matrix, below, gap, kernel, new_stream


@dataclass(frozen=True)
class SegmentCrossover(Crossover):
    """Swap two segments of one length, each at an offset of its own ("two-points same")."""

    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Matrix:
        children = parents.genotypes.values.take(np.concatenate((first, second)), axis=0)
        _swap_segments(children, seed)
        return Matrix(children)


@dataclass(frozen=True)
class FlipBits(Mutation):
    """Flip each bit with probability `indpb`."""

    indpb: float = 0.01

    def __post_init__(self) -> None:
        require_probability("indpb", self.indpb)

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Matrix:
        children = parents.genotypes.values.take(rows, axis=0)
        _flip(children.reshape(-1), float(self.indpb), seed)
        return Matrix(children)


@kernel
def _swap_segments(bits: ByteArray, seed: int) -> None:
    """Cross each row of the first half with its match in the second, in place."""
    stream = new_stream(seed)
    pairs, length = len(bits) // 2, bits.shape[1]
    for pair in range(pairs):
        # The outer max serves genotypes of one or two bits, which have no inner offset.
        start = max(0, min(max(1, below(stream, length)), length - 2))
        other_start = max(0, min(max(1, below(stream, length)), length - 2))
        size = max(1, below(stream, length - max(start, other_start)))
        one, other = bits[pair, start:], bits[pairs + pair, other_start:]
        for i in range(size):
            one[i], other[i] = other[i], one[i]


@kernel
def _flip(bits: ByteArray, probability: float, seed: int) -> None:
    stream = new_stream(seed)
    position = gap(stream, probability)
    while position < len(bits):
        bits[position] ^= 1
        position += 1 + gap(stream, probability)
