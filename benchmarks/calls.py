"""What a run costs around its calls of a Python fitness, beside alogos."""

import itertools
import random
from collections.abc import Callable, Iterator
from typing import Any

import alogos
from deap import base

import deap_ge as ge

from .mapping import POPULATION, PROBLEM, _alogos_grammar
from .timing import Row, Work, race_all

EVALUATIONS = 25_000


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
    *ours, theirs = race_all([*sides, _with_alogos()], rounds=3)
    for (kind, preset), times in zip(cases, ours, strict=True):
        yield Row(f"{kind}, {preset}", "alogos", 25, times, theirs, "WHGE, for each evaluation")


def _with_evolve(fitness: Callable[[Any], float], preset: str | None) -> Work:
    toolbox = ge.register(base.Toolbox(), ge.WHGE(PROBLEM.grammar), fitness, preset=preset)
    seeds = itertools.count()
    return lambda: (
        ge.evolve(toolbox, evaluations=EVALUATIONS, seed=next(seeds), progress=False).evaluations
    )


def _with_alogos() -> Work:
    grammar, seeds = _alogos_grammar(), itertools.count()

    def work() -> int:
        random.seed(seed := next(seeds))
        search = alogos.EvolutionaryAlgorithm(
            grammar,
            _checksum,
            "min",
            system="whge",
            population_size=POPULATION,
            offspring_size=POPULATION,
            parent_selection_operator="tournament",
            survivor_selection_operator="truncation",
            genotype_length=1024,
            max_depth=3,
        )
        steps = EVALUATIONS // POPULATION if seed else 1  # its warm-up needs no whole run
        for _ in range(steps):
            search.step()
        return POPULATION * steps

    return work
