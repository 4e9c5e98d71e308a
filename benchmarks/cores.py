"""One large run, and a study, on two cores against one. The clock here is the wall's."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from deap import base

import deap_ge as ge

from .timing import Row, race, race_all


def rows() -> Iterator[Row]:
    pagie = ge.benchmark("pagie1")
    yield _threads(pagie.grammar, pagie, 5000, 30)
    yield _threads(pagie.grammar, tall_pagie(), 500, 10)
    yield _study(30)
    yield _study(120)


def tall_pagie(points: int = 50_000) -> ge.Regression:
    """Pagie-1's function on many random points, so that evaluation is most of the work."""
    X = np.random.default_rng(0).uniform(-5, 5, (points, 2))
    return ge.Regression(X, (1 / (1 + X**-4)).sum(axis=1), columns=["x", "y"], notation="prefix")


def _threads(grammar: ge.Grammar, problem: ge.Regression, size: int, generations: int) -> Row:
    toolbox = ge.register(base.Toolbox(), ge.WHGE(grammar), problem, preset="paper")

    def run(threads: int) -> int:
        ge.evolve(toolbox, size, generations=generations, seed=1, threads=threads, progress=False)
        return generations + 1

    times = race(lambda: run(2), lambda: run(1), 9, time.perf_counter)
    note = f"{size:,} individuals, {len(problem.y):,} rows"
    return Row("a generation on two threads", "one thread", 1.7, *times, note)


def _study(seeds: int) -> Row:
    """The note parts what the machine loses, when both cores are busy, from what we lose."""
    grid = ["pagie1", "mopm3"], ["whge"], {"preset": "paper"}
    ge.Study(*grid, seeds=1).run(workers=1, progress=False)  # loads the kernels
    study, latest = ge.Study(*grid, seeds=seeds), {}

    def run(workers: int) -> int:
        latest[workers] = study.run(workers=workers, progress=False).runs
        return 1

    two, one = race_all([partial(run, 2), partial(run, 1)], 3, time.perf_counter, are_warm=True)
    alone, paired = latest[1]["seconds"], latest[2]["seconds"]
    slowing = (paired / alone).median()
    is_first = latest[2]["seed"] == 1  # these have their worker's start in them
    lost = two[-1] - paired.mask(is_first, slowing * alone).sum() / 2
    note = f"in the last round, runs took {slowing:.2f} times as long, and all else {lost:.1f} s"
    return Row(f"a study of {2 * seeds} runs on two workers", "one worker", 1.8, two, one, note)
