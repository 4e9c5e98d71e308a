"""What every stacker does around its own search."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Self, TypeAlias

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from deap_ge.estimators import Model, ModelEstimator, TrainingData
from deap_ge.programs import Program

from ..fitness import Correlation

Finish: TypeAlias = Callable[[Program], Model]


class BaseStacker(RegressorMixin, ModelEstimator, ABC):  # type: ignore[misc]
    """A regressor whose model is a formula, scaled to the ratings and kept within their range."""

    metric: str = "pearson"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find a formula over the columns of X, one for each measure, that follows the ratings."""
        data = self._training_data(X, y)
        problem = Correlation(data.X, data.y, self.metric)
        self.model_ = self._search(problem, partial(scaled_model, problem, data))
        return self

    @abstractmethod
    def _search(self, problem: Correlation, finish: Finish) -> Model:
        """The model. `finish` makes one of a program."""


def scaled_model(problem: Correlation, data: TrainingData, program: Program) -> Model:
    """A program with the line and the range that the training rows give it."""
    slope, intercept = problem.line(program)
    return Model(
        program,
        data.columns,
        slope,
        intercept,
        clip=(float(data.y.min()), float(data.y.max())),
        fallback=float(data.y.mean()),
        target=data.target,
    )
