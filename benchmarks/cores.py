"""One large run, and a study, on two cores against one. The clock here is the wall's."""

import time
from collections.abc import Iterator

from deap import base

import deap_ge as ge

from .timing import Row, race


def rows() -> Iterator[Row]:
    problem = ge.benchmark("pagie1")
    toolbox = ge.register(base.Toolbox(), ge.WHGE(problem.grammar), problem, preset="paper")
    study = ge.Study(["pagie1", "mopm3"], ["whge"], {"preset": "paper"}, seeds=30)

    def run(threads: int) -> int:
        return ge.evolve(
            toolbox, 5000, generations=30, seed=1, threads=threads, progress=False
        ).generations

    def run_study(workers: int) -> int:
        return len(study.run(None, workers=workers, progress=False).runs)

    times = race(lambda: run(2), lambda: run(1), clock=time.perf_counter)
    yield Row(
        "a generation on two threads", "one thread", 1.7, *times, "5,000 individuals, 676 rows"
    )
    times = race(lambda: run_study(2), lambda: run_study(1), 3, time.perf_counter)
    yield Row("a study on two workers", "one worker", 1.7, *times, "60 runs, start-up included")
