"""Which programs survive, and which cases the next generation runs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..contracts import Population, Run, Selection
from ..evolution.sampled import CASE_ODDS
from ..kernels import IntArray, derive_seed
from ..kernels.repeats import is_first
from ..operators.lexicase import lexicase
from .forest import primitive_counts
from .problem import BEHAVIOUR, EFFORT, HINTS

_SIZE_CLASSES = 6, 10, 15, 22, 32, np.inf
_SIZE_OF_ALL_STEPS = 60  # what it adds to a program's size to take every step that it may
_FORGETTING = 0.1


@dataclass(frozen=True)
class InTurn(Selection):
    """Every survivor is a parent equally often."""

    def batch(self, population: Population, k: int, seed: int) -> IntArray:
        return np.resize(np.flatnonzero(population.phenotypes.valid), k)


@dataclass(frozen=True)
class DistinctLexicase(Selection):
    """The leader, and lexicase among the smallest and quickest programs of each behaviour.

    Each class of sizes has its share of the places, so small programs live on beside large ones
    that are right more often. Each kind of error has its share too, since any one can mislead.
    """

    def reads_cases(self, run: Run) -> bool:
        return True

    def batch(self, population: Population, k: int, seed: int) -> IntArray:
        phenotypes: Any = population.phenotypes
        extras, noise = population.extras, np.random.default_rng(seed).random(len(population))
        sizes = primitive_counts(phenotypes.nodes) + _SIZE_OF_ALL_STEPS * extras[EFFORT] - noise
        order = sizes.argsort()  # the noise leaves no ties
        order = order[phenotypes.valid[order]]
        rows = order[is_first(extras[BEHAVIOUR][order])]
        chosen = [rows[[population.cost[rows].argmin()]]]
        _stress_failures(phenotypes.take(chosen[0]))

        errors, hints = (
            each.take(rows, axis=0).T.copy() for each in (population.case_errors, extras[HINTS])
        )
        views = errors, errors, np.sign(errors), hints
        share = -(-k // (len(views) * len(_SIZE_CLASSES)))
        for count in np.maximum(sizes[rows].searchsorted(_SIZE_CLASSES), 1):
            for view in views:
                by_case, own_seed = view[:, :count].copy(), derive_seed(seed, len(chosen))
                chosen.append(rows[lexicase(by_case, np.zeros(len(view)), share, own_seed)])
        return np.concatenate(chosen)[:k]


def _stress_failures(leader: Any) -> None:
    """Make the cases that it fails likelier in the next samples, so that none is too rare."""
    run: Any = Run.current()
    fails = run.setup.problem.case_errors(leader)[0] > 0
    run._cases_run += len(fails)
    even = np.full(len(fails), 1 / len(fails))
    odds = (1 - _FORGETTING) * run.memory.get(CASE_ODDS, even)
    odds += _FORGETTING * (even + fails / max(fails.sum(), 1))
    run.memory[CASE_ODDS] = odds / odds.sum()
