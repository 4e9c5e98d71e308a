"""The stages of the local search, on tables whose columns are brought near to 1."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import NamedTuple

import numpy as np

from ...kernels import FloatArray
from ...programs import Op
from ..algebra.fitting import Fitter
from ..algebra.form import (
    HALF,
    Sum,
    Term,
    called,
    column,
    freed,
    multiplied,
    substituted,
)
from .archive import Archive, Entry
from .closed_forms import ClosedFormSearch
from .curves import CurveSearch
from .finishing import finished, without_roots_of_squares
from .local_search import LocalSearch
from .pieces import Library
from .task import Task

WORK_AN_EVALUATION = 60  # in the units of `Fitter.work`
OPENING = 0.1  # of the budget: a first look for a law, which may make all else needless

_FEW_ROWS = 256  # a law shows on these, and each fit is quick
_MORE_ROWS = _USUAL_ROWS = 1024
_ABOVE_NOISE = 50  # errors count in proportion to y from so many times the noise up
_KEPT = 8  # the best formulas that one stage hands on
_FINISHED, _LONGEST_FINISHED = 2, 40  # formulas, and their items
_LAWFUL = 0.008  # with less of y's variance left, the search turns from curves to laws
_LEAST_WORK = 1000  # what a stage counts for at least, so that a search with nothing to do ends


class View(NamedTuple):
    """A function of y that may be a plainer formula than y is.

    Attributes:
        forward: The function.
        slope: Its derivative, which says how it magnifies an error.
        back: Turns a formula for it into one for y.
    """

    forward: Callable[[FloatArray], FloatArray]
    slope: Callable[[FloatArray], FloatArray]
    back: Callable[[Sum], Sum]


_PLAIN = View(np.positive, np.ones_like, lambda formula: formula)
_VIEWS = (
    View(np.square, lambda y: 2 * y, lambda formula: multiplied((formula, HALF))),
    View(np.reciprocal, lambda y: y**-2, lambda formula: multiplied((formula, -1))),
    View(np.log, np.reciprocal, lambda formula: called(Op.EXP, formula)),
    View(lambda y: y**-2, lambda y: 2 * y**-3, lambda formula: multiplied((formula, -HALF))),
)


class Refiner:
    """Searches a sample of a task's rows, a stage at a time, and pools what the stages find.

    Args:
        task: What is wanted.
        sample: The rows that the search sees.
        clock: Is told each stage's work so far, and says what share of the budget is spent.

    Attributes:
        pool: The best formulas of all stages, in the columns' own units, fitted to the sample.
    """

    def __init__(
        self, task: Task, sample: Fitter, clock: Callable[[float], float], seed: int
    ) -> None:
        self._task, self._sample, self._clock = task, sample, clock
        self._rng, self._spent = np.random.default_rng(seed), 0.0
        self._library: Library | None = None
        self.pool = task.archive(sample)
        self.pool.add((Term(sample.level),))

    @property
    def best(self) -> Entry:
        """The formula with the shortest description so far."""
        assert self.pool.best is not None
        return self.pool.best

    @property
    def is_solved(self) -> bool:
        """Whether it leaves only rounding. With many numbers, so may a mere approximation."""
        is_short = self.best.description.numbers <= 5 + min(len(self.best.fit.start), 30)
        return is_short and self.pool.fitter.is_exact(self.best.fit.loss)

    @property
    def unexplained(self) -> float:
        """The share of y's spread that it leaves, squared."""
        constant = self.pool.fitter.fit((Term(self._sample.level),))
        return math.exp(2 * (self.best.misfit - self.pool.fitter.misfit(constant.loss)))

    def offer(self, formulas: list[Sum]) -> None:
        """Add formulas from elsewhere to the pool."""
        if self.pool.fitter.X.shape[1] < len(self._task.atoms):
            self.pool = self._task.archive(self._sample, self.pool)
        for formula in formulas:
            self.pool.add(formula, 8, 1e-4, True)

    def run(self, is_patient: bool) -> None:
        """Spend the rest of the budget. Unless it `is_patient`, it stops once nothing is gained."""
        law = self.best
        self._first_curves()
        count, least, gained = self._sample.count, law.score(self._sample.count), 0.0
        for stage in cycle(self._stages()):
            done, spent = self._clock(self._spent), self._spent
            if self.best.score(count) < least - 1:
                least, gained = self.best.score(count), done
            # A short formula that nothing improves on is unlikely to hide a better one.
            patience = min(self.best.description.size / 50, 0.5)
            if done >= 1 or self.is_solved or (done - gained > patience and not is_patient):
                return
            stage()
            self._spent = max(self._spent, spent + _LEAST_WORK)

    def take_turn(self, turn: int, formulas: list[Sum]) -> None:
        """Run only the stage with this number, from these formulas."""
        if turn == 0:
            self.closed_forms(OPENING, is_fresh=True)
        self.offer(formulas)
        if turn == 1:
            self._first_curves()
        elif turn:
            # A grammar may lack the curves that would show that the data hold a law.
            stages = self._stages()
            stages.append(partial(self.closed_forms, 0.1, turn % 2 == 0))
            stages[(turn - 2) % len(stages)]()

    def plainest(self) -> list[Sum]:
        """The finalists without their idle terms. The first few also come with simple numbers."""
        pool, usable = self.pool, self._task.usable(self.pool.fitter.X)
        positive = [i for i in usable if pool.fitter.X[:, i].min() > 0]
        entries = [pool.pruned(entry, pool.fitter.count) for entry in _chosen(pool)]
        entries = sorted(dict.fromkeys(entries), key=lambda e: e.score(pool.fitter.count))
        best = [
            without_roots_of_squares(pool, finished(pool, entry, positive), positive)
            for entry in entries[:_FINISHED]
            if entry.description.size < _LONGEST_FINISHED
        ]
        return list(dict.fromkeys(entry.fit.formula for entry in (*best, *entries)))

    def finalists(self) -> list[Sum]:
        """The best few formulas of the pool, and the best of each size."""
        return [entry.fit.formula for entry in _chosen(self.pool)]

    def closed_forms(self, share: float, is_fresh: bool, rows: int = _FEW_ROWS) -> None:
        """Look for a law, afresh or from the pool's best, with this share of the budget."""
        self._closed_forms(_PLAIN, share, is_fresh, rows)

    def _first_curves(self) -> None:
        self._curves(0.08, is_fresh=self.unexplained > _LAWFUL)

    def _stages(self) -> list[Callable[[], None]]:
        if not self.unexplained < _LAWFUL:
            return [partial(self._curves, 0.1, True), partial(self._curves, 0.1, False)]
        return [
            partial(self.closed_forms, 0.06, False, _MORE_ROWS),
            partial(self._transformed, 0.16),
            partial(self.closed_forms, 0.1, True),
            partial(self.closed_forms, 0.06, False),
            partial(self.closed_forms, 0.1, True),
            partial(self._curves, 0.05, False),
        ]

    def _transformed(self, share: float) -> None:
        """Look for a law for each function of y, if y keeps its sign."""
        if (self._sample.y > 0).all() or (self._sample.y < 0).all():
            for view in _VIEWS:
                self._closed_forms(view, share / len(_VIEWS), True, _FEW_ROWS)

    def _curves(self, share: float, is_fresh: bool) -> None:
        """Grow a sum of curves, afresh or from the pool's best."""
        if not self.is_solved:
            search, units = self._search(CurveSearch, replace(self.pool.fitter, is_wary=True))
            search.archive.add((Term(self._sample.level),))
            self._run(search, units, share, is_fresh, _PLAIN.back)

    def _closed_forms(self, view: View, share: float, is_fresh: bool, most: int) -> None:
        if self.is_solved:
            return
        fitter = self.pool.fitter
        fitter = fitter.take(self._rng.permutation(len(fitter.y))[:most])
        sign = 1 if view is _PLAIN or fitter.y[0] > 0 else -1
        y = sign * fitter.y
        with np.errstate(all="ignore"):
            # Errors count in proportion to y, or a few great values would hide the rest.
            # But where y is not far above what is left unexplained, they may be noise.
            noise = min(_ABOVE_NOISE * math.sqrt(self.unexplained), 1) * y.std()
            is_first = len(self.pool.entries) == 1
            usual = max(np.median(np.abs(y)), noise / (3 if is_first else 1))
            scales = np.abs(view.slope(y)) * np.hypot(y, usual)
            power = 2 if fitter.quantile is None else 1
            shares, y = fitter.shares * (np.median(scales) / scales) ** power, view.forward(y)
            if not np.isfinite(shares @ np.square(y)):
                return
        search, units = self._search(ClosedFormSearch, replace(fitter, y=y, shares=shares))
        assert isinstance(search, ClosedFormSearch)
        search.start()
        self._run(
            search,
            units,
            share,
            is_fresh,
            lambda f: multiplied((view.back(f), 1), ((Term(float(sign)),), 1)),
        )

    def _search(self, kind: type[LocalSearch], fitter: Fitter) -> tuple[LocalSearch, FloatArray]:
        units = _units(fitter.X)
        archive = self._task.archive_on(replace(fitter, X=fitter.X / units, work=0.0))
        operators, library = self._task.atoms.operators, self._library
        if kind is not CurveSearch or library is None or library.width != len(units):
            library = Library(kind.texts, archive.fitter, units, operators)
        if kind is CurveSearch:  # it always sees the whole sample
            self._library = library
        return kind(archive, library, self._relevance(fitter), operators, self._rng), units

    def _run(
        self,
        search: LocalSearch,
        units: FloatArray,
        share: float,
        is_fresh: bool,
        back: Callable[[Sum], Sum],
    ) -> None:
        archive, end = search.archive, self._clock(self._spent) + share
        # As an evaluation does, a share of the budget takes longer on many rows.
        rate = min(_USUAL_ROWS / len(search.fitter.y), 1)
        for entry in () if is_fresh else _chosen(self.pool):
            archive.add(_in_units(entry.fit.formula, units), 4)
        search.run(lambda work: self._clock(self._spent + rate * work) >= min(end, 1))
        if search.is_exact and archive.best is not None:
            archive.pruned(archive.best, archive.fitter.count)
        before = self.pool.fitter.work
        for entry in _chosen(archive):
            self.pool.add(back(_in_units(entry.fit.formula, 1 / units)), 4, 1e-4)
        self._spent += rate * search.work + self.pool.fitter.work - before

    def _relevance(self, fitter: Fitter) -> FloatArray:
        """More for a column that goes with y, or whose square does; 0 for one that is constant."""
        usable = np.isin(np.arange(fitter.X.shape[1]), self._task.usable(fitter.X))
        with np.errstate(all="ignore"):
            standard = (fitter.X - fitter.X.mean(axis=0)) / fitter.X.std(axis=0)
            target = (fitter.y - fitter.y.mean()) / fitter.y.std() / len(fitter.y)
            strength = np.square(target @ standard) + np.square(target @ standard**2) / 2
        return np.where(usable, np.minimum(np.nan_to_num(strength), 0.2) + 0.01, 0)


def _chosen(archive: Archive) -> list[Entry]:
    """The best few, and the best of each size, thinned where the sizes are close."""
    by_size = {round(8 * math.log(entry.description.size)): entry for entry in archive.front()}
    return list(dict.fromkeys([*archive.leaders(_KEPT), *by_size.values()]))


def _units(X: FloatArray) -> FloatArray:
    """The geometric mean of a positive column, and the root mean square of another."""
    with np.errstate(all="ignore"):
        means, sizes = np.exp(np.log(X).mean(axis=0)), np.sqrt(np.square(X).mean(axis=0))
    units = np.where(X.min(axis=0) > 0, means, sizes)
    return np.where((units > 0) & (units < np.inf), units, 1)


def _in_units(formula: Sum, units: FloatArray) -> Sum:
    return freed(substituted(formula, [column(i, unit) for i, unit in enumerate(units.tolist())]))
