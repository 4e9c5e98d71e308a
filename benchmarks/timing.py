"""Time us and a peer in turns, and keep the ratios."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

# Does some work, and returns how many units of it: genotypes, generations, node-rows.
Work = Callable[[], float]


@dataclass(frozen=True)
class Row:
    """One comparison: the seconds for a unit of work on each side, in each round."""

    work: str
    peer: str
    target: float
    ours: list[float]
    theirs: list[float]
    note: str = ""

    @property
    def ratios(self) -> list[float]:
        return [theirs / ours for ours, theirs in zip(self.ours, self.theirs, strict=True)]

    @property
    def ratio(self) -> float:
        return statistics.median(self.ratios)


def race(
    ours: Work, theirs: Work, rounds: int = 5, clock: Callable[[], float] = time.process_time
) -> tuple[list[float], list[float]]:
    """Warm both sides up, then time them in turns. Gives a `Row`'s `ours` and `theirs`."""
    ours()
    theirs()
    times = [(_per_unit(ours, clock), _per_unit(theirs, clock)) for _ in range(rounds)]
    return [pair[0] for pair in times], [pair[1] for pair in times]


def _per_unit(work: Work, clock: Callable[[], float]) -> float:
    start = clock()
    units = work()
    return (clock() - start) / units
