"""What `register` records on a toolbox, beside its aliases."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..kernels import BoolArray, FloatArray
from .individuals import Attributes, Fitness
from .judgement import Judgement
from .phenotypes import Phenotypes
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
    identity: str | None = None
    noisy: bool = False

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

    def individuals(
        self, genotypes: Any, fitness: FloatArray | None = None, attributes: Attributes = None
    ) -> list[Any]:
        """A batch as DEAP individuals, with their fitness and attributes if those are given."""
        kind, unpack = self.individual_type, self.representation.unpack
        genes = [unpack(genotypes, row) for row in range(len(genotypes))]
        if kind is self.representation.individual_type:
            made = [kind(each) for each in genes]
        else:
            made = [_of_users_class(kind, each) for each in genes]
        for individual in made:
            if not hasattr(individual, "fitness"):  # a class from `creator` brings its own
                individual.fitness = Fitness(self.weights)
        if fitness is not None:
            for individual, values in zip(made, fitness.tolist(), strict=True):
                individual.fitness.values = values
        if attributes is not None:
            for individual, own in zip(made, attributes, strict=True):
                vars(individual).update(copy.deepcopy(own))
        return made

    def comparable(self, fitness: FloatArray, valid: BoolArray | bool = True) -> FloatArray:
        """The fitness, with the worst value on all objectives of an invalid row or one with NaN."""
        if fitness.ndim != 2 or fitness.shape[1] != len(self.weights):
            raise InputError(
                f"the fitness has shape {fitness.shape}, but weights={self.weights} "
                f"needs {len(self.weights)} value(s) for each individual"
            )
        known = fitness == fitness
        if len(self.weights) > 1:
            known = known.all(axis=1, keepdims=True)
        return np.where(known & valid, fitness, worst_fitness(self.weights))

    def settled(self, found: Judgement, phenotypes: Phenotypes) -> Judgement:
        """A judgement that has been checked, with the worst values for NaN and invalid rows."""
        found, valid = found.checked(len(phenotypes)), phenotypes.valid[:, None]
        fitness, errors = self.comparable(found.fitness, valid), found.case_errors
        if errors is not None:
            errors = np.fmin(errors, np.inf)  # which takes NaN for infinity
            errors[~valid[:, 0]] = np.inf
        return Judgement(fitness, errors, found.extras)


def _of_users_class(kind: type, genes: Any) -> Any:
    try:
        # An array would take bytes for its memory, and not for its items.
        return kind(list(genes) if isinstance(genes, bytes) else genes)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"individual={kind.__name__} cannot hold these genes ({error}): base it on list"
        ) from None
