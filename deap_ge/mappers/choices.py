"""What derivation trees ask of the codons that are to map to them."""

from typing import NamedTuple

import numpy as np

from ..grammar import Tables
from ..kernels import IntArray, Ragged, derive_seed


class Choices(NamedTuple):
    """What some trees ask of their codons: each is `wanted` modulo `among`."""

    wanted: Ragged
    among: IntArray

    def codons(self, codon_size: int, seed: int) -> Ragged:
        """Codons drawn among all those below `codon_size` that make these choices."""
        wanted = self.wanted.values.astype(np.int64)
        ways = np.maximum((codon_size - 1 - wanted) // self.among + 1, 1)
        multiples = np.random.default_rng(derive_seed(seed, "codons")).integers(ways)
        return Ragged(wanted + self.among * multiples, self.wanted.offsets)


def leftmost_choices(tables: Tables, trees: Ragged, lazy: bool = False) -> Choices:
    """GE's choices: an option for each expansion, or if `lazy` for each that has several."""
    counts = np.diff(tables.first_option)
    asked = trees.values >= 0
    if lazy:
        asked[asked] = counts[tables.option_rule[trees.values[asked]]] > 1
    options = trees.values[asked]
    rules = tables.option_rule[options]
    offsets = np.searchsorted(np.flatnonzero(asked), trees.offsets)
    return Choices(Ragged(options - tables.first_option[rules], offsets), counts[rules])


def paired_choices(tables: Tables, trees: Ragged) -> Choices:
    """πGE's choices: for each expansion, the leftmost of the open non-terminals, then an option."""
    wanted, among = leftmost_choices(tables, trees)
    opened = np.add.reduceat(tables.symbols >= 0, tables.first_symbol[:-1], dtype=np.int64)
    so_far = np.append(0, np.cumsum(opened[trees.values[trees.values >= 0]] - 1))
    n_open = 1 + so_far[:-1] - np.repeat(so_far[wanted.offsets[:-1]], wanted.lengths)
    pairs = np.stack([np.zeros_like(wanted.values), wanted.values], axis=1).ravel()
    return Choices(Ragged(pairs, 2 * wanted.offsets), np.stack([n_open, among], axis=1).ravel())
