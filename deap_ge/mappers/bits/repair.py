"""Flip bits until they map to a given tree: a min-conflicts search with weights on its demands."""

from typing import NamedTuple

import numpy as np

from ...kernels import (
    ByteArray,
    IntArray,
    Ragged,
    Stream,
    below,
    helper,
    kernel,
    natural,
    new_stream,
)
from .demands import DEMAND, WHOLE, Demand, Demands, list_demands
from .ones import Ones, count_ones, new_ones, ones_in_genotype, remainder
from .scheme import EXPERIMENTS, Scheme
from .shortfall import (
    TIES,
    Scales,
    Window,
    add_changes,
    contested_part,
    count_flip,
    judge,
    measure,
)

TOO_SHORT, UNSOLVED, SOLVED = -1, 0, 1

_WIDEST = 4096  # bits that are considered for one flip
_BONUS = 2**44  # for a flip that serves the demand at hand, so that one of those is taken


class Effort(NamedTuple):
    """How the search for one genotype goes, and when it gives up.

    Attributes:
        steps: The most for each demand that is unmet at first.
        setbacks: How often serving one demand may cost the others as much, or more.
        width: How many bits are considered for a flip, before any setback.
        bottom_up: Serve children before their parents, and not at random. That soon finds out a
            subtree that cannot fit, but solves fewer of the hardest trees.
    """

    steps: int
    setbacks: int
    width: int = 16
    bottom_up: bool = False


NEARBY = Effort(steps=8, setbacks=10)
"""For a small tree, or a small change to one."""

GRAFTED = Effort(steps=8, setbacks=4, width=32, bottom_up=True)
"""For a child. A hopeless one takes several times as long as any other, so it is soon given up."""


class _Room(NamedTuple):
    demands: Demands
    pending: IntArray
    near: IntArray
    changes: IntArray


def repair(
    scheme: Scheme,
    trees: Ragged,
    bits: ByteArray,
    effort: Effort,
    seed: int,
    rows: IntArray | None = None,
    most: int | None = None,
) -> IntArray:
    """Bring each row of bits towards its tree, in place. Says of each whether it is `SOLVED`.

    `rows` says which tree is whose, if not the same row. With `most`, it stops at so many solved.
    """
    spans = trees.spans(np.arange(len(bits)) if rows is None else rows)
    size = int((spans[:, 1] - spans[:, 0]).max(initial=0)) + 1
    room = _Room(
        np.empty(size, DEMAND),
        np.empty((size, 3), np.int32),
        np.empty(size, np.int64),
        np.empty((_WIDEST + 1, 2), np.int64),
    )
    most = len(bits) if most is None else most
    return _repair_all(scheme, spans, trees.values, bits, most, effort, room, seed)


@kernel
def _repair_all(
    scheme: Scheme,
    spans: IntArray,
    nodes: IntArray,
    bits: ByteArray,
    most: int,
    effort: Effort,
    room: _Room,
    seed: int,
) -> IntArray:
    stream, ones = new_stream(seed), new_ones(bits.shape[1], len(scheme.shares))
    outcomes, row = np.empty(len(bits), np.int64), 0
    while most and row < len(bits):
        tree = nodes[spans[row, 0] : spans[row, 1]]
        count = list_demands(scheme, tree, bits.shape[1], room.pending, room.demands)
        outcomes[row] = TOO_SHORT
        if count:
            count_ones(bits[row], ones)
            demands = room.demands[:count]
            densities = np.empty(_place_densities(demands), np.int64)
            scales = Scales(densities, scheme.variant, remainder(ones_in_genotype(ones), TIES))
            unmet = _start(demands, scales, ones)
            outcomes[row] = _search(demands, scales, unmet, bits[row], effort, room, stream)
        most, row = most - (outcomes[row] == SOLVED), row + 1
    return outcomes[:row]


@helper
def _place_densities(demands: Demands) -> int:
    parts = 0
    for row in range(len(demands)):
        demands[row]["densities"] = parts
        parts += demands[row]["parts"]
    return parts


@helper
def _start(demands: Demands, scales: Scales, ones: Ones) -> int:
    """See how the bits stand. Gives the number of unmet demands."""
    if scales.variant == EXPERIMENTS:
        demands[WHOLE]["wanted"], demands[WHOLE]["modulus"] = scales.tie, TIES
    unmet = 0
    for row in range(len(demands)):
        demand = demands[row]
        demand["weight"] = 1
        measure(demand, scales, ones)
        judge(demand, scales)
        unmet += demand["shortfall"] > 0
    return unmet


@helper
def _search(
    demands: Demands,
    scales: Scales,
    unmet: int,
    bits: ByteArray,
    effort: Effort,
    room: _Room,
    stream: Stream,
) -> int:
    """Serve one unmet demand after another, each with the flip that costs the others least."""
    steps, last = effort.steps * (unmet + 2), -1
    while unmet and steps:
        steps -= 1
        skipped = 0 if effort.bottom_up else unmet - 1 - below(stream, unmet)
        row = _unmet_from_the_end(demands, skipped)
        window = _window(demands[row], scales, effort.width, room.changes, stream)
        near = room.near[: _list_overlapping(demands, window, room.near)]
        for other in near:
            add_changes(demands[natural(other)], scales, _BONUS * (other == row), window)
        position, change = _best_flip(window, bits, last, stream)
        if change >= -_BONUS:
            if demands[row]["weight"] > effort.setbacks:
                break
            demands[row]["weight"] += 1
        if change < -_BONUS // 2:
            unmet += _flip(demands, near, scales, bits, position)
            last = position
    return UNSOLVED if unmet else SOLVED


@helper
def _unmet_from_the_end(demands: Demands, skipped: int) -> int:
    row = len(demands)
    while skipped >= 0:
        row -= 1
        skipped -= demands[natural(row)]["shortfall"] > 0
    return natural(row)


@helper
def _window(
    demand: Demand, scales: Scales, least: int, changes: IntArray, stream: Stream
) -> Window:
    """Bits around a part that decides a demand: few at first, and more as it proves hard."""
    width = min(least * demand["weight"] ** 2, _WIDEST, demand["stop"] - demand["start"])
    first, stop = contested_part(demand, scales, below(stream, 2) == 0)
    # Nested slices differ at their edges, so a bit there may be the only one to serve both.
    where = below(stream, 4)
    middle = first if where == 0 else stop if where == 1 else first + below(stream, stop - first)
    start = min(max(middle - width // 2, demand["start"]), demand["stop"] - width)
    for place in range(width):
        changes[place, 0] = changes[place, 1] = 0
    return Window(start, start + width, changes)


@helper
def _list_overlapping(demands: Demands, window: Window, rows: IntArray) -> int:
    count = 0
    for row in range(len(demands)):
        if demands[row]["start"] >= window.stop:  # they are in order of their starts
            break
        rows[natural(count)] = row
        count += demands[row]["stop"] > window.start
    return count


@helper
def _best_flip(window: Window, bits: ByteArray, last: int, stream: Stream) -> tuple[int, int]:
    """The flip, other than the last, that adds least to the shortfalls; and how much it adds."""
    best, least, to_set, to_clear = window.start, 2**62, 0, 0
    salt = 2 * below(stream, 2**30) + 1
    for position in range(window.start, window.stop):
        to_set += window.changes[natural(position - window.start), 0]
        to_clear += window.changes[natural(position - window.start), 1]
        change = to_set + (to_clear - to_set) * bits[natural(position)]
        ranked = change * 256 + ((position + salt) * salt >> 20 & 255)  # ties fall at random
        if (ranked < least) & (position != last):
            best, least = position, ranked
    return best, least >> 8


@helper
def _flip(demands: Demands, near: IntArray, scales: Scales, bits: ByteArray, position: int) -> int:
    """Flip a bit. Gives how many more demands are unmet than were."""
    bits[position] ^= 1
    more = 0
    for row in near:
        demand = demands[natural(row)]
        if demand["start"] <= position < demand["stop"]:
            more -= demand["shortfall"] > 0
            count_flip(demand, scales, position, 1 if bits[position] else -1)
            judge(demand, scales)
            more += demand["shortfall"] > 0
    return more
