"""Operators on lists of integer codons that vary in length."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np

from ...contracts import Crossover, Mutation, Population
from ...errors import require_probability
from ...kernels import IntArray, Ragged
from ..rows import draw_positions, either, place_of_each

# Where a stretch of each row starts and stops, counted from the row's own start.
Stretch: TypeAlias = tuple[IntArray, IntArray]


@runtime_checkable
class CodonLists(Protocol):
    """a CodonGE or CodonPiGE mapper."""

    def used_codons(self, genotypes: Ragged) -> IntArray: ...


@dataclass(frozen=True)
class _CutCrossover(Crossover):
    within_used: bool = True

    needs = CodonLists

    @abstractmethod
    def _stretch(self, reach: IntArray, lengths: IntArray, rng: np.random.Generator) -> Stretch:
        """What each parent gives away, if no cut may lie past `reach`."""

    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Ragged:
        codons = self._genotypes(parents).take(np.concatenate((first, second)))
        reach = self.representation.used_codons(codons) if self.within_used else codons.lengths
        stretch = self._stretch(reach, codons.lengths, np.random.default_rng(seed))
        cuts = np.column_stack(stretch) + codons.offsets[:-1, None]
        children = codons.swap(np.arange(len(codons)), cuts)
        fitting: Ragged = either(
            children.lengths <= self.representation.max_codons, children, codons
        )
        return fitting


@dataclass(frozen=True)
class OnePointCrossover(_CutCrossover):
    """Cut each parent at a point of its own, and swap the tails.

    A child that would be longer than the mapper's `max_codons` is a copy of its parent.

    Attributes:
        within_used: Cut among the codons that the mapping reads, where a cut has an effect.
    """

    def _stretch(self, reach: IntArray, lengths: IntArray, rng: np.random.Generator) -> Stretch:
        return _cuts(reach, rng), lengths


@dataclass(frozen=True)
class TwoPointCrossover(_CutCrossover):
    """Cut each parent at two points of its own, and swap the middles.

    A child that would be longer than the mapper's `max_codons` is a copy of its parent.

    Attributes:
        within_used: Cut among the codons that the mapping reads, where a cut has an effect.
    """

    def _stretch(self, reach: IntArray, lengths: IntArray, rng: np.random.Generator) -> Stretch:
        one, other = _cuts(reach, rng), _cuts(reach, rng)
        return np.minimum(one, other), np.maximum(one, other)


@dataclass(frozen=True)
class IntegerMutation(Mutation):
    """Draw codons anew, from 0 to the mapper's `codon_size` − 1.

    Attributes:
        indpb: The probability for each codon. None draws exactly one.
        within_used: Touch only the codons that the mapping reads.
    """

    indpb: float | None = None
    within_used: bool = True

    needs = CodonLists

    def __post_init__(self) -> None:
        super().__post_init__()
        require_probability("indpb", self.indpb or 0)

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Ragged:
        codons: Ragged = self._genotypes(parents).take(rows)
        reach = self.representation.used_codons(codons) if self.within_used else codons.lengths
        rng = np.random.default_rng(seed)
        eligible = place_of_each(codons) < np.repeat(reach, codons.lengths)
        positions = draw_positions(codons, eligible, self.indpb, rng)
        codons.values[positions] = rng.integers(self.representation.codon_size, size=len(positions))
        return codons


def _cuts(reach: IntArray, rng: np.random.Generator) -> IntArray:
    # A child keeps at least one codon of its own parent, so it is never empty.
    return rng.integers(np.minimum(reach, 1), reach, endpoint=True)
