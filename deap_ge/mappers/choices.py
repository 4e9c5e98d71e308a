"""The way back: from derivation trees to genotypes that map to them."""

from functools import singledispatch
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..grammar import Tables
from ..kernels import BoolArray, IntArray, Matrix, Ragged, derive_seed, kernel
from ..kernels.splicing import place_of_each, row_of_each
from .base import Mapper
from .bits.codons import BitCodonMapper
from .structured.sge import SGE, Layout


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


@singledispatch
def inverse(mapper: Any, trees: Ragged, seed: int) -> Any:
    """A genotype for each tree, random wherever the tree leaves it free; any if none would fit."""
    raise InputError(
        f"{type(mapper).__name__} has no inverse, so it cannot start from a text or a tree: "
        "seed it with genotypes, or draw them at random"
    )


def require_inverse(mapper: Any) -> Mapper:
    """The mapper, if trees can be encoded for it."""
    inverse(mapper, Ragged.from_rows([], np.int32), 0)
    checked: Mapper = mapper
    return checked


def encode(mapper: Mapper, trees: Ragged, seed: int) -> tuple[Any, BoolArray]:
    """A genotype for each tree, and whether it maps to that tree within the mapper's limits."""
    genotypes = inverse(mapper, trees, seed)
    mapped = mapper.express(genotypes).nodes
    fits = (mapped.lengths == trees.lengths) & (trees.lengths > 0)
    rows = np.flatnonzero(fits)
    given, found = trees.take(rows), mapped.take(rows)
    fits[rows] = np.logical_and.reduceat(given.values == found.values, given.offsets[:-1])
    return genotypes, fits


@inverse.register
def _as_bits(mapper: BitCodonMapper, trees: Ragged, seed: int) -> Matrix:
    choose = paired_choices if mapper.codons_a_step == 2 else leftmost_choices
    codons = choose(mapper.grammar.tables, trees).codons(2**mapper.codon_bits, seed)
    rows, places, bit = row_of_each(codons), place_of_each(codons), np.arange(mapper.codon_bits)
    room = places < mapper.bits // mapper.codon_bits
    genotypes = mapper.random(len(trees), seed)
    columns = places[room, None] * mapper.codon_bits + bit
    genotypes.values[rows[room, None], columns] = codons.values[room, None] >> bit & 1
    return genotypes


@inverse.register
def _as_genes(mapper: SGE, trees: Ragged, seed: int) -> Matrix:
    genotypes = mapper.random(len(trees), seed)
    _write_genes(mapper.layout, trees.values, trees.offsets, genotypes.values)
    return genotypes


@kernel
def _write_genes(layout: Layout, nodes: IntArray, offsets: IntArray, codons: IntArray) -> None:
    pending = np.empty(len(nodes) + 1, np.int32)
    for row in range(len(codons)):
        unwritten = layout.gene_starts.copy()
        pending[0], top = 0, 1
        for i in range(offsets[row], offsets[row + 1]):
            top -= 1
            gene = pending[top]
            if gene < 0:
                continue
            choice, stop = layout.first_choice[gene], layout.first_choice[gene + 1]
            while choice < stop and layout.option[choice] != nodes[i]:
                choice += 1
            if choice == stop:  # unrolling left this option out here
                break
            codons[row, unwritten[gene]] = choice - layout.first_choice[gene]
            unwritten[gene] += 1
            first = layout.first_symbol[choice]
            for place in range(layout.first_symbol[choice + 1] - 1, first - 1, -1):
                pending[top] = layout.symbols[place]
                top += 1
