"""Fit the constants of many formulas at once, by Levenberg and Marquardt's method."""

from collections.abc import Callable

import numpy as np

from ..kernels import FloatArray, IntArray, Ragged
from ..programs import Op, Programs
from ..programs.reading.infix import SHARED

MAX_CONSTANTS = 32

_CHUNK_BYTES = 2**20
_FIRST_DAMPING, _EASING, _STIFFENING = 1e-3, 0.1, 30.0
# The share of the error that doubling a constant must save. Without it, a constant that changes
# nothing would drift, following the rounding in its derivative.
_INERTIA = 1e-4
_CONVERGED = 1e-6  # the least relative gain for which another step is tried


def fit_constants(
    programs: Programs,
    predict: Callable[[Programs], FloatArray],
    target: FloatArray,
    least: int,
    steps: int,
) -> Programs:
    """The programs with constants that bring `predict` nearer to `target`, in squared error.

    Derivatives are differences, so `predict` may do anything smooth, such as scaling.

    Args:
        programs: The formulas, with the values to start from.
        predict: Gives a row like `target` for each program of a batch.
        target: What to approach.
        least: `FREE` to fit only `c` and `c[i]`, or `WRITTEN` to fit the text's numbers too.
        steps: The most steps for one formula.
    """
    code = Ragged(programs.code.values.copy(), programs.code.offsets)
    counts = _number_constants(code, least)
    fitted = Programs(code, programs.functions)
    for count in np.unique(counts[counts > 0]).tolist():
        rows = np.flatnonzero(counts == count)
        share = max(1, _CHUNK_BYTES // ((count + 1) * target.nbytes))
        for part in np.split(rows, range(share, len(rows), share)):
            with np.errstate(all="ignore"):
                best = _descend(fitted.take(part), count, predict, target, steps)
            _assign(code, part, best)
    return Programs(code, programs.functions)


def has_constants(programs: Programs, least: int) -> bool:
    """Whether `fit_constants` would have anything to fit."""
    values = programs.code.values
    return bool(np.any((values["op"] == Op.CONSTANT) & (values["a"] >= least)))


def count_constants(programs: Programs, least: int) -> IntArray:
    """How many constants `fit_constants` would fit in each program."""
    if not has_constants(programs, least):
        return np.zeros(len(programs), np.int64)
    return _number_constants(Ragged(programs.code.values.copy(), programs.code.offsets), least)


def _number_constants(code: Ragged, least: int) -> IntArray:
    """Set each constant's spare field `b` to its number in its program, or to −1. Gives counts."""
    values = code.values
    constants = np.flatnonzero(values["op"] == Op.CONSTANT)
    values["b"][constants] = -1
    places = constants[values["a"][constants] >= least]
    rows = np.searchsorted(code.offsets, places, "right") - 1
    labels = values["a"][places]
    labels = np.where(labels >= SHARED, labels, -1 - (places - code.offsets[rows]))
    keys, numbers = np.unique((rows << 32) + (labels + 2**31), return_inverse=True)
    counts = np.bincount(keys >> 32, minlength=len(code))
    numbers -= (counts.cumsum() - counts)[rows]
    values["b"][places] = np.where(numbers < MAX_CONSTANTS, numbers, -1)
    return np.minimum(counts, MAX_CONSTANTS)


def _numbered(code: Ragged) -> tuple[IntArray, IntArray, IntArray]:
    """The place, the row and the number of each constant that is fitted."""
    places = np.flatnonzero((code.values["op"] == Op.CONSTANT) & (code.values["b"] >= 0))
    return places, np.searchsorted(code.offsets, places, "right") - 1, code.values["b"][places]


def _assign(code: Ragged, chosen: IntArray, points: FloatArray) -> None:
    """Give the chosen rows, which are in order, a point each."""
    places, rows, numbers = _numbered(code)
    wanted = np.isin(rows, chosen)
    which = np.searchsorted(chosen, rows[wanted])
    code.values["value"][places[wanted]] = points[which, numbers[wanted]]


def _descend(
    programs: Programs,
    count: int,
    predict: Callable[[Programs], FloatArray],
    target: FloatArray,
    steps: int,
) -> FloatArray:
    """The best point found for each of some programs that all have `count` constants."""
    best = np.empty((len(programs), count))
    places, rows, numbers = _numbered(programs.code)
    best[rows, numbers] = programs.code.values["value"][places]
    errors, curvatures, slopes = _linearise(programs, best, predict, target)
    dampings = np.full(len(programs), _FIRST_DAMPING)
    active = np.flatnonzero(np.isfinite(errors))
    for _ in range(steps):
        if not len(active):
            break
        moves = _moves(curvatures[active], slopes[active], dampings[active], errors[active])
        trial = best[active] + moves * _scales(best[active])
        error, curvature, slope = _linearise(programs.take(active), trial, predict, target)
        better = error < errors[active]
        settled = np.abs(error - errors[active]) <= _CONVERGED * errors[active]
        won = active[better]
        best[won], errors[won] = trial[better], error[better]
        curvatures[won], slopes[won] = curvature[better], slope[better]
        dampings[active] *= np.where(better, _EASING, _STIFFENING)
        active = active[~settled]
    return best


def _scales(points: FloatArray) -> FloatArray:
    return np.maximum(np.abs(points), 0.01)


def _linearise(
    programs: Programs,
    points: FloatArray,
    predict: Callable[[Programs], FloatArray],
    target: FloatArray,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The squared error, JᵀJ and Jᵀr at each point, with constants in units of their scale."""
    count, nudge = points.shape[1], float(np.finfo(target.dtype).eps) ** 0.45
    nudged = points[:, None] + nudge * _scales(points)[:, None] * np.eye(count + 1, count)
    copies = programs.code.take(np.arange(len(programs)).repeat(count + 1))
    places, rows, numbers = _numbered(copies)
    copies.values["value"][places] = nudged.reshape(-1, count)[rows, numbers]
    values = predict(Programs(copies, programs.functions)).reshape(len(programs), count + 1, -1)
    here = values[:, count:].copy()
    values -= here
    values[:, :count] /= nudge
    values[:, count:] = target - here
    products = (values @ values.transpose(0, 2, 1)).astype(np.float64)
    errors = products[:, count, count].copy()
    products[~np.isfinite(products)] = 0  # a constant with no derivative stays as it is
    return errors, products[:, :count, :count], products[:, :count, count]


def _moves(
    curvatures: FloatArray, slopes: FloatArray, dampings: FloatArray, errors: FloatArray
) -> FloatArray:
    identity = np.eye(slopes.shape[1])
    curvatures = curvatures + (_INERTIA * errors[:, None, None] + 1e-300) * identity
    units = 1 / np.sqrt(np.einsum("pii->pi", curvatures))
    scaled = curvatures * units[:, :, None] * units[:, None]
    scaled += (dampings[:, None, None] + 1e-12) * identity
    return np.asarray(units * np.linalg.solve(scaled, (slopes * units)[..., None])[..., 0])
