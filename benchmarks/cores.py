"""One large run, and a study, on two cores against one. The clock here is the wall's."""

import time
from collections.abc import Iterator

import numpy as np
from deap import base

import deap_ge as ge

from .timing import Row, race


def rows() -> Iterator[Row]:
    pagie = ge.benchmark("pagie1")
    yield _threads(pagie.grammar, pagie, 5000, 30)
    yield _threads(pagie.grammar, tall_pagie(), 500, 10)
    yield _workers()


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


def _workers() -> Row:
    study = ge.Study(["pagie1", "mopm3"], ["whge"], {"preset": "paper"}, seeds=30)

    def run(workers: int) -> int:
        return len(study.run(None, workers=workers, progress=False).runs)

    times = race(lambda: run(2), lambda: run(1), 3, time.perf_counter)
    return Row("a study on two workers", "one worker", 1.8, *times, "60 runs, start-up included")
