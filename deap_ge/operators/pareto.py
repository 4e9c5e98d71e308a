"""Several objectives: fronts, crowding and NSGA-II."""

from dataclasses import dataclass

import numpy as np

from ..contracts import Population, Selection
from ..errors import require_at_least
from ..kernels import FloatArray, IntArray, helper, kernel
from .tournament import tournaments


@dataclass(frozen=True)
class NSGA2(Selection):
    """NSGA-II's survival: whole fronts first, then the least crowded of the last one."""

    def batch(self, population: Population, k: int, seed: int) -> IntArray:
        return _crowded_order(population.costs)[:k]


@dataclass(frozen=True, kw_only=True)
class CrowdedTournament(Selection):
    """NSGA-II's choice of parents: the earlier front wins, then the less crowded."""

    tournsize: int = 2

    def __post_init__(self) -> None:
        require_at_least("tournsize", self.tournsize, 1)

    def batch(self, population: Population, k: int, seed: int) -> IntArray:
        places = _crowded_order(population.costs).argsort().astype(np.float64)
        return tournaments(places, k, self.tournsize, seed)


def front_ranks(costs: FloatArray) -> IntArray:
    """For each row of costs, its front: 0 if nothing dominates it, 1 if only those do, ..."""
    return _fronts(np.ascontiguousarray(costs, np.float64), np.lexsort(costs.T[::-1]))


def crowding_distances(costs: FloatArray, fronts: IntArray) -> FloatArray:
    """How far each row's neighbours on its front lie apart; infinite at a front's ends."""
    distances = np.zeros(len(costs))
    for objective in costs.T:
        order = np.lexsort((objective, fronts))
        values, front = objective[order], fronts[order]
        starts = np.flatnonzero(np.diff(front, prepend=-1))
        ends = np.append(starts[1:], len(front)) - 1
        with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
            span = (values[ends] - values[starts])[front]
            gaps = np.nan_to_num((np.roll(values, -1) - np.roll(values, 1)) / span)
        gaps[starts] = gaps[ends] = np.inf
        distances[order] += gaps
    return distances


def _crowded_order(costs: FloatArray) -> IntArray:
    # Copies of one point go last. Small phenotypes have so many that they would fill the front.
    distinct = np.unique(costs, axis=0, return_index=True)[1]
    fronts = front_ranks(costs[distinct])
    order = distinct[np.lexsort((-crowding_distances(costs[distinct], fronts), fronts))]
    copies = np.setdiff1d(np.arange(len(costs)), distinct)
    return np.concatenate([order, copies[front_ranks(costs)[copies].argsort(kind="stable")]])


@helper
def _dominates(costs: FloatArray, one: int, other: int) -> bool:
    better = False
    for objective in range(costs.shape[1]):
        if costs[one, objective] > costs[other, objective]:
            return False
        better |= costs[one, objective] < costs[other, objective]
    return better


@kernel
def _fronts(costs: FloatArray, order: IntArray) -> IntArray:
    """In lexicographic order a row's dominators all come before it, so one pass places it."""
    fronts = np.empty(len(costs), np.int64)
    newest = np.empty(len(costs), np.int64)  # of each front; `previous` links the rest
    previous = np.empty(len(costs), np.int64)
    n_fronts = 0
    for row in order:
        low, high = 0, n_fronts
        while low < high:
            middle = (low + high) // 2
            member = newest[middle]
            while member >= 0 and not _dominates(costs, member, row):
                member = previous[member]
            low, high = (middle + 1, high) if member >= 0 else (low, middle)
        previous[row] = newest[low] if low < n_fronts else -1
        newest[low], fronts[row] = row, low
        n_fronts = max(n_fronts, low + 1)
    return fronts
