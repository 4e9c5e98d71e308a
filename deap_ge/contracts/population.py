"""A population as arrays: what steps and callbacks see."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError
from ..kernels import FloatArray, IntArray
from .phenotypes import Phenotypes
from .problem import Problem
from .setup import Setup


class Population:
    """Genotypes with their phenotypes and fitness, row by row.

    Attributes:
        fitness: A row for each individual and a column for each objective. It holds no NaN.
    """

    def __init__(
        self, setup: Setup, genotypes: Any, phenotypes: Phenotypes, fitness: FloatArray
    ) -> None:
        self.setup = setup
        self.genotypes = genotypes
        self.phenotypes = phenotypes
        self.fitness = fitness

    def __len__(self) -> int:
        return len(self.fitness)

    @cached_property
    def costs(self) -> FloatArray:
        """The fitness turned so that lower is better on every objective."""
        return np.asarray(self.fitness * [-1.0 if w > 0 else 1.0 for w in self.setup.weights])

    @cached_property
    def cost(self) -> FloatArray:
        """One number an individual, lower being better. Objectives rank in order, as in DEAP."""
        if self.costs.shape[1] == 1:
            return self.costs.ravel()
        return np.unique(self.costs, axis=0, return_inverse=True)[1].ravel().astype(np.float64)

    @cached_property
    def case_errors(self) -> FloatArray:
        """The problem's errors by case: infinite where they are NaN or the phenotype invalid."""
        if not isinstance(self.setup.problem, Problem):
            raise InputError("lexicase selection needs a `Problem` that has errors by case")
        errors = self.setup.problem.case_errors(self.phenotypes)
        usable = self.phenotypes.valid[:, None] & ~np.isnan(errors)
        return np.ascontiguousarray(np.where(usable, errors, np.inf), np.float64)

    def individuals(self) -> list[Any]:
        """The population as new DEAP individuals."""
        return self.setup.individuals(self.genotypes, self.fitness)

    def take(self, rows: IntArray) -> "Population":
        """The given rows, in order, with any repeats."""
        return self._rows(self.genotypes.take(rows), self.phenotypes.take(rows), rows)

    def _rows(self, genotypes: Any, phenotypes: Phenotypes, rows: IntArray) -> "Population":
        taken = Population(self.setup, genotypes, phenotypes, self.fitness.take(rows, axis=0))
        if "case_errors" in vars(self):
            taken.case_errors = self.case_errors.take(rows, axis=0)
        return taken

    def join(self, other: "Population") -> "Population":
        """These individuals, then the other's."""
        return _Pool(self, other)


class _Pool(Population):
    """Two populations as one. Survival seldom reads genotypes, so they are joined on demand."""

    def __init__(self, first: Population, second: Population) -> None:
        self.setup, self._first, self._second = first.setup, first, second
        self.fitness = np.concatenate([first.fitness, second.fitness])
        if "case_errors" in vars(first):  # once a step reads them, each is computed only once
            self.case_errors = np.concatenate([first.case_errors, second.case_errors])

    @cached_property
    def genotypes(self) -> Any:
        return self._first.genotypes.join(self._second.genotypes)

    @cached_property
    def phenotypes(self) -> Phenotypes:  # type: ignore[override]
        return self._first.phenotypes.join(self._second.phenotypes)

    def take(self, rows: IntArray) -> Population:
        split = len(self._first)
        if np.array_equal(rows, np.arange(split, len(self))):
            return self._second
        one, other = self._first, self._second
        genotypes = _take_joined(one.genotypes, other.genotypes, rows)
        return self._rows(genotypes, _take_joined(one.phenotypes, other.phenotypes, rows), rows)


def _take_joined(first: Any, second: Any, rows: IntArray) -> Any:
    if hasattr(first, "take_joined"):
        return first.take_joined(second, rows)
    return first.join(second).take(rows)


class ListedPopulation(Population):
    """DEAP's individuals seen as a population. Only what a step reads is computed."""

    def __init__(self, individuals: Sequence[Any], toolbox: Any, representation: Any = None):
        self._individuals = individuals
        self._toolbox = toolbox
        self._representation = representation

    def __len__(self) -> int:
        return len(self._individuals)

    @cached_property
    def setup(self) -> Setup:  # type: ignore[override]
        return Setup.of(self._toolbox)

    @cached_property
    def genotypes(self) -> Any:
        return (self._representation or self.setup.representation).pack(self._individuals)

    @cached_property
    def phenotypes(self) -> Phenotypes:  # type: ignore[override]
        return (self._representation or self.setup.representation).express(self.genotypes)

    @cached_property
    def fitness(self) -> FloatArray:  # type: ignore[override]
        return np.array([individual.fitness.values for individual in self._individuals], float)

    @cached_property
    def costs(self) -> FloatArray:
        if not all(individual.fitness.valid for individual in self._individuals):
            raise InputError("selection needs individuals that have been evaluated")
        scores = np.array([individual.fitness.wvalues for individual in self._individuals], float)
        costs = -scores / np.abs(self._individuals[0].fitness.weights)
        return np.where(np.isnan(costs).any(axis=1, keepdims=True), np.inf, costs)


@dataclass(frozen=True)
class Offspring:
    """Children before evaluation, and where each came from.

    Attributes:
        parents: Two rows of the parent population for each child; the second is −1 if the
            operator took one parent.
        operators: The alias that made each child, or `"copy"`.
        applications: The same number for children that one application of an operator made.
        phenotypes: The children's phenotypes, if the step has expressed them already.
        redraws: How many children the step drew again, before any fitness was looked at.
    """

    genotypes: Any
    parents: IntArray
    operators: np.typing.NDArray[np.str_]
    applications: IntArray
    phenotypes: Phenotypes | None = None
    redraws: int = 0

    def __len__(self) -> int:
        return len(self.parents)

    def take(self, rows: IntArray) -> "Offspring":
        """The given children, in order."""
        return Offspring(
            self.genotypes.take(rows),
            self.parents[rows],
            self.operators[rows],
            self.applications[rows],
            None if self.phenotypes is None else self.phenotypes.take(rows),
        )

    def join(self, *others: "Offspring") -> "Offspring":
        """These children, then the others'. Their applications must be numbered apart."""
        parts = (self, *others)
        expressed = [part.phenotypes for part in parts if part.phenotypes is not None]
        return Offspring(
            self.genotypes.join(*(other.genotypes for other in others)),
            np.concatenate([part.parents for part in parts]),
            np.concatenate([part.operators for part in parts]),
            np.concatenate([part.applications for part in parts]),
            expressed[0].join(*expressed[1:]) if len(expressed) == len(parts) else None,
        )
