"""How phenotypes are judged."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from ..kernels import FloatArray
from .phenotypes import Phenotypes
from .representation import Representation


def worst_fitness(weights: Sequence[float]) -> tuple[float, ...]:
    """What an invalid individual gets: the worst infinity on every objective."""
    return tuple(-np.inf if weight > 0 else np.inf for weight in weights)


class Problem(ABC):
    """A fitness that judges a whole batch at once. Threads may share it."""

    weights: tuple[float, ...] = (-1.0,)
    """As in DEAP: one for each objective, negative to minimise."""

    n_cases: int = 0
    """The number of columns that `case_errors` gives; 0 if there are no cases."""

    @abstractmethod
    def evaluate(self, phenotypes: Any) -> FloatArray:
        """A row for each phenotype and a column for each objective. NaN is the worst value.

        The rows of invalid phenotypes may hold anything.
        """

    def case_errors(self, phenotypes: Any) -> FloatArray:
        """A row for each phenotype and a column for each case, lower being better."""
        raise InputError(f"{self.identity} has no errors by case, which lexicase selection needs")

    def check(self, representation: Representation) -> None:  # noqa: B027
        """Raise `InputError`, before the run, if this representation's phenotypes will not do."""

    @property
    def identity(self) -> str:
        """Text that changes with whatever changes a fitness. Checkpoints compare it."""
        return type(self).__name__

    def __call__(self, phenotype: Any) -> tuple[float, ...]:
        """The fitness of one phenotype, as DEAP's tuple."""
        if phenotype is None:
            return worst_fitness(self.weights)
        if not hasattr(phenotype, "as_batch"):
            kind = type(phenotype).__name__
            raise InputError(f"{self.identity} judges a phenotype from `express`, not a {kind}")
        batch: Phenotypes = phenotype.as_batch()
        return tuple(self.evaluate(batch)[0].tolist())
