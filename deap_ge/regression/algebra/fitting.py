"""Fit the free numbers of a normal form to weighted rows."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ...kernels import FloatArray, IntArray
from .form import Sum
from .tape import BLOCK, FREEDOM, Blocks, descend, tape_of, with_numbers

# Below these shares of y's variance and of its mean square, an error is rounding.
_OF_VARIANCE, _OF_SQUARE = 1e-20, 1e-29
# The corner that stands for none in an absolute loss, as a share of y's usual deviation.
_SHARP = 1e-9
_NO_TRACE = np.empty((0, 0))


class Fit(NamedTuple):
    """A formula's loss with the best numbers found, which `formula` puts in."""

    loss: float
    start: Sum
    numbers: FloatArray

    @property
    def formula(self) -> Sum:
        """The fitted formula."""
        return with_numbers(self.start, self.numbers.tolist())


class Linearised(NamedTuple):
    """A formula near its numbers. Each row of the table is multiplied by its weight's root.

    Attributes:
        tape: Its steps.
        adjoints: The derivative by each step's result.
        jacobian: The derivative by each free number.
        errors: What is left of y.
    """

    tape: FloatArray
    adjoints: FloatArray
    jacobian: FloatArray
    errors: FloatArray

    def basis(self) -> FloatArray:
        """Orthonormal rows that span what the free numbers can change."""
        _, directions = self._whitening()
        return np.asarray(directions.T @ self.jacobian)

    def covariance(self) -> FloatArray:
        """That of the free numbers, for errors of variance 1. A redundant one's is huge."""
        return self._whitening()[0]

    def _whitening(self) -> tuple[FloatArray, FloatArray]:
        normal = self.jacobian @ self.jacobian.T
        normal[~np.isfinite(normal)] = 0
        units = 1 / np.sqrt(np.where(normal.diagonal() > 1e-280, normal.diagonal(), 1))
        sizes, directions = np.linalg.eigh(normal * units * units[:, None])
        directions = units[:, None] * directions / np.sqrt(np.maximum(sizes, 1e-12))
        return directions @ directions.T, directions[:, sizes > 1e-12]


@dataclass(eq=False)
class Fitter:
    """Rows to fit formulas to.

    Attributes:
        X: A row for each example.
        y: The targets.
        shares: The weight of each row.
        count: How many examples the rows are worth as evidence.
        quantile: None for squared errors; else absolute errors, tilted to this quantile.
        corner: Errors below this are squared even so, as in Huber's loss.
        is_wary: Whether a formula fails if it divides by something that changes its sign.
        work: What it has done so far, in about the microseconds of a processor of today.
    """

    X: FloatArray
    y: FloatArray
    shares: FloatArray
    count: float
    quantile: float | None = None
    corner: float = 0.0
    is_wary: bool = False
    work: float = 0.0

    def take(self, rows: IntArray) -> Self:
        """The same on some of the rows."""
        count = max(self.count * len(rows) / len(self.y), min(self.count, len(rows)))
        X, y, shares = self.X[rows], self.y[rows], self.shares[rows]
        return replace(self, X=X, y=y, shares=shares, count=count, work=0.0)

    def fit(
        self, formula: Sum, steps: int = 10, tolerance: float = 1e-3, is_rough: bool = False
    ) -> Fit:
        """Lower the loss until a step gains less than `tolerance` of it.

        If the start `is_rough`, the weights of the outermost sum are fitted first.
        """
        tape = tape_of(formula)
        if self.quantile is not None:  # reweighting takes shorter steps
            steps, tolerance = 2 * steps, tolerance / 4
        loss, numbers, passes = descend(
            tape, self._blocks, steps, tolerance, self.floor / 100, is_rough, _NO_TRACE
        )
        a_block = 0.11 * len(tape) + 0.008 * len(numbers) ** 2 + 0.5
        self.work += 60 + 9 * len(tape) + passes * len(self._blocks.y) * a_block
        return Fit(loss, formula, numbers)

    def settled(self, formula: Sum, tolerance: float) -> Fit:
        """A last fit. An absolute loss is rounded off at first, or it would stick at a kink."""
        for blunt in self._blunted:
            formula = blunt.fit(formula, 20, tolerance).formula
        return self.fit(formula, 50, tolerance)

    def linearised(self, formula: Sum) -> Linearised:
        """The derivatives of a formula that is finite on every row."""
        tape = tape_of(formula)
        steps, count = len(tape), np.count_nonzero(tape[:, FREEDOM])
        trace = np.zeros((steps + count + 1, self._blocks.y.size))
        descend(tape, self._blocks, 0, 0.0, 0.0, False, trace)
        trace = trace[:, : len(self.y)]
        errors, weights = self.y - trace[-1], self._shares
        if self.quantile is not None:
            # True weights would let the few rows that are fitted exactly hide all others.
            corner = max(float(np.median(np.abs(errors))), self._blocks.corner)
            sides = np.where(errors > 0, self.quantile, 1 - self.quantile)
            weights = weights * 2 * sides * corner / np.maximum(np.abs(errors), corner)
        trace[-1] = errors
        trace *= np.sqrt(weights)
        trace[~np.isfinite(trace)] = 0
        self.work += 150 + len(self.y) * (0.004 * len(trace) + 0.0002 * count**2)
        return Linearised(tape, trace[:steps], trace[steps:-1], trace[-1])

    def misfit(self, loss: float) -> float:
        """The negative log-likelihood of one row, up to a constant: Gauss's, or Laplace's."""
        return math.log(max(loss, self.floor)) * (0.5 if self.quantile is None else self._trust)

    def is_exact(self, loss: float) -> bool:
        """Whether all that is left is rounding."""
        return loss <= self.floor

    @cached_property
    def level(self) -> float:
        """The weighted mean of y."""
        return float(self._shares @ self.y if np.ptp(self.y) else self.y[0])

    @cached_property
    def variance(self) -> float:
        """The weighted variance of y."""
        return float(self._shares @ (self.y - self.level) ** 2)

    @cached_property
    def floor(self) -> float:
        """The loss of errors that are only rounding."""
        if self.quantile is not None:
            return 2 * self._blocks.corner * _SHARP * self._deviation + 1e-300
        rounding = _OF_VARIANCE * self.variance + _OF_SQUARE * self.level * self.level
        return min(rounding + 1e-300, 1e300)

    @cached_property
    def _trust(self) -> float:
        """Few rows lie beyond an outer quantile, so the same gain there is weaker evidence."""
        return 4 * self.quantile * (1 - self.quantile) if self.quantile else 1.0

    @cached_property
    def _blunted(self) -> list[Self]:
        if self.quantile is None or self.corner:
            return []
        return [replace(self, corner=share * self._deviation) for share in (1e-2, 1e-3, 1e-5)]

    @cached_property
    def _deviation(self) -> float:
        return float(self._shares @ np.abs(self.y - np.median(self.y))) or 1.0

    @cached_property
    def _shares(self) -> FloatArray:
        return np.asarray(self.shares / self.shares.sum())

    @cached_property
    def _blocks(self) -> Blocks:
        places = np.arange(-(-len(self.y) // BLOCK) * BLOCK).reshape(-1, BLOCK)
        rows = places % len(self.y)
        columns = self.X[rows[:, None], np.arange(self.X.shape[1])[:, None]]
        with np.errstate(all="ignore"):
            logs = np.log(columns)
        shares = np.where(places == rows, self._shares[rows], 0)
        if self.quantile is None:
            return Blocks(columns, logs, self.y[rows], shares, math.inf, 0.5, self.is_wary)
        corner = max(self.corner, _SHARP * self._deviation)
        return Blocks(
            columns, logs, self.y[rows], shares, corner, float(self.quantile), self.is_wary
        )
