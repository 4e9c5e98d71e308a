"""Batch forms for plain functions, so that any DEAP operator can stand in for a built-in step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from deap import tools

from ..contracts.phenotypes import ObjectPhenotypes, Phenotypes
from ..contracts.population import Offspring, Population
from ..contracts.setup import Setup
from ..contracts.steps import (
    Crossover,
    Evaluation,
    Expression,
    Initialiser,
    Mutation,
    Selection,
    Step,
    Variation,
)
from ..errors import InputError
from ..global_random import seeded
from ..kernels import FloatArray, IntArray

if TYPE_CHECKING:
    from ..contracts.run import Run


def unwrap(alias: Callable[..., Any]) -> tuple[Callable[..., Any], dict[str, Any]]:
    """The function inside DEAP's partials, and their merged keywords."""
    keywords: dict[str, Any] = {}
    while isinstance(alias, partial) and not alias.args:
        keywords = alias.keywords | keywords
        alias = alias.func
    return alias, keywords


def built_in(alias: Callable[..., Any]) -> Any:
    """The step behind an alias, with the alias's keywords; None for any other function.

    This tests the type, since DEAP copies a step's attributes onto a decorated alias.
    """
    function, keywords = unwrap(alias)
    if not isinstance(function, Step):
        return None
    # A subclass that rewrites DEAP's form and not the batch form must not be ignored.
    rewrites = next(c for c in type(function).__mro__ if {"batch", "__call__"} & vars(c).keys())
    return function.with_keywords(keywords) if "batch" in vars(rewrites) else None


@dataclass(frozen=True)
class _Wrapped:
    name: str
    function: Callable[..., Any]
    setup: Setup

    def _returned(self, result: Any, count: int) -> Sequence[Any]:
        if not isinstance(result, tuple | list) or len(result) != count:
            raise InputError(f"toolbox.{self.name} must return a tuple or list of {count}")
        return result

    def _numbered(self, population: Population, rows: IntArray) -> list[Any]:
        # The number goes with every clone, so it tells where a result came from.
        individuals = self.setup.individuals(
            population.genotypes.take(rows), population.fitness[rows]
        )
        for individual, row in zip(individuals, rows.tolist(), strict=True):
            individual.source_row = row
        return individuals


class _Initialiser(_Wrapped):
    n = None

    def batch(self, count: int, seed: int) -> Any:
        with seeded(seed):
            return self.setup.representation.pack(self._returned(self.function(n=count), count))


class _Crossover(_Wrapped):
    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Any:
        pairs = zip(self._numbered(parents, first), self._numbered(parents, second), strict=True)
        with seeded(seed):
            children = [self._returned(self.function(*pair), 2) for pair in pairs]
        return self.setup.representation.pack([pair[i] for i in (0, 1) for pair in children])


class _Mutation(_Wrapped):
    def batch(self, parents: Population, rows: IntArray, seed: int) -> Any:
        individuals = self._numbered(parents, rows)
        with seeded(seed):
            children = [self._returned(self.function(parent), 1)[0] for parent in individuals]
        return self.setup.representation.pack(children)


class _Selection(_Wrapped):
    def batch(self, population: Population, k: int, seed: int) -> IntArray:
        individuals = self._numbered(population, np.arange(len(population)))
        if self.name == "select" and len(self.setup.weights) > 1:
            tools.selNSGA2(individuals, len(individuals), nd="log")  # selTournamentDCD reads this
        with seeded(seed):
            chosen = self.function(individuals, k)
        if len(chosen) == 0:
            raise InputError(f"toolbox.{self.name} chose no individual")
        return np.array([individual.source_row for individual in chosen], np.int64)


class _Variation(_Wrapped):
    def batch(self, run: "Run", parents: Population, chosen: IntArray, seed: int) -> Offspring:
        individuals = self._numbered(parents, chosen)
        with seeded(seed):
            children = self.function(individuals)
        if len(children) == 0:
            raise InputError(f"toolbox.{self.name} returned no children")
        return Offspring(
            self.setup.representation.pack(children),
            np.array([(getattr(child, "source_row", -1), -1) for child in children], np.int64),
            np.full(len(children), self.name),
            np.arange(len(children)),
        )


class _Expression(_Wrapped):
    def batch(self, run: "Run", genotypes: Any) -> Phenotypes:
        individuals = self.setup.individuals(genotypes)
        return ObjectPhenotypes(run.call_each(self.function, individuals, self.name))


class _Evaluation(_Wrapped):
    def batch(self, run: "Run", genotypes: Any, phenotypes: Phenotypes) -> FloatArray:
        results = run.call_each(self.function, self.setup.individuals(genotypes), self.name)
        return np.array([np.ravel(result) for result in results], np.float64)


WRAPPERS: dict[type, type[_Wrapped]] = {
    Initialiser: _Initialiser,
    Crossover: _Crossover,
    Mutation: _Mutation,
    Selection: _Selection,
    Variation: _Variation,
    Expression: _Expression,
    Evaluation: _Evaluation,
}
