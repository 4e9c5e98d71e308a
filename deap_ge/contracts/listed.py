"""DEAP's lists of individuals, as the populations that batch forms take."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from ..cached import cached_property
from ..errors import InputError
from ..kernels import FloatArray
from .individuals import attributes_of
from .phenotypes import Phenotypes
from .population import Population
from .setup import Setup


class ListedPopulation(Population):
    """DEAP's individuals seen as a population. Only what a step reads is computed."""

    def __init__(self, individuals: Sequence[Any], toolbox: Any, representation: Any = None):
        self._individuals = individuals
        self._toolbox = toolbox
        if representation is not None:
            self._representation = representation

    def __len__(self) -> int:
        return len(self._individuals)

    @cached_property
    def setup(self) -> Setup:  # type: ignore[override]
        return Setup.of(self._toolbox)

    @cached_property
    def genotypes(self) -> Any:
        return self._representation.pack(self._individuals)

    @cached_property
    def phenotypes(self) -> Phenotypes:  # type: ignore[override]
        expressed: Phenotypes = self._representation.express(self.genotypes)
        return expressed

    @cached_property
    def fitness(self) -> FloatArray:  # type: ignore[override]
        return np.array([individual.fitness.values for individual in self._individuals], float)

    @cached_property
    def attributes(self) -> Any:  # type: ignore[override]
        return attributes_of(self._individuals)

    @cached_property
    def costs(self) -> FloatArray:
        scores = [individual.fitness.wvalues for individual in self._individuals]
        if not all(scores):
            raise InputError("selection needs individuals that have been evaluated")
        weights = np.abs(self._individuals[0].fitness.weights)
        costs = -np.fromiter(chain.from_iterable(scores), float).reshape(len(scores), -1) / weights
        return np.where(np.isnan(costs).any(axis=1, keepdims=True), np.inf, costs)
