"""Crossover and mutation of trees, as gplearn has them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deap_ge.contracts import Crossover, Mutation, Population
from deap_ge.kernels import IntArray, Ragged, below, kernel, new_stream, uniform
from deap_ge.programs import ARITY

from .splicing import Spans, partners, splice, whole_rows

_LEAF_WEIGHT = 1 / 9  # against an operator's 1, as the root of a subtree: Koza's 90 to 10


@dataclass(frozen=True)
class SubtreeCrossover(Crossover):
    """Two trees swap a subtree each."""

    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Ragged:
        trees = parents.genotypes
        rows = whole_rows(trees, np.concatenate((first, second)))
        cuts = _subtrees(trees.values, rows, seed)
        return splice(trees, rows, cuts, trees, partners(cuts), self.representation.max_size)


@dataclass(frozen=True)
class SubtreeMutation(Mutation):
    """A subtree gives way to a subtree of a new random tree."""

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Ragged:
        trees, donors = parents.genotypes, self.representation.random(len(rows), seed ^ 1)
        hosts = whole_rows(trees, rows)
        cuts = _subtrees(trees.values, hosts, seed)
        grafts = _subtrees(donors.values, whole_rows(donors, np.arange(len(rows))), seed ^ 2)
        return splice(trees, hosts, cuts, donors, grafts, self.representation.max_size)


@dataclass(frozen=True)
class HoistMutation(Mutation):
    """A subtree gives way to one of its own subtrees, so a tree never grows."""

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Ragged:
        trees = parents.genotypes
        hosts = whole_rows(trees, rows)
        cuts = _subtrees(trees.values, hosts, seed)
        grafts = _subtrees(trees.values, cuts, seed ^ 1)
        return splice(trees, hosts, cuts, trees, grafts, self.representation.max_size)


@kernel
def _subtrees(nodes: NDArray[Any], trees: Spans, seed: int) -> Spans:
    """A random subtree of each tree."""
    stream = new_stream(seed)
    subtrees = np.empty((len(trees), 2), np.int64)
    for i in range(len(trees)):
        root, size = trees[i, 0], trees[i, 1] - trees[i, 0]
        while size > 1:
            root = trees[i, 0] + below(stream, size)
            if ARITY[nodes[root]["op"]] or uniform(stream) < _LEAF_WEIGHT:
                break
        end, missing = root, 1
        while missing:
            missing += ARITY[nodes[end]["op"]] - 1
            end += 1
        subtrees[i, 0], subtrees[i, 1] = root, end
    return subtrees
