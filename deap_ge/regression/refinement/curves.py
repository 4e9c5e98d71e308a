"""The local search for noisy tables."""

import math

import numpy as np

from . import edits
from .archive import Entry
from .local_search import LocalSearch
from .pieces import CURVES
from .sites import sites_of

# Formulas are ranked as if on these shares of the examples, which favour the short or the long.
_SHARES_OF_EXAMPLES = (1, 0.3, 2)
_A_VISIT = 5  # nats against a formula for each time that its edits have been tried
_PROPOSALS, _STEPS = 8, 4


class CurveSearch(LocalSearch):
    """Grows a sum of curves, and edits inside them. It suits noisy tables."""

    texts, most_columns, most_sites = CURVES, 4, 10

    def step(self) -> None:
        examples = self.fitter.count * self.rng.choice(_SHARES_OF_EXAMPLES)
        entries, misfits, nats, visits = self.archive.table()
        entry = entries[np.argmin(examples * misfits + nats + _A_VISIT * visits)]
        self._expand(entry, examples)

    def _expand(self, entry: Entry, examples: float) -> None:
        is_first = self.archive.visit(entry)
        add, steps = self.archive.add, _STEPS
        tolerance = 0.3 / self.fitter.count
        if is_first:
            entry = add(entry.fit.formula, 12, tolerance / 3) or entry
            entry = self.archive.pruned(entry, examples, steps)
        formula = entry.fit.formula
        sites = sites_of(formula)
        near, pieces = self.fitter.linearised(formula), self.pieces_for(formula)
        proposals = self.proposals(entry, sites, near, pieces, near.basis(), examples, _PROPOSALS)
        for site, is_term, piece in proposals:
            if not is_term:
                add(edits.added(site, piece), steps, tolerance)
                continue
            add(edits.corrected(site, piece, 1), steps, tolerance)
            if self.rng.random() < 0.5:
                add(edits.times(site, edits.normalised(piece)), steps, tolerance, True)
            else:
                add(edits.damped(site, piece), steps, tolerance)
        spread = math.sqrt(self.fitter.variance)
        swaps = [
            *self.some(edits.with_fewer_factors(sites), 2),
            *self.some(edits.with_other_powers(sites), 1),
            *self.some(edits.with_other_functions(sites), 2),
        ]
        others = [
            *(swap.made() for swap in swaps),
            *self.some(edits.multiplied_out(sites), 1),
            *self.some(edits.squashed(formula, self.fitter.level, spread), is_first),
            *(edits.without_term(site, sites) for site in self.some(sites.terms, 2)),
        ]
        for other in others:
            add(other, steps + 1, tolerance, True)
