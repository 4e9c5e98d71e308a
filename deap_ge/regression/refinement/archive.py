"""The formulas that a search has fitted: the best of each shape."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ...kernels import FloatArray
from ..algebra.fitting import Fit, Fitter
from ..algebra.form import Sum
from ..algebra.tape import FREEDOM, NUMBER
from ..front import front_rows
from . import edits
from .length import Code, Description
from .sites import sites_of

_PRUNING_TRIES = 2
_WORK_TO_REFUSE = 150
_LAST_RESORT = 1e6  # nats


@dataclass(eq=False)
class Entry:
    """A fitted formula.

    Attributes:
        misfit: The negative log-likelihood of one row.
        nats: Its length, times the price of length.
        mark: The misfit, rounded. One formula that is written in two ways has one mark.
    """

    fit: Fit
    description: Description
    misfit: float
    nats: float
    mark: int

    def score(self, count: float) -> float:
        """The length of the formula and of so many examples."""
        return count * self.misfit + self.nats


@dataclass(eq=False)
class Archive:
    """Fits formulas to some rows, and remembers them.

    Attributes:
        price: What a formula's length is multiplied by.
        max_size: The most items, less the weights of the outermost sum.
        surcharge: The nats that a formula's operators add; infinite if they are not allowed.
        is_within: A further test: of a grammar, or of `max_size` where an estimate will not do.
    """

    fitter: Fitter
    code: Code
    price: float
    max_size: int
    surcharge: Callable[[Sum], float] | None = None
    is_within: Callable[[Sum], bool] | None = None
    entries: dict[int, Entry] = field(default_factory=dict)
    best: Entry | None = None
    _visits: Counter[int] = field(default_factory=Counter)

    def judge(
        self, formula: Sum, steps: int = 8, tolerance: float = 1e-3, is_rough: bool = False
    ) -> Entry | None:
        """Fit a formula, without keeping it. None if it is not allowed or not finite."""
        description, count = self.code.describe(formula), self.fitter.count
        spare = count - description.numbers - 1
        if description.size - 2 * len(formula) > self.max_size:
            return None
        if self.is_within and not self.is_within(formula):
            self.fitter.work += _WORK_TO_REFUSE
            return None
        fit = self.fitter.fit(formula, steps, tolerance, is_rough)
        nats = description.nats + (self.surcharge(formula) if self.surcharge else 0)
        if not (fit.loss < math.inf and nats < math.inf):
            return None
        if spare < 1 and description.numbers > 1:  # it could pass through every row
            nats += _LAST_RESORT
        # As in the corrected AIC, length costs more as the numbers near the examples in number.
        nats *= self.price * count / max(spare, 1) + 1e-6
        misfit = self.fitter.misfit(fit.loss)
        return Entry(fit, description, misfit, nats, round(misfit * min(count, 1e4) * 5))

    def add(
        self, formula: Sum, steps: int = 8, tolerance: float = 1e-3, is_rough: bool = False
    ) -> Entry | None:
        """Fit a formula, and keep it if it is the best of its shape."""
        if (entry := self.judge(formula, steps, tolerance, is_rough)) is None:
            return None
        known, count = self.entries.get(entry.description.shape), self.fitter.count
        if known is None or entry.score(count) < known.score(count):
            self.entries[entry.description.shape] = entry
            if self.best is None or entry.score(count) < self.best.score(count):
                self.best = entry
        return entry

    def pruned(self, entry: Entry, count: float, steps: int = 8) -> Entry:
        """Leave out terms, the least significant first, while that lowers the score."""
        while True:
            formula = entry.fit.formula
            near, sites = self.fitter.linearised(formula), sites_of(formula)
            free = np.flatnonzero(near.tape[:, FREEDOM])
            variance = near.errors @ near.errors + self.fitter.variance * 1e-20 + 1e-300
            with np.errstate(all="ignore"):
                rises = near.tape[free, NUMBER] ** 2 / near.covariance().diagonal() / variance
            rise_at = dict(zip(free.tolist(), (count / 2 * np.log1p(rises)).tolist(), strict=True))
            hopes = []
            for site in sites.terms:
                saving = self.price * self.code.describe(site.terms).nats
                is_phase = site.within in edits.WAVES and not site.terms[0].factors
                rise = rise_at.get(site.step, math.inf)
                hopes.append(2 * saving + 1 - (min(rise, 2 * saving) if is_phase else rise))
            for i in np.argsort(np.negative(hopes), kind="stable")[:_PRUNING_TRIES]:
                if hopes[i] > 0:
                    shorter = edits.without_term(sites.terms[i], sites)
                    other = self.add(shorter, steps, is_rough=True)
                    if other and other.score(count) < entry.score(count) - 1e-9:
                        entry = other
                        break
            else:
                return entry

    def table(self) -> tuple[list[Entry], FloatArray, FloatArray, FloatArray]:
        """All entries, with their misfits, their nats, and how often they have been visited."""
        entries, visits = list(self.entries.values()), self._visits.get
        facts = np.array([(each.misfit, each.nats, visits(each.mark, 0)) for each in entries])
        self.fitter.work += 0.6 * len(entries)
        return entries, facts[:, 0], facts[:, 1], facts[:, 2]

    def visit(self, entry: Entry) -> bool:
        """Count a visit, and say whether it is the first."""
        self._visits[entry.mark] += 1
        return self._visits[entry.mark] == 1

    def leaders(self, count: int) -> list[Entry]:
        """The best few, the best first."""
        return sorted(self.entries.values(), key=lambda e: e.score(self.fitter.count))[:count]

    def front(self) -> list[Entry]:
        """Those that fit better than any smaller one, from the smallest up."""
        entries = list(self.entries.values())
        costs = np.array([(entry.description.size, entry.misfit) for entry in entries])
        return [entries[row] for row in front_rows(costs.reshape(-1, 2))]
