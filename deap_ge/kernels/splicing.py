"""Cutting and joining the rows of ragged batches."""

from typing import TypeAlias

import numpy as np

from . import BoolArray, IntArray, Ragged

# Where a stretch of each row starts and stops, counted from the row's own start.
Stretch: TypeAlias = tuple[IntArray, IntArray]


def end_to_end(first: Ragged, *others: Ragged) -> Ragged:
    """Each row of the first batch, followed by the same row of each of the others."""
    parts = 1 + len(others)
    pieces = first.join(*others).take(np.arange(parts * len(first)).reshape(parts, -1).T.ravel())
    return Ragged(pieces.values, pieces.offsets[::parts].copy())


def thirds(rows: Ragged, stretch: Stretch) -> list[Ragged]:
    """What each row has before a stretch, in it, and after it."""
    starts = rows.offsets[:-1]
    bounds = np.stack([starts, starts + stretch[0], starts + stretch[1]], axis=1)
    pieces = Ragged(rows.values, np.append(bounds, len(rows.values)))
    return [pieces.take(np.arange(third, len(pieces), 3)) for third in range(3)]


def partners(count: int) -> IntArray:
    """For each of a crossover's rows, the one it is paired with: that of the other half."""
    return (np.arange(count) + count // 2) % max(count, 1)


def swap_stretches(rows: Ragged, stretch: Stretch) -> Ragged:
    """Each row with its stretch replaced by its partner's."""
    before, inside, after = thirds(rows, stretch)
    return end_to_end(before, inside.take(partners(len(rows))), after)


def either(condition: BoolArray, chosen: Ragged, otherwise: Ragged) -> Ragged:
    """Row by row, the first batch where a condition holds, and the second elsewhere."""
    if condition.all():
        return chosen
    return chosen.join(otherwise).take(np.arange(len(chosen)) + len(chosen) * ~condition)


def row_of_each(rows: Ragged) -> IntArray:
    """The row that each value belongs to."""
    return np.repeat(np.arange(len(rows)), rows.lengths)


def place_of_each(rows: Ragged) -> IntArray:
    """Each value's place in its own row."""
    return np.arange(len(rows.values)) - np.repeat(rows.offsets[:-1], rows.lengths)


def draw_positions(
    rows: Ragged, eligible: BoolArray, indpb: float | None, rng: np.random.Generator
) -> IntArray:
    """Each eligible value with probability `indpb`; for None, one from each row that has any."""
    positions = np.flatnonzero(eligible)
    if indpb is not None:
        return positions[rng.random(len(positions)) < indpb]
    bounds = np.searchsorted(positions, rows.offsets)
    some = bounds[:-1] < bounds[1:]
    return positions[rng.integers(bounds[:-1][some], bounds[1:][some])]
