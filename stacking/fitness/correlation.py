"""The stacking problem."""

import copy
import hashlib
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from deap_ge.contracts import Judgement, Problem, Representation
from deap_ge.errors import InputError, require_at_least, require_choice
from deap_ge.kernels import BoolArray, FloatArray, IntArray
from deap_ge.programs import Columns, ConstantKind, Lowering, Op, Program, Programs
from deap_ge.regression import require_moderate

from .memo import Memo
from .pearson import NOISE, pearson, unit_target
from .ranks import replace_by_ranks

METRICS = ("pearson", "spearman")

_NUDGE = 1 - 2.0**-44  # moves the last nine bits of a score
_MAX_DRIFT = 1e-6
_LARGEST_COUNT = 2**24  # a whole number past it is more likely a large score than a count
_ORDINARY = 200  # scores within this factor of 1 have products and quotients of about their size
_ROUNDING = 16 * np.finfo(np.float64).eps


class Correlation(Problem):
    """Maximise the absolute correlation of a formula's outputs with the ratings.

    A formula whose outputs are not all finite, or are constant but for rounding noise, has no
    correlation, which is the worst fitness. Phenotypes are programs, or the sentences of a grammar
    in infix or prefix notation over `x0`, `x1` and so on.

    Args:
        X: A row for each pair of texts, and a column for each measure.
        y: Each pair's rating.
        metric: `"pearson"`, or `"spearman"`, in which ties share their average rank.
        cache: Whether to remember recent results. It changes nothing but the speed.
    """

    weights = (1.0,)
    compiled = True

    def __init__(
        self, X: ArrayLike, y: ArrayLike, metric: str = "pearson", *, cache: bool = True
    ) -> None:
        require_choice("metric", metric, METRICS)
        self.metric = metric
        self.columns = Columns(X)
        self.ratings = checked_ratings(y, self.columns.rows)
        self.n_cases = self.columns.rows
        self._magnitude = _least_magnitude(self.columns.values)
        self._target = unit_target(_ranks(self.ratings) if metric == "spearman" else self.ratings)
        self._memo = Memo() if cache else None

    def evaluate(self, phenotypes: Any) -> FloatArray:
        return self._fitness(self.programs(phenotypes))

    def case_errors(self, phenotypes: Any) -> FloatArray:
        """How far each formula, once scaled, is from each rating."""
        return self._with_cases(self.programs(phenotypes))[1]

    def judge(self, phenotypes: Any, cases: bool = False) -> Judgement:
        """The fitness, and the errors by case if they are wanted, from one evaluation."""
        programs = self.programs(phenotypes)
        if not cases:
            return Judgement(self._fitness(programs))
        correlations, errors = self._with_cases(programs)
        return Judgement(np.abs(correlations)[:, None], errors)

    def on_cases(self, cases: IntArray) -> "Correlation":
        """The same problem on only these pairs."""
        some = copy.copy(self)
        vars(some).pop("_nudged", None)
        some.columns, some.ratings = Columns(self.columns.values.T[cases]), self.ratings[cases]
        ratings = _ranks(some.ratings) if self.metric == "spearman" else some.ratings
        with np.errstate(invalid="ignore", divide="ignore"):  # they may all be rated alike
            some._target = unit_target(ratings)
        some.n_cases, some._memo = len(cases), None
        return some

    def programs(self, phenotypes: Any) -> Programs:
        """A batch of phenotypes as programs."""
        return phenotypes if isinstance(phenotypes, Programs) else self._lowering.lower(phenotypes)

    def signed(self, programs: Programs) -> FloatArray:
        """Each program's correlation with its sign; NaN if it has none."""
        correlations = self._correlations(programs, self.columns, self._magnitude)
        return self._with_small_signals(programs, correlations)

    def steady(self, programs: Programs) -> BoolArray:
        """Whether each correlation survives a change in the last digits of the scores.

        One that does not comes from magnified rounding noise, as in `a + b - b > a`.
        """
        floor = self._magnitude if self._is_ordinary else 0.0
        return self._survive_a_nudge(programs, self.signed(programs), floor)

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
            self._lowering.check(grammar)
            code = self._lowering.samples(grammar).code.values
            if np.any((code["op"] == Op.CONSTANT) & (code["a"] >= ConstantKind.FREE)):
                raise InputError(
                    "Correlation fits no constants, so the grammar must write numbers in the "
                    "place of c; deap_ge.Regression with scaling=True fits them"
                )

    @property
    def identity(self) -> str:
        data = hashlib.sha256(self.columns.values.tobytes() + self.ratings.tobytes())
        return f"Correlation({self.metric}, data {data.hexdigest()[:16]})"

    def _settings(self) -> dict[str, Any]:
        """The arguments that decide its results, which `cache` does not."""
        return {"X": self.columns.values.T, "y": self.ratings, "metric": self.metric}

    def _fitness(self, programs: Programs) -> FloatArray:
        if self._memo is None or programs.functions:  # a key does not say which function is meant
            return np.abs(self.signed(programs))[:, None]
        return np.abs(self._memo.results(programs, self.signed))[:, None]

    def _with_cases(self, programs: Programs) -> tuple[FloatArray, FloatArray]:
        outputs = programs.evaluate(self.columns)
        found = self._with_small_signals(programs, self._correlate(outputs.copy(), self._magnitude))
        with np.errstate(all="ignore"):
            slopes, intercepts = self._lines(outputs, found)
            return found, np.abs(slopes[:, None] * outputs + intercepts[:, None] - self.ratings)

    def _correlations(self, programs: Programs, columns: Columns, floor: float) -> FloatArray:
        correlations = np.empty(len(programs))
        for which, outputs in programs.chunks(columns):
            correlations[which] = self._correlate(outputs, floor)
        return correlations

    def _correlate(self, outputs: FloatArray, floor: float) -> FloatArray:
        """It may overwrite the outputs. Those far below the magnitude `floor` count as noise."""
        found = pearson(outputs, self._target, floor)
        if self.metric == "spearman":
            usable = ~np.isnan(found)
            replace_by_ranks(outputs, usable)
            found = np.where(usable, pearson(outputs, self._target, 0.0), np.nan)
        return found

    def _with_small_signals(self, programs: Programs, correlations: FloatArray) -> FloatArray:
        """Look again at outputs that were taken for noise, as they are far below the scores.

        In large or small units `a / b` or `a * b` is so too. Unlike noise, it survives a nudge.
        """
        if self._is_ordinary or not len(rows := np.flatnonzero(np.isnan(correlations))):
            return correlations
        doubtful = programs.take(rows)
        found = self._correlations(doubtful, self.columns, 0.0)
        correlations[rows] = np.where(self._survive_a_nudge(doubtful, found, 0.0), found, np.nan)
        return correlations

    def _survive_a_nudge(self, programs: Programs, found: FloatArray, floor: float) -> BoolArray:
        drift = self._correlations(programs, self._nudged, floor) - found
        return np.asarray(np.abs(drift) <= _MAX_DRIFT)

    def _lines(
        self, outputs: FloatArray, correlations: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        slopes = correlations * self.ratings.std() / outputs.std(axis=1)
        return slopes, self.ratings.mean() - slopes * outputs.mean(axis=1)

    @cached_property
    def _nudged(self) -> Columns:
        scores = self.columns.values.T  # whole numbers are exact, and may rightly equal a constant
        is_count = (scores == scores.round()) & (np.abs(scores) <= _LARGEST_COUNT)
        return Columns(np.where(is_count, scores, scores * _NUDGE))

    @cached_property
    def _is_ordinary(self) -> bool:
        sizes = np.abs(self.columns.values).max(axis=1)[_varying(self.columns.values)]
        return bool(sizes.min() >= 1 / _ORDINARY and sizes.max() <= _ORDINARY)

    @cached_property
    def _lowering(self) -> Lowering:
        scores = self.columns.values
        binary = ((scores == 0) | (scores == 1)).all(axis=1).tolist()
        return Lowering([f"x{column}" for column in range(len(scores))], binary, {}, None)


def checked_ratings(y: ArrayLike, rows: int) -> FloatArray:
    require_at_least("the number of rows", rows, 2)
    try:
        ratings = np.array(y, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"the ratings must be numbers: {error}") from None
    if ratings.shape != (rows,):
        raise InputError(f"X has {rows:,} rows, but the ratings have the shape {ratings.shape}")
    if not np.isfinite(ratings).all():
        raise InputError(f"the rating in row {np.isfinite(ratings).argmin()} is not finite")
    if not _varying(ratings[None])[0]:
        raise InputError(f"the ratings are constant ({ratings[0]:g}), so nothing can correlate")
    _require_signal("the ratings", ratings)
    return ratings


def _least_magnitude(inputs: FloatArray) -> float:
    """The size of the smallest input that varies, which must itself pass for signal."""
    if not np.isfinite(inputs).all():
        column, row = np.argwhere(~np.isfinite(inputs))[0]
        raise InputError(f"the score in row {row}, column {column} is not finite")
    varying = _varying(inputs)
    if not varying.any():
        raise InputError("every measure is constant, so nothing can correlate")
    for column in np.flatnonzero(varying):
        _require_signal(f"the scores in column {column}", inputs[column])
    return float(np.abs(inputs[varying]).max(axis=1).min())


def _varying(rows: FloatArray) -> BoolArray:
    return np.asarray(np.ptp(rows, axis=1) > _ROUNDING * np.abs(rows).max(axis=1))


def _require_signal(what: str, values: FloatArray) -> None:
    require_moderate(what, values)
    if values.std() <= NOISE * np.abs(values).max():
        raise InputError(
            f"{what} vary by less than {NOISE:g} of their size, which looks like rounding noise; "
            f"if it is not, subtract {float(values.min())!r} from them"
        )


def _ranks(ratings: FloatArray) -> FloatArray:
    _, places, counts = np.unique(ratings, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[places])
