"""Best-first search over single edits of a formula."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple, TypeVar

import numpy as np

from ...kernels import FloatArray
from ..algebra.fitting import Linearised
from ..algebra.form import Sum, columns_in
from .archive import Archive, Entry
from .pieces import Library, Pieces
from .screening import gains
from .sites import Site, Sites

Item = TypeVar("Item")
# An exact formula with more items than this gets some work for each, to find a shorter one.
_PLAIN_ENOUGH, _WORK_AN_ITEM = 12, 8000
_LOOKED_AT, _A_SITE = 200, 4  # the most proposals that are considered, and taken at one site


class Proposal(NamedTuple):
    """A piece that promises a gain at a site: added to a sum, or as a multiple of a term."""

    site: Site
    is_term: bool
    piece: Sum


class LocalSearch(ABC):
    """Takes the most promising formula of an archive, and adds its most promising edits.

    Args:
        archive: It has the rows, and keeps all that is found.
        library: The pieces, on those rows.
        relevance: How much each column is worth trying; 0 for never.
        operators: Those that may be used; None for all.

    Attributes:
        texts: Its kind's pieces.
        most_columns: How many columns the pieces of one visit may combine.
        most_sites: How many sites one visit looks at, beside the outermost sum.
    """

    texts: tuple[str, ...]
    most_columns: int
    most_sites: int

    def __init__(
        self,
        archive: Archive,
        library: Library,
        relevance: FloatArray,
        operators: Collection[int] | None,
        rng: np.random.Generator,
    ) -> None:
        self.archive, self.fitter, self.rng = archive, archive.fitter, rng
        self.library, library.work = library, 0.0
        self.relevance, self.operators = relevance, operators
        self.usable = np.flatnonzero(relevance)
        self.positive = [i for i in self.usable.tolist() if self.fitter.X[:, i].min() > 0]
        self._basics = library.basics(self.usable.tolist())
        self._tried: set[object] = set()

    @abstractmethod
    def step(self) -> None:
        """Choose a formula of the archive, and add edits of it."""

    @property
    def work(self) -> float:
        """What it has done, as `Fitter.work` counts."""
        return self.fitter.work + self.library.work

    @property
    def is_exact(self) -> bool:
        """Whether the best formula leaves only rounding."""
        return self.archive.best is not None and self.fitter.is_exact(self.archive.best.fit.loss)

    def run(self, is_over: Callable[[float], bool]) -> None:
        """Search until `is_over(the work of this run)`, or a little past an exact fit."""
        start = gained = self.work
        least = patience = math.inf
        while len(self.usable) and self.archive.best and not is_over(self.work - start):
            if self.is_exact:  # all that is left to gain is a shorter way to write it
                excess = self.archive.best.description.size - _PLAIN_ENOUGH
                patience = min(patience, _WORK_AN_ITEM * excess)
            if self.work - gained >= patience:
                break
            self.step()
            self.fitter.work += 300
            if (score := self.archive.best.score(self.fitter.count)) < least - 1:
                least, gained = score, self.work

    def some(self, items: Iterable[Item], most: int) -> list[Item]:
        """A random few."""
        pool = list(items)
        return [pool[i] for i in self.rng.permutation(len(pool))[:most]]

    def is_new(self, *key: object) -> bool:
        """True the first time that it is asked about a key."""
        known = len(self._tried)
        self._tried.add(key)
        return len(self._tried) > known

    def proposals(
        self,
        entry: Entry,
        sites: Sites,
        near: Linearised,
        pieces: Pieces,
        basis: FloatArray,
        examples: float,
        most: int,
    ) -> list[Proposal]:
        """The pieces that promise most for their length, and that have not been tried there."""
        inner = [(site, False) for site in sites.sums[:-1]]
        inner += [(site, True) for site in sites.terms if site.terms[0].factors or site.within == 0]
        places = [(sites.sums[-1], False), *self.some(inner, self.most_sites)]
        levers = near.adjoints[[site.step for site, _ in places]]
        keys = [(entry.description.shape, site.step, is_term) for site, is_term in places]
        best = self.screened(keys, levers, pieces, basis, near.errors, examples)
        return [
            Proposal(*places[place], self.library.piece(pieces.names[i]))
            for place, i in islice(best, most)
        ]

    def screened(
        self,
        keys: Sequence[object],
        levers: FloatArray,
        pieces: Pieces,
        basis: FloatArray,
        errors: FloatArray,
        examples: float,
    ) -> Iterator[tuple[int, int]]:
        """The places of levers and of pieces not yet tried with them, the most promising first."""
        shares = gains(levers, pieces.values, basis, errors)
        self.fitter.work += 400 + pieces.values.size * (
            1e-3 + len(levers) * (len(basis) + 2) * 3e-5
        )
        costs = (examples / 2 * np.log1p(-shares) + self.archive.price * pieces.nats).ravel()
        best = np.argpartition(costs, min(_LOOKED_AT, len(costs)) - 1)[:_LOOKED_AT]
        taken: list[list[float]] = [[] for _ in keys]
        for flat in best[np.lexsort((best, costs[best]))].tolist():
            place, i = divmod(flat, len(pieces.names))
            # Pieces with one gain do the same, as `cos(2*a)` and `square(sin(a))` may.
            twins = sum(
                math.isclose(share, shares[place, i], rel_tol=1e-4) for share in taken[place]
            )
            if (
                len(taken[place]) < _A_SITE
                and twins < 2
                and self.is_new(keys[place], pieces.names[i])
            ):
                taken[place].append(shares[place, i])
                yield place, i

    def pieces_for(self, formula: Sum) -> Pieces:
        """The pieces to screen for one formula."""
        return Pieces.joined(
            [self._basics, *map(self.library.of_columns, self._column_sets(formula))]
        )

    def _column_sets(self, formula: Sum) -> Iterator[tuple[int, ...]]:
        """A few columns, most of them from the formula, in every combination; and some alone."""
        odds = self.relevance / self.relevance.sum()
        used = list(set(columns_in(formula)))
        odds[used] += (self.relevance[used] > 0) * 4 / max(len(used), 1)
        order = np.argsort(self.rng.exponential(size=len(self.usable)) / odds[self.usable])
        chosen = self.usable[order].tolist()
        for arity in self.library.arities:
            yield from combinations(sorted(chosen[: self.most_columns + 5 * (arity == 1)]), arity)
