"""Lexicase where a problem has cases, and tournaments for the rest."""

from dataclasses import dataclass

import numpy as np

from ..contracts import Evaluation, Population, Problem, Run
from ..contracts.aliases import built_in
from ..errors import InputError, require_probability
from ..kernels import IntArray, derive_seed
from .lexicase import Lexicase
from .tournament import Tournament

MAX_CASES = 4096  # lexicase holds population × cases errors


@dataclass(frozen=True, kw_only=True)
class MixedSelection(Tournament):
    """A share of the parents by ε-lexicase, and the rest by tournament.

    All are chosen by tournament unless the cases tell the same story as the fitness: so where the
    problem has none, or more than 4,096, or `evaluate`, `express` or the weights were changed.

    Attributes:
        lexicase: The share.
    """

    lexicase: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        require_probability("lexicase", self.lexicase)

    def check_run(self, run: Run) -> None:
        super().check_run(run)
        is_own_share = self.lexicase not in (0, MixedSelection.lexicase)
        if is_own_share and run.setup.problem is not None and not self.reads_cases(run):
            raise InputError(
                f"lexicase={self.lexicase} needs a problem with 1 to {MAX_CASES:,} cases, under "
                "its own weights and the built-in `express` and `evaluate`"
            )

    def reads_cases(self, run: Run) -> bool:
        setup, toolbox = run.setup, run.toolbox
        return (
            self.lexicase > 0
            and isinstance(setup.problem, Problem)
            and 0 < setup.problem.n_cases <= MAX_CASES
            and setup.problem.weights == setup.weights
            and isinstance(built_in(toolbox.evaluate), Evaluation)
            and built_in(toolbox.express) is not None
        )

    def batch(self, population: Population, k: int, seed: int) -> IntArray:
        run = Run.current() or Run(self.toolbox)
        were_told = run.setup.problem is None and population._known_errors is not None
        by_case = round(self.lexicase * k) if were_told or self.reads_cases(run) else 0
        rows = super().batch(population, k - by_case, seed)
        if not by_case:
            return rows
        others = Lexicase(epsilon="auto").batch(population, by_case, derive_seed(seed, "lexicase"))
        return np.random.default_rng(seed).permutation(np.concatenate([rows, others]))
