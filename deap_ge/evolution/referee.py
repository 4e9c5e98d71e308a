"""Who survives a generation and who leads the run, for a fitness that is exact and complete."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..contracts import Population, Run, Selection
from ..kernels import IntArray
from .state import Brood, State, Verdict


class Ruling(NamedTuple):
    """What became of a generation's children.

    Attributes:
        best: The run's best individual from now on.
        is_new_best: Whether that is a different individual from before.
        is_moving: Whether the population has gained, so that it need not start again.
        proven: Those whose fitness is final, for a hall of fame.
        repeats: The further judgings that it took.
    """

    survivors: Population
    best: Population
    is_new_best: bool
    is_moving: bool
    proven: Population
    repeats: tuple[Population, ...] = ()


@dataclass(frozen=True)
class Referee:
    """One judging of each child settles all."""

    run: Run

    counts_repeats = False
    """Whether judging an individual again is spent from `evaluations`."""

    def judge(self, brood: Brood) -> Population:
        """The children with their fitness."""
        self.run._packed = brood.genotypes, brood.attributes
        return self.run.evaluate(brood.genotypes, brood.phenotypes)

    def rule(self, last: State | None, children: Population, is_new: bool, left: int) -> Ruling:
        """`is_new` children replace the population. `left` evaluations may still be spent."""
        survivors, least = children, children._least_costs
        if last is not None and not is_new:
            pool = last.population.join(children)
            survivors = pool.take(self._survive(pool, len(last.population)))
        is_moving = last is None or is_new or least < last.population._least_costs
        if last is None or least < last.best._least_costs:
            return Ruling(survivors, best_of(children), True, is_moving, children)
        return Ruling(survivors, last.best, False, is_moving, children)

    def leader(self, former: Population | None, bests: list[Population]) -> Population:
        """The best of several islands' bests, given the `former` best of all."""
        found = min(bests, key=lambda best: best._least_costs)
        return found if former is None or found._least_costs < former._least_costs else former

    def is_same_best(self, former: Population, best: Population) -> bool:
        """Whether the leader is no other than before."""
        return former is best

    def verdict(self, state: State, evaluations: int | None) -> Verdict | None:
        """A last look at the best, where the run's own figure for it cannot be trusted."""
        return None

    def reserve(self, evaluations: int) -> int:
        """How much of such a budget the verdict needs."""
        return 0

    def _survive(self, pool: Population, size: int) -> IntArray:
        return self.run.step("survive", Selection).batch(pool, size, self.run.seed_for("survive"))

    def _judge_again(self, some: Population, *round_: int | str) -> Population:
        run = self.run
        run._packed, run._round = (some.genotypes, some.attributes), round_
        try:
            return run.evaluate(some.genotypes, some.phenotypes)
        finally:
            run._round = ()


def best_of(population: Population) -> Population:
    """The first of its best individuals, alone."""
    return population.take(population.cost.argmin(axis=0, keepdims=True))


def distinct(population: Population, order: IntArray) -> IntArray:
    """Rows in the given order, with only the first of each phenotype."""
    return order[np.sort(np.unique(population.phenotypes.keys[order], return_index=True)[1])]
