"""`evolve`: the one loop."""

import os
import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from ..contracts import (
    Initialiser,
    Run,
    Setup,
    Toolbox,
)
from ..errors import require_at_least
from ..interrupts import clean_interrupts
from ..progress import progress_bar
from .checkpoint import Checkpoint
from .generations import Generations
from .limits import Limits
from .logbook import Recorder
from .result import Interrupted, Result
from .state import Generation, State
from .wrapped import unwrap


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
    restart: int | None = None,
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
        restart: Start from a new population after this many generations in which no child beats
            the best parent; 0 for never. By default the preset's, or 0 with several objectives.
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
    if restart is None:
        restart = setup.defaults.restart if len(setup.weights) == 1 else 0
    require_at_least("restart", restart, 0)
    require_at_least("threads", threads, 1)
    if seed is not None:
        require_at_least("seed", seed, 0)
        seed = int(seed)
    file = None if checkpoint is None else Checkpoint(checkpoint, setup, size)

    with (
        clean_interrupts(),
        ThreadPoolExecutor(threads) as pool,
        progress_bar("Evolving", 1, progress) as show,
    ):
        drawn = secrets.randbits(32) if seed is None else seed
        run = Run(toolbox, drawn, threads, pool if threads > 1 else None)
        recorder = Recorder(validation, stats)
        loop = Generations(run, limits, offspring, restart, recorder, callback, halloffame)
        if file and file.path.exists():
            state, stopped = file.load(run, seed, halloffame), None
        else:
            state, stopped = loop.first(size, given)
        try:
            while not (stopped := stopped or limits.reached(state)):
                show(limits.share_done(state), _note(state))
                if file:
                    file.save_if_due(state, halloffame)
                state, stopped = loop.next(state)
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
