"""One generation after another: select, vary and express; then, once it is judged, survive."""

import sys
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..contracts import Initialiser, Offspring, Population, Run, Selection, Variation
from .failures import with_failures
from .limits import Limits
from .state import Brood, State


@dataclass(frozen=True)
class Generations:
    """Makes each state from the last, in two halves, between which the children are judged."""

    run: Run
    limits: Limits
    size: int
    offspring: int
    restart: int

    def first_brood(self, genotypes: Any, attributes: Any) -> Brood:
        """The first population: the given genotypes, or else new ones."""
        run, started = self.run, time.time()
        run.generation, run.memory = 0, {}
        size = min(self.size, self.limits.evaluations or self.size)
        if genotypes is None:
            return self._new_brood(size, started)
        rows = np.arange(size)
        attributes = None if attributes is None else attributes[rows]
        return self._brood(genotypes.take(rows), attributes, None, started)

    def next_brood(self, last: State) -> Brood:
        """The children of a state, or a new population if it is time to start again."""
        run, started, size = self.run, time.time(), len(last.population)
        run.generation = last.generation + 1
        left = (self.limits.evaluations or sys.maxsize) - last.evaluations
        if 0 < self.restart <= last.stalled and left >= size:
            run.memory = {}
            return self._new_brood(size, started)
        run.memory = dict(last.memory)
        lineage = self._breed(last.population, left)
        attributes, inherited = lineage.attributes, last.population.attributes
        if attributes is None and inherited is not None:
            attributes = np.where(lineage.parents[:, 0] < 0, {}, inherited[lineage.parents[:, 0]])  # type: ignore[call-overload]
        return self._brood(lineage.genotypes, attributes, lineage, started)

    def state_after(self, last: State | None, brood: Brood, children: Population) -> State:
        """The state once a brood has been judged."""
        run, survivors = self.run, children
        if last is not None and brood.lineage is not None:
            pool, survive = last.population.join(children), run.step("survive", Selection)
            size = len(last.population)
            survivors = pool.take(survive.batch(pool, size, run.seed_for("survive")))
        if last is None:
            last = _before(run, children)
        least = children._least_costs
        improved = brood.generation == 0 or least < last.best._least_costs
        moving = brood.lineage is None or least < last.population._least_costs
        return State(
            seed=last.seed,
            generation=brood.generation,
            evaluations=last.evaluations + len(children),
            population=survivors,
            best=_best_of(children) if improved else last.best,
            improved=brood.generation if improved else last.improved,
            stalled=0 if moving else last.stalled + 1,
            memory=run.memory,
            records=last.records,
            seconds=last.seconds + max(time.time() - brood.started, 0),
            failures=with_failures(last.failures, children),
        )

    def _new_brood(self, size: int, started: float) -> Brood:
        step = self.run.step("population", Initialiser)
        genotypes = step.batch(size, self.run.seed_for("population"))
        return self._brood(genotypes, self.run._attributes(genotypes), None, started)

    def _brood(
        self, genotypes: Any, attributes: Any, lineage: Offspring | None, started: float
    ) -> Brood:
        run = self.run
        run._packed = genotypes, attributes
        phenotypes = None if lineage is None else lineage.phenotypes
        if phenotypes is None:
            phenotypes = run.express(genotypes)
        attributes = run._attributes(genotypes)
        return Brood(
            run.generation, genotypes, phenotypes, attributes, lineage, run.memory, started
        )

    def _breed(self, parents: Population, most: int) -> Offspring:
        run = self.run
        # DEAP's own selections may refuse an odd k, so the last generation is cut afterwards.
        select, vary = run.step("select", Selection), run.step("vary", Variation)
        chosen = select.batch(parents, self.offspring, run.seed_for("select"))
        children = vary.batch(run, parents, chosen[:most], run.seed_for("vary"))
        return children.take(np.arange(most)) if len(children) > most else children


def _before(run: Run, first: Population) -> State:
    """What the first generation follows: nothing spent, and nothing found."""
    return State(run.seed or 0, -1, 0, first, first, 0, 0, {}, [], 0.0)


def _best_of(population: Population) -> Population:
    return population.take(population.cost.argmin(axis=0, keepdims=True))
