"""What the four GP stackers share: one run of `evolve`, and what is kept of it."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import pandas as pd
from sklearn.utils.validation import check_is_fitted

from deap_ge import evolve, register
from deap_ge.contracts import Representation, Toolbox
from deap_ge.errors import InputError, require_at_least, require_choice
from deap_ge.estimators import Model
from deap_ge.mappers import WHGE
from deap_ge.operators import RandomPopulation

from ..fitness import Correlation
from ..representations import PAPER_OPERATORS, PAPER_RUN
from . import defaults
from .base import SLACK, WIDE_SLACK, BaseStacker, Finish
from .front import Front

_PERFECT = 1 - 1e-12
_HISTORY = {
    "gen": "generation",
    "evaluations": "evaluations",
    "best": "best",
    "median": "median",
    "size": "size",
}


@dataclass(eq=False, repr=False, kw_only=True)
class EvolvedStacker(BaseStacker):
    """A stacker that evolves its formula. A setting that is None comes from the preset.

    The model is the formula, of all that the run saw, with the greatest correlation less
    `parsimony` × size. A run also ends when it reaches a correlation of 1.

    Attributes:
        metric: `"pearson"` or `"spearman"`.
        population: The number of individuals.
        generations: The most steps after the first population.
        preset: `"paper"` for the stacking paper's settings. None is quicker, and overfits less.
        operators: Names from the operator table, such as `("add", "mul", "max")`.
        parsimony: The penalty for each item of size, in tournaments and in the final choice.
        patience: Stop after this many generations with no better correlation.
        seconds: Stop after this much time. The preset's `generations` then does not apply.
        configure: Called with the toolbox before the run, to replace or adjust any alias.
        random_state: The seed.
        n_jobs: How many threads evaluate; −1 for all cores. It does not change the result.
        progress: Whether to show a progress bar; None shows it on a terminal.
        n_generations_: How many steps followed the first population.
        representation_: The representation that ran.
        individual_: The DEAP individual whose phenotype is the model's program. Where measures
            were rescaled for the search, it reads the rescaled ones.
    """

    metric: str = "pearson"
    population: int | None = None
    generations: int | None = None
    preset: str | None = None
    operators: Sequence[str] | None = None
    parsimony: float | None = None
    patience: int | None = None
    seconds: float | None = None
    configure: Callable[[Toolbox], object] | None = None
    random_state: Any = None
    n_jobs: int | None = None
    progress: bool | None = False

    @property
    def history_(self) -> pd.DataFrame:
        """A row a generation: the best correlation so far, the median one, and the mean size."""
        check_is_fitted(self)
        return pd.DataFrame(self._records, columns=list(_HISTORY)).rename(columns=_HISTORY)

    @property
    def front_(self) -> pd.DataFrame:
        """The formulas that no smaller one beat on the training rows, from the smallest up.

        Each has its size before scaling, its correlation, the generation that found it, its text
        and its `Model`.
        """
        check_is_fitted(self)
        rows = [(*facts, model.formula, model) for *facts, model in self._front]
        return pd.DataFrame(rows, columns=["size", "correlation", "generation", "formula", "model"])

    def model_at(self, generation: int) -> Model:
        """The model that the same run would have given, had it stopped at this generation."""
        check_is_fitted(self)
        require_at_least("generation", generation, self._stages[0][0])
        return next(model for found, model in reversed(self._stages) if found <= generation)

    @property
    @abstractmethod
    def _default(self) -> defaults.Search:
        """The settings for `preset=None`."""

    @abstractmethod
    def _representation(self, inputs: int, **shape: Any) -> Representation:
        """The representation. `shape` holds the operators, and the default's other keywords."""

    @property
    def _slack(self) -> float:
        return WIDE_SLACK if self.preset else SLACK

    def _sizes(self, usual: int) -> dict[str, Any]:
        """How `evolve` is told the size of a generation, given the preset's."""
        return {"population": given(self.population, usual)}

    def _search(self, problem: Correlation, finish: Finish) -> Model:
        toolbox, parsimony = self._toolbox(problem)
        lengths = PAPER_RUN if self.preset else self._default
        front = Front(problem)
        result = evolve(
            toolbox,
            **self._sizes(lengths.population),
            generations=given(self.generations, None if self.seconds else lengths.generations),
            seconds=self.seconds,
            target=_PERFECT,
            patience=self.patience,
            seed=self._seed(),
            callback=front,
            threads=self._threads(),
            progress=self.progress,
        )
        champions = front.champions(parsimony)
        if not champions:
            raise InputError("no formula had a correlation; try a larger population")

        self.n_generations_ = result.generations
        self.representation_ = toolbox.setup.representation
        self.individual_ = toolbox.setup.individuals(champions[-1].genotype)[0]
        self.individual_.fitness.values = (champions[-1].correlation,)
        self._records = list(result.logbook)
        kept = {id(each): each for each in (*champions, *front.members)}  # many are both
        models = {key: finish(each.program) for key, each in kept.items()}
        self._stages = [(each.generation, models[id(each)]) for each in champions]
        self._front = [
            (each.size, each.correlation, each.generation, models[id(each)])
            for each in front.members
        ]
        return self._stages[-1][1]

    def _toolbox(self, problem: Correlation) -> tuple[Toolbox, float]:
        """The toolbox for this problem, and the parsimony that its tournaments have."""
        require_choice("preset", self.preset, (None, "paper"))
        search = self._default
        shape = {"operators": defaults.OPERATORS, **search.shape}
        if self.preset:
            shape = {"operators": PAPER_OPERATORS}
        shape["operators"] = given(self.operators, shape["operators"])
        representation = self._representation(problem.columns.width, **shape)
        toolbox = register(Toolbox(), representation, problem, preset=self.preset)

        if self.preset:
            parsimony = given(self.parsimony, toolbox.select.func.parsimony)
        else:
            parsimony = given(self.parsimony, defaults.parsimony(problem.columns.rows))
            toolbox.register("select", search.select)
            toolbox.register("vary", toolbox.vary, **search.vary)
            toolbox.register("survive", search.survive)
            # The settings above were chosen for a search with no spares and no exact operators.
            if getattr(toolbox.vary.func, "spares", False):
                toolbox.register("vary", toolbox.vary, spares=False)
            if type(representation) is WHGE:
                toolbox.register("population", RandomPopulation(toolbox))
                toolbox.register("mate", toolbox.mate, exact=False)
                toolbox.register("mutate", toolbox.mutate, exact=False)
        if not isinstance(parsimony, Real) or not 0 <= float(parsimony) < math.inf:
            raise InputError(f"parsimony must be a number from 0 up, not {parsimony!r}")
        toolbox.register("select", toolbox.select, parsimony=float(parsimony))
        if self.configure is not None:
            self.configure(toolbox)
        return toolbox, float(parsimony)


def given(value: Any, default: Any) -> Any:
    """A setting, or its default if it is None."""
    return default if value is None else value
