"""Who lives on. Each of these is given the k parents, then the children."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..contracts import Population, Selection
from ..errors import InputError, require_at_least, require_choice
from ..kernels import FloatArray, IntArray, KeyArray, kernel


@dataclass(frozen=True, kw_only=True)
class MuPlusLambda(Selection):
    """(μ + λ): the best of parents and children together.

    Attributes:
        ties: Who wins a tie, `"parents"` or `"children"`.
        unique: `"phenotype"` or `"fitness"` lets only the first holders of each survive, as
            long as there are others to fill the places. Fitness is compared to about nine digits.
        holders: How many holders that is.
    """

    ties: str = "parents"
    unique: str | None = None
    holders: int = 1

    def __post_init__(self) -> None:
        require_choice("ties", self.ties, ("parents", "children"))
        require_choice("unique", self.unique, (None, "phenotype", "fitness"))
        require_at_least("holders", self.holders, 1)
        if self.holders > 1 and self.unique is None:
            raise InputError('holders counts only with unique="phenotype" or unique="fitness"')

    def with_keywords(self, keywords: dict[str, Any]) -> Self:
        turned_off = keywords.get("unique", "") is None
        return super().with_keywords({"holders": 1} | keywords if turned_off else keywords)

    def batch(self, population: Population, k: int, seed: int) -> IntArray:
        cost = population.cost
        if self.ties == "parents":
            order = cost.argsort(kind="stable")
        else:
            rows = np.arange(k, k + len(cost)) % len(cost)
            order = rows[cost[rows].argsort(kind="stable")]
        if self.unique == "fitness":
            return _first_holders_first(
                order, np.ascontiguousarray(cost, np.float64), int(self.holders)
            )[:k]
        if self.unique == "phenotype":
            is_late = _earlier_holders(population.phenotypes.keys[order]) >= self.holders
            order = order[is_late.argsort(kind="stable")]
        return order[:k]


@dataclass(frozen=True, kw_only=True)
class Generational(Selection):
    """The best children replace all the parents but an elite.

    With no elite and more children than parents, this is (μ, λ). Where there are too few
    children, the best parents stay.
    """

    elites: int = 1

    def __post_init__(self) -> None:
        require_at_least("elites", self.elites, 0)

    def batch(self, population: Population, k: int, seed: int) -> IntArray:
        cost = population.cost
        staying = min(k, max(self.elites, 2 * k - len(cost)))
        if staying == 0 and len(cost) == 2 * k:
            return np.arange(k, 2 * k)
        parents = cost[:k].argsort(kind="stable")[:staying]
        return np.concatenate([parents, k + cost[k:].argsort(kind="stable")[: k - staying]])


@dataclass(frozen=True, kw_only=True)
class MuCommaLambda(Generational):
    """(μ, λ): the best of the children. Give `evolve` more `offspring` than `population`."""

    elites: int = 0


@kernel
def _first_holders_first(order: IntArray, cost: FloatArray, holders: int) -> IntArray:
    """Rows in order of cost, but with those past the first holders of a cost at the end."""
    first, late = np.empty(len(order), np.int64), np.empty(len(order), np.int64)
    n_first = n_late = held = last = 0
    for row in order:
        # Formulas that mean the same often differ in their last bits.
        rounded = int(np.float64(cost[row] + 0.0).view(np.int64) + 2**21 >> 22)
        held, last = held + 1 if rounded == last else 1, rounded
        first[n_first] = late[n_late] = row
        n_first, n_late = n_first + (held <= holders), n_late + (held > holders)
    for place in range(n_late):
        first[n_first + place] = late[place]
    return first


def _earlier_holders(keys: KeyArray) -> IntArray:
    """For each key, how many equal ones come before it."""
    order = keys.argsort(kind="stable")
    counts = np.empty(len(keys), np.int64)
    counts[order] = np.arange(len(keys)) - keys[order].searchsorted(keys[order])
    return counts
