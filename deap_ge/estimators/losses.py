"""What `GERegressor` can minimise."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from ..errors import InputError, require_choice
from ..kernels import FloatArray
from ..regression import Regression
from ..regression.algebra.fitting import Fitter
from .rows import Rows

LOSSES = ("mse", "mae", "huber", "quantile", "relative")
# Huber's constant, times the ratio of a Gaussian's deviation to its median absolute deviation.
_CORNER = 1.345 * 1.4826
# Below this share of y's variance an error is rounding, and the shorter formula should win.
_EXACT = 1e-16
_STEPS = 4  # to move each evolved formula's weights from least squares to an absolute loss


@dataclass(frozen=True)
class Loss:
    """One of `LOSSES`. All but the first are absolute errors, weighted or rounded off.

    Attributes:
        quantile: The one that `"quantile"` aims at.
        corner: The error at which `"huber"` turns from squares to sizes, once that is known.
    """

    name: str
    quantile: float = 0.5
    corner: float = 0.0

    def __post_init__(self) -> None:
        require_choice("loss", self.name, LOSSES)
        if not (isinstance(self.quantile, Real) and 0 < self.quantile < 1):
            raise InputError(f"quantile must be between 0 and 1, not {self.quantile!r}")
        if self.quantile != 0.5 and self.name != "quantile":
            raise InputError(f'quantile is for loss="quantile", not {self.name!r}')

    def weighted(self, rows: Rows) -> Rows:
        """The rows with the weights under which the loss is a plain mean."""
        if self.name != "relative":
            return rows
        if not rows.y.all():
            raise InputError('loss="relative" divides by y, which is 0 on some rows')
        return rows.reweighted(np.abs(rows.y).min() / np.abs(rows.y))

    def fitter(self, rows: Rows) -> Fitter:
        """What fits formulas to rows that are `weighted`."""
        quantile = None if self.name == "mse" else self.quantile
        return Fitter(rows.X, rows.y, rows.weights, rows.count, quantile, self.corner)

    def suited_to(self, errors: FloatArray, rows: Rows) -> "Loss":
        """The loss with its corner, from the errors of a fit that outliers have not moved."""
        if self.name != "huber":
            return self
        usual = np.quantile(np.abs(errors), 0.5, weights=rows.weights, method="inverted_cdf")
        return replace(self, corner=_CORNER * float(usual))

    def mean(self, predictions: FloatArray, rows: Rows) -> float:
        """The loss on rows that have only the user's weights."""
        errors = rows.y - predictions
        each = np.abs(errors)
        if self.name == "mse":
            each = np.square(errors)
        elif self.name == "relative":
            each /= np.abs(rows.y)
        elif self.name == "quantile":
            each *= np.where(errors > 0, self.quantile, 1 - self.quantile)
        elif self.corner:
            each = np.where(each < self.corner, each**2 / (2 * self.corner), each - self.corner / 2)
        return float(np.average(each, weights=rows.weights))

    def problem(self, X: FloatArray, y: FloatArray, **settings: Any) -> Regression:
        """What evolution minimises on rows that were drawn by their weights."""
        if self.name == "mse":
            return Regression(X, y, loss="nmse", **settings)
        return _PinballRegression(X, y, self.quantile, **{"steps": _STEPS} | settings)

    def neg_log_likelihood(self, losses: FloatArray) -> FloatArray:
        """That of one row, up to a constant, from the losses of `problem`."""
        if self.name == "mse":
            return np.asarray(np.log(losses + _EXACT) / 2)
        return np.asarray(np.log(losses + _EXACT**0.5))


class _PinballRegression(Regression):
    """The pinball loss, as a share of y's deviation."""

    def __init__(self, X: FloatArray, y: FloatArray, quantile: float, **settings: Any) -> None:
        super().__init__(X, y, loss="mae", **settings)
        self._quantile, self._spread = quantile, float(np.abs(y - np.median(y)).mean()) or 1.0

    def _losses(self, values: FloatArray, y: FloatArray) -> FloatArray:
        errors = y - values[:, 0]
        tilt = (2 * self._quantile - 1) * errors.mean(axis=1)
        return np.asarray((np.abs(errors, out=errors).mean(axis=1) + tilt) / self._spread)
