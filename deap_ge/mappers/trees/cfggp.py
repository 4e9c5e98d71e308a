"""Derivation-tree GP, or CFG-GP (Whigham)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...contracts import Aliases
from ...grammar import Derivations, Tables
from ...grammar.growth import FULL, GROW
from ...kernels import IntArray, Ragged, kernel, natural
from ..choices import leftmost_choices
from ..integer_lists import IntegerMapper
from ..leftmost import derive_leftmost
from ..reading import Reading
from ..rows import either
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
        if type(self) is not CFGGP:  # a subclass may map in another way
            return super()._encode_children(trees, seed, parents, rows)
        children = Ragged(*_choices(self.grammar.tables, trees.values, trees.offsets))
        fits = ((lengths := trees.lengths) > 0) & (lengths <= self.node_cap())
        return children if fits.all() else either(fits, children, parents.take(rows))

    def operators(self, preset: str | None) -> Aliases:
        return {"mate": SubtreeCrossover(self), "mutate": SubtreeMutation(self)}


@kernel
def _choices(tables: Tables, nodes: IntArray, offsets: IntArray) -> tuple[IntArray, IntArray]:
    """`inverse`, for sound trees."""
    choices, ends = np.empty(len(nodes), np.int32), np.empty(len(offsets), np.int64)
    ends[0] = end = 0
    for row in range(len(offsets) - 1):
        for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            option = natural(max(nodes[i], 0))  # a terminal's entry is written, and not kept
            first = tables.first_option[natural(tables.option_rule[option])]
            choices[natural(end)] = option - first
            end += nodes[i] >= 0
        ends[row + 1] = end
    return choices[:end], ends
