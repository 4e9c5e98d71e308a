"""The scikit-learn face of anything that fits a `Model`."""

import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state, estimator_html_repr
from sklearn.utils.validation import check_is_fitted, validate_data

from ..errors import InputError
from ..kernels import FloatArray
from .model import Model


class TrainingData(NamedTuple):
    """Checked examples, with the names that a model gives to its inputs and its output."""

    X: FloatArray
    y: NDArray[Any]
    columns: tuple[str, ...]
    target: str | None


class ModelEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose `fit` leaves a formula in `model_`. All else is read from that.

    Attributes:
        model_: The fitted `Model`, which needs no scikit-learn to predict.
    """

    model_: Model

    @property
    def formula_(self) -> str:
        """The fitted formula, in the names of the columns."""
        return self._fitted_model().formula

    @property
    def size_(self) -> int:
        """The formula's operators, variables and constants, its scaling included."""
        return self._fitted_model().size

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The model's answer for each row."""
        return self._fitted_model().predict(self._checked(X))

    def export(self, language: str) -> str:
        """Source that computes what `predict` does, in python, c, java, latex or sympy."""
        return self._fitted_model().export(language)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, for `Model.load`."""
        self._fitted_model().save(path)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _fitted_model(self) -> Model:
        check_is_fitted(self)
        return self.model_

    def _training_data(self, X: ArrayLike, y: ArrayLike, numeric: bool = True) -> TrainingData:
        """Check what `fit` was given. With `numeric=False`, y holds labels."""
        if hasattr(self, "model_"):  # a failed fit must not leave the last one's model
            del self.model_
        name = getattr(y, "name", None)
        table, answers = self._validated(X, y, y_numeric=numeric, ensure_min_samples=2)
        numbered = [f"x{column}" for column in range(table.shape[1])]
        return TrainingData(
            table,
            _as_numbers(answers) if numeric else answers,
            tuple(getattr(self, "feature_names_in_", numbered)),
            name if isinstance(name, str) else None,
        )

    def _checked(self, X: ArrayLike) -> FloatArray:
        """New rows as an array, if they have the columns that `fit` saw."""
        check_is_fitted(self)
        return np.asarray(self._validated(X, reset=False))

    def _validated(self, *data: ArrayLike, **options: Any) -> Any:
        try:
            return validate_data(self, *data, dtype=np.float64, **options)
        except ValueError as error:
            raise InputError(str(error)) from None

    def _seed(self) -> int:
        """The seed for `evolve`: `random_state` itself if it is a number, or else a draw."""
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))

    def _repr_html_(self) -> str:
        if self.__sklearn_is_fitted__():
            return self.model_._repr_html_()
        return str(estimator_html_repr(self))

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}


def _as_numbers(y: NDArray[Any]) -> FloatArray:
    try:
        return y.astype(np.float64)
    except ValueError as error:
        raise InputError(f"y must hold numbers: {error}") from None
