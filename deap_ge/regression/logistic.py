"""Multinomial logistic regression, by Newton's method with conjugate gradients.

The cost of a step is in proportion to the classes. Weights are arrays by (class, term), and sum to
0 over the classes, since adding the same to every score changes no probability.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..kernels import FloatArray, IntArray

_CONVERGED = 1e-11  # the least gain in the mean loss for which another step is taken
_MAX_STEPS, _MAX_HALVINGS = 200, 40
_MANY_ROWS, _THINNING = 20_000, 10
_CHUNK = 4096  # rows that stay in the processor's cache


def fit_logistic(
    design: FloatArray, labels: IntArray, weights: FloatArray, prior: float
) -> FloatArray:
    """The weights with the least log loss, by (class, term).

    Args:
        design: A row for each term. The last is all 1, for the intercepts.
        labels: The class of each example, from 0 up, with none left out.
        weights: How many examples each stands for.
        prior: The variance of a normal prior on each weight but the intercepts.
    """
    ridges = np.append(np.full(len(design) - 1, 1 / prior), 0) / weights.sum()
    return _LogLoss(design, labels, weights / weights.sum(), ridges).minimum()


class _Point(NamedTuple):
    weights: FloatArray
    loss: float
    probabilities: FloatArray


@dataclass(frozen=True, eq=False)
class _LogLoss:
    design: FloatArray
    labels: IntArray
    shares: FloatArray
    ridges: FloatArray

    def minimum(self) -> FloatArray:
        point = self._start()
        for _ in range(_MAX_STEPS):
            gradient = self._gradient(point)
            step = self._newton_step(point.probabilities, gradient)
            promised = -np.vdot(gradient, step)
            if promised < _CONVERGED:
                return point.weights + step
            weights, loss = point.weights, point.loss
            for length in 0.5 ** np.arange(_MAX_HALVINGS):
                point = self._at(weights + length * step, reusing=point)
                if point.loss <= loss - 1e-4 * length * promised:
                    break
            else:
                return weights
        return point.weights

    def _start(self) -> _Point:
        """No weights; or, among many rows, those that a few of them give, if they are better."""
        totals = np.bincount(self.labels, self.shares)
        if len(self.labels) > _MANY_ROWS:
            firsts = [np.argmax(self.labels == label) for label in range(len(totals))]
            rows = np.union1d(np.arange(0, len(self.labels), _THINNING), firsts)
            shares = self.shares[rows] / self.shares[rows].sum()
            few = replace(
                self, design=self.design[:, rows], labels=self.labels[rows], shares=shares
            )
            if (point := self._at(few.minimum())).loss < -totals @ np.log(totals):
                return point
        weights = np.zeros((len(totals), len(self.design)))
        weights[:, -1] = _centred(np.log(totals))
        return self._at(weights)

    @cached_property
    def _chunks(self) -> list[slice]:
        return [slice(start, start + _CHUNK) for start in range(0, len(self.labels), _CHUNK)]

    def _at(self, weights: FloatArray, reusing: _Point | None = None) -> _Point:
        """The point with these weights, which overwrites the probabilities of `reusing`."""
        shape = len(weights), len(self.labels)
        probabilities = np.empty(shape) if reusing is None else reusing.probabilities
        loss = 0.0
        for rows in self._chunks:
            scores, shares = weights @ self.design[:, rows], self.shares[rows]
            scores -= scores.max(axis=0)
            own = shares @ np.take_along_axis(scores, self.labels[None, rows], axis=0)[0]
            totals = np.exp(scores, out=scores).sum(axis=0)
            np.divide(scores, totals, out=probabilities[:, rows])
            loss += shares @ np.log(totals) - own
        return _Point(weights, float(loss + np.sum(self.ridges * weights**2) / 2), probabilities)

    def _gradient(self, point: _Point) -> FloatArray:
        gradient = self.ridges * point.weights
        for rows in self._chunks:
            errors = point.probabilities[:, rows] * self.shares[rows]
            errors[self.labels[rows], np.arange(errors.shape[1])] -= self.shares[rows]
            gradient += errors @ self.design[:, rows].T
        return _centred(gradient)

    def _hessian_times(self, probabilities: FloatArray, change: FloatArray) -> FloatArray:
        product = self.ridges * change
        for rows in self._chunks:
            scores = change @ self.design[:, rows]
            scores -= np.einsum("kn,kn->n", probabilities[:, rows], scores)
            scores *= probabilities[:, rows]
            scores *= self.shares[rows]
            product += scores @ self.design[:, rows].T
        return _centred(product)

    def _inverse_blocks(self, probabilities: FloatArray) -> FloatArray:
        """The inverse of each class's own block of the Hessian."""
        blocks = np.zeros((len(probabilities), len(self.design), len(self.design)))
        for rows in self._chunks:
            variances = probabilities[:, rows] * (1 - probabilities[:, rows]) * self.shares[rows]
            for block, variance in zip(blocks, variances, strict=True):
                scaled = self.design[:, rows] * np.sqrt(variance)
                block += scaled @ scaled.T
        return np.linalg.pinv(blocks + np.diag(self.ridges), hermitian=True)

    def _newton_step(self, probabilities: FloatArray, gradient: FloatArray) -> FloatArray:
        """Solved more closely as the optimum comes nearer. The blocks precondition it."""
        inverses = self._inverse_blocks(probabilities)

        def preconditioned(values: FloatArray) -> FloatArray:
            return _centred((inverses @ values[:, :, None])[:, :, 0])

        step, residual = np.zeros_like(gradient), -gradient
        direction = preconditioned(residual)
        error = np.vdot(residual, direction)
        enough = error * min(0.01, abs(error) ** 0.5)
        for _ in range(gradient.size):
            bent = self._hessian_times(probabilities, direction)
            if not (curvature := np.vdot(direction, bent)) > 0:
                break
            step += error / curvature * direction
            residual -= error / curvature * bent
            last, error = error, np.vdot(residual, turn := preconditioned(residual))
            if error <= enough:
                break
            direction = turn + error / last * direction
        return step


def _centred(by_class: FloatArray) -> FloatArray:
    return np.asarray(by_class - by_class.mean(axis=0))
