"""A weighted sum that is the log-odds of a label."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from deap_ge.kernels import FloatArray

from .terms import Term
from .weights import Sum

_OPPOSING = 0.3  # the prior's scale for a weight against its term's correlation, beside the others'
# The prior's variance is as if this many more weights had shown this sum of squares. Where no row
# is on the wrong side, the labels alone would let it grow too far.
_PRIOR_WEIGHTS, _PRIOR_SQUARES = 3, 0.2
_MAX_STEPS, _SETTLED = 100, 1e-3
_LEAST_VARIANCE = 1e-3  # of a label, when a row's error is weighed for a new term
_LEAST_TERM_PRICE = 10.0


class LogisticSum(Sum):
    """Terms with their most probable weights, under a normal prior whose scale the rows choose.

    The prior keeps weights finite, and probabilities honest, where a few matches stand clear of
    all other pairs. Its scale is MacKay's, which makes the labels most probable.

    Attributes:
        level: The log-odds where every term is at its mean.
    """

    def __init__(self, terms: Sequence[Term], target: FloatArray) -> None:
        super().__init__(terms, target)
        self._labels, scale = target > 0, len(target) ** 0.5
        self._design = design = np.vstack([scale * self.values, np.ones(len(target))])
        signs, evolved = np.sign(self.values @ target), np.array([t.price > 0 for t in terms])
        weights = np.append(np.zeros(len(terms)), logit(self._labels.mean()))
        variance, shares = 1.0, np.ones(len(terms))
        for _ in range(_MAX_STEPS):
            precisions = np.append(1 / (variance * shares), 0)
            weights, self._inverse, moved = self._newton_step(weights, precisions)
            if moved > 1:  # the prior is judged only near the best weights for it
                continue
            # A weight that had the wrong sign keeps a small scale, or it would flicker near 0.
            shares[(weights[:-1] * signs < 0) & ~evolved] = _OPPOSING**2
            determined = (1 - precisions * self._inverse.diagonal())[:-1].sum()
            before = variance
            squares = weights[:-1] ** 2 @ (1 / shares)
            variance = (_PRIOR_SQUARES + squares) / (_PRIOR_WEIGHTS + determined)
            if moved < _SETTLED and abs(variance / before - 1) < 10 * _SETTLED:
                break
        self._odds = weights @ design
        self.weights, self.level = scale * weights[:-1], float(weights[-1])
        self.covariance = scale**2 * self._inverse[:-1, :-1]

    @cached_property
    def left_out(self) -> FloatArray:
        """Each row's log-odds had it been left out, by one Newton step from the whole fit."""
        chances = expit(self._odds)
        spreads = (self._design * (self._inverse @ self._design)).sum(axis=0)
        slack = np.maximum(1 - chances * (1 - chances) * spreads, _SETTLED)
        return np.asarray(self._odds + spreads * (chances - self._labels) / slack)

    @cached_property
    def cost(self) -> float:
        return 2 * self._loss(self.left_out) + sum(term.price for term in self.terms)

    @property
    def exact(self) -> bool:
        return self.cost < _LEAST_TERM_PRICE

    def as_least_squares(self) -> tuple[FloatArray, FloatArray]:
        chances = expit(self._odds)
        variances = np.maximum(chances * (1 - chances), _LEAST_VARIANCE)
        return self._odds + (self._labels - chances) / variances, variances

    def _newton_step(
        self, weights: FloatArray, precisions: FloatArray
    ) -> tuple[FloatArray, FloatArray, float]:
        """Better weights, their covariance, and the nats that the step gained."""

        def objective(weights: FloatArray) -> float:
            return self._loss(weights @ self._design) + float(precisions @ weights**2) / 2

        chances = expit(weights @ self._design)
        curvature = (self._design * (chances * (1 - chances))) @ self._design.T
        inverse = np.linalg.pinv(curvature + np.diag(precisions), hermitian=True)
        step = inverse @ (self._design @ (self._labels - chances) - precisions * weights)
        before = objective(weights)
        for share in 0.5 ** np.arange(30):
            if (after := objective(weights + share * step)) <= before:
                return weights + share * step, inverse, before - after
        return weights, inverse, 0.0

    def _loss(self, odds: FloatArray) -> float:
        return float(np.logaddexp(0, np.where(self._labels, -odds, odds)).sum())
