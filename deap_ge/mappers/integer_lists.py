"""What mappers share whose genotypes are integers that vary in number."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError, require_at_least
from ..kernels import IntArray, Ragged
from .base import Mapper
from .reading import NO_DEPTH_LIMIT

MAX_CODON = 2**31 - 1


@dataclass(frozen=True)
class IntegerMapper(Mapper):
    """A mapper whose batch is a `Ragged` of int32, and whose trees have a depth limit.

    Attributes:
        max_depth: The most levels that a tree may have. The root is at depth 1 and terminals
            count, as in PonyGE2 and GRAPE, so this is `tree.height + 1`.
    """

    max_depth: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_depth is not None:
            require_at_least("max_depth", self.max_depth, 1, NO_DEPTH_LIMIT)
        if self.depth_limit <= self.grammar.heights[0]:
            raise InputError(
                f"max_depth={self.depth_limit} is too small: the lowest tree of "
                f"{self.grammar.names[0]} has depth {self.grammar.heights[0] + 1}"
            )

    @property
    @abstractmethod
    def default_depth(self) -> int:
        """What `max_depth=None` stands for."""

    @property
    def depth_limit(self) -> int:
        """`max_depth`, or its default."""
        return int(self.max_depth or self.default_depth)

    def pack(self, individuals: Sequence[Any]) -> Ragged:
        return Ragged.from_rows([as_codons(genotype) for genotype in individuals], np.int32)

    def check_genotypes(self, genotypes: Any) -> Ragged:
        codons = Ragged.checked(genotypes, np.int32, f"{type(self).__name__}'s genotypes")
        if codons.values.min(initial=0) < 0:
            raise InputError(f"a codon cannot be negative, as {codons.values.min()} is")
        return codons


def as_codons(genotype: Any) -> IntArray:
    """A checked array from a sequence of codons, or from text such as `"3, 141, 59"`."""
    try:
        if isinstance(genotype, str):
            genotype = [int(word) for word in genotype.strip("[] \n").replace(",", " ").split()]
        codons = np.asarray(genotype)
    except ValueError:
        codons = np.asarray(None)
    if codons.ndim != 1 or (
        len(codons)
        and (codons.dtype.kind not in "biu" or codons.min() < 0 or codons.max() > MAX_CODON)
    ):
        raise InputError(
            f"codons are a list of whole numbers from 0 to {MAX_CODON:,}, not {genotype!r:.60}"
        )
    return codons
