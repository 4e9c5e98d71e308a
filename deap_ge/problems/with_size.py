"""Size as a further objective."""

import numpy as np

from ..contracts import Phenotypes, Problem, Representation
from ..errors import InputError
from ..kernels import FloatArray


class WithSize(Problem):
    """A problem with the phenotype's size as a last objective, to be minimised.

    `register` then uses NSGA-II, and `Result.front` is the front of error against size.
    """

    def __init__(self, problem: Problem) -> None:
        if not isinstance(problem, Problem):
            raise InputError("WithSize takes a Problem; a function can return len(phenotype) too")
        self.problem = problem
        self.weights, self.n_cases = (*problem.weights, -1.0), problem.n_cases

    def evaluate(self, phenotypes: Phenotypes) -> FloatArray:
        fitness = self.problem.evaluate(phenotypes)
        # However small, a phenotype with infinite error has no place on the front.
        return np.column_stack([np.where(np.isinf(fitness), np.nan, fitness), phenotypes.sizes])

    def case_errors(self, phenotypes: Phenotypes) -> FloatArray:
        return self.problem.case_errors(phenotypes)

    def check(self, representation: Representation) -> None:
        self.problem.check(representation)

    @property
    def identity(self) -> str:
        return f"{self.problem.identity} with size"
