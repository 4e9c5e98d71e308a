"""The kernels that make programs from the library's entries and from parents.

Each helper that writes nodes takes the `end` of what has been written, and gives the new end.
"""

from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..grammar import Tables
from ..kernels import FloatArray, IntArray, Ragged, Stream, below, helper, natural, uniform
from ..kernels.arrays import copy_items
from ..kernels.jit import lean_kernel
from .forest import Forest

# The ways to graft have 25, 15, 30, 15 and 15 parts in a hundred.
_REPLACE, _BORROW, _WRAP, _EMBED = 25, 40, 70, 85
_OWN_SHARE = 0.4  # of inherited code, that comes from below the point itself
_TRIES_TO_EMBED = 5  # few entries have a place for the subtree
_MAX_ARITY = 3


class Wheel(NamedTuple):
    """A roulette wheel for each rule. Rule r has the items from `firsts[r]`, in r to r + 1."""

    bounds: FloatArray
    firsts: IntArray


def wheel_of(rules: IntArray, weights: FloatArray) -> Wheel:
    """For items in the order of their rules."""
    bounds = np.cumsum(weights / np.bincount(rules, weights)[rules])
    return Wheel(bounds, np.append(0, np.cumsum(np.bincount(rules))))


class Stock(NamedTuple):
    """The library, with wheels for its entries and for primitives.

    `wrappers` draws the primitives that have their own rule as an argument.
    """

    forest: Forest
    entries: Wheel
    options: Wheel
    wrappers: Wheel


def applied(tables: Tables, stock: Stock, options: IntArray, stream: Stream) -> Ragged:
    """Each option, with entries as its arguments."""
    room = np.diff(tables.first_symbol).max() + 1 + _MAX_ARITY * _longest(stock.forest)
    nodes, offsets = np.empty(len(options) * room, np.int32), np.zeros(len(options) + 1, np.int64)
    _apply(tables, stock, options, stream, nodes, offsets)
    return Ragged(nodes[: offsets[-1]], offsets)


def grafted(
    tables: Tables, stock: Stock, parents: Forest, chosen: IntArray, stream: Stream
) -> Ragged:
    """Each chosen parent, with new code in the place of one subtree."""
    if not np.diff(parents.offsets)[chosen].all():
        raise InputError("an invalid program cannot be a parent")
    longest = max(_longest(stock.forest), _longest(parents))
    room = np.diff(tables.first_symbol).max() + (1 + _MAX_ARITY) * longest
    nodes, offsets = np.empty(len(chosen) * room, np.int32), np.zeros(len(chosen) + 1, np.int64)
    by_rule = parents.rules.astype(np.int16).argsort(kind="stable")
    firsts = parents.rules[by_rule].searchsorted(np.arange(len(tables.first_option)))
    _graft(tables, stock, _Parents(parents, by_rule, firsts), chosen, stream, nodes, offsets)
    return Ragged(nodes[: offsets[-1]], offsets)


class _Parents(NamedTuple):
    forest: Forest
    by_rule: IntArray  # their nodes, in the order of their rules
    firsts: IntArray  # where each rule starts in that


def _longest(forest: Forest) -> int:
    return int(np.diff(forest.offsets).max(initial=0))


@lean_kernel
def _apply(
    tables: Tables,
    stock: Stock,
    options: IntArray,
    stream: Stream,
    nodes: IntArray,
    offsets: IntArray,
) -> None:
    end = natural(0)
    for row in range(len(options)):
        option = natural(options[row])
        nodes[end], end = option, end + 1
        for place in range(tables.first_symbol[option], tables.first_symbol[option + 1]):
            symbol = tables.symbols[place]
            if symbol < 0:
                nodes[end], end = symbol, end + 1
            else:
                end = _copy(stock.forest, _entry(stock, symbol, stream), nodes, end)
        offsets[row + 1] = end


@lean_kernel
def _graft(
    tables: Tables,
    stock: Stock,
    parents: _Parents,
    chosen: IntArray,
    stream: Stream,
    nodes: IntArray,
    offsets: IntArray,
) -> None:
    forest, end = parents.forest, natural(0)
    for row in range(len(chosen)):
        root = natural(forest.offsets[chosen[row]])
        point = root + below(stream, forest.sizes[root])
        while forest.rules[natural(point)] < 0:
            point = root + below(stream, forest.sizes[root])
        end, way = _before(forest, root, point, nodes, end), below(stream, 100)
        if way < _BORROW:
            share = 0.0 if way < _REPLACE else 1.0
            end = _argument(stock, parents, forest.rules[point], point, share, stream, nodes, end)
        elif _WRAP <= way < _EMBED:
            end = _embed(stock, forest, point, stream, nodes, end)
        else:
            end = _rebuild(tables, stock, parents, point, way < _WRAP, stream, nodes, end)
        offsets[row + 1] = end = _after(forest, root, point, nodes, end)


@helper
def _argument(
    stock: Stock,
    parents: _Parents,
    rule: int,
    point: int,
    share: float,
    stream: Stream,
    nodes: IntArray,
    end: int,
) -> int:
    """An entry; or, for a share of the calls, a subtree from below the point or from any parent."""
    if uniform(stream) < share:
        first, count = parents.firsts[rule], parents.firsts[rule + 1] - parents.firsts[rule]
        own = _below(parents.forest, point, rule, stream) if uniform(stream) < _OWN_SHARE else -1
        if count:
            node = own if own >= 0 else parents.by_rule[first + below(stream, count)]
            return _copy(parents.forest, node, nodes, end)
    return _copy(stock.forest, _entry(stock, rule, stream), nodes, end)


@helper
def _embed(
    stock: Stock, forest: Forest, point: int, stream: Stream, nodes: IntArray, end: int
) -> int:
    """An entry, with the subtree in the place of one of its own."""
    rule, entry = forest.rules[point], natural(0)
    for _ in range(_TRIES_TO_EMBED):
        entry = _entry(stock, rule, stream)
        hole = _below(stock.forest, entry, rule, stream)
        if hole >= 0:
            end = _copy(forest, point, nodes, _before(stock.forest, entry, hole, nodes, end))
            return _after(stock.forest, entry, hole, nodes, end)
    return _copy(stock.forest, entry, nodes, end)


@helper
def _rebuild(
    tables: Tables,
    stock: Stock,
    parents: _Parents,
    point: int,
    wraps: bool,
    stream: Stream,
    nodes: IntArray,
    end: int,
) -> int:
    """Another primitive, which `wraps` the subtree, or else takes over the arguments that suit."""
    forest, rule = parents.forest, parents.forest.rules[point]
    option = _spin(stock.wrappers if wraps else stock.options, rule, stream)
    first, stop = tables.first_symbol[option], tables.first_symbol[option + 1]
    hole = _any_place(tables.symbols, first, stop, rule, stream) if wraps else -1
    nodes[end], end, taken = option, end + 1, 0  # `taken` has a bit for each child
    for place in range(first, stop):
        symbol = tables.symbols[natural(place)]
        if symbol < 0:
            nodes[end], end = symbol, end + 1
            continue
        heir, child, bit = point if place == hole else -1, point + 1, 1
        while not wraps and heir < 0 and child < point + forest.sizes[point]:
            if forest.rules[child] == symbol and not taken & bit:
                heir, taken = child, taken | bit
            child, bit = child + forest.sizes[child], 2 * bit
        if heir >= 0:
            end = _copy(forest, heir, nodes, end)
        else:
            share = 0.25 if wraps else 0.5
            end = _argument(stock, parents, symbol, point, share, stream, nodes, end)
    return end


@helper
def _spin(wheel: Wheel, rule: int, stream: Stream) -> int:
    low, mark = wheel.firsts[natural(rule)], rule + uniform(stream)
    count = wheel.firsts[natural(rule + 1)] - low
    while count > 1:
        half = count >> 1
        low, count = low + half * (wheel.bounds[natural(low + half - 1)] < mark), count - half
    return natural(low)


@helper
def _entry(stock: Stock, rule: int, stream: Stream) -> int:
    """The root of one of a rule's entries; most are very small."""
    return natural(stock.forest.offsets[_spin(stock.entries, rule, stream)])


@helper
def _below(forest: Forest, node: int, rule: int, stream: Stream) -> int:
    """Any node of a rule below a node, or −1."""
    return _any_place(forest.rules, node + 1, node + forest.sizes[node], rule, stream)


@helper
def _any_place(rules: IntArray, start: int, stop: int, rule: int, stream: Stream) -> int:
    count, place = 0, start
    while place < stop:
        count, place = count + (rules[natural(place)] == rule), place + 1
    left, place = below(stream, count) + 1 if count else 0, start - 1
    while left:
        left, place = left - (rules[natural(place + 1)] == rule), place + 1
    return place if count else -1


@helper
def _copy(forest: Forest, node: int, nodes: IntArray, end: int) -> int:
    """A subtree."""
    return _before(forest, node, node + forest.sizes[natural(node)], nodes, end)


@helper
def _before(forest: Forest, root: int, node: int, nodes: IntArray, end: int) -> int:
    """A tree up to one of its nodes."""
    copy_items(forest.nodes, root, nodes, end, node - root)
    return end + node - root


@helper
def _after(forest: Forest, root: int, node: int, nodes: IntArray, end: int) -> int:
    """The rest of a tree, after one of its subtrees."""
    return _before(forest, node + forest.sizes[node], root + forest.sizes[root], nodes, end)
