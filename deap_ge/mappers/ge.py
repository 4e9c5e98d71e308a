"""Standard grammatical evolution (Ryan, Collins and O'Neill)."""

from dataclasses import dataclass

import numpy as np

from ..grammar import Tables
from ..kernels import IntArray, Ragged, grown, helper, kernel
from .bit_codons import BitCodonMapper, Reading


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


def derive_leftmost(tables: Tables, codons: Ragged, reading: Reading) -> tuple[Ragged, IntArray]:
    """The nodes that GE derives from each row of codons, and how many codons it read.

    A row that runs out of codons counts as having read all that it could.
    """
    nodes, offsets, reads = _derive_all(tables, codons.values, codons.offsets, reading)
    return Ragged(nodes, offsets), reads


@kernel
def _derive_all(
    tables: Tables, codons: IntArray, starts: IntArray, reading: Reading
) -> tuple[IntArray, IntArray, IntArray]:
    rows = len(starts) - 1
    nodes = np.empty(reading.max_nodes + 128 * rows, np.int32)
    offsets, reads = np.zeros(rows + 1, np.int64), np.empty(rows, np.int64)
    pending = np.empty((reading.max_nodes, 2), np.int32)
    for row in range(rows):
        end = offsets[row]
        if end + reading.max_nodes > len(nodes):
            nodes = grown(nodes, end + reading.max_nodes)
        own = codons[starts[row] : starts[row + 1]]
        size, reads[row] = _derive(tables, own, reading, pending, nodes[end:])
        offsets[row + 1] = end + size
    return nodes[: offsets[-1]], offsets, reads


@helper
def _derive(
    tables: Tables, codons: IntArray, reading: Reading, pending: IntArray, nodes: IntArray
) -> tuple[int, int]:
    """Write one tree's nodes. Gives their number, 0 if invalid, and that of the codons read."""
    allowed = len(codons) * (reading.wraps + 1)
    size = reads = position = 0
    pending[0, 0], pending[0, 1] = 0, 1  # a symbol and its depth
    top = unexpanded = 1
    while top:
        top -= 1
        symbol, depth = pending[top, 0], pending[top, 1]
        if symbol < 0:
            nodes[size] = symbol
            size += 1
            continue
        # Unless reading is lazy, each open non-terminal will need a codon: give up early.
        if reads + (1 if reading.lazy else unexpanded) > allowed:
            return 0, allowed
        option = tables.first_option[symbol]
        n_options = tables.first_option[symbol + 1] - option
        if n_options > 1 or not reading.lazy:
            option += np.int32(np.uint64(codons[position]) % np.uint64(n_options))
            reads += 1
            position = position + 1 if position + 1 < len(codons) else 0
        first, stop = tables.first_symbol[option], tables.first_symbol[option + 1]
        if size + 1 + top + stop - first > reading.max_nodes or depth >= reading.max_depth:
            return 0, reads
        nodes[size] = option
        size += 1
        unexpanded -= 1
        for place in range(stop - 1, first - 1, -1):
            pending[top, 0], pending[top, 1] = tables.symbols[place], depth + 1
            unexpanded += tables.symbols[place] >= 0
            top += 1
    return size, reads
