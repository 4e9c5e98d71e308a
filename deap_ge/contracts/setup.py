"""What `register` records on a toolbox, beside its aliases."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..kernels import FloatArray
from .individuals import Fitness
from .problem import Problem, worst_fitness
from .representation import Defaults, Representation, Toolbox


@dataclass(frozen=True)
class Setup:
    """A toolbox's representation and problem: `toolbox.setup`."""

    representation: Representation
    problem: Problem | Callable[[Any], Any] | None
    weights: tuple[float, ...]
    individual_type: type
    preset: str | None

    @property
    def defaults(self) -> Defaults:
        """What `evolve` uses where it is told nothing."""
        return self.representation.defaults(self.preset)

    @staticmethod
    def of(toolbox: Toolbox) -> "Setup":
        """The setup that `register` left on a toolbox."""
        setup = getattr(toolbox, "setup", None)
        if not isinstance(setup, Setup):
            raise InputError("this needs a toolbox that `register` has been called on")
        return setup

    def individuals(self, genotypes: Any, fitness: FloatArray | None = None) -> list[Any]:
        """A batch as DEAP individuals, with their fitness if that is given."""
        unpack = self.representation.unpack
        made = [self.individual_type(unpack(genotypes, row)) for row in range(len(genotypes))]
        for individual in made:
            if not hasattr(individual, "fitness"):  # a class from `creator` brings its own
                individual.fitness = Fitness(self.weights)
        if fitness is not None:
            for individual, values in zip(made, fitness.tolist(), strict=True):
                individual.fitness.values = values
        return made

    def comparable(self, fitness: FloatArray) -> FloatArray:
        """The fitness, with the worst value on every objective of a row that has a NaN."""
        if fitness.ndim != 2 or fitness.shape[1] != len(self.weights):
            raise InputError(
                f"the fitness has shape {fitness.shape}, but weights={self.weights} "
                f"needs {len(self.weights)} value(s) for each individual"
            )
        missing = np.isnan(fitness).any(axis=1, keepdims=True)
        return np.where(missing, worst_fitness(self.weights), fitness)
