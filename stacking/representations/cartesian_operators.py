"""Crossover and point mutation of Cartesian genotypes. `RedrawCodons` is the probabilistic one."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from deap_ge import RedrawCodons
from deap_ge.contracts import Crossover, Mutation, Population
from deap_ge.errors import require_at_least
from deap_ge.kernels import IntArray, Matrix, below, kernel, new_stream

from .cartesian_lowering import NODE_GENES


@runtime_checkable
class NodeGrids(Protocol):
    """the graphs of CartesianGP."""

    @property
    def levels_back(self) -> int | None: ...


@dataclass(frozen=True)
class NodeCrossover(Crossover):
    """Cut both parents after the same node and swap the rest, the output gene included.

    Genes keep their places, so every connection stays within reach.
    """

    needs = NodeGrids

    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Matrix:
        genes = self._genotypes(parents).values
        rows = np.arange(len(genes)).take(np.concatenate((first, second)))  # checks their range
        return Matrix(_swap_tails(genes, rows, seed))


@dataclass(frozen=True)
class PointMutation(Mutation):
    """Give a fixed number of genes another value each.

    Attributes:
        points: How many genes change.
    """

    points: int = 1

    needs = RedrawCodons.needs

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("points", self.points, 1)

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Matrix:
        children = self._genotypes(parents).values.take(rows, axis=0)
        counts = self.representation.codon_values
        changeable = np.flatnonzero(counts > 1)
        _change_points(children, counts, changeable, min(int(self.points), len(changeable)), seed)
        return Matrix(children)


@kernel
def _swap_tails(genes: IntArray, rows: IntArray, seed: int) -> IntArray:
    stream, pairs, width = new_stream(seed), len(rows) // 2, genes.shape[1]
    children = np.empty((len(rows), width), genes.dtype)
    for pair in range(pairs):
        cut = NODE_GENES * (1 + below(stream, width // NODE_GENES))
        one, other = genes[rows[pair]], genes[rows[pairs + pair]]
        first, second = children[pair], children[pairs + pair]
        for i in range(np.uint64(cut)):
            first[i], second[i] = one[i], other[i]
        for i in range(np.uint64(cut), np.uint64(width)):
            first[i], second[i] = other[i], one[i]
    return children


@kernel
def _change_points(
    genes: IntArray, counts: IntArray, changeable: IntArray, points: int, seed: int
) -> None:
    stream = new_stream(seed)
    for row in range(len(genes)):
        for point in range(points):  # the start of a shuffle, so no gene is drawn twice
            drawn = point + below(stream, len(changeable) - point)
            gene = changeable[drawn]
            changeable[drawn], changeable[point] = changeable[point], gene
            step = 1 + below(stream, counts[gene] - 1)
            genes[row, gene] = (np.int64(genes[row, gene]) + step) % counts[gene]
