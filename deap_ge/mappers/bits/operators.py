"""The WHGE paper's operators on bits."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ...contracts import BitIndividual, Crossover, Mutation, Population, Representation
from ...contracts.overriding import is_ours
from ...contracts.steps import Operator, deap_seed
from ...errors import InputError, require_probability
from ...kernels import ByteArray, IntArray, Matrix, Stream, below, gap, helper, kernel, new_stream


@dataclass(frozen=True)
class _OnBits(Operator):
    """Reads nothing of its representation, so it serves any whose genotypes are bits."""

    def _require_suitable(self, representation: Any) -> None:
        if representation is not None and not _has_bits(representation):
            name, given = type(self).__name__, type(representation).__name__
            raise InputError(f"{name} needs genotypes of bits, as GE and WHGE have, not {given}")

    def _can_change(self, one: Any, other: Any) -> bool:
        """Whether a kernel can work on these individuals' own bytes, which saves packing them."""
        kind: type = type(self.representation)
        return (
            type(one) is type(other) is BitIndividual
            and _are_ours(type(self), kind)
            and len(one) == len(other) == self.representation.bits
        )


@lru_cache(maxsize=64)
def _are_ours(operator: type, representation: type) -> bool:
    return is_ours(operator) and is_ours(representation)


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

    def __call__(self, one: Any, other: Any, **keywords: Any) -> tuple[Any, Any]:
        if keywords or one is other or not self._can_change(one, other):
            return super().__call__(one, other, **keywords)
        if not _swap_own_segments(one, other, deap_seed()):
            self.representation.pack((one, other))  # it names the gene that is no bit
        return one, other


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

    def __call__(self, individual: Any, **keywords: Any) -> tuple[Any]:
        if keywords or not self._can_change(individual, individual):
            return super().__call__(individual, **keywords)
        if not _flip_own(individual, float(self.indpb), deap_seed()):
            self.representation.pack((individual,))  # it names the gene that is no bit
        return (individual,)


@kernel
def _swap_segments(bits: ByteArray, seed: int) -> None:
    """Cross each row of the first half with its match in the second, in place."""
    stream, pairs = new_stream(seed), len(bits) // 2
    for pair in range(pairs):
        _swap_segment(bits[pair], bits[pairs + pair], stream)


@kernel
def _swap_own_segments(one: Any, other: Any, seed: int) -> bool:
    """Cross two individuals, and say so, if they hold only bits."""
    bits, other_bits = np.frombuffer(one, np.uint8), np.frombuffer(other, np.uint8)
    if not (_are_bits(bits) and _are_bits(other_bits)):
        return False
    _swap_segment(bits, other_bits, new_stream(seed))
    return True


@helper
def _swap_segment(one: ByteArray, other: ByteArray, stream: Stream) -> None:
    length = len(one)
    # The outer max serves genotypes of one or two bits, which have no inner offset.
    start = max(0, min(max(1, below(stream, length)), length - 2))
    other_start = max(0, min(max(1, below(stream, length)), length - 2))
    size = max(1, below(stream, length - max(start, other_start)))
    one, other = one[start:], other[other_start:]
    for i in range(size):
        one[i], other[i] = other[i], one[i]


@kernel
def _flip(bits: ByteArray, probability: float, seed: int) -> None:
    stream = new_stream(seed)
    position = gap(stream, probability)
    while position < len(bits):
        bits[position] ^= 1
        position += 1 + gap(stream, probability)


@kernel
def _flip_own(individual: Any, probability: float, seed: int) -> bool:
    """Mutate an individual, and say so, if it holds only bits."""
    bits = np.frombuffer(individual, np.uint8)
    if not _are_bits(bits):
        return False
    _flip(bits, probability, seed)
    return True


@helper
def _are_bits(genes: ByteArray) -> bool:
    seen = np.uint8(0)
    for i in range(len(genes)):
        seen = np.uint8(seen | genes[i])
    return bool(seen <= 1)
