"""Symbolic regression on a user's table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import FloatArray
from . import examples
from .refitting import Refit
from .supervised import Supervised
from .units import require_moderate
from .weights import WeightTarget


def _absolute(values: FloatArray, y: FloatArray) -> FloatArray:
    errors = values[:, 0]
    errors -= y
    return np.asarray(np.abs(errors, out=errors))


def _mse(values: FloatArray, y: FloatArray) -> FloatArray:
    errors = values[:, 0]
    errors -= y
    return np.asarray(np.einsum("ij,ij->i", errors, errors, dtype=np.float64) / len(y))


def _sae(values: FloatArray, y: FloatArray) -> FloatArray:
    return np.asarray(_absolute(values, y).sum(axis=1, dtype=np.float64))


def _norm(values: FloatArray, y: FloatArray, squarings: int) -> FloatArray:
    """The norm of the errors whose power is 2 to the `squarings`."""
    errors = _absolute(values, y)
    greatest = errors.max(axis=1)
    errors /= greatest[:, None]
    for _ in range(squarings):
        errors *= errors
    return np.asarray(greatest * errors.sum(axis=1) ** 0.5**squarings)


_LOSSES: dict[str, Callable[[FloatArray, Any], FloatArray]] = {
    "mse": _mse,
    "rmse": lambda values, y: np.sqrt(_mse(values, y)),
    "nmse": lambda values, y: _mse(values, y) / (y.var() or 1),
    "mae": lambda values, y: _sae(values, y) / len(y),
    "sae": _sae,
    "max": lambda values, y: _absolute(values, y).max(axis=1),
}


class Regression(Supervised):
    """The error of a formula on a table, to be minimised.

    It reads the phenotypes of any infix or prefix grammar without `eval`. A constant written `c`
    or `c[i]` is fitted to the data for each phenotype; `program` gives the fitted formula.

    Args:
        X: A row for each example: an array, or a data frame, whose names formulas can use.
        y: What to predict.
        loss: `mse` (the default), `rmse`, `nmse` (1 − R²), `mae`, `sae` (the sum of absolute
            errors), `max`, or a function of `(y, predictions)`.
        scaling: True judges `a × formula + b`, with the a and b that suit the loss. `"terms"`
            gives each term of the formula's outermost sum a weight of its own.
        fit_numbers: Also fit the numbers that a formula spells out, starting from their values.
        steps: The most Levenberg–Marquardt steps for one formula's constants. If the loss is no
            squared error, up to twice as many then move the constants and weights to suit it.
        functions: Further functions, as `{"erf": scipy.special.erf, "cube(a)": "a*a*a"}`.
        columns: The names of X's columns, if it is not a data frame.
        notation: `infix` or `prefix`; by default, the one in which the grammar reads.
        dtype: `float32` evaluates faster and less exactly.
        test: A held-out `(X, y)`, for `test(phenotype)` and so for `evolve(validation=...)`.

    Example:
        >>> problem = Regression([[1, 0], [2, 1], [3, 5]], [3, 5, 7], scaling=True)
        >>> problem.program("x0").formula(digits=3)
        '2 * x0 + 1'
    """

    losses = _LOSSES
    _first_fit_suits = ("mse", "rmse", "nmse")

    def _learn_targets(self, y: NDArray[Any]) -> NDArray[Any]:
        values = examples.finite_numbers("y", y)
        require_moderate("the values of y", values)
        examples.require_precision("the values of y", values, self._inputs.dtype, False)
        return self._targets("y", values)

    def _targets(self, what: str, y: NDArray[Any]) -> NDArray[Any]:
        return examples.finite_numbers(what, y).astype(self._inputs.dtype)

    def _weight_target(self) -> WeightTarget:
        return WeightTarget.numbers(self.y.astype(np.float64))

    def _row_errors(self, values: FloatArray) -> FloatArray:
        return _absolute(values, self.y)

    def _smooth(self, values: FloatArray) -> FloatArray:
        return values[:, 0].copy()

    def _smooth_target(self) -> FloatArray:
        return self.y

    def _spreads(self, values: FloatArray) -> FloatArray:
        return np.sqrt(_mse(values, self.y))

    def _refit(self) -> Refit | None:
        refit = super()._refit()
        if refit is None or self.loss != "max":
            return refit
        # A search stalls on the ridges where two errors tie for the greatest.
        return replace(refit, guides=[partial(_norm, y=self.y, squarings=n) for n in (3, 6)])

    def _own_loss(self, loss: Callable[[Any, Any], float], values: FloatArray, y: Any) -> float:
        return loss(y, values[0])
