"""Classification by grammatical evolution, as a scikit-learn classifier."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from ..errors import InputError
from ..kernels import FloatArray
from ..regression import Classification
from ..regression.classification import probabilities
from .model import Model
from .search import GEEstimator


class GEClassifier(ClassifierMixin, GEEstimator):  # type: ignore[misc]
    """Finds formulas for the log-odds of two or more classes, trading log loss against length.

    The settings and attributes are `GERegressor`'s. By default the classes share the evolved
    terms, and weigh them as linear discriminants do.

    Attributes:
        classes_: The labels, sorted.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Evolve formulas over the columns of X."""
        data = self._training_data(X, y, numeric=False)
        try:
            check_classification_targets(data.y)
        except ValueError as error:
            raise InputError(str(error)) from None
        classes, firsts, counts = np.unique(data.y, return_index=True, return_counts=True)
        program = self._search(data, needed=firsts, outputs=len(classes) - 1)
        prior = math.log(counts[1] / counts[0]) if len(classes) == 2 else 0.0
        self.classes_ = classes
        self.model_ = Model(
            program, data.columns, fallback=prior, classes=classes.tolist(), target=data.target
        ).rounded_on(data.X)
        return self

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """The log-odds of the second class; of more classes, a column for each."""
        return self._fitted_model().scores(self._checked(X))

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """The probability of each class, in the order of `classes_`."""
        scores = self.decision_function(X)
        return probabilities(scores.reshape(len(scores), -1))

    def _problem(self, X: FloatArray, y: NDArray[Any], **settings: Any) -> Classification:
        return Classification(X, y, loss="log_loss", **settings)

    @staticmethod
    def _neg_log_likelihood(losses: FloatArray) -> FloatArray:
        return losses
