"""Lower any loss from a good start, for many formulas at once.

This is implicit filtering: BFGS, with differences over a stencil that shrinks as the steps do.
A wide stencil sees past the kinks of absolute errors and the jumps of a count.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ..kernels import FloatArray, IntArray

# Gives losses by (formula, trial) for some formulas, from points by (formula, trial, parameter).
Losses: TypeAlias = Callable[[IntArray, FloatArray], FloatArray]

_FIRST_WIDTH, _NARROWEST = 0.25, 1e-7
_LONGEST_FIRST_STEP = 2.0
_LENGTHS = np.array([2.5, 1.0, 0.4, 0.1])  # the multiples of a step that are tried
_REACH = 8.0  # the longest step, in lengths of the last
_CONVERGED = 1e-9  # the least relative gain for which another step is tried


def minimise(losses: Losses, formulas: int, parameters: int, steps: int) -> FloatArray:
    """The best point found for each formula, starting from 0. A change of 1 should be large."""
    points, active = np.zeros((formulas, parameters)), np.arange(formulas)
    least = losses(active, points[:, None])[:, 0]
    active = active[np.isfinite(least)]
    widths, axes = np.full(formulas, _FIRST_WIDTH), np.eye(parameters)
    inverses = np.zeros((formulas, parameters, parameters))
    slopes, moves = np.zeros_like(points), np.zeros_like(points)
    reaches = np.full(formulas, _LONGEST_FIRST_STEP)
    for _ in range(steps):
        if not len(active):
            break
        here, width, loss = points[active, None], widths[active], least[active]
        stencil = width[:, None, None] * np.vstack([axes, -axes])
        around = losses(active, here + stencil)
        rises = np.where(np.isfinite(around), around - loss[:, None], 0)
        slope = (rises[:, :parameters] - rises[:, parameters:]) / (2 * width[:, None])
        diagonal = np.maximum(2 * rises.mean(axis=1) / width**2, 1e-300)  # of the Hessian
        diagonal = np.maximum(diagonal, np.linalg.norm(slope, axis=1) / _LONGEST_FIRST_STEP)
        inverse = _updated(inverses[active], moves[active], slope - slopes[active], diagonal)
        direction = -(inverse @ slope[:, :, None])[:, :, 0]
        # Between kinks the loss is flat, and BFGS would overshoot at every length that is tried.
        length = np.maximum(np.linalg.norm(direction, axis=1), 1e-300)
        step = direction * np.minimum(1, reaches[active] / length)[:, None]
        line = _LENGTHS[:, None] * step[:, None]

        found = np.hstack([around, losses(active, here + line)])
        best = np.where(np.isnan(found), np.inf, found).argmin(axis=1)
        rows = np.arange(len(active))
        gain = np.where(found[rows, best] < loss, loss - found[rows, best], 0)
        move = np.concatenate([stencil, line], axis=1)[rows, best] * (gain > 0)[:, None]
        points[active] += move
        least[active] = np.where(gain > 0, found[rows, best], loss)
        inverses[active], slopes[active], moves[active] = inverse, slope, move
        moved = np.linalg.norm(move, axis=1)
        widths[active] = np.clip(moved / 4, width / 4, width)
        reaches[active] = _REACH * np.maximum(moved, widths[active])

        promise = np.maximum(gain, -(direction * slope).sum(axis=1))
        active = active[(promise > _CONVERGED * np.abs(loss)) & (widths[active] > _NARROWEST)]
    return points


def _updated(
    inverses: FloatArray, moves: FloatArray, changes: FloatArray, diagonals: FloatArray
) -> FloatArray:
    """BFGS's inverse Hessians. Where the last move shows nothing, they follow the stencil."""
    identity = np.eye(moves.shape[1])
    bends = (moves * changes).sum(axis=1)[:, None, None]
    factor = identity - moves[:, :, None] * changes[:, None] / bends
    updated = factor @ inverses @ factor.transpose(0, 2, 1)
    updated += moves[:, :, None] * moves[:, None] / bends
    return np.where(bends > 0, updated, identity / diagonals[:, None, None])
