"""Random derivation trees that keep to a height and a number of nodes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..kernels import (
    FloatArray,
    IntArray,
    Ragged,
    Stream,
    below,
    grown,
    helper,
    kernel,
    new_stream,
    uniform,
)
from .model import Grammar
from .preorder import DEPTH, FIRST_CHILD, NODE, write_preorder
from .rules import Tables

GROW, FULL, ONE_FULL_BRANCH = 0, 1, 2
"""How options are drawn: freely; so as to go deepest; freely, but so that one branch does."""

_TOO_MANY = 2**30
_MAX_DEPTH, _MAX_CELLS, _MAX_STEPS = 10_000, 30_000_000, 300_000_000


class Extremes(NamedTuple):
    """Indexed by `[height, rule]`: what a rule's trees of at most that height can be.

    Attributes:
        fewest: The nodes of the smallest; more than any cap if there is none.
        tallest: The height of the tallest; 0 if there is none.
    """

    fewest: IntArray
    tallest: IntArray


@lru_cache(maxsize=8)
def extremes(grammar: Grammar, height: int) -> Extremes:
    """The extremes of every rule, for every height up to this one."""
    tables = grammar.tables
    most = min(_MAX_DEPTH, _MAX_CELLS // len(grammar.rules), _MAX_STEPS // len(tables.symbols))
    if height >= most:
        raise InputError(f"random trees of this grammar can have a depth of at most {most:,}")
    found = Extremes(*np.zeros((2, height + 1, len(grammar.rules)), np.int32))
    found.fewest[:] = _TOO_MANY
    _fill(tables, found)
    return found


def grow_trees(
    grammar: Grammar,
    roots: IntArray,
    heights: IntArray,
    methods: IntArray,
    max_nodes: int,
    seed: int,
) -> Ragged:
    """The nodes of a tree for each root rule, height and method; none where no tree would fit."""
    orders = np.array([roots, heights, methods], np.int64).T.copy()
    found = extremes(grammar, int(heights.max(initial=0)))
    weights = grammar.probabilities if grammar.weights else np.ones(len(grammar.probabilities))
    return Ragged(*_grow_all(grammar.tables, weights, found, orders, max_nodes, seed))


@helper
def _assess(tables: Tables, found: Extremes, option: int, height: int) -> tuple[int, int]:
    """The fewest nodes and the greatest height of an option's trees of at most a height."""
    if tables.option_height[option] > height:
        return _TOO_MANY, 0
    fewest, tallest = 1, 1
    for place in range(tables.first_symbol[option], tables.first_symbol[option + 1]):
        symbol = tables.symbols[place]
        fewest += found.fewest[height - 1, symbol] if symbol >= 0 else 1
        tallest = max(tallest, found.tallest[height - 1, symbol] + 1 if symbol >= 0 else 1)
    return fewest, tallest


@kernel
def _fill(tables: Tables, found: Extremes) -> None:
    for height in range(len(found.fewest)):
        for option, rule in enumerate(tables.option_rule):
            fewest, tallest = _assess(tables, found, option, height)
            found.fewest[height, rule] = min(found.fewest[height, rule], fewest)
            found.tallest[height, rule] = max(found.tallest[height, rule], tallest)


@kernel
def _grow_all(
    tables: Tables,
    weights: FloatArray,
    found: Extremes,
    orders: IntArray,
    max_nodes: int,
    seed: int,
) -> tuple[IntArray, IntArray]:
    stream = new_stream(seed)
    nodes, offsets = np.empty(64 * len(orders), np.int32), np.zeros(len(orders) + 1, np.int64)
    tree, waiting = np.empty((max_nodes, 3), np.int32), np.empty(max_nodes, np.int32)
    for row in range(len(orders)):
        end = offsets[row]
        size = _grow(tables, weights, found, orders[row], stream, tree, waiting)
        if end + size > len(nodes):
            nodes = grown(nodes, end + size)
        write_preorder(tables, tree, waiting, nodes[end : end + size])
        offsets[row + 1] = end + size
    return nodes[: offsets[-1]], offsets


@helper
def _grow(
    tables: Tables,
    weights: FloatArray,
    found: Extremes,
    order: IntArray,
    stream: Stream,
    tree: IntArray,
    open_: IntArray,
) -> int:
    """Expand open nodes in random order, so that no side is the first to use up the spare nodes."""
    root, method = order[0], order[2]
    goal = found.tallest[order[1], root]
    spare = len(tree) - found.fewest[goal, root]
    if spare < 0:
        return 0
    tree[0, NODE], tree[0, DEPTH], open_[0] = root, 1, 0
    size = n_open = hopes = 1  # a hope is a node from which a branch can reach the goal
    while n_open:
        picked = below(stream, n_open)
        node, n_open = open_[picked], n_open - 1
        open_[picked] = open_[n_open]
        rule, height = tree[node, NODE], goal + 1 - tree[node, DEPTH]
        hopes -= found.tallest[height, rule] == height
        deepest = method == FULL or (method == ONE_FULL_BRANCH and hopes == 0)
        spare += found.fewest[height, rule]
        option = _draw(tables, weights, found, rule, height, spare, deepest, stream)
        spare -= _assess(tables, found, option, height)[0]
        tree[node, NODE], tree[node, FIRST_CHILD] = option, size
        for place in range(tables.first_symbol[option], tables.first_symbol[option + 1]):
            symbol = tables.symbols[place]
            tree[size, NODE], tree[size, DEPTH] = symbol, tree[node, DEPTH] + 1
            hopes += (found.tallest[height - 1, symbol] if symbol >= 0 else 0) == height - 1
            open_[n_open] = size
            n_open += symbol >= 0
            size += 1
    return size


@helper
def _draw(
    tables: Tables,
    weights: FloatArray,
    found: Extremes,
    rule: int,
    height: int,
    room: int,
    deepest: bool,
    stream: Stream,
) -> int:
    """By weight, any option that fits the height and the room, or any that can go deepest."""
    drawn, best, total = 0, 0, 0.0
    for option in range(tables.first_option[rule], tables.first_option[rule + 1]):
        fewest, tallest = _assess(tables, found, option, height)
        merit = tallest if deepest else 0
        if fewest <= room and merit >= best:
            total = weights[option] + (total if merit == best else 0.0)
            best = merit
            if uniform(stream) * total < weights[option]:
                drawn = option
    return drawn
