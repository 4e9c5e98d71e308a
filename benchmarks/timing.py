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
    unit: str = "s"  # or "B", for a row of memory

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
    our_times, their_times = race_all([ours, theirs], rounds, clock)
    return our_times, their_times


def race_all(
    sides: list[Work],
    rounds: int,
    clock: Callable[[], float] = time.process_time,
    are_warm: bool = False,
) -> list[list[float]]:
    """Each side's seconds for a unit of work in each round. The peer is the last side."""
    for work in () if are_warm else sides:
        work()
    times = [[per_unit(work, clock) for work in sides] for _ in range(rounds)]
    return [list(side) for side in zip(*times, strict=True)]


def per_unit(work: Work, clock: Callable[[], float]) -> float:
    start = clock()
    units = work()
    return (clock() - start) / units
