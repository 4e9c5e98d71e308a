"""What an evolved formula has to beat."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import numpy as np
from scipy.optimize import nnls

from deap_ge.estimators import Model
from deap_ge.kernels import FloatArray
from deap_ge.programs import Builder, Program, Programs
from deap_ge.regression import LeastSquares, weighted_sum

from ..fitness import Correlation
from ..fitness.pearson import NOISE, unit_target
from .base import WIDE_SLACK, BaseStacker, Finish

# So slight that it only shares a weight among measures that the rows cannot tell apart.
_RIDGE = 1e-12


@dataclass(eq=False, repr=False)
class RegressionStacker(BaseStacker):
    """Least squares with an intercept: the paper's LR.

    Attributes:
        positive: Whether to forbid negative weights.
    """

    positive: bool = False

    def _search(self, problem: Correlation, finish: Finish) -> Model:
        scores, ratings = problem.columns.values, problem.ratings
        used = _with_positive_weights(scores, ratings) if self.positive else range(len(scores))
        fit = LeastSquares(scores[list(used)], ratings)
        weights, _ = fit.solve(_RIDGE)
        model = finish(weighted_sum([_sum_of([column]) for column in used], weights))
        return replace(model, slope=1.0, intercept=fit.intercept(weights))


@dataclass(eq=False, repr=False)
class BestMeasure(BaseStacker):
    """The one measure that correlates best on the training rows.

    Attributes:
        metric: `"pearson"` or `"spearman"`.
        measure_: The name of its column.
    """

    metric: str = "pearson"

    def _search(self, problem: Correlation, finish: Finish) -> Model:
        measures = [_sum_of([column]) for column in range(problem.columns.width)]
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

    @property
    def _slack(self) -> float:
        return WIDE_SLACK

    def _search(self, problem: Correlation, finish: Finish) -> Model:
        return finish(_sum_of(range(problem.columns.width)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # it cannot ignore a column of noise
        return tags


def _sum_of(columns: Iterable[int]) -> Program:
    builder = Builder()
    return builder.build(reduce(partial(builder.apply, "add"), map(builder.input, columns)))


def _with_positive_weights(scores: FloatArray, ratings: FloatArray) -> Sequence[int]:
    """The measures that non-negative least squares keeps."""
    varying = np.flatnonzero(np.ptp(scores, axis=1) > NOISE * np.abs(scores).max(axis=1))
    standard = np.column_stack([unit_target(scores[column]) for column in varying])
    weights, _ = nnls(standard, unit_target(ratings))
    return [int(column) for column in varying[weights > _RIDGE**0.5]]
