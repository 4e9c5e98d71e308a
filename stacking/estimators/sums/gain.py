"""The fitness of a term: what it adds to the terms that a sum already has."""

import numpy as np
from scipy.linalg import orth

from deap_ge.contracts import Problem
from deap_ge.kernels import FloatArray
from deap_ge.programs import Columns, ConstantKind, Programs
from deap_ge.regression import fit_constants

from ...fitness.memo import Memo
from .weights import error_cost

_LEAST_NEW = 1e-14  # of a term's sum of squares; less is what rounding left of a known term
_LEAST_SLACK = 1e-6


class TermCost(Problem):
    """Minimise the description length of a least-squares fit that has one more term.

    The known terms are projected out, so every candidate is judged with all weights refitted.
    Errors are those of leave-one-out, so a term gains nothing by fitting a single row.

    Args:
        columns: The measures.
        target: The ratings, on any scale.
        known: The values of the known terms, a row each.
        item_price: What each item of a term's size costs.
        row_weights: What each row's squared error counts for, if they differ.
        fewest_rows: What a term adds must be spread over this many rows, in effect.
        rising: Whether a term's weight must be positive.
    """

    compiled = True

    def __init__(
        self,
        columns: Columns,
        target: FloatArray,
        known: FloatArray,
        item_price: float,
        row_weights: FloatArray | None = None,
        fewest_rows: float = 0.0,
        rising: bool = False,
    ) -> None:
        self._columns, self._item_price = columns, item_price
        self._fewest_rows, self._rising = fewest_rows, rising
        self._roots = None if row_weights is None else np.sqrt(row_weights)
        target = self._weighted(target.copy())
        self._basis = orth(self._weighted(np.vstack([np.ones(columns.rows), *known])).T)
        self._errors = target - self._basis @ (target @ self._basis)
        self._slack = 1 - (self._basis**2).sum(axis=1)  # 1 − each row's leverage
        self._memo = Memo()

    def evaluate(self, phenotypes: Programs) -> FloatArray:
        return self._memo.results(phenotypes, self._costs)[:, None]

    def tuned(self, programs: Programs) -> Programs:
        """The terms with the constants that least squares gives them, beside the known terms."""
        return fit_constants(programs, self._explained, self._errors, ConstantKind.WRITTEN)

    def _explained(self, programs: Programs) -> FloatArray:
        """What each term, with its best weight, explains of the known terms' errors."""
        outputs = self._weighted(programs.evaluate(self._columns))
        outputs -= (outputs @ self._basis) @ self._basis.T
        return np.asarray(outputs * (outputs @ self._errors / _squares(outputs))[:, None])

    def _costs(self, programs: Programs) -> FloatArray:
        errors = np.empty(len(programs))
        with np.errstate(all="ignore"):
            for which, outputs in programs.chunks(self._columns):
                errors[which] = self._left_out_errors(self._weighted(outputs))
        return error_cost(errors, self._columns.rows) + self._item_price * programs.sizes

    def _left_out_errors(self, outputs: FloatArray) -> FloatArray:
        """Each term's sum of squared errors; NaN if it is of no use. Overwrites the outputs."""
        whole = _squares(outputs)
        outputs -= (outputs @ self._basis) @ self._basis.T
        new = _squares(outputs)
        outputs *= (new**-0.5)[:, None]
        weights = outputs @ self._errors
        errors = outputs * weights[:, None]
        errors -= self._errors
        shares = np.square(outputs, out=outputs)  # of what is new in the term, by row
        useful = (new > _LEAST_NEW * whole) & (_squares(shares) * self._fewest_rows <= 1)
        if self._rising:
            useful &= weights > 0
        slack = np.subtract(self._slack, shares, out=shares)
        errors /= np.maximum(slack, _LEAST_SLACK, out=slack)
        return np.where(useful, _squares(errors), np.nan)

    def _weighted(self, values: FloatArray) -> FloatArray:
        return values if self._roots is None else np.multiply(values, self._roots, out=values)


def _squares(rows: FloatArray) -> FloatArray:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))
