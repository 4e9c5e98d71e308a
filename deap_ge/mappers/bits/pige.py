"""Position-independent grammatical evolution (O'Neill, Brabazon, Nicolau, McGarraghy, Keenan)."""

from dataclasses import dataclass

from ...kernels import IntArray, Ragged
from ..anywhere import derive_anywhere
from ..reading import Reading
from .codons import BitCodonMapper


@dataclass(frozen=True)
class PiGE(BitCodonMapper):
    """πGE: one codon picks among the open non-terminals, and the next picks its option.

    Attributes:
        bits: The length of a genotype.
        codon_bits: The length of a codon.
        wraps: The whole pairs of codons can be read `wraps + 1` times.
    """

    codons_a_step = 2

    def derive(self, codons: Ragged, reading: Reading) -> tuple[Ragged, IntArray]:
        return derive_anywhere(self.grammar.tables, codons, reading)
