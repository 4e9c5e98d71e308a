"""The default search against the paper preset, for 25,000 evaluations of the nine problems."""

import itertools
import statistics
from collections.abc import Iterator

from deap import base

import deap_ge as ge

from .timing import Row, Work, race


def rows() -> Iterator[Row]:
    for mapper in (ge.WHGE, ge.CFGGP):
        each = []
        for name in ge.BENCHMARKS:
            sides = (_runs(mapper, name, preset) for preset in (None, "paper"))
            each.append(Row(name, "the paper preset", 1 / 3, *race(*sides, rounds=3)))
        ours = [*map(statistics.geometric_mean, zip(*(row.ours for row in each), strict=True))]
        theirs = [*map(statistics.geometric_mean, zip(*(row.theirs for row in each), strict=True))]
        note = "times as long: " + ", ".join(f"{row.work} {1 / row.ratio:.1f}" for row in each)
        yield Row(f"the default {mapper.__name__}", "the paper preset", 1 / 3, ours, theirs, note)


def _runs(mapper: type, name: str, preset: str | None) -> Work:
    """A run on the next seed at each call. The first, which warms up, is short."""
    problem, seeds = ge.benchmark(name, as_run=True), itertools.count()
    toolbox = ge.register(base.Toolbox(), mapper(problem.grammar), problem, preset=preset)

    def run() -> float:
        seed = next(seeds)
        budget = 25_000 if seed else 1000
        return ge.evolve(toolbox, evaluations=budget, seed=seed, progress=False).evaluations

    return run
