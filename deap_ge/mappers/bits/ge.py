"""Standard grammatical evolution (Ryan, Collins and O'Neill)."""

from dataclasses import dataclass

from ...kernels import IntArray, Ragged
from ..leftmost import derive_leftmost
from ..reading import Reading
from .codons import BitCodonMapper


@dataclass(frozen=True)
class GE(BitCodonMapper):
    """Expand the leftmost non-terminal with option `codon % options`.

    Attributes:
        bits: The length of a genotype.
        codon_bits: The length of a codon. Every expansion takes one.
        wraps: The codons can be read `wraps + 1` times; a genotype that needs more is invalid.

    Examples:
        >>> from deap_ge import paper_grammar
        >>> mapper = GE(paper_grammar("figure1"), bits=48)
        >>> mapper.map("11100111 11110000 10100001 01110001 01001101 00000111").text
        '((2*y)/2)'
    """

    def derive(self, codons: Ragged, reading: Reading) -> tuple[Ragged, IntArray]:
        return derive_leftmost(self.grammar.tables, codons, reading)
