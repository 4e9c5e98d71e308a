"""Batch forms for plain functions, so that any DEAP operator can stand in for a built-in step."""

import inspect
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from deap import tools

from ..contracts import (
    Crossover,
    Evaluation,
    Expression,
    Initialiser,
    Mutation,
    ObjectPhenotypes,
    Offspring,
    Phenotypes,
    Population,
    Run,
    Selection,
    Variation,
)
from ..contracts.individuals import SOURCE_ROW, attributes_of
from ..errors import InputError
from ..global_random import seeded
from ..kernels import FloatArray, IntArray
from .judging import as_fitness

_BY_SHARE = ("selRoulette", "selStochasticUniversalSampling")
_WITHOUT_REPEATS = ("selSPEA2", "selNSGA3", "selNSGA3WithMemory")
# These do sums on the fitness, which the infinity of an invalid individual would spoil.
_ON_FINITE_FITNESS = (
    *_BY_SHARE,
    *_WITHOUT_REPEATS,
    *("selEpsilonLexicase", "selAutomaticEpsilonLexicase"),
)


class _Wrapped:
    def __init__(self, name: str, function: Callable[..., Any], run: Run) -> None:
        self.name, self.function, self.run, self.setup = name, function, run, run.setup
        self.stock = _stock_name(function)

    @contextmanager
    def _calling(self, seed: int) -> Iterator[None]:
        try:
            with seeded(seed):
                yield
        except Exception as error:
            if not self.stock or isinstance(error, InputError):
                raise
            raise self._unsuitable(f"{type(error).__name__}: {error}") from error

    def _unsuitable(self, cause: object) -> InputError:
        kind = type(self.setup.representation).__name__
        stock = f" (DEAP's {self.stock})" if self.stock else ""
        return InputError(f"toolbox.{self.name}{stock} does not suit this run of {kind}: {cause}")

    def _returned(self, result: Any, count: int) -> Sequence[Any]:
        if not isinstance(result, tuple | list) or len(result) != count:
            raise InputError(f"toolbox.{self.name} must return a tuple or list of {count}")
        return result

    def _packed(self, individuals: Sequence[Any]) -> Any:
        try:
            return self.run._pack(individuals)
        except (InputError, TypeError) as error:
            raise self._unsuitable(error) from error

    def _numbered(self, population: Population, rows: IntArray) -> list[Any]:
        # The number goes with every clone, so it tells where a result came from.
        attributes = None if population.attributes is None else population.attributes[rows]
        genotypes = population.genotypes.take(rows)
        individuals = self.setup.individuals(genotypes, population.fitness[rows], attributes)
        for individual, row in zip(individuals, rows.tolist(), strict=True):
            setattr(individual, SOURCE_ROW, row)
        return individuals

    def _call_on_each(self, genotypes: Any) -> list[Any]:
        individuals = self.setup.individuals(genotypes, None, self.run._attributes(genotypes))
        results = self.run.call_each(self.function, individuals, self.name)
        self.run._packed = genotypes, attributes_of(individuals)
        return results


def _stock_name(function: Any) -> str:
    """The name of the tool of DEAP's behind an alias and any decorators; "" for the user's own."""
    while isinstance(function, partial) or hasattr(function, "__wrapped__"):
        function = function.func if isinstance(function, partial) else function.__wrapped__
    named = function if inspect.isfunction(function) else type(function)
    return named.__name__ if str(named.__module__).startswith("deap.") else ""


class _Initialiser(_Wrapped):
    n = None

    def batch(self, count: int, seed: int) -> Any:
        with self._calling(seed):
            individuals = self.function(n=count)
        return self._packed(self._returned(individuals, count))


class _Crossover(_Wrapped):
    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Any:
        pairs = zip(self._numbered(parents, first), self._numbered(parents, second), strict=True)
        with self._calling(seed):
            children = [self._returned(self.function(*pair), 2) for pair in pairs]
        return self._packed([pair[i] for i in (0, 1) for pair in children])


class _Mutation(_Wrapped):
    def batch(self, parents: Population, rows: IntArray, seed: int) -> Any:
        individuals = self._numbered(parents, rows)
        with self._calling(seed):
            children = [self._returned(self.function(parent), 1)[0] for parent in individuals]
        return self._packed(children)


class _Selection(_Wrapped):
    def __init__(self, name: str, function: Callable[..., Any], run: Run) -> None:
        super().__init__(name, function, run)
        if self.stock in _BY_SHARE and self.setup.weights[0] < 0:
            message = f"{self.stock} favours a greater fitness, but this one is minimised"
            warnings.warn(message, stacklevel=1)

    def reads_cases(self, run: Run) -> bool:
        return False

    def batch(self, population: Population, k: int, seed: int) -> IntArray:
        individuals = self._numbered(population, np.arange(len(population)))
        offered = self._offered(population, individuals)
        if not offered or (self.stock in _WITHOUT_REPEATS and len(offered) <= k):
            # All that are valid are taken, and the invalid fill the places that are left.
            return np.resize(np.isinf(population.fitness).any(axis=1).argsort(kind="stable"), k)
        several = len(self.setup.weights) > 1
        if self.stock == "selTournamentDCD" or (self.name == "select" and several):
            # That gives each the crowding distance which selTournamentDCD reads.
            tools.selNSGA2(offered, len(offered), nd="log" if several else "standard")
        with self._calling(seed):
            chosen = self.function(offered, k)
        population.attributes = attributes_of(individuals)
        if len(chosen) == 0 or not all(hasattr(each, SOURCE_ROW) for each in chosen):
            raise InputError(f"toolbox.{self.name} must choose among the individuals it is given")
        return np.array([getattr(each, SOURCE_ROW) for each in chosen], np.int64)

    def _offered(self, population: Population, individuals: list[Any]) -> list[Any]:
        if self.stock not in _ON_FINITE_FITNESS:
            return individuals
        rows = np.flatnonzero(np.isfinite(population.fitness).all(axis=1))
        if self.stock in _BY_SHARE:
            shares = population.fitness[rows, 0]
            if shares.min(initial=0) < 0:
                raise self._unsuitable(f"it needs no fitness below 0, and one is {shares.min():g}")
            rows = rows if shares.any() else rows[:0]
        return [individuals[row] for row in rows.tolist()]


class _Variation(_Wrapped):
    def batch(self, run: Run, parents: Population, chosen: IntArray, seed: int) -> Offspring:
        individuals = self._numbered(parents, chosen)
        with self._calling(seed):
            children = self.function(individuals)
        if len(children) == 0:
            raise InputError(f"toolbox.{self.name} returned no children")
        return Offspring(
            self._packed(children),
            np.array([(getattr(child, SOURCE_ROW, -1), -1) for child in children], np.int64),
            np.full(len(children), self.name),
            np.arange(len(children)),
            attributes=attributes_of(children),
        )


class _Expression(_Wrapped):
    def batch(self, run: Run, genotypes: Any) -> Phenotypes:
        return ObjectPhenotypes(self._call_on_each(genotypes))


class _Evaluation(_Wrapped):
    def batch(self, run: Run, genotypes: Any, phenotypes: Phenotypes) -> FloatArray:
        objectives, results = len(self.setup.weights), self._call_on_each(genotypes)
        fitness = [as_fitness(np.ravel(np.array(each, object)), objectives) for each in results]
        if None in fitness:
            raise InputError(
                f"toolbox.{self.name} returned {results[fitness.index(None)]!r:.100} "
                f"and not {objectives} number(s), one for each weight"
            )
        return np.array(fitness, np.float64).reshape(-1, objectives)


WRAPPERS: dict[type, type[_Wrapped]] = {
    Initialiser: _Initialiser,
    Crossover: _Crossover,
    Mutation: _Mutation,
    Selection: _Selection,
    Variation: _Variation,
    Expression: _Expression,
    Evaluation: _Evaluation,
}
