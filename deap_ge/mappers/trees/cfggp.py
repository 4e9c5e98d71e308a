"""Derivation-tree GP, or CFG-GP (Whigham)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...contracts import Aliases
from ...grammar import Derivations, Tables
from ...grammar.growth import FULL, GROW
from ...kernels import BoolArray, IntArray, Ragged, kernel, natural
from ..choices import leftmost_choices
from ..integer_lists import IntegerMapper
from ..leftmost import derive_leftmost
from ..reading import Reading
from .initialisers import ramped_genotypes
from .operators import SubtreeCrossover, SubtreeMutation


@dataclass(frozen=True)
class CFGGP(IntegerMapper):
    """The genotype is the derivation tree itself, and the operators work on its subtrees.

    An individual lists the option that each non-terminal takes, from 0, in preorder. Random
    individuals are ramped half-and-half.

    Attributes:
        max_depth: The root is at depth 1 and terminals count. By default, 14 more than the depth
            of the grammar's lowest tree.

    Examples:
        >>> from deap_ge import Grammar
        >>> CFGGP(Grammar.from_text("<e> ::= (<e> + <e>) | x | 1")).map([0, 1, 2]).text
        '(x + 1)'
    """

    honours_weights = True
    _draws_spares = True

    @property
    def default_depth(self) -> int:
        return self.grammar.heights[0] + 1 + 14

    @property
    def _holds_any_tree(self) -> bool:
        return type(self) is CFGGP  # a subclass may map in another way

    def random(self, count: int, seed: int) -> Ragged:
        genotypes: Ragged = ramped_genotypes(self, (FULL, GROW), count, seed)
        return genotypes

    def express(self, genotypes: Ragged) -> Derivations:
        reading = Reading(0, self.node_cap(), self.depth_limit)
        nodes, _ = derive_leftmost(self.grammar.tables, self.check_genotypes(genotypes), reading)
        return Derivations(self.grammar, nodes, check=False)

    def inverse(self, trees: Ragged, seed: int) -> Ragged:
        return leftmost_choices(self.grammar.tables, trees).wanted

    def _encode_children(self, trees: Ragged, seed: int, parents: Ragged, rows: IntArray) -> Any:
        if not self._holds_any_tree:
            return super()._encode_children(trees, seed, parents, rows)
        each = np.arange(len(trees))
        children, fits = self._encode_drafts(trees, each, parents, rows, len(trees), seed)
        if fits.all():
            return children
        return children.take_joined(
            parents, np.where(fits, fits.cumsum() - 1, len(children) + rows)
        )

    def _encode_drafts(
        self, trees: Ragged, rows: IntArray, parents: Any, sources: IntArray, most: int, seed: int
    ) -> tuple[Ragged, BoolArray]:
        tables, cap = self.grammar.tables, self.node_cap()
        choices, ends, fits = _choices(tables, trees.values, trees.offsets, rows, most, cap)
        return Ragged(choices, ends), fits

    def operators(self, preset: str | None) -> Aliases:
        return {"mate": SubtreeCrossover(self), "mutate": SubtreeMutation(self)}


@kernel
def _choices(
    tables: Tables, nodes: IntArray, offsets: IntArray, rows: IntArray, most: int, max_nodes: int
) -> tuple[IntArray, IntArray, BoolArray]:
    """`inverse`, for the first sound trees of these rows that fit; and which did."""
    choices, ends = np.empty(len(nodes), np.int32), np.empty(most + 1, np.int64)
    fits = np.empty(len(rows), np.bool_)
    ends[0] = end = found = tried = 0
    while found < most and tried < len(rows):
        start, stop = offsets[rows[tried]], offsets[rows[tried] + 1]
        fits[tried] = 0 < stop - start <= max_nodes
        if fits[tried]:
            for i in range(np.uint64(start), np.uint64(stop)):
                option = natural(max(nodes[i], 0))  # a terminal's entry is written, and not kept
                first = tables.first_option[natural(tables.option_rule[option])]
                choices[natural(end)] = option - first
                end += nodes[i] >= 0
            found += 1
            ends[found] = end
        tried += 1
    return choices[:end], ends[: found + 1], fits[:tried]
