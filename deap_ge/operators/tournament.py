"""Tournament selection."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ..contracts import Population, Selection
from ..errors import InputError, require_at_least
from ..kernels import FloatArray, IntArray, below, kernel, natural, new_stream


@dataclass(frozen=True, kw_only=True)
class Tournament(Selection):
    """Each parent is the best of a few, drawn with replacement.

    Attributes:
        tournsize: How many are drawn.
        distinct: Draw among the distinct fitness values, then among the winner's holders, as the
            WHGE paper does. A value that many individuals share then has no extra chance.
        parsimony: A penalty for each item of a phenotype's size, in the tournament only.
    """

    tournsize: int = 3
    distinct: bool = False
    parsimony: float = 0.0

    def __post_init__(self) -> None:
        require_at_least("tournsize", self.tournsize, 1)
        if not isinstance(self.parsimony, Real) or not math.isfinite(self.parsimony):
            raise InputError(f"parsimony must be a finite number, not {self.parsimony!r}")

    def batch(self, population: Population, k: int, seed: int) -> IntArray:
        cost = population.cost
        if self.parsimony:
            cost = cost + self.parsimony * population.phenotypes.sizes
        if self.distinct:
            return _among_values(
                cost, cost.argsort(kind="stable"), int(k), int(self.tournsize), seed
            )
        return tournaments(cost, int(k), int(self.tournsize), seed)


@kernel
def tournaments(cost: FloatArray, k: int, size: int, seed: int) -> IntArray:
    """The winners of k tournaments: the rows of least cost."""
    stream = new_stream(seed)
    winners = np.empty(k, np.int64)
    for i in range(k):
        best = natural(below(stream, len(cost)))
        least = cost[best]
        for _ in range(size - 1):
            rival = natural(below(stream, len(cost)))
            best = rival if cost[rival] < least else best
            least = cost[rival] if cost[rival] < least else least
        winners[i] = best
    return winners


@kernel
def _among_values(cost: FloatArray, order: IntArray, k: int, size: int, seed: int) -> IntArray:
    stream = new_stream(seed)
    first_holder = np.empty(len(cost) + 1, np.int64)
    values = 0
    for i in range(len(cost)):
        if i == 0 or cost[order[i]] != cost[order[i - 1]]:
            first_holder[values] = i
            values += 1
    first_holder[values] = len(cost)

    winners = np.empty(k, np.int64)
    for i in range(k):
        best = values
        for _ in range(size):
            best = min(best, below(stream, values))
        holders = first_holder[best + 1] - first_holder[best]
        winners[i] = order[first_holder[best] + below(stream, holders)]
    return winners
