"""One method, fitted on one fold."""

import math
import time
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from deap_ge.estimators import ModelEstimator

from .folds import Fold
from .statistics import correlation


class Fit(NamedTuple):
    """What a fit leaves: its predictions for the held-out rows, and figures about itself."""

    predictions: NDArray[np.float64]
    held_out: float
    training: float
    size: float
    seconds: float
    formula: str


class SingleMeasure(BaseEstimator):  # type: ignore[misc]
    """One column as it is; negated if, like a distance, it falls as the training ratings rise."""

    def __init__(self, column: object) -> None:
        self.column = column

    def fit(self, X: pd.DataFrame, y: NDArray[np.float64]) -> Self:
        self.sign_ = -1 if correlation(X[self.column], y) < 0 else 1
        self.formula_, self.size_ = f"{'-' if self.sign_ < 0 else ''}{self.column}", 1
        return self

    def predict(self, X: pd.DataFrame) -> pd.Series:
        return self.sign_ * X[self.column]


def seeded(method: BaseEstimator, seed: int) -> BaseEstimator:
    """A fresh copy, with this seed wherever a `random_state` was left open."""
    unset = [
        name
        for name, value in method.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return clone(method).set_params(**dict.fromkeys(unset, seed))


def fit_fold(
    X: pd.DataFrame, y: NDArray[np.float64], metric: str, method: Any, fold: Fold
) -> tuple[Any, Fit]:
    """Fit on the training rows, and only then look at the others."""
    scores, ratings = X.iloc[fold.train], y[fold.train]
    started = time.process_time()
    method.fit(scores, ratings)
    seconds = time.process_time() - started
    predictions = np.asarray(method.predict(X.iloc[fold.test]), dtype=float)
    last = method[-1] if isinstance(method, Pipeline) else method
    return method, Fit(
        predictions,
        held_out=correlation(predictions, y[fold.test], metric),
        training=correlation(method.predict(scores), ratings, metric),
        size=getattr(last, "size_", math.nan),
        seconds=seconds,
        formula=str(last.model_)
        if isinstance(last, ModelEstimator)
        else getattr(last, "formula_", ""),
    )
