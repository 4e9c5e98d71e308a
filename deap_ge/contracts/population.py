"""A population as arrays: what steps and callbacks see."""

from collections.abc import Mapping
from contextvars import ContextVar
from functools import lru_cache, partial
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cached import cached_property
from ..errors import InputError
from ..kernels import FloatArray, IntArray, Matrix
from ..moved import moved_name
from .individuals import Attributes, joined_attributes
from .judgement import Judgement
from .phenotypes import Phenotypes
from .problem import NO_CASES, Problem
from .setup import Setup

CURRENT_RUN: ContextVar[Any] = ContextVar("run", default=None)

__getattr__ = partial(moved_name, __name__)


class Population:
    """Genotypes with their phenotypes and all that was found of them, row by row.

    Attributes:
        fitness: A row for each individual and a column for each objective. It holds no NaN.
        extras: What else the problem found, by name. `"error"` has what its calls raised.
        attributes: A dict of what plain steps have set on each individual; None if nothing.
    """

    extras: Mapping[str, NDArray[Any]] = MappingProxyType({})
    attributes: Attributes = None

    def __init__(
        self, setup: Setup, genotypes: Any, phenotypes: Phenotypes, fitness: FloatArray
    ) -> None:
        self.setup = setup
        self.genotypes = genotypes
        self.phenotypes = phenotypes
        self.fitness = fitness

    @staticmethod
    def _of(
        setup: Setup, genotypes: Any, phenotypes: Phenotypes, found: Judgement, attributes: Any
    ) -> "Population":
        population = Population(setup, genotypes, phenotypes, found.fitness)
        population.extras, population.attributes = dict(found.extras), attributes
        if found.case_errors is not None:
            population.case_errors = found.case_errors
        return population

    @cached_property
    def _representation(self) -> Any:
        """What made the genotypes; None for a population that was put together by hand."""
        return getattr(self.setup, "representation", None)

    @property
    def _known_errors(self) -> FloatArray | None:
        return vars(self).get("case_errors")

    @property
    def _judgement(self) -> Judgement:
        """What is known so far. Nothing is judged for it."""
        return Judgement(self.fitness, self._known_errors, self.extras)

    def __len__(self) -> int:
        return len(self.fitness)

    @cached_property
    def costs(self) -> FloatArray:
        """The fitness turned so that lower is better on every objective."""
        return np.asarray(self.fitness * _signs(*self.setup.weights))

    @cached_property
    def cost(self) -> FloatArray:
        """One number an individual, lower being better. Objectives rank in order, as in DEAP."""
        if self.costs.shape[1] == 1:
            return self.costs.ravel()
        return np.unique(self.costs, axis=0, return_inverse=True)[1].ravel().astype(np.float64)

    @cached_property
    def _least_costs(self) -> list[float]:
        return list(self.costs[self.cost.argmin()].tolist())

    @cached_property
    def case_errors(self) -> FloatArray:
        """The problem's errors by case: infinite where they are NaN or the phenotype invalid."""
        run = CURRENT_RUN.get()
        if run is not None and run.setup is self.setup:
            return np.asarray(run._case_errors(self))
        if not isinstance(self.setup.problem, Problem):
            raise InputError(NO_CASES)
        found = Judgement(self.fitness, self.setup.problem.case_errors(self.phenotypes))
        return np.asarray(self.setup.settled(found, self.phenotypes).case_errors)

    def individuals(self) -> list[Any]:
        """The population as new DEAP individuals."""
        return self.setup.individuals(self.genotypes, self.fitness, self.attributes)

    def take(self, rows: IntArray) -> "Population":
        """The given rows, in order, with any repeats."""
        errors = None if self._known_errors is None else self.case_errors.take(rows, axis=0)
        return self._rows(self.genotypes.take(rows), self.phenotypes.take(rows), errors, rows)

    def _rows(
        self, genotypes: Any, phenotypes: Phenotypes, errors: FloatArray | None, rows: IntArray
    ) -> "Population":
        attributes = None if self.attributes is None else self.attributes[rows]
        extras = _only_extras(self).take(rows).extras if self.extras else {}
        found = Judgement(self.fitness.take(rows, axis=0), errors, extras)
        return Population._of(self.setup, genotypes, phenotypes, found, attributes)

    def join(self, other: "Population") -> "Population":
        """These individuals, then the other's."""
        return _Pool(self, other)


class _Pool(Population):
    """Two populations as one. Survival seldom reads their larger parts, which join on demand."""

    def __init__(self, first: Population, second: Population) -> None:
        self.setup, self._first, self._second = first.setup, first, second
        self.fitness = np.concatenate((first.fitness, second.fitness))
        if first.extras or second.extras:
            self.extras = _only_extras(first).join(_only_extras(second)).extras
        if first.attributes is not None or second.attributes is not None:
            self.attributes = joined_attributes([(p.attributes, len(p)) for p in (first, second)])

    @property
    def _known_errors(self) -> FloatArray | None:
        return self.case_errors if self._error_parts() else super()._known_errors

    def _error_parts(self) -> tuple[Matrix, Matrix] | None:
        """The two sides' errors by case, if both are known, and on as many cases."""
        one, other = self._first._known_errors, self._second._known_errors
        if one is None or other is None or one.shape[1] != other.shape[1]:
            return None
        return Matrix(one), Matrix(other)

    @cached_property
    def case_errors(self) -> FloatArray:
        return np.concatenate([self._first.case_errors, self._second.case_errors])

    @cached_property
    def genotypes(self) -> Any:
        return self._first.genotypes.join(self._second.genotypes)

    @cached_property
    def phenotypes(self) -> Phenotypes:  # type: ignore[override]
        return self._first.phenotypes.join(self._second.phenotypes)

    def take(self, rows: IntArray) -> Population:
        one, other = self._first, self._second
        may_be_other = (
            self.attributes is None and len(rows) == len(other) > 0 and rows[0] == len(one)
        )
        if may_be_other and np.array_equal(rows, np.arange(len(one), len(self))):
            return other
        genotypes = _take_joined(one.genotypes, other.genotypes, rows)
        phenotypes = _take_joined(one.phenotypes, other.phenotypes, rows)
        parts = self._error_parts()
        return self._rows(genotypes, phenotypes, parts and _take_joined(*parts, rows).values, rows)


def _only_extras(population: Population) -> Judgement:
    return Judgement(population.fitness, None, population.extras)


def _take_joined(first: Any, second: Any, rows: IntArray) -> Any:
    if hasattr(first, "take_joined"):
        return first.take_joined(second, rows)
    return first.join(second).take(rows)


@lru_cache(maxsize=64)
def _signs(*weights: float) -> FloatArray:
    return np.where(np.array(weights) > 0, -1.0, 1.0)
