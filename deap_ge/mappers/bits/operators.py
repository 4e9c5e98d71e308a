"""The WHGE paper's operators on bits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...contracts import BitIndividual, Crossover, Mutation, Population, Representation
from ...contracts.overriding import is_ours
from ...contracts.steps import Operator
from ...errors import InputError, require_probability
from ...kernels import ByteArray, IntArray, Matrix, below, gap, kernel, new_stream


@dataclass(frozen=True)
class _OnBits(Operator):
    """Reads nothing of its representation, so it serves any whose genotypes are bits."""

    def _require_suitable(self, representation: Any) -> None:
        if representation is not None and not _has_bits(representation):
            name, given = type(self).__name__, type(representation).__name__
            raise InputError(f"{name} needs genotypes of bits, as GE and WHGE have, not {given}")


def _has_bits(representation: Any) -> bool:
    if not isinstance(representation, Representation):
        return False
    if representation.individual_type is BitIndividual or is_ours(type(representation)):
        return representation.individual_type is BitIndividual
    drawn = representation.random(16, 0)
    is_whole = isinstance(drawn, Matrix) and drawn.values.dtype.kind in "biu"
    return is_whole and drawn.values.ndim == 2 and bool(np.isin(drawn.values, (0, 1)).all())


@dataclass(frozen=True)
class SegmentCrossover(_OnBits, Crossover):
    """Swap two segments of one length, each at an offset of its own ("two-points same")."""

    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Matrix:
        children = self._genotypes(parents).values.take(np.concatenate((first, second)), axis=0)
        _swap_segments(children, seed)
        return Matrix(children)


@dataclass(frozen=True)
class FlipBits(_OnBits, Mutation):
    """Flip each bit with probability `indpb`."""

    indpb: float = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        require_probability("indpb", self.indpb)

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Matrix:
        children = self._genotypes(parents).values.take(rows, axis=0)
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
