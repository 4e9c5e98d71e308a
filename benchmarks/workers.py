"""What a guard costs, and what workers and islands gain. The clock here is the wall's."""

import statistics
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from deap import base

import deap_ge as ge

from .cores import tall_pagie
from .timing import Row, Work, race_all

PROBLEM = ge.benchmark("pagie1")
_ROUNDS = 3


def rows() -> Iterator[Row]:
    yield _guard()
    yield _slow_fitness()
    yield from _islands(PROBLEM, None, 1000, "676 rows, the default search")
    yield from _islands(tall_pagie(), "paper", 20, "50,000 rows, the paper preset")


def _run(fitness: Any, options: dict[str, Any], **settings: Any) -> Work:
    toolbox = ge.register(base.Toolbox(), ge.WHGE(PROBLEM.grammar), fitness, **options)
    ge.evolve(toolbox, population=10, generations=2, seed=1, progress=False)  # loads the kernels
    return lambda: ge.evolve(toolbox, seed=1, progress=False, **settings).evaluations


def _race(*sides: Work) -> list[list[float]]:
    return race_all(list(sides), _ROUNDS, time.perf_counter, are_warm=True)


def _guard() -> Row:
    plain = {"cache": 0, "preset": "paper"}
    guarded = plain | {"timeout": 1, "memory": 2**30}
    ours, theirs = _race(*(_run(len, options, evaluations=100_000) for options in (guarded, plain)))
    more = statistics.median(a - b for a, b in zip(ours, theirs, strict=True))
    note = f"{more * 1e6:.0f} µs more for each of 100,000 calls"
    goal = statistics.median(theirs) / (statistics.median(theirs) + 100e-6)
    return Row(
        "a call under `timeout` and `memory`", "a bare call", round(goal, 2), ours, theirs, note
    )


def _busy(phenotype: Any) -> int:
    end = time.process_time() + 0.01
    while time.process_time() < end:
        pass
    return len(phenotype)


def _slow_fitness() -> Row:
    two, one = _race(*(_run(_busy, {"cache": 0}, evaluations=3000, workers=n) for n in (2, 1)))
    return Row("a fitness of 10 ms on two workers", "one process", 1.8, two, one, "3,000 calls")


def _islands(problem: Any, preset: str | None, generations: int, note: str) -> Iterator[Row]:
    """Each run takes about a minute on one core, since workers take two seconds to start."""
    run = partial(_run, problem, {"preset": preset}, islands=4, generations=generations)
    *others, one = _race(run(workers=2), run(threads=2), run())
    for place, times in zip(("workers", "threads"), others, strict=True):
        yield Row(f"four islands on two {place}", "one core", 1.8, times, one, note)
