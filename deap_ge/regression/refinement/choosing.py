"""Choose among the formulas that a search has found, on all the rows."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...kernels import FloatArray
from ..algebra.fitting import Fitter
from ..algebra.form import Sum
from .archive import Archive, Entry
from .finishing import finished, without_roots_of_squares
from .line import Line, shrunken_line
from .task import Task

_FINALISTS, _MARGIN = 5, 20.0  # the most that are finished, and the nats that they may lag by
_LONG = 40  # items; of such formulas only the best is finished
_LINE, _LINE_TERM, _STRAIGHT_TERM, _POLE = 3.0, 0.3, 1.5, 6.0  # nats
_PROBES, _STRETCH = 2000, 0.2
_LAWFUL = 1e-3  # a formula that leaves less of y's variance may extrapolate as it likes


class Choice(NamedTuple):
    """The formula with the shortest description, and the others that are worth a look."""

    best: Sum
    others: list[Sum]


def choose(
    task: Task, fitter: Fitter, formulas: Iterable[Sum], seed: int, *, snaps: bool, line: bool
) -> Choice | None:
    """Fit formulas to these rows and choose one; None if none is finite on all of them.

    Args:
        snaps: Whether the best lose their idle terms and get simple numbers. An exact fit does.
        line: Whether to fall back to a shrunken line, if that does better and is admitted.
    """
    archive, count = replace(task.archive(fitter), is_within=task.is_within), fitter.count
    for formula in formulas:
        archive.add(formula, 5, 0.1 / count)
    if archive.best is None:
        return None
    probes = _probes(fitter.X, np.random.default_rng(seed))
    wary = replace(archive.fitter, is_wary=True)
    usable = task.usable(archive.fitter.X)
    positive = [i for i in usable if archive.fitter.X[:, i].min() > 0]

    def caution(entry: Entry) -> float:
        return _caution(task, archive.fitter, wary, entry, probes) if task.price else 0.0

    scores: dict[Entry, float] = {}
    for entry in archive.leaders(len(archive.entries)):
        if entry.score(count) > min(scores.values(), default=math.inf) + _MARGIN:
            break
        scores[entry] = entry.score(count) + caution(entry)
    leaders = sorted(scores, key=scores.__getitem__)[:_FINALISTS]
    finals = {}
    for entry in [leaders[0], *(each for each in leaders[1:] if each.description.size < _LONG)]:
        entry = archive.add(entry.fit.formula, 20, 0.001 / count) or entry
        if snaps or fitter.is_exact(entry.fit.loss):
            entry = finished(archive, archive.pruned(entry, count), positive)
        finals[entry] = entry.score(count) + caution(entry)
    best = min(finals, key=finals.__getitem__)
    others = [entry.fit.formula for entry in (*finals, *archive.front())]
    if line and task.price and fitter.quantile is None and not fitter.is_exact(best.fit.loss):
        ridge = shrunken_line(archive.fitter, usable, (task.max_size + 1) // 2)
        ridge = ridge if ridge and task.is_within(ridge.formula) else None
        if ridge and _line_length(task, fitter, ridge) < finals[best] - _discount(archive, best):
            return Choice(ridge.formula, others)
    best = without_roots_of_squares(archive, best, positive) if snaps else best
    return Choice(best.fit.formula, others)


def _line_length(task: Task, fitter: Fitter, line: Line) -> float:
    """Its errors on rows that are left out already pay for its weights, so it adds few nats."""
    own = _LINE + _LINE_TERM * len(line.formula)
    return fitter.count * fitter.misfit(line.held_out) + task.price * own


def _discount(archive: Archive, entry: Entry) -> float:
    """Beside the line, a formula's terms that are straight pay only as the line's do."""
    straight = [
        term
        for term in entry.fit.start
        if [(type(base), power) for base, power in term.factors] in ([], [(int, 1)])
    ]
    return archive.price * sum(archive.code.describe((t,)).nats - _STRAIGHT_TERM for t in straight)


def _caution(task: Task, fitter: Fitter, wary: Fitter, entry: Entry, probes: FloatArray) -> float:
    """Nats for a pole among the rows, for resting on single rows, and for wild values nearby."""
    formula = entry.fit.formula
    pole = _POLE * (wary.fit(formula, 0).loss == math.inf)
    if fitter.is_exact(entry.fit.loss):
        return pole
    near = fitter.linearised(formula)
    leverages, left = np.square(near.basis()).sum(axis=0), float(near.errors @ near.errors)
    leverages /= np.maximum(fitter.shares / fitter.shares.sum() * fitter.count, 1)
    held_out = np.square(near.errors / np.maximum(1 - leverages, 1e-6)).sum()
    ratio = max(held_out * (1 - leverages.mean()) ** 2 / (left + 1e-300), 1)
    if left > _LAWFUL * fitter.variance:
        low, high = fitter.y.min(), fitter.y.max()
        values = np.nan_to_num(task.write(formula)(probes), nan=fitter.level)
        beyond = np.abs(values.clip(-1e150, 1e150) - (low + high) / 2) - (high - low)
        ratio += np.square(beyond.clip(0, 10 * (high - low))).mean() / left
    return pole + fitter.count / 2 * math.log(ratio)


def _probes(X: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Rows such as new ones may be: each a little way towards another row, or away from it."""
    first, second = X[rng.integers(len(X), size=(2, _PROBES))]
    moved = first + rng.uniform(-_STRETCH, _STRETCH, first.shape) * (second - first)
    low, high = X.min(axis=0), X.max(axis=0)
    is_binary = ((low == X) | (high == X)).all(axis=0)
    moved = np.where(low >= 0, np.maximum(moved, low * (1 - _STRETCH)), moved)
    return np.asarray(np.where(is_binary, first, moved))
