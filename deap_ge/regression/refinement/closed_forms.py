"""The local search for laws."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from ...kernels import FloatArray
from ..algebra.fitting import Linearised
from ..algebra.form import HALF, Number, Sum, Term, columns_in, multiplied, total
from ..front import front_rows
from . import edits
from .archive import Entry
from .local_search import LocalSearch, Proposal
from .pieces import CLOSED_FORMS, SHAPES, Pieces, logarithms, templates
from .powers import balanced, factored, loosened, nearly_whole_rounded, roundings
from .screening import best_products, best_sums
from .sites import Site, Sites, sites_of

_EXAMPLES = (20, 80)  # edits are ranked as if on so few, which favours the short
_A_VISIT = 0.15  # misfit against a formula for each time that its edits have been tried
_NATS_TO_FADE = 12  # a formula that is this much longer is visited e times less often
_LONGEST_LAW = 50  # items
_STEPS, _LOOSE_STEPS, _TOLERANCE = 8, 25, 3e-3
# How many of each kind are tried at the start, and then at each visit.
_PAIRED, _FIRST_PAIRS, _FIRST_FACTORS = 400, 4, 4
_PROPOSALS, _LOOSENED, _NEW_FACTORS, _NEW_SHAPES = 5, 3, 2, 3


class ClosedFormSearch(LocalSearch):
    """Multiplies products of powers by functions of other such products. It suits laws."""

    texts, most_columns, most_sites = CLOSED_FORMS, 5, 8

    def step(self) -> None:
        """Without noise any further term gains much, so the best score leads to ever longer
        approximations. A law is more often near a short formula at which the front drops."""
        entries, misfits, nats, visits = self.archive.table()
        costs = np.column_stack([nats, misfits + _A_VISIT * visits])
        front = front_rows(costs)
        drops = np.minimum(-np.diff(costs[front, 1], prepend=costs[front[0], 1] + 0.1), 1.5)
        odds = np.log(drops + 1e-9) - nats[front] / _NATS_TO_FADE / max(self.archive.price, 1e-6)
        entry = entries[front[np.argmax(odds + self.rng.gumbel(size=len(front)))]]
        self._expand(entry, min(self.rng.choice(_EXAMPLES), self.fitter.count))

    def start(self) -> None:
        """Add the constant, and the best formulas of one or two pieces."""
        self.archive.add((Term(self.fitter.level),))
        if len(self.usable) and self.fitter.variance:
            self._start_from_logarithms()
            if not self.is_exact:
                self._start_from_pairs()

    def _start_from_pairs(self) -> None:
        """Try all sums and products of two pieces, which a single edit would only mimic."""
        pieces, shares = self.pieces_for(()), self.fitter.shares
        kept = np.argsort(pieces.nats + self.rng.gumbel(size=len(pieces.nats)))[:_PAIRED]
        values, nats = pieces.values[kept].astype(np.float64), pieces.nats[kept]
        self.fitter.work += len(kept) ** 2 * (0.05 + 2e-4 * len(shares))
        for screen in (best_sums, best_products):
            left = screen(values, np.sqrt(shares / shares.sum()), self.fitter.y)
            costs = 10 * np.log(np.nan_to_num(left, nan=1).clip(1e-12)) + nats + nats[:, None]
            costs[np.tril_indices(len(kept), -1)] = np.inf
            for _ in range(_FIRST_PAIRS):
                pair = np.unravel_index(costs.argmin(), costs.shape)
                costs[pair] = np.inf
                first, second = (self.library.piece(pieces.names[kept[i]]) for i in pair)
                both = (
                    first + second if screen is best_sums else multiplied((first, 1), (second, 1))
                )
                self._add(total((*both, Term(0.0))), True)

    def _start_from_logarithms(self) -> None:
        X, y, columns = self.fitter.X, self.fitter.y, self._loose_columns(())
        if len(y) < len(columns) + 3:
            return
        roots = np.sqrt(self.fitter.shares / self.fitter.shares.max()) * np.abs(y) / np.abs(y).max()
        target = roots * np.log(np.abs(y) + 1e-300)
        design = roots * np.vstack([np.ones(len(y)), np.log(X[:, columns]).T])
        basis, pieces = np.linalg.qr(design.T)[0].T, logarithms(self.pieces_for(()))
        best = self.screened([None], roots[None], pieces, basis, target, len(y))
        for i in [None, *(i for _, i in islice(best, _FIRST_FACTORS))]:
            extra = [] if i is None else [roots * pieces.values[i]]
            weights = np.linalg.lstsq(np.vstack([design, *extra]).T, target)[0].tolist()
            formula: Sum = (Term(1.0, tuple(zip(columns, weights[1:], strict=False))),)
            if i is not None:
                piece = edits.normalised(self.library.piece(pieces.names[i]))
                formula = multiplied((formula, 1), (piece, _nearest_power(weights[-1])))
            for level in [(), (Term(0.0),)] if i is None else [()]:
                self.find_powers((*formula, *level), is_deep=False)
            if self.is_exact:
                return

    def _expand(self, entry: Entry, examples: float) -> None:
        if is_first := self.archive.visit(entry):
            plain = balanced(entry.fit.formula, self.positive)
            entry = self.archive.pruned(self.archive.add(plain, 20, 1e-5) or entry, examples)
        formula = entry.fit.formula
        sites, near, pieces = (
            sites_of(formula),
            self.fitter.linearised(formula),
            self.pieces_for(formula),
        )
        loose = self.fitter.linearised(loosened(formula, self._loose_columns(formula))).basis()
        basis = loose if self.rng.random() < 0.5 else near.basis()
        proposals = self.proposals(entry, sites, near, pieces, basis, examples, _PROPOSALS)
        children = [child for proposal in proposals for child in self._followed(proposal)]
        swaps = [
            *self.some(edits.with_fewer_factors(sites), 2),
            *self.some(edits.with_other_powers(sites), 4),
        ]
        others = [
            *(swap.made() for swap in swaps),
            *self.some(edits.multiplied_out(sites), 1),
            *(edits.without_term(site, sites) for site in self.some(sites.terms, 2)),
            *[factored(formula, self.positive)] * is_first,
        ]
        children += [self._add(other, True) for other in others]
        ranked = sorted(filter(None, children), key=lambda child: child.score(examples))
        for child in [entry, *ranked[:_LOOSENED], *self.some(ranked[_LOOSENED:], 1)]:
            if self.is_new(child.description.shape):
                self.find_powers(child.fit.formula)
        for other in self._with_new_factors(entry, sites, near, pieces, loose, examples):
            self.find_powers(other, is_deep=self.rng.random() < 0.5)
        for other in self._reshaped(sites, proposals):
            self.find_powers(other)

    def find_powers(self, formula: Sum, is_deep: bool = True) -> None:
        """Fit a formula with all its powers free, and add it with those rounded."""
        loose = loosened(formula, self._loose_columns(formula), is_deep)
        described = self.archive.code.describe
        if (
            described(formula).size > _LONGEST_LAW
            or described(loose).numbers > len(self.fitter.y) - 2
        ):
            self._add(formula, True)
            return
        fit = self.fitter.fit(loose, _LOOSE_STEPS, _TOLERANCE, True)
        if fit.loss < math.inf:
            formula = fit.formula
            self.fitter.work += 400
            for rounded in roundings(formula, self.fitter.linearised(formula)):
                entry = self._add(balanced(rounded, self.positive), True)
                if entry and entry.fit.loss < 2 * fit.loss:
                    return
            if self.archive.best is None or fit.loss < self.archive.best.fit.loss / 100:
                self._add(nearly_whole_rounded(formula))

    def _add(self, formula: Sum, is_rough: bool = False) -> Entry | None:
        return self.archive.add(formula, _STEPS, _TOLERANCE, is_rough)

    def _with_new_factors(
        self,
        entry: Entry,
        sites: Sites,
        near: Linearised,
        pieces: Pieces,
        basis: FloatArray,
        examples: float,
    ) -> Iterator[Sum]:
        """With a term times a power of a piece, which changes it by about the piece's logarithm."""
        terms, pieces = self.some(sites.terms, self.most_sites), logarithms(pieces)
        levers = np.array(
            [near.adjoints[each.step] * float(each.terms[0].weight) for each in terms]
        )
        keys = [(entry.description.shape, each.step) for each in terms]
        best = self.screened(keys, levers, pieces, basis, near.errors, examples)
        for place, i in islice(best, _NEW_FACTORS):
            change = levers[place] * pieces.values[i]
            change -= (basis @ change) @ basis
            power = _nearest_power(change @ near.errors / (change @ change))
            piece = edits.normalised(self.library.piece(pieces.names[i]))
            yield edits.times(terms[place], piece, power)

    def _followed(self, proposal: Proposal) -> Iterator[Entry | None]:
        site, is_term, piece = proposal
        if not is_term:
            yield self._add(edits.added(site, piece))
            return
        yield self._add(edits.times(site, edits.normalised(piece)), True)
        yield self._add(edits.with_sibling(site, piece))
        for power in self.some(edits.POWERS[:4], 3):
            yield self._add(edits.corrected(site, piece, power))
        yield self._add(edits.damped(site, piece))

    def _reshaped(self, sites: Sites, proposals: list[Proposal]) -> Iterator[Sum]:
        operators = None if self.operators is None else frozenset(self.operators)
        shapes = templates(SHAPES, operators)[1].forms
        places: list[tuple[Site, int | None, Sum]] = list(edits.operands(sites))
        places += [(site, None, piece) for site, is_term, piece in proposals if is_term][:1]
        for _ in range(_NEW_SHAPES if places else 0):
            site, place, operand = places[self.rng.integers(len(places))]
            operand = edits.normalised(operand) if self.rng.random() < 0.7 else operand
            yield edits.reshaped(site, place, shapes[self.rng.integers(len(shapes))], operand)

    def _loose_columns(self, formula: Sum) -> list[int]:
        """The positive columns; of many, the formula's own and then the most relevant."""
        used = set(columns_in(formula))
        return sorted(sorted(self.positive, key=lambda i: (i not in used, -self.relevance[i]))[:9])


def _nearest_power(estimate: float) -> Number:
    """A small whole number other than 0, or a half."""
    size = min(abs(estimate), 4) if math.isfinite(estimate) else 1
    return (HALF if size < 0.7 else round(size)) * (-1 if estimate < 0 else 1)
