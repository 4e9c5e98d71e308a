"""How far a genotype falls short of a demand, and what flipping each bit would change of that."""

from typing import NamedTuple

import numpy as np

from ...kernels import IntArray, helper, natural
from .demands import Demand
from .ones import Ones, ones_in_slice, remainder
from .scheme import EXPERIMENTS, PRINTED

_ONE_FLIP = 16  # a shortfall is about this many times the flips that would make it up


class Scales(NamedTuple):
    """What demands are weighed with.

    Attributes:
        densities: For each demand's parts, the share of ones times size × (size + 1).
        tie: The `experiments` variant breaks ties by the ones in the whole genotype. They are held
            to this remainder modulo `TIES`.
    """

    densities: IntArray
    variant: int
    tie: int


TIES = 12
"""So the `experiments` variant can rely on a tie of 2, 3, 4, 6 or 12 parts."""


class Window(NamedTuple):
    """The bits that are considered for a flip.

    Attributes:
        changes: By position from `start` and then by the bit's value, how much more a flip adds to
            the shortfalls than it does at the position before.
    """

    start: int
    stop: int
    changes: IntArray


class _Rivals(NamedTuple):
    """The parts that are as dense as the wanted one, or denser.

    Attributes:
        lead: The sum of their leads in density.
        before: How many come before the wanted one.
    """

    number: int
    lead: int
    before: int


@helper
def measure(demand: Demand, scales: Scales, ones: Ones) -> None:
    """Count the ones in a demand's slice and in each of its parts."""
    demand["ones"] = ones_in_slice(ones, demand["start"], demand["stop"] - demand["start"])
    for part in range(demand["parts"]):
        count = ones_in_slice(ones, _edge(demand, part), demand["size"] + (part < demand["longer"]))
        scales.densities[natural(demand["densities"] + part)] = count * _worth(demand, part)


@helper
def count_flip(demand: Demand, scales: Scales, position: int, step: int) -> None:
    """Count one more one, or for a `step` of −1 one fewer, at a position in the slice."""
    demand["ones"] += step
    if demand["parts"]:
        part = _part_at(demand, position)
        scales.densities[natural(demand["densities"] + part)] += step * _worth(demand, part)


@helper
def judge(demand: Demand, scales: Scales) -> None:
    """Set the shortfall, which is 0 if the demand is met."""
    if demand["parts"] == 0:
        demand["shortfall"] = _off_count(demand, demand["ones"])
        return
    own = _density(demand, scales, demand["wanted"])
    demand["margin"] = own - _density(demand, scales, _best_other(demand, scales))
    demand["shortfall"] = 0
    if demand["margin"] <= 0:
        demand["shortfall"] = _behind(demand, scales, _rivals(demand, scales, own), demand["ones"])


@helper
def add_changes(demand: Demand, scales: Scales, bonus: int, window: Window) -> None:
    """Add what each flip does to the weighted shortfall, less a bonus if it lowers that."""
    if demand["parts"] == 0:
        for bit in range(2):
            then = _off_count(demand, demand["ones"] + 1 - 2 * bit)
            _add(window, demand["start"], demand["stop"], bit, _change(demand, then, bonus))
        return
    if demand["margin"] > demand["size"] + 1:  # no one flip can undo it
        return
    first = _part_at(demand, max(window.start, demand["start"]))
    last = _part_at(demand, min(window.stop, demand["stop"]) - 1)
    for part in range(first, last + 1):
        if demand["margin"] > 0:
            _add_harm(demand, scales, part, window)
        else:
            _add_both(demand, scales, part, bonus, window)


@helper
def _add_harm(demand: Demand, scales: Scales, part: int, window: Window) -> None:
    """A wanted part that leads can only lose a one, or be caught up by another that gains one."""
    wanted, worth = demand["wanted"], _worth(demand, part)
    own, bit = _density(demand, scales, wanted), int(part == wanted)
    lead = worth - (demand["margin"] if bit else own - _density(demand, scales, part))
    if lead >= 0:
        after = (
            _rivals(demand, scales, own - worth) if bit else _Rivals(1, lead, int(part < wanted))
        )
        then = _behind(demand, scales, after, demand["ones"] + 1 - 2 * bit)
        _add(window, _edge(demand, part), _edge(demand, part + 1), bit, demand["weight"] * then)


@helper
def _add_both(demand: Demand, scales: Scales, part: int, bonus: int, window: Window) -> None:
    wanted, worth = demand["wanted"], _worth(demand, part)
    own = _density(demand, scales, wanted)
    lead = _density(demand, scales, part) - own
    others = _with(_rivals(demand, scales, own), lead, part < wanted, -1)
    for bit in range(2):
        step = 1 - 2 * bit
        if part == wanted:
            after = _rivals(demand, scales, own + step * worth)
        else:
            after = _with(others, lead + step * worth, part < wanted, 1)
        change = _change(demand, _behind(demand, scales, after, demand["ones"] + step), bonus)
        _add(window, _edge(demand, part), _edge(demand, part + 1), bit, change)


@helper
def contested_part(demand: Demand, scales: Scales, own: bool) -> tuple[int, int]:
    """The start and stop of the wanted part, or else of its best rival; or of a slice not cut."""
    if demand["parts"] == 0:
        return demand["start"], demand["stop"]
    part = demand["wanted"] if own else _best_other(demand, scales)
    return _edge(demand, part), _edge(demand, part + 1)


@helper
def _off_count(demand: Demand, ones: int) -> int:
    """The way to the nearest count that has the wanted remainder, and that the slice can have."""
    modulus = demand["modulus"]
    over = remainder(ones + 2 * modulus - demand["wanted"], modulus)
    can_rise = ones + modulus - over <= demand["stop"] - demand["start"]
    falls = over <= ones and (2 * over <= modulus or not can_rise)
    return _ONE_FLIP * natural(over if falls else modulus - over)


@helper
def _behind(demand: Demand, scales: Scales, rivals: _Rivals, ones: int) -> int:
    """The shortfall of a slice that is cut: what would leave it no rival, unless it wins a tie."""
    tied, tie = rivals.number + 1, ones
    if scales.variant == PRINTED:
        tie = demand["stop"] - demand["start"]
    elif scales.variant == EXPERIMENTS:
        tie = scales.tie if remainder(TIES, tied) == 0 else rivals.before + 1
    loses = (rivals.lead > 0) | (remainder(tie, tied) != rivals.before)
    lag = natural(_ONE_FLIP * rivals.lead / (demand["size"] + 1))
    return loses * (_ONE_FLIP * rivals.number + lag)


@helper
def _part_at(demand: Demand, position: int) -> int:
    offset, size = position - demand["start"], demand["size"]
    is_longer = offset < demand["longer"] * (size + 1)
    offset -= demand["longer"] * (not is_longer)
    return natural(np.uint32(offset) // np.uint32(size + is_longer))


@helper
def _edge(demand: Demand, part: int) -> int:
    return natural(demand["start"] + part * demand["size"] + min(part, demand["longer"]))


@helper
def _worth(demand: Demand, part: int) -> int:
    """What a one adds to a part's density."""
    return natural(demand["size"] + (part >= demand["longer"]))


@helper
def _density(demand: Demand, scales: Scales, part: int) -> int:
    return int(scales.densities[natural(demand["densities"] + part)])


@helper
def _best_other(demand: Demand, scales: Scales) -> int:
    best, most = 0, -1
    for part in range(demand["parts"]):
        density = -1 if part == demand["wanted"] else _density(demand, scales, part)
        best, most = part if density > most else best, max(most, density)
    return best


@helper
def _rivals(demand: Demand, scales: Scales, own: int) -> _Rivals:
    rivals = _Rivals(0, 0, 0)
    for part in range(demand["parts"]):
        lead = _density(demand, scales, part) - own
        rivals = _with(rivals, lead, part < demand["wanted"], part != demand["wanted"])
    return rivals


@helper
def _with(rivals: _Rivals, lead: int, is_before: bool, times: int) -> _Rivals:
    """The rivals with a part of this lead counted in, or for `times` −1 counted out."""
    times *= lead >= 0
    return _Rivals(
        rivals.number + times, rivals.lead + times * lead, rivals.before + times * is_before
    )


@helper
def _change(demand: Demand, shortfall: int, bonus: int) -> int:
    change = shortfall - demand["shortfall"]
    return int(demand["weight"] * change - bonus * (change < 0))


@helper
def _add(window: Window, start: int, stop: int, bit: int, change: int) -> None:
    window.changes[natural(max(start, window.start) - window.start), natural(bit)] += change
    window.changes[natural(min(stop, window.stop) - window.start), natural(bit)] -= change
