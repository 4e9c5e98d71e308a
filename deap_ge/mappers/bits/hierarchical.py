"""HGE and WHGE (Bartoli, Castelli and Medvet): every node owns a slice of the genotype."""

import heapq
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...contracts import Aliases, Toolbox
from ...contracts.overriding import is_current
from ...errors import InputError, require_choice
from ...grammar import Derivations, Grammar, Phenotype
from ...grammar.preorder import checked_trees
from ...kernels import BoolArray, FloatArray, IntArray, Matrix, Ragged, derive_seed
from .base import MAX_BITS, BitMapper
from .grown_population import GrownPopulation
from .inverse import fitting_length, invert, invert_nearby
from .repair import GRAFTED, SOLVED, repair
from .scheme import EXPERIMENTS, PRINTED, RELEASED, Scheme, ShortSlices
from .short_slices import NO_TABLE, tabulate
from .slice_operators import SliceCrossover, SliceMutation
from .slicing import derive_all, find_slices

VARIANTS = {"released": RELEASED, "experiments": EXPERIMENTS, "printed": PRINTED}

_FEW_OPTIONS = 32  # so few are reached even by a slice that is too short to be cut
_WORTH_A_TABLE = 16  # genotypes in a batch


@dataclass(frozen=True)
class HGE(BitMapper):
    """Hierarchical GE. A slice's densest part picks the option, and children share it equally.

    Attributes:
        bits: The length of a genotype.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_settings()
        counts = np.diff(self.grammar.tables.first_option)
        if self.grammar.ranges:  # a digit needs a bit for each of its options
            digits = np.c_[counts, _largest_parts(self.scheme)][self.grammar.n_written :]
            needed = max((n / part for n, part in digits if part), default=0)
            self._warn_of_short_numbers("bits", math.ceil(needed))
        if counts.max() > _FEW_OPTIONS:
            # With fewer bits to an option, so many tie that the same few always win.
            wanted, parts = counts * np.ceil(np.log2(counts) / 3), _largest_parts(self.scheme)
            self._warn_of_unreachable(
                np.where((parts > 0) & (parts * self.bits < wanted), _FEW_OPTIONS, counts),
                lambda rule: f"use about bits={math.ceil(wanted[rule] / parts[rule]):,}",
            )

    def _check_settings(self) -> None:
        pass

    def weights(self) -> list[float]:
        """Each rule's claim on its parent's slice. With no claims, bits are dealt out equally."""
        return [0.0] * len(self.grammar.rules)

    def _variant(self) -> int:
        return RELEASED

    @cached_property
    def scheme(self) -> Scheme:
        """All that the kernel needs to know."""
        tables, variant = self.grammar.tables, self._variant()
        weights = np.array([*self.weights(), 0.0], float)
        if (
            len(weights) != len(self.grammar.rules) + 1
            or not (weights >= 0).all()
            or np.isinf(weights.sum())
        ):
            raise InputError("weights() must give each rule a finite number from 0 up")
        weights = weights[np.maximum(tables.symbols, -1)]
        totals = [sum(option.tolist()) for option in np.split(weights, tables.first_symbol[1:-1])]
        shares = weights / np.repeat(
            [total or 1.0 for total in totals], np.diff(tables.first_symbol)
        )

        lengths = (
            _derivations(self.grammar) if variant == PRINTED else tables.option_height.tolist()
        )
        shortest = []
        for first, stop in zip(tables.first_option[:-1], tables.first_option[1:], strict=True):
            least = min(lengths[first:stop])
            shortest.append([option for option in range(first, stop) if lengths[option] == least])
        fallback = Ragged.from_rows(shortest, np.int32)
        return Scheme(*tables[:3], shares, fallback.offsets, fallback.values, variant)

    @cached_property
    def _short_slices(self) -> ShortSlices:
        return tabulate(self.scheme, self.bits)

    def express(self, genotypes: Matrix) -> Derivations:
        genotypes = self.check_genotypes(genotypes)
        short = self._short_slices if len(genotypes) >= _WORTH_A_TABLE else NO_TABLE
        roots = np.zeros((len(genotypes), 2), np.int32)
        roots[:, 1] = self.bits
        nodes = derive_all(self.scheme, short, genotypes.values, roots, self.node_cap(self.bits))
        return Derivations(self.grammar, Ragged(*nodes), check=False)

    def operators(self, preset: str | None) -> Aliases:
        if preset == "paper":
            return super().operators(preset)
        return {"mate": SliceCrossover(self), "mutate": SliceMutation(self)}

    def inverse(self, trees: Ragged, seed: int) -> Matrix:
        trees = checked_trees(self.grammar, trees, from_start=True)
        genotypes = BitMapper.random(self, len(trees), seed)
        invert(self.scheme, trees, genotypes.values, derive_seed(seed, "inverse"))
        return genotypes

    def _inverse_near(self, trees: Ragged, seed: int, near: Any) -> Any:
        if len(near) != len(trees) or not is_current(type(self), "_inverse_near", "inverse"):
            return self.inverse(trees, seed)
        bits = self.check_genotypes(near).values.copy()
        invert_nearby(self.scheme, trees, bits, derive_seed(seed, "inverse"))
        return Matrix(bits)

    def _encode_drafts(
        self, trees: Ragged, rows: IntArray, parents: Any, sources: IntArray, most: int, seed: int
    ) -> tuple[Matrix, BoolArray]:
        bits = parents.values.take(sources, axis=0)
        fits = repair(self.scheme, trees, bits, GRAFTED, seed, rows, most) == SOLVED
        return Matrix(bits[: len(fits)].compress(fits, axis=0)), fits

    def bits_for(self, phenotype: str | Phenotype) -> int | None:
        """About the least `bits` at which this mapper can be seeded with a text or a tree.

        Lengths are tried in steps of about a tenth. None if no length is found to hold it.

        Examples:
            >>> chain = Grammar.from_text("<s> ::= <c> | <c><s>\\n<c> ::= a | b | c | d")
            >>> WHGE(chain).bits_for("abcd") < 100 < WHGE(chain).bits_for("abcdabcdabcd")
            True
        """
        return fitting_length(self.scheme, self._parsed(phenotype).nodes, 1, MAX_BITS)

    def _room_for(self, misfit: Phenotype) -> str:
        if len(misfit.nodes) > self.node_cap(self.bits):
            return "so give the mapper a greater max_nodes"
        if bits := fitting_length(self.scheme, misfit.nodes, self.bits + 1, MAX_BITS):
            return f"and needs about bits={bits}"
        return f"and no length up to {MAX_BITS:,} bits was found to hold it: CFGGP can"

    def slices(self, phenotypes: Derivations) -> IntArray:
        """The first bit and the length of the slice of each of `phenotypes.nodes.values`."""
        if phenotypes.grammar is not self.grammar and phenotypes.grammar != self.grammar:
            raise InputError("these phenotypes are of another grammar than the mapper's")
        return find_slices(
            self.scheme, phenotypes.nodes.values, phenotypes.nodes.offsets, self.bits
        )

    def usage(self, genotypes: Matrix) -> IntArray:
        phenotypes, tables = self.express(genotypes), self.grammar.tables
        nodes, (start, length) = phenotypes.nodes.values, self.slices(phenotypes).T
        n_options = np.diff(tables.first_option)[tables.option_rule[np.maximum(nodes, 0)]]
        read = (nodes >= 0) & (length >= n_options)
        row = np.repeat(np.arange(len(genotypes)), phenotypes.nodes.lengths)[read]
        changes = np.zeros((len(genotypes), self.bits + 1), np.int64)
        np.add.at(changes, (row, start[read]), 1)
        np.add.at(changes, (row, (start + length)[read]), -1)
        return changes.cumsum(axis=1)[:, :-1]


@dataclass(frozen=True)
class WHGE(HGE):
    """Weighted HGE. Children share a slice by the logarithm of their expressive power.

    Attributes:
        bits: The length of a genotype.
        depth: How many levels down expressive power is counted.
        variant: `"released"` is the authors' code since July 2017, which made the paper's
            Table IV; `"experiments"` is their code of June 2017, which made Tables II and V;
            `"printed"` is the paper's Algorithms 1 and 2.
    """

    depth: int = 3
    variant: str = "released"

    _draws_spares = True

    def _check_settings(self) -> None:
        require_choice("variant", self.variant, VARIANTS)
        _ = self.scheme  # a depth that will not do is refused now

    def weights(self) -> list[float]:
        powers = self.grammar.powers(self.depth)
        if self.variant == "printed":
            return [math.log2(power) for power in powers]
        return [float((power - 1).bit_length()) for power in powers]  # log2, rounded up

    def _variant(self) -> int:
        return VARIANTS[self.variant]

    def operators(self, preset: str | None) -> Aliases:
        if preset == "paper":
            return super().operators(preset)
        return {"mate": SliceCrossover(self, exact=True), "mutate": SliceMutation(self, exact=True)}

    def aliases(self, toolbox: Toolbox, preset: str | None) -> Aliases:
        first = {} if preset == "paper" else {"population": GrownPopulation(toolbox)}
        return {**first, **super().aliases(toolbox, preset)}


def _largest_parts(scheme: Scheme) -> FloatArray:
    """For each rule, about the greatest part of the genotype that its slice can be; 0 if unused."""
    first_symbol, symbols = scheme.first_symbol.tolist(), scheme.symbols.tolist()
    parts, waiting = np.zeros(len(scheme.first_option) - 1), [(-1.0, 0)]
    while waiting:
        negated, rule = heapq.heappop(waiting)
        if parts[rule] or not negated:
            continue
        parts[rule] = -negated
        for option in range(scheme.first_option[rule], scheme.first_option[rule + 1]):
            places = range(first_symbol[option], first_symbol[option + 1])
            for place in (place for place in places if symbols[place] >= 0):
                part = scheme.shares[place] or 1 / len(places)
                heapq.heappush(waiting, (negated * part, symbols[place]))
    return parts


def _derivations(grammar: Grammar) -> list[int]:
    """For each option, the fewest derivations that leave only terminals (Knuth's algorithm)."""
    options = [option for rule in grammar.rules for option in rule]
    users: list[list[int]] = [[] for _ in grammar.rules]
    waiting, counts = [0] * len(options), [1] * len(options)
    for number, option in enumerate(options):
        for symbol in option.symbols:
            if symbol >= 0:
                users[symbol].append(number)
                waiting[number] += 1
    ready = [(1, number) for number, count in enumerate(waiting) if count == 0]
    while ready:
        count, number = heapq.heappop(ready)
        rule = grammar.tables.option_rule[number]
        for user in users[rule]:
            counts[user] += count
            waiting[user] -= 1
            if waiting[user] == 0:
                heapq.heappush(ready, (counts[user], user))
        users[rule] = []  # only a rule's shortest option counts
    return counts
