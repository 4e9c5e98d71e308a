"""Crossover and mutation of trees, as gplearn has them."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from deap_ge.contracts import Crossover, Mutation, Population
from deap_ge.kernels import IntArray, Ragged, below, kernel, new_stream, uniform
from deap_ge.programs import ARITY

_LEAF_WEIGHT = 1 / 9  # against an operator's 1, as the root of a subtree: Koza's 90 to 10


@runtime_checkable
class PrefixTrees(Protocol):
    """the trees of TreeGP."""

    @property
    def pset(self) -> Any: ...


@dataclass(frozen=True)
class SubtreeCrossover(Crossover):
    """Two trees swap a subtree each."""

    needs = PrefixTrees

    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Ragged:
        trees: Ragged = self._genotypes(parents)
        rows = np.concatenate((first, second))
        cuts = _subtrees(trees.values, trees.spans(rows), seed)
        return trees.swap(rows, cuts, self.representation.max_size)


@dataclass(frozen=True)
class SubtreeMutation(Mutation):
    """A subtree gives way to a subtree of a new random tree."""

    needs = PrefixTrees

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Ragged:
        trees: Ragged = self._genotypes(parents)
        donors = self.representation.random(len(rows), seed ^ 1)
        cuts = _subtrees(trees.values, trees.spans(rows), seed)
        grafts = _subtrees(donors.values, donors.spans(np.arange(len(rows))), seed ^ 2)
        return trees.splice(rows, cuts, donors, grafts, self.representation.max_size)


@dataclass(frozen=True)
class HoistMutation(Mutation):
    """A subtree gives way to one of its own subtrees, so a tree never grows."""

    needs = PrefixTrees

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Ragged:
        trees: Ragged = self._genotypes(parents)
        cuts = _subtrees(trees.values, trees.spans(rows), seed)
        grafts = _subtrees(trees.values, cuts, seed ^ 1)
        return trees.splice(rows, cuts, trees, grafts, self.representation.max_size)


@kernel
def _subtrees(nodes: NDArray[Any], trees: IntArray, seed: int) -> IntArray:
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
