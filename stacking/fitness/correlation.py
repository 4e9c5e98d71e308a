"""The stacking problem."""

import hashlib
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deap_ge.contracts import Problem, Representation
from deap_ge.errors import InputError, require_at_least, require_choice
from deap_ge.kernels import BoolArray, FloatArray
from deap_ge.programs import Columns, Program, Programs, lower_prefix, prefix_table

from .memo import Memo
from .pearson import NOISE, pearson, unit_target
from .ranks import replace_by_ranks

METRICS = ("pearson", "spearman")

_NUDGE = 1 - 2.0**-44  # moves the last nine bits of a score
_MAX_DRIFT = 1e-6
_WIDEST = 1e100  # beyond it, or below its inverse, squares and slopes leave the range of a float


class Correlation(Problem):
    """Maximise the absolute correlation of a formula's outputs with the ratings.

    A formula whose outputs are not all finite, or are constant but for rounding noise, has no
    correlation, which is the worst fitness. Phenotypes are programs, or the sentences of a grammar
    in prefix notation over `x0`, `x1` and so on.

    Args:
        X: A row for each pair of texts, and a column for each measure.
        y: Each pair's rating.
        metric: `"pearson"`, or `"spearman"`, in which ties share their average rank.
        cache: Whether to remember recent results. It changes nothing but the speed.
    """

    weights = (1.0,)

    def __init__(
        self, X: ArrayLike, y: ArrayLike, metric: str = "pearson", *, cache: bool = True
    ) -> None:
        require_choice("metric", metric, METRICS)
        self.metric = metric
        self.columns = Columns(X)
        self.ratings = _checked_ratings(y, self.columns.rows)
        self.n_cases = self.columns.rows
        self._magnitude = _least_magnitude(self.columns.values)
        self._target = unit_target(_ranks(self.ratings) if metric == "spearman" else self.ratings)
        self._memo = Memo() if cache else None

    def evaluate(self, phenotypes: Any) -> FloatArray:
        programs = self.programs(phenotypes)
        if self._memo is None or programs.functions:  # a key does not say which function is meant
            return np.abs(self.signed(programs))[:, None]
        return np.abs(self._memo.results(programs, self.signed))[:, None]

    def case_errors(self, phenotypes: Any) -> FloatArray:
        """How far each formula, once scaled, is from each rating."""
        programs = self.programs(phenotypes)
        outputs = programs.evaluate(self.columns)
        with np.errstate(all="ignore"):
            slopes, intercepts = self._lines(outputs, self.signed(programs))
            return np.asarray(
                np.abs(slopes[:, None] * outputs + intercepts[:, None] - self.ratings)
            )

    def programs(self, phenotypes: Any) -> Programs:
        """A batch of phenotypes as programs."""
        if isinstance(phenotypes, Programs):
            return phenotypes
        table = _prefix_table(phenotypes.grammar.terminals, self.columns.width)
        return lower_prefix(phenotypes.tokens, table)

    def signed(self, programs: Programs) -> FloatArray:
        """Each program's correlation with its sign; NaN if it has none."""
        return self._correlations(programs, self.columns)

    def steady(self, programs: Programs) -> BoolArray:
        """Whether each correlation survives a change in the last digits of the scores.

        One that does not comes from magnified rounding noise, as in `a + b - b > a`.
        """
        drift = self._correlations(programs, self._nudged) - self.signed(programs)
        return np.asarray(np.abs(drift) <= _MAX_DRIFT)

    def line(self, program: Program) -> tuple[float, float]:
        """The slope and intercept that put a program's outputs on the ratings' scale.

        The slope is the correlation times the ratio of standard deviations. For Pearson's that
        is least squares; for Spearman's, an outlier cannot turn it upside down.
        """
        batch = program.as_batch()
        correlation = self.signed(batch)
        if np.isnan(correlation[0]):
            return 0.0, float(self.ratings.mean())
        slopes, intercepts = self._lines(batch.evaluate(self.columns), correlation)
        return float(slopes[0]), float(intercepts[0])

    def check(self, representation: Representation) -> None:
        width = self.columns.width
        if (inputs := getattr(representation, "inputs", 0)) > width:
            raise InputError(f"the representation has {inputs} inputs, but X has {width} columns")
        if grammar := getattr(representation, "grammar", None):
            meanings = _prefix_table(grammar.terminals, width)["op"]
            for terminal, meaning in zip(grammar.terminals, meanings, strict=True):
                if meaning < 0 and terminal.strip():
                    raise InputError(
                        f"the grammar must write formulas in prefix notation, but {terminal!r} "
                        f"is no operator, number or input from x0 to x{width - 1}"
                    )

    @property
    def identity(self) -> str:
        data = hashlib.sha256(self.columns.values.tobytes() + self.ratings.tobytes())
        return f"Correlation({self.metric}, data {data.hexdigest()[:16]})"

    def _correlations(self, programs: Programs, columns: Columns) -> FloatArray:
        correlations = np.empty(len(programs))
        for which, outputs in programs.chunks(columns):
            found = pearson(outputs, self._target, self._magnitude)
            if self.metric == "spearman":
                usable = ~np.isnan(found)
                replace_by_ranks(outputs, usable)
                found = np.where(usable, pearson(outputs, self._target, 0.0), np.nan)
            correlations[which] = found
        return np.maximum(np.minimum(correlations, 1.0), -1.0)

    def _lines(
        self, outputs: FloatArray, correlations: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        slopes = correlations * self.ratings.std() / outputs.std(axis=1)
        return slopes, self.ratings.mean() - slopes * outputs.mean(axis=1)

    @cached_property
    def _nudged(self) -> Columns:
        scores = self.columns.values.T  # whole numbers are exact, and may rightly equal a constant
        return Columns(np.where(scores == scores.round(), scores, scores * _NUDGE))


@lru_cache(maxsize=8)
def _prefix_table(terminals: tuple[str, ...], inputs: int) -> NDArray[Any]:
    return prefix_table(terminals, [f"x{column}" for column in range(inputs)])


def _checked_ratings(y: ArrayLike, rows: int) -> FloatArray:
    require_at_least("the number of rows", rows, 2)
    try:
        ratings = np.array(y, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"the ratings must be numbers: {error}") from None
    if ratings.shape != (rows,):
        raise InputError(f"X has {rows:,} rows, but the ratings have the shape {ratings.shape}")
    if not np.isfinite(ratings).all():
        raise InputError(f"the rating in row {np.isfinite(ratings).argmin()} is not finite")
    if np.ptp(ratings) <= NOISE * np.abs(ratings).max():
        raise InputError(f"the ratings are constant ({ratings[0]:g}), so nothing can correlate")
    _require_moderate("the ratings", float(np.abs(ratings).max()))
    return ratings


def _least_magnitude(inputs: FloatArray) -> float:
    """The size of the smallest input that varies, which must itself pass for signal."""
    if not np.isfinite(inputs).all():
        column, row = np.argwhere(~np.isfinite(inputs))[0]
        raise InputError(f"the score in row {row}, column {column} is not finite")
    magnitudes = np.abs(inputs).max(axis=1)
    varying = np.ptp(inputs, axis=1) > NOISE * magnitudes
    if not varying.any():
        raise InputError("every measure is constant, so nothing can correlate")
    for column in np.flatnonzero(varying):
        _require_moderate(f"the scores in column {column}", float(magnitudes[column]))
    return float(magnitudes[varying].min())


def _require_moderate(what: str, magnitude: float) -> None:
    if not 1 / _WIDEST <= magnitude <= _WIDEST:
        bounds = f"from {1 / _WIDEST:g} to {_WIDEST:g}"
        raise InputError(f"{what} reach {magnitude:g} in size; rescale them to a size {bounds}")


def _ranks(ratings: FloatArray) -> FloatArray:
    _, places, counts = np.unique(ratings, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[places])
