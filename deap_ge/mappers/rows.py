"""Work on the rows of ragged batches that several mappers share."""

from typing import Any

import numpy as np

from ..kernels import BoolArray, IntArray, Ragged


def end_to_end(first: Ragged, *others: Ragged) -> Ragged:
    """Each row of the first batch, followed by the same row of each of the others."""
    parts = 1 + len(others)
    pieces = first.join(*others).take(np.arange(parts * len(first)).reshape(parts, -1).T.ravel())
    return Ragged(pieces.values, pieces.offsets[::parts].copy())


def partners(count: int) -> IntArray:
    """For each of a crossover's rows, the one it is paired with: that of the other half."""
    return (np.arange(count) + count // 2) % max(count, 1)


def either(condition: BoolArray, chosen: Any, otherwise: Any) -> Any:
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
    if indpb is None:
        return draw_within(rows.spans(np.arange(len(rows))), eligible, rng)
    positions = np.flatnonzero(eligible)
    return positions[rng.random(len(positions)) < indpb]


def draw_within(spans: IntArray, eligible: BoolArray, rng: np.random.Generator) -> IntArray:
    """An eligible position between each start and stop that have any."""
    positions = np.flatnonzero(eligible)
    first, stop = positions.searchsorted(spans).T
    drawn: IntArray = rng.integers(first[first < stop], stop[first < stop])
    return positions[drawn]
