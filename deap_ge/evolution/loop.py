"""The one loop: select, vary, express, evaluate, survive."""

import os
import secrets
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..contracts import (
    Initialiser,
    Offspring,
    Population,
    Run,
    Selection,
    Setup,
    Toolbox,
    Variation,
)
from ..contracts.wrapped import unwrap
from ..errors import require_at_least
from ..progress import progress_bar
from .checkpoint import Checkpoint
from .limits import Limits
from .logbook import Recorder
from .result import Interrupted, Result
from .state import Generation, State


def evolve(
    toolbox: Toolbox,
    population: int | Sequence[Any] | None = None,
    *,
    generations: int | None = None,
    evaluations: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    patience: int | None = None,
    offspring: int | None = None,
    seed: int | None = None,
    callback: Callable[[Generation], Any] | None = None,
    validation: Callable[[Any], Any] | None = None,
    stats: Any = None,
    halloffame: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    threads: int = 1,
    progress: bool | None = None,
) -> Result:
    """Run a toolbox until the first of its limits is reached.

    Every step is the toolbox's alias of that name. Without `generations`, `evaluations` or
    `seconds`, the preset's number of generations applies.

    Args:
        toolbox: A toolbox that `register` has been called on.
        population: Its size, by default the preset's; or the first population's genotypes.
        generations: The number of steps after the first population, as in DEAP.
        evaluations: The most individuals whose fitness is looked at, cached or not.
        seconds: Stop after the generation in which this much time has passed.
        target: Stop once the first objective is at least this good.
        patience: Stop after this many generations with no better individual.
        offspring: The number of children in a generation (λ); by default the population's size.
        seed: Decides the whole run, whatever the number of threads or workers.
        callback: Called with each `Generation`. Returning True stops the run.
        validation: A function of a phenotype. The logbook gets its value for the best so far.
        stats: DEAP's `Statistics`, compiled into the logbook.
        halloffame: DEAP's `HallOfFame` or `ParetoFront`, updated with all children.
        checkpoint: A file to save the run in as it goes, and to resume from if it exists.
        threads: How many threads share compiled expression and evaluation.
        progress: Whether to show a progress bar; by default, on a terminal.

    Raises:
        Interrupted: On Ctrl-C, after saving any checkpoint. It holds the result so far.
    """
    setup = Setup.of(toolbox)
    if generations is None and evaluations is None and seconds is None:
        generations = setup.defaults.generations
    limits = Limits(generations, evaluations, seconds, target, patience)
    given = setup.representation.pack(population) if np.iterable(population) else None
    size = _population_size(toolbox, population if given is None else len(given))
    offspring = size if offspring is None else offspring
    require_at_least("offspring", offspring, 1)
    require_at_least("threads", threads, 1)
    if seed is not None:
        require_at_least("seed", seed, 0)
        seed = int(seed)
    file = None if checkpoint is None else Checkpoint(checkpoint, setup, size)

    with ThreadPoolExecutor(threads) as pool, progress_bar("Evolving", 1, progress) as show:
        drawn = secrets.randbits(32) if seed is None else seed
        run = Run(toolbox, drawn, threads, pool if threads > 1 else None)
        loop = _Loop(run, limits, Recorder(validation, stats), callback, halloffame)
        if file and file.path.exists():
            state, stopped = file.load(run, seed, halloffame), None
        else:
            state, stopped = loop.first(size, given)
        try:
            while not (stopped := stopped or limits.reached(state)):
                show(limits.share_done(state), _note(state))
                if file:
                    file.save_if_due(state, halloffame)
                state, stopped = loop.next(state, offspring)
        except KeyboardInterrupt:
            raise Interrupted(Result(state, "interrupt")) from None
        finally:
            if file:
                file.save(state, halloffame)
        show(1, _note(state))
    return Result(state, stopped)


def _population_size(toolbox: Toolbox, size: Any) -> int:
    if size is None:
        step, keywords = unwrap(toolbox.population)
        own = step.n if isinstance(step, Initialiser) else None
        size = keywords.get("n", own or Setup.of(toolbox).defaults.population)
    require_at_least("population", size, 1)
    return int(size)


def _note(state: State) -> str:
    return f"generation {state.generation}, best {state.best.fitness[0, 0]:.6g}"


@dataclass
class _Loop:
    """Makes each state from the last. Both methods also say if the callback stops the run."""

    run: Run
    limits: Limits
    recorder: Recorder
    callback: Callable[[Generation], Any] | None
    hall_of_fame: Any

    def first(self, size: int, genotypes: Any) -> tuple[State, str | None]:
        run, started = self.run, time.perf_counter()
        size = min(size, self.limits.evaluations or size)
        if genotypes is None:
            genotypes = run.step("population", Initialiser).batch(size, run.seed_for("population"))
        elif len(genotypes) > size:
            genotypes = genotypes.take(np.arange(size))
        children = run.evaluate(genotypes)
        best = children.take(children.cost.argmin(keepdims=True))
        elapsed = time.perf_counter() - started
        state = State(run.seed or 0, 0, size, children, best, 0, run.memory, [], elapsed)
        return state, self._report(state, None, children, None)

    def next(self, last: State, offspring: int) -> tuple[State, str | None]:
        run, started, parents = self.run, time.perf_counter(), last.population
        run.generation, run.memory = last.generation + 1, dict(last.memory)
        allowed = self.limits.evaluations - last.evaluations if self.limits.evaluations else None

        wanted = min(offspring, allowed or offspring)
        # DEAP's own selections may refuse an odd k, so the last generation is cut afterwards.
        chosen = run.step("select", Selection).batch(parents, offspring, run.seed_for("select"))
        vary = run.step("vary", Variation)
        lineage = vary.batch(run, parents, chosen[:wanted], run.seed_for("vary"))
        if allowed is not None and len(lineage) > allowed:
            lineage = lineage.take(np.arange(allowed))
        children = run.evaluate(lineage.genotypes, lineage.phenotypes)
        pool = parents.join(children)
        survive = run.step("survive", Selection)
        survivors = pool.take(survive.batch(pool, len(parents), run.seed_for("survive")))

        row = children.cost.argmin(keepdims=True)
        improved = children.costs[row[0]].tolist() < last.best.costs[0].tolist()
        state = State(
            last.seed,
            run.generation,
            last.evaluations + len(children),
            survivors,
            children.take(row) if improved else last.best,
            run.generation if improved else last.improved,
            run.memory,
            last.records,
            last.seconds + time.perf_counter() - started,
        )
        return state, self._report(state, parents, children, lineage)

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
