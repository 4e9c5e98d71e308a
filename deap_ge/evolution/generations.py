"""One generation after another: select, vary, express, evaluate, survive."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..contracts import Initialiser, Offspring, Population, Run, Selection, Variation
from .limits import Limits
from .logbook import Recorder
from .state import Generation, State


@dataclass
class Generations:
    """Makes each state from the last. Both methods also say if the callback stops the run."""

    run: Run
    limits: Limits
    offspring: int
    restart: int
    recorder: Recorder
    callback: Callable[[Generation], Any] | None
    hall_of_fame: Any

    def first(self, size: int, genotypes: Any) -> tuple[State, str | None]:
        run, started = self.run, time.perf_counter()
        size = min(size, self.limits.evaluations or size)
        if genotypes is None:
            genotypes = self._new_genotypes(size)
        elif len(genotypes) > size:
            genotypes = genotypes.take(np.arange(size))
        children = run.evaluate(genotypes)
        best, elapsed = _best_of(children), time.perf_counter() - started
        state = State(run.seed or 0, 0, size, children, best, 0, 0, run.memory, [], elapsed)
        return state, self._report(state, None, children, None)

    def next(self, last: State) -> tuple[State, str | None]:
        run, started, size = self.run, time.perf_counter(), len(last.population)
        run.generation = last.generation + 1
        left = (self.limits.evaluations or sys.maxsize) - last.evaluations
        if 0 < self.restart <= last.stalled and left >= size:
            run.memory, parents, lineage = {}, None, None
            survivors = children = run.evaluate(self._new_genotypes(size))
        else:
            run.memory, parents = dict(last.memory), last.population
            lineage = self._breed(parents, left)
            children = run.evaluate(lineage.genotypes, lineage.phenotypes)
            pool, survive = parents.join(children), run.step("survive", Selection)
            survivors = pool.take(survive.batch(pool, size, run.seed_for("survive")))

        improved = _least_costs(children) < _least_costs(last.best)
        moving = parents is None or _least_costs(children) < _least_costs(parents)
        state = State(
            seed=last.seed,
            generation=run.generation,
            evaluations=last.evaluations + len(children),
            population=survivors,
            best=_best_of(children) if improved else last.best,
            improved=run.generation if improved else last.improved,
            stalled=0 if moving else last.stalled + 1,
            memory=run.memory,
            records=last.records,
            seconds=last.seconds + time.perf_counter() - started,
        )
        return state, self._report(state, parents, children, lineage)

    def _new_genotypes(self, size: int) -> Any:
        step = self.run.step("population", Initialiser)
        return step.batch(size, self.run.seed_for("population"))

    def _breed(self, parents: Population, most: int) -> Offspring:
        run = self.run
        # DEAP's own selections may refuse an odd k, so the last generation is cut afterwards.
        select, vary = run.step("select", Selection), run.step("vary", Variation)
        chosen = select.batch(parents, self.offspring, run.seed_for("select"))
        children = vary.batch(run, parents, chosen[:most], run.seed_for("vary"))
        return children.take(np.arange(most)) if len(children) > most else children

    def _report(
        self,
        state: State,
        parents: Population | None,
        children: Population,
        lineage: Offspring | None,
    ) -> str | None:
        record = self.recorder.record(state, children, lineage)
        state.records.append(record)
        if self.hall_of_fame is not None:
            self.hall_of_fame.update(children.individuals())
        if self.callback is None:
            return None
        seen = Generation(
            state.generation,
            state.evaluations,
            parents,
            children,
            lineage,
            state.population,
            state.best,
            record,
        )
        answer = self.callback(seen)
        return "callback" if answer is True or answer is np.True_ else None


def _best_of(population: Population) -> Population:
    return population.take(population.cost.argmin(axis=0, keepdims=True))


def _least_costs(population: Population) -> list[float]:
    return list(population.costs[population.cost.argmin()].tolist())
