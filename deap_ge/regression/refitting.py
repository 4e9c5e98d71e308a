"""Move weights and constants from those of least squares to those of the loss itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..kernels import FloatArray, IntArray
from .descent import minimise

# Gives values by (formula, trial, output, row) for some formulas, from points by (formula, trial,
# parameter).
Predict: TypeAlias = Callable[[IntArray, FloatArray], FloatArray]

_CHUNK_BYTES = 2**21
_STEPS_FOR_ONE = 2  # a quasi-Newton step learns less than one of Levenberg and Marquardt's
_WEIGHT_RANGE = 100.0  # how far a weight may move in one step, in spreads of the values


@dataclass(frozen=True)
class Refit:
    """A loss to fit to.

    Attributes:
        losses: Gives each formula's, from values by (formula, output, row) that it may overwrite.
        spreads: Likewise gives a change in the values that would matter to the loss.
        steps: What bounds the work for one formula.
        guides: Smoother losses that lead towards this one, to be lowered first and in turn.
    """

    losses: Callable[[FloatArray], FloatArray]
    spreads: Callable[[FloatArray], FloatArray]
    steps: int
    guides: Sequence[Callable[[FloatArray], FloatArray]] = ()

    def weights(self, terms: FloatArray, weights: FloatArray) -> FloatArray:
        """Better weights by (formula, output, term), for terms by (formula, term, row)."""

        def predict(rows: IntArray, points: FloatArray) -> FloatArray:
            return combined(
                points.reshape(*points.shape[:2], *weights.shape[1:]), terms[rows, None]
            )

        start, scales = weights.reshape(len(weights), -1), self.weight_scales(terms, weights)
        return self.parameters(predict, start, scales).reshape(weights.shape)

    def weight_scales(self, terms: FloatArray, weights: FloatArray) -> FloatArray:
        """A large change in each weight; 0 for a term that adds nothing, and has no weight."""
        sizes = np.sqrt(np.square(terms, dtype=np.float64).mean(axis=2))
        is_used = np.asarray(weights.any(axis=1))
        is_used[:, -1] = True  # the level
        spreads = self.spreads(combined(weights, terms))[:, None]
        scales = np.where(is_used, _WEIGHT_RANGE * spreads / sizes, 0)
        return np.tile(scales, weights.shape[1])

    def parameters(self, predict: Predict, start: FloatArray, scales: FloatArray) -> FloatArray:
        """Each formula's best parameters, given a large change in each."""
        for losses in (*self.guides, self.losses):
            start = self._lowered(losses, predict, start, scales)
        return start

    def _lowered(
        self,
        losses_of: Callable[[FloatArray], FloatArray],
        predict: Predict,
        start: FloatArray,
        scales: FloatArray,
    ) -> FloatArray:
        everyone = np.arange(len(start))
        here = predict(everyone, start[:, None])
        axes = _axes(predict, start, scales, here, self.spreads(here[:, 0].copy()))
        share = max(1, _CHUNK_BYTES // here[0].nbytes)

        def moved(rows: IntArray, points: FloatArray) -> FloatArray:
            return np.asarray(start[rows, None] + points @ axes[rows])

        def losses(rows: IntArray, points: FloatArray) -> FloatArray:
            trials, found = moved(rows, points), np.empty(points.shape[:2])
            for first in range(0, trials.shape[1], share):
                values = predict(rows, trials[:, first : first + share])
                flat = losses_of(values.reshape(-1, *values.shape[2:]))
                found[:, first : first + share] = flat.reshape(len(rows), -1)
            return found

        best = minimise(losses, len(start), start.shape[1], _STEPS_FOR_ONE * self.steps)
        return np.asarray(moved(everyone, best[:, None])[:, 0])


def combined(weights: FloatArray, terms: FloatArray) -> FloatArray:
    """Values by (..., output, row), from weights by (..., output, term)."""
    return np.asarray(weights.astype(terms.dtype) @ terms)


def alike(kinds: IntArray, formula_bytes: IntArray) -> list[IntArray]:
    """Groups of rows that are of one kind, and are few enough to be worked on at once."""
    groups = []
    for kind in np.unique(kinds):
        rows = np.flatnonzero(kinds == kind)
        share = max(1, _CHUNK_BYTES // int(formula_bytes[rows[0]]))
        groups += np.split(rows, range(share, len(rows), share))
    return groups


def _axes(
    predict: Predict, start: FloatArray, scales: FloatArray, here: FloatArray, spreads: FloatArray
) -> FloatArray:
    """Changes to the parameters, a row each, that move the values by a spread and at right angles.

    A parameter that hardly moves the values changes by its own scale at most.
    """
    nudge = float(np.finfo(here.dtype).eps) ** 0.45
    nudged = start[:, None] + nudge * scales[:, None] * np.eye(start.shape[1])
    jacobians = (predict(np.arange(len(start)), nudged) - here).reshape(*start.shape, -1)
    jacobians = jacobians / (nudge * spreads[:, None, None])
    products = jacobians @ jacobians.transpose(0, 2, 1) / jacobians.shape[2]
    sizes, directions = np.linalg.eigh(np.where(np.isfinite(products), products, 0))
    axes = directions.transpose(0, 2, 1) / np.sqrt(np.maximum(sizes, 0) + 1)[:, :, None]
    return np.asarray(np.where(np.isfinite(scales), scales, 0)[:, None] * axes)
