"""Give formulas, or their terms, the weights that a problem asks for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..kernels import FloatArray, IntArray
from ..programs import Columns, Program, Programs
from .refitting import Refit, alike, combined
from .sums import weighted_sum
from .terms import Terms
from .weights import Weighted, WeightTarget, fit_weights


@dataclass(frozen=True)
class Scaling:
    """How one problem weighs terms.

    Attributes:
        inputs: Its table.
        terms_of: Splits formulas into what is weighted.
        target: What the first weights fit.
        contrast: Turns what those give on axis 1 into the outputs that are judged.
        refit: The loss that they are then moved to, unless it is the one that they fit.
    """

    inputs: Columns
    terms_of: Callable[[Programs], Terms]
    target: WeightTarget
    contrast: Callable[[FloatArray], FloatArray]
    refit: Refit | None

    def values(self, programs: Programs) -> Iterator[tuple[slice, FloatArray]]:
        """A few weighted formulas at a time, with their values by (formula, output, row)."""
        terms = self.terms_of(programs)
        for rows, values in terms.chunks(self.inputs):
            firsts = terms.firsts[rows.start : rows.stop + 1] - terms.firsts[rows.start]
            yield rows, self._fit(values, firsts).values

    def weighted(self, programs: Programs) -> Program | None:
        """A batch's one formula with its weights; None if it is not finite."""
        terms = self.terms_of(programs)
        fit = self._fit(terms.programs.evaluate(self.inputs), terms.firsts)
        if not (np.isfinite(fit.weights).all() and np.isfinite(fit.intercepts).all()):
            return None
        parts = [term for term in terms.programs if term is not None]
        return weighted_sum(parts, fit.weights, fit.intercepts[0])

    def design(self, programs: Programs) -> FloatArray:
        """By (formula, term, row): the centred terms of formulas that have equally many, and 1."""
        values = self.terms_of(programs).programs.evaluate(self.inputs)
        return _design(values.reshape(len(programs), -1, self.inputs.rows))

    def first_weights(self, design: FloatArray) -> FloatArray:
        """Those of least squares or of a discriminant, by (formula, output, term)."""
        formulas, count, rows = design[:, :-1].shape
        terms = design[:, :-1].reshape(-1, rows).copy()
        fit = fit_weights(terms, count * np.arange(formulas + 1), self.target)
        weights = self.contrast(fit.weights).reshape(formulas, count, -1).transpose(0, 2, 1)
        return np.concatenate([weights, self.contrast(fit.intercepts)[:, :, None]], axis=2)

    def _fit(self, values: FloatArray, firsts: IntArray) -> Weighted:
        raw = values.copy() if self.refit else values  # the first fit overwrites its terms
        fit = Weighted(*map(self.contrast, fit_weights(values, firsts, self.target)))
        if self.refit is None:
            return fit
        counts, outputs = np.diff(firsts), fit.weights.shape[1]
        for rows in alike(counts, (counts + 1) * outputs * fit.values[0].nbytes):
            if not len(rows := rows[np.isfinite(fit.intercepts[rows]).all(axis=1)]):
                continue
            places = firsts[rows, None] + np.arange(counts[rows[0]])
            design, means = _design(raw[places]), raw[places].mean(axis=2, dtype=np.float64)
            start = fit.weights[places].transpose(0, 2, 1)
            levels = fit.intercepts[rows, :, None] + start @ means[:, :, None]
            best = self.refit.weights(design, np.concatenate([start, levels], axis=2))
            fit.weights[places] = best[:, :, :-1].transpose(0, 2, 1)
            fit.intercepts[rows] = best[:, :, -1] - (best[:, :, :-1] @ means[:, :, None])[:, :, 0]
            fit.values[rows] = combined(best, design)
        return fit


def _design(terms: FloatArray) -> FloatArray:
    design = np.ones((len(terms), terms.shape[1] + 1, terms.shape[2]), terms.dtype)
    design[:, :-1] = terms - terms.mean(axis=2, keepdims=True, dtype=np.float64)
    return design
