"""Move fitted constants from those of least squares to those of the loss itself."""

import numpy as np

from ..kernels import FloatArray, IntArray
from ..programs import Columns, Programs
from .constants import Constants, scales_of
from .refitting import Refit, alike, combined
from .scaling import Scaling
from .terms import MAX_TERMS


def refit_constants(constants: Constants, refit: Refit, inputs: Columns, outputs: int) -> Programs:
    """The programs with better constants, for formulas that are judged as they stand."""
    table, counts = constants.table(), constants.counts
    for rows in alike(counts, (counts + 1) * outputs * inputs.values[0].nbytes):
        if count := counts[rows[0]]:
            start = table[rows, :count]
            table[rows, :count] = _alone(constants.take(rows), start, refit, inputs, outputs)
    return constants.at(table[:, None])


def refit_scaled_constants(constants: Constants, refit: Refit, scaling: Scaling) -> Programs:
    """The same for formulas that will be weighted. Their weights move along with the constants."""
    table, counts = constants.table(), constants.counts
    terms = np.diff(scaling.terms_of(constants.programs).firsts) + 1
    row_bytes = scaling.inputs.values[0].nbytes
    for rows in alike(counts * (MAX_TERMS + 2) + terms, (counts + terms) * terms * row_bytes):
        if count := counts[rows[0]]:
            start = table[rows, :count]
            table[rows, :count] = _with_weights(constants.take(rows), start, refit, scaling)
    return constants.at(table[:, None])


def _alone(
    constants: Constants, start: FloatArray, refit: Refit, inputs: Columns, outputs: int
) -> FloatArray:
    def predict(rows: IntArray, points: FloatArray) -> FloatArray:
        found = constants.take(rows).at(points).evaluate(inputs, outputs)
        return found.reshape(*points.shape[:2], *found.shape[1:])

    return refit.parameters(predict, start, scales_of(start))


def _with_weights(
    constants: Constants, start: FloatArray, refit: Refit, scaling: Scaling
) -> FloatArray:
    count, design = start.shape[1], scaling.design(constants.programs)
    weights = refit.weights(design, scaling.first_weights(design))

    def predict(rows: IntArray, points: FloatArray) -> FloatArray:
        terms = scaling.design(constants.take(rows).at(points[:, :, :count]))
        trials = points.shape[:2]
        moved = points[:, :, count:].reshape(*trials, *weights.shape[1:])
        return combined(moved, terms.reshape(*trials, *terms.shape[1:]))

    both = np.hstack([start, weights.reshape(len(start), -1)])
    scales = np.hstack([scales_of(start), refit.weight_scales(design, weights)])
    return refit.parameters(predict, both, scales)[:, :count]
