"""What every stacker does around its own search."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Self, TypeAlias

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from deap_ge.estimators import Model, ModelEstimator, TrainingData
from deap_ge.programs import Program
from deap_ge.regression import Rescaling

from ..fitness import Correlation

Finish: TypeAlias = Callable[[Program], Model]

# Measures are searched as they are while their ranges lie within a factor of 1: see `Rescaling`.
# The wide factor is for methods that a paper defines on raw scores.
SLACK, WIDE_SLACK = 5.0, 200.0


class BaseStacker(RegressorMixin, ModelEstimator, ABC):  # type: ignore[misc]
    """A regressor whose model is a formula, scaled to the ratings and kept within their range."""

    metric: str = "pearson"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find a formula over the columns of X, one for each measure, that follows the ratings."""
        data = self._training_data(X, y)
        rescaling = Rescaling.of(data.X, self._slack)
        problem = Correlation(rescaling.apply(data.X), data.y, self.metric)
        model = self._search(problem, partial(_scaled_model, problem, rescaling, data))
        self.model_ = model.rounded_on(data.X)
        return self

    @property
    def _slack(self) -> float:
        """When `_search` is given rescaled measures; never, if weights absorb their units."""
        return math.inf

    @abstractmethod
    def _search(self, problem: Correlation, finish: Finish) -> Model:
        """The model. `finish` makes one of a program."""


def _scaled_model(
    problem: Correlation, rescaling: Rescaling, data: TrainingData, program: Program
) -> Model:
    """A program with the line and the range that the training rows give it."""
    slope, intercept = problem.line(program)
    return Model(
        rescaling.restore(program),
        data.columns,
        slope,
        intercept,
        clip=(float(data.y.min()), float(data.y.max())),
        fallback=float(data.y.mean()),
        target=data.target,
    )
