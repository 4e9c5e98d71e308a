"""Symbolic regression by grammatical evolution, as a scikit-learn regressor."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin

from ..kernels import FloatArray
from ..regression import Regression
from .model import Model
from .search import GEEstimator

# Below this share of y's variance an error is rounding, and the shorter formula should win.
_EXACT = 1e-16


class GERegressor(RegressorMixin, GEEstimator):  # type: ignore[misc]
    """Finds a formula that predicts y, trading its squared error against its length.

    Args:
        grammar: A `Grammar`, BNF text or a file's path. By default one is built from the columns.
        mapper: A mapper's name, a function of the grammar, or a mapper with its own grammar.
        evaluations: How many formulas to try.
        population: Its size.
        seconds: Stop sooner, after this long. The result then depends on the machine.
        parsimony: The price of length. 1 counts the whole description; 0 ignores length.
        max_size: The most operators, variables and numbers in a formula, before its weights.
        scaling: `"terms"` fits a weight to each term of the outermost sum, True one to the whole
            formula, and False none.
        fit_numbers: Whether to tune the numbers in the best formulas at the end, where that
            shortens the description. By default, only for a grammar built from the columns.
        functions: Further functions, as `Regression` takes them. The built grammar gains them.
        max_samples: The most rows that the search sees. Weights are fitted on all the rows.
        random_state: Decides the whole fit.
        n_jobs: How many threads share the search; −1 for one a core.
        progress: Whether to show a progress bar; None for on a terminal.

    Attributes:
        model_: The fitted `Model`.
        grammar_: The grammar that was searched.
        phenotype_: The sentence that became the model, before anything was fitted.
        logbook_: The run's logbook, whose fitness is the description length.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Evolve a formula over the columns of X."""
        data = self._training_data(X, y)
        program = self._search(data, needed=np.array([data.y.argmin(), data.y.argmax()]))
        model = Model(program, data.columns, fallback=data.y.mean(), target=data.target)
        self.model_ = model.rounded_on(data.X)
        return self

    def _problem(self, X: FloatArray, y: NDArray[Any], **settings: Any) -> Regression:
        return Regression(X, y, loss="nmse", **settings)

    @staticmethod
    def _neg_log_likelihood(losses: FloatArray) -> FloatArray:
        return np.asarray(np.log(losses + _EXACT) / 2)
