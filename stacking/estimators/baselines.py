"""What an evolved formula has to beat."""

from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression

from deap_ge.estimators import Model
from deap_ge.kernels import FloatArray
from deap_ge.programs import Builder, Program, Programs

from ..fitness import Correlation
from .base import BaseStacker, Finish


@dataclass(eq=False, repr=False)
class RegressionStacker(BaseStacker):
    """Least squares with an intercept: the paper's LR.

    Attributes:
        positive: Whether to forbid negative weights.
    """

    positive: bool = False

    def _search(self, problem: Correlation, finish: Finish) -> Model:
        regression = LinearRegression(positive=self.positive)
        regression.fit(problem.columns.values.T, problem.ratings)
        model = finish(_weighted_sum(regression.coef_))
        return replace(model, slope=1.0, intercept=float(regression.intercept_))


@dataclass(eq=False, repr=False)
class BestMeasure(BaseStacker):
    """The one measure that correlates best on the training rows.

    Attributes:
        metric: `"pearson"` or `"spearman"`.
        measure_: The name of its column.
    """

    metric: str = "pearson"

    def _search(self, problem: Correlation, finish: Finish) -> Model:
        measures = [_sum_of(range(column, column + 1)) for column in range(problem.columns.width)]
        best = int(np.nan_to_num(problem.evaluate(Programs.of(measures)), nan=-1).argmax())
        model = finish(measures[best])
        self.measure_ = model.columns[best]
        return model


@dataclass(eq=False, repr=False)
class MeanMeasure(BaseStacker):
    """All measures with equal weight.

    Attributes:
        metric: `"pearson"` or `"spearman"`, by which their sum is scaled.
    """

    metric: str = "pearson"

    def _search(self, problem: Correlation, finish: Finish) -> Model:
        return finish(_sum_of(range(problem.columns.width)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # it cannot ignore a column of noise
        return tags


def _sum_of(columns: range) -> Program:
    builder = Builder()
    return builder.build(reduce(partial(builder.apply, "add"), map(builder.input, columns)))


def _weighted_sum(weights: FloatArray) -> Program:
    builder, total = Builder(), None
    for column in np.flatnonzero(weights).tolist():
        weight = weights[column] if total is None else abs(weights[column])
        term = builder.apply("mul", builder.constant(weight), builder.input(column))
        sign = "add" if weights[column] > 0 else "sub"
        total = term if total is None else builder.apply(sign, total, term)
    return builder.build(builder.constant(0) if total is None else total)
