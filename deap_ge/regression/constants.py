"""Fit the constants of many formulas at once, by Levenberg and Marquardt's method."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..kernels import FloatArray, IntArray, Ragged
from ..programs import ConstantKind, Op, Programs
from .refitting import alike

MAX_CONSTANTS = 32

_FIRST_DAMPING, _EASING, _STIFFENING = 1e-3, 0.1, 30.0
# The share of the error that doubling a constant must save. Without it, a constant that changes
# nothing would drift, following the rounding in its derivative.
_INERTIA = 1e-4
_CONVERGED = 1e-6  # the least relative gain for which another step is tried
_LEAST_SCALE = 0.01  # of a constant that has shrunk, as a share of its first value


@dataclass(frozen=True, eq=False)
class Constants:
    """The constants that may be fitted in a batch of programs, numbered within each program.

    Attributes:
        programs: The batch.
        numbers: For each instruction, the number of the constant that it is, or −1.
        counts: How many each program has.
    """

    programs: Programs
    numbers: Ragged
    counts: IntArray

    @classmethod
    def of(cls, programs: Programs, least: int) -> Self:
        """With `least=FREE`, only `c` and `c[i]`; with `WRITTEN`, plain numbers too."""
        values, offsets = programs.code.values, programs.code.offsets
        places = np.flatnonzero((values["op"] == Op.CONSTANT) & (values["a"] >= least))
        rows, kinds = np.searchsorted(offsets, places, "right") - 1, values["a"][places]
        labels = np.where(kinds >= ConstantKind.SHARED, kinds, -1 - (places - offsets[rows]))
        keys, ranks = np.unique((rows << 32) + (labels + 2**31), return_inverse=True)
        counts = np.bincount(keys >> 32, minlength=len(programs))
        ranks -= (counts.cumsum() - counts)[rows]
        numbers = np.full(len(values), -1, np.int32)
        numbers[places] = np.where(ranks < MAX_CONSTANTS, ranks, -1)
        return cls(programs, Ragged(numbers, offsets), np.minimum(counts, MAX_CONSTANTS))

    def table(self) -> FloatArray:
        """Their values: a row of `MAX_CONSTANTS` for each program, filled up with NaN."""
        places, rows, numbers = self._located
        table = np.full((len(self.programs), MAX_CONSTANTS), np.nan)
        table[rows, numbers] = self.programs.code.values["value"][places]
        return table

    def at(self, points: FloatArray) -> Programs:
        """A copy of each program for each of its points, given by (program, trial, constant)."""
        (places, rows, numbers), code = self._located, self.programs.code
        copies = code.take(np.arange(len(code)).repeat(points.shape[1]))
        starts = copies.offsets[:-1].reshape(points.shape[:2])[rows]
        within = places - code.offsets[rows]
        copies.values["value"][starts + within[:, None]] = points[rows, :, numbers]
        return Programs(copies, self.programs.functions)

    def take(self, rows: IntArray) -> "Constants":
        """Those of some of the programs."""
        return Constants(self.programs.take(rows), self.numbers.take(rows), self.counts[rows])

    @cached_property
    def _located(self) -> tuple[IntArray, IntArray, IntArray]:
        """The place, the row and the number of each."""
        places = np.flatnonzero(self.numbers.values >= 0)
        rows = np.searchsorted(self.numbers.offsets, places, "right") - 1
        return places, rows, self.numbers.values[places]


def fit_constants(
    programs: Programs,
    predict: Callable[[Programs], FloatArray],
    target: FloatArray,
    least: int = ConstantKind.FREE,
    steps: int = 10,
) -> Programs:
    """The programs with constants that bring `predict` nearer to `target`, in squared error.

    Derivatives are differences, so `predict` may do anything smooth, such as scaling.

    Args:
        programs: The formulas, with the values to start from.
        predict: Gives a row like `target` for each program of a batch.
        target: What to approach.
        least: The first `ConstantKind` that is fitted: `FREE` or `WRITTEN`.
        steps: The most steps for one formula.
    """
    constants = Constants.of(programs, least)
    table, counts = constants.table(), constants.counts
    for rows in alike(counts, (counts + 1) * target.nbytes):
        if count := counts[rows[0]]:
            start = table[rows, :count]
            with np.errstate(all="ignore"):
                table[rows, :count] = _descend(constants.take(rows), start, predict, target, steps)
    return constants.at(table[:, None])


def has_constants(programs: Programs, least: int) -> bool:
    """Whether `fit_constants` would have anything to fit."""
    values = programs.code.values
    return bool(np.any((values["op"] == Op.CONSTANT) & (values["a"] >= least)))


def count_constants(programs: Programs, least: int) -> IntArray:
    """How many constants `fit_constants` would fit in each program."""
    if not has_constants(programs, least):
        return np.zeros(len(programs), np.int64)
    return Constants.of(programs, least).counts


def scales_of(start: FloatArray) -> FloatArray:
    """A large change in each of these constants."""
    return np.maximum(np.abs(start), _floors(start))


def _floors(start: FloatArray) -> FloatArray:
    return _LEAST_SCALE * np.where(start == 0, 1.0, np.minimum(np.abs(start), 1))


def _descend(
    constants: Constants,
    start: FloatArray,
    predict: Callable[[Programs], FloatArray],
    target: FloatArray,
    steps: int,
) -> FloatArray:
    """The best point found for each of some programs that have equally many constants."""
    best, floors = start.copy(), _floors(start)
    scales = scales_of(start)
    errors, hessians, gradients = _linearise(constants, best, scales, predict, target)
    dampings = np.full(len(best), _FIRST_DAMPING)
    active = np.flatnonzero(np.isfinite(errors))
    for _ in range(steps):
        if not len(active):
            break
        moves = _moves(hessians[active], gradients[active], dampings[active])
        trial = best[active] + moves * np.maximum(np.abs(best[active]), floors[active])
        some = constants if len(active) == len(best) else constants.take(active)
        scales = np.maximum(np.abs(trial), floors[active])
        error, hessian, gradient = _linearise(some, trial, scales, predict, target)
        better = error < errors[active]
        settled = np.abs(error - errors[active]) <= _CONVERGED * errors[active]
        won = active[better]
        best[won], errors[won] = trial[better], error[better]
        hessians[won], gradients[won] = hessian[better], gradient[better]
        dampings[active] *= np.where(better, _EASING, _STIFFENING)
        active = active[~settled]
    return best


def _linearise(
    constants: Constants,
    points: FloatArray,
    scales: FloatArray,
    predict: Callable[[Programs], FloatArray],
    target: FloatArray,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The squared error, JᵀJ with its inertia, and Jᵀr. Constants are in units of their scale."""
    count, nudge = points.shape[1], float(np.finfo(target.dtype).eps) ** 0.45
    nudged = points[:, None] + nudge * scales[:, None] * np.eye(count + 1, count)
    # The rows of the Jacobian J, and then the residuals r.
    rows = predict(constants.at(nudged)).reshape(len(points), count + 1, -1)
    here = rows[:, count:].copy()
    rows -= here
    rows[:, :count] /= nudge
    rows[:, count:] = target - here
    products = (rows @ rows.transpose(0, 2, 1)).astype(np.float64)
    errors = products[:, count, count].copy()
    products[~np.isfinite(products)] = 0  # a constant with no derivative stays as it is
    # Predictions far smaller than their errors have little rounding, and far to go.
    inertias = np.minimum(_INERTIA * errors, np.einsum("pir,pir->p", here, here)) + 1e-300
    hessians = products[:, :count, :count] + inertias[:, None, None] * np.eye(count)
    return errors, hessians, products[:, :count, count]


def _moves(hessians: FloatArray, gradients: FloatArray, dampings: FloatArray) -> FloatArray:
    units = 1 / np.sqrt(np.einsum("pii->pi", hessians))
    scaled = hessians * units[:, :, None] * units[:, None]
    scaled += (dampings[:, None, None] + 1e-12) * np.eye(gradients.shape[1])
    return np.asarray(units * np.linalg.solve(scaled, (gradients * units)[..., None])[..., 0])
