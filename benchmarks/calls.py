"""What a run costs around its calls of a Python fitness, beside alogos."""

import itertools
import random
from collections.abc import Callable, Iterator
from typing import Any

from deap import base

import deap_ge as ge

from .mapping import PROBLEM, alogos_runs, our_runs
from .timing import Row, Work, race_all


def _checksum(phenotype: Any) -> int:
    """Costs next to nothing, and neither ends the search nor shrinks its phenotypes."""
    text = str(phenotype)
    return (31 * text.count("x") + 17 * text.count("*") + 7 * text.count("s")) % 1009


def _checksum_that_may_draw(phenotype: Any) -> float:
    """The same, but both global generators must be seeded for each of its calls."""
    return _checksum(phenotype) or random.random()


def rows() -> Iterator[Row]:
    kinds = {"a trivial fitness": _checksum, "one that may draw": _checksum_that_may_draw}
    presets = {"paper preset": "paper", "defaults": None}
    cases = list(itertools.product(kinds, presets))
    sides = [_with_evolve(kinds[kind], presets[preset]) for kind, preset in cases]
    *ours, theirs = race_all([*sides, alogos_runs(_checksum, [])], rounds=3)
    for (kind, preset), times in zip(cases, ours, strict=True):
        yield Row(f"{kind}, {preset}", "alogos", 25, times, theirs, "WHGE, for each evaluation")


def _with_evolve(fitness: Callable[[Any], float], preset: str | None) -> Work:
    toolbox = ge.register(base.Toolbox(), ge.WHGE(PROBLEM.grammar), fitness, preset=preset)
    return our_runs(toolbox, [])
