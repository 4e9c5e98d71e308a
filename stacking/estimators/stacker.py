"""The stacker to use by default."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from scipy.stats import rankdata

from deap_ge.errors import InputError, require_at_least, require_choice
from deap_ge.estimators import Model
from deap_ge.kernels import FloatArray
from deap_ge.programs import Programs, operator_named
from deap_ge.progress import progress_bar

from ..fitness import Correlation
from ..fitness.pearson import unit_target
from ..representations.formulas import operators_named
from .base import BaseStacker, Finish
from .sums.growth import Growth
from .sums.shapes import MONOTONE_OPERATORS
from .sums.terms import JOINING_ITEMS, Term, measures
from .sums.trimming import trimmed
from .sums.weights import EXACT, AnySum, WeightedSum

_ONE_MEASURE = JOINING_ITEMS + 2
_CLEARLY_BETTER = 0.01  # in correlation
_LEAST_EVIDENCE = 2.0  # Akaike's price for one more weight


@dataclass(eq=False, repr=False, kw_only=True)
class Stacker(BaseStacker):
    """A weighted sum of measures and evolved terms, with as many terms as the rows support.

    It starts from shrunken weights on the measures, or from the best measure alone where the rows
    cannot tell that from the sum. Tree GP then looks for terms such as `max(a, b) * c`, and one is
    kept only if it shortens the description of the ratings by more than its own length, and
    has at least √rows rows on each side of each bend.

    Attributes:
        metric: `"pearson"` or `"spearman"`.
        max_size: The most operators, variables and constants in the formula, scaling included.
        operators: What terms are made of: names from the operator table.
        population: The number of trees in a run of GP.
        generations: The most steps in a run. It ends sooner if it stops improving.
        runs: The most runs, each of which adds or replaces one term. With 0 the model is linear.
        monotone: Whether the rating may never fall as a measure rises.
        random_state: The seed.
        progress: Whether to show a progress bar; None shows it on a terminal.

    Example:
        >>> import numpy as np
        >>> X = np.random.default_rng(0).random((100, 4))
        >>> stacker = Stacker(random_state=0).fit(X, np.maximum(X[:, 0], X[:, 1]) * X[:, 3])
        >>> stacker.model_.program.inputs, stacker.model_.program.size
        ([0, 1, 3], 5)
    """

    metric: str = "pearson"
    max_size: int = 40
    operators: Sequence[str] = ("add", "sub", "mul", "gdiv", "max", "min", "psqrt", "square")
    population: int = 1000
    generations: int = 50
    runs: int = 8
    random_state: Any = None
    progress: bool | None = False
    monotone: bool = False

    def _search(self, problem: Correlation, finish: Finish) -> Model:
        best, singles = self._grown(problem, WeightedSum)
        return _finished(self._simplest(problem, singles, best), finish)

    def _grown(self, problem: Correlation, kind: type[AnySum]) -> tuple[AnySum, list[Term]]:
        """The best sum that the runs find, and the measures that may stand alone."""
        self._check_settings()
        ratings = rankdata(problem.ratings) if self.metric == "spearman" else problem.ratings
        target = unit_target(ratings)
        singles = alone = measures(problem.columns, target, self.monotone)
        best = trimmed(kind(singles, target), problem.columns, self.max_size, self.monotone)
        operators = self.operators
        if self.monotone:
            alone = _rising(singles, target)
            best = best if best.weights.min() > 0 else kind(alone[:1], target)
            operators = [
                name for name in operators if operator_named(name).name in MONOTONE_OPERATORS
            ]
        growth = Growth(
            problem,
            best,
            singles,
            operators,
            self.max_size,
            self.monotone,
            self.population,
            self.generations,
            self._seed(),
        )
        with progress_bar("Evolving terms", self.runs, self.progress) as show:
            for done, model in enumerate(islice(growth.improvements(), self.runs), 1):
                best = model
                show(done, f"{len(best.evolved)} kept")
            show(self.runs, f"{len(best.evolved)} kept")
        return best, alone

    def _simplest(
        self, problem: Correlation, singles: list[Term], best: WeightedSum
    ) -> WeightedSum:
        """The best measure alone, unless the sum fits clearly better by the metric itself."""
        programs = Programs.of([best.program(), *(term.program for term in singles)])
        correlations = np.nan_to_num(problem.signed(programs))
        of_sum, *of_singles = problem.columns.rows * np.log(np.maximum(1 - correlations**2, EXACT))
        if min(of_singles) - of_sum > _LEAST_EVIDENCE:
            return best
        return WeightedSum([singles[np.argmin(of_singles)]], best.target)

    def _check_settings(self) -> None:
        require_at_least("max_size", self.max_size, _ONE_MEASURE)
        require_at_least("population", self.population, 1)
        require_at_least("generations", self.generations, 0)
        require_at_least("runs", self.runs, 0)
        require_choice("monotone", self.monotone, (False, True))
        operators_named(self.operators)
        if self.monotone and not np.array_equal(self.operators, Stacker.operators):
            for name in self.operators:
                require_choice("monotone operator", operator_named(name).name, MONOTONE_OPERATORS)
        for name in () if self.runs else ("operators", "population", "generations"):
            if not np.array_equal(getattr(self, name), getattr(Stacker, name)):
                raise InputError(f"with runs=0 nothing evolves, so leave out {name} or raise runs")


def without_poles(stacker: Stacker) -> Stacker:
    """The stacker without division, whose poles a new pair's scores can come near."""
    if stacker.runs and not stacker.monotone:  # otherwise it never divides
        stacker.operators = tuple(name for name in stacker.operators if name != "gdiv")
    return stacker


def _rising(singles: list[Term], target: FloatArray) -> list[Term]:
    """The measures that rise with the ratings. It warns if the best of all is not among them."""
    rising = [term for term in singles if term.values @ target > 0]
    if not rising:
        raise InputError(
            "monotone=True needs a measure that rises with the ratings; negate a distance"
        )
    if (
        max(abs(term.values @ target) for term in singles)
        > rising[0].values @ target + _CLEARLY_BETTER
    ):
        message = (
            "the best measure falls as the ratings rise, so monotone=True cannot use it; negate it"
        )
        warnings.warn(message, stacklevel=5)
    return rising


def _finished(best: WeightedSum, finish: Finish) -> Model:
    if len(best.terms) == 1:
        return finish(best.terms[0].program)
    model = finish(best.program())
    return replace(model, program=best.program(model.slope), slope=1.0)  # the weights hold it
