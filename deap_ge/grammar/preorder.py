"""Trees as rows of nodes in preorder, as `Derivations` holds them."""

from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..kernels import IntArray, Ragged, helper, kernel, natural
from .model import Grammar
from .rules import Tables

# The columns of a tree under construction. A node's children are neighbouring rows.
NODE, FIRST_CHILD, DEPTH = 0, 1, 2


@helper
def write_preorder(tables: Tables, tree: IntArray, pending: IntArray, nodes: IntArray) -> None:
    """Fill `nodes` from a finished tree of as many rows. `pending` is room for a stack."""
    pending[0], top = 0, 1
    for i in range(len(nodes)):
        top -= 1
        node = pending[top]
        option = nodes[i] = tree[node, NODE]
        if option >= 0:
            arity = tables.first_symbol[option + 1] - tables.first_symbol[option]
            for child in range(arity - 1, -1, -1):
                pending[top] = tree[node, FIRST_CHILD] + child
                top += 1


class SubtreeStats(NamedTuple):
    """For each node of a batch: its rule or −1, its depth, and its subtree's size and height."""

    rules: IntArray
    depths: IntArray
    sizes: IntArray
    heights: IntArray


def checked_trees(grammar: Grammar, trees: Ragged, from_start: bool = False) -> Ragged:
    """The batch as kernels take it, if each row is empty or is one whole tree of the grammar."""
    trees = Ragged.checked(trees, np.int32, "derivation trees")
    row = _first_broken(grammar.tables, trees.values, trees.offsets, from_start)
    if row >= 0:
        root = f" from {grammar.names[0]}" if from_start else ""
        raise InputError(
            f"the nodes {trees[row].tolist()!r:.80} are not a tree of this grammar{root}: list "
            "the options taken and `~index` of each terminal, parents first and from the left"
        )
    return trees


def subtree_stats(grammar: Grammar, trees: Ragged) -> SubtreeStats:
    """What operators on trees need to know of each node."""
    return stats_of_sound(grammar, checked_trees(grammar, trees))


def stats_of_sound(grammar: Grammar, trees: Ragged) -> SubtreeStats:
    """`subtree_stats` of trees that a kernel has made or checked."""
    stats = np.empty((4, len(trees.values)), np.int32)
    _measure(grammar.tables, trees.values, stats)
    return SubtreeStats(*stats)


@kernel
def _first_broken(tables: Tables, nodes: IntArray, offsets: IntArray, from_start: bool) -> int:
    """The first row that is not a tree, or −1."""
    expected = np.empty(len(nodes) + 1, np.int32)
    for row in range(len(offsets) - 1):
        start, stop, top = offsets[row], offsets[row + 1], 0
        for i in range(start, stop):
            node = nodes[i]
            if node >= len(tables.option_rule):
                return row
            symbol = tables.option_rule[node] if node >= 0 else node
            if i > start:
                top -= 1
                if top < 0 or symbol != expected[top]:
                    return row
            elif symbol < 0 or (from_start and symbol != 0):
                return row
            if node >= 0:
                first, last = tables.first_symbol[node], tables.first_symbol[node + 1] - 1
                if top + last - first >= stop - i - 1:  # more symbols than nodes to come
                    return row
                for place in range(last, first - 1, -1):
                    expected[top] = tables.symbols[place]
                    top += 1
        if top:
            return row
    return -1


@kernel
def _measure(tables: Tables, nodes: IntArray, stats: IntArray) -> None:
    rules, depths, sizes, heights = stats[0], stats[1], stats[2], stats[3]
    for back in range(len(nodes)):
        i = natural(len(nodes) - 1 - back)
        rule, size, height = -1, 1, 0
        if nodes[i] >= 0:
            option = natural(nodes[i])
            rule = tables.option_rule[option]
            for _ in range(tables.first_symbol[option + 1] - tables.first_symbol[option]):
                child = natural(i + size)
                size, height = size + sizes[child], max(height, heights[child] + 1)
        rules[i], depths[i], sizes[i], heights[i] = rule, 0, size, height
    # A node lies one deeper than the last, less the subtrees that have ended just before it.
    depth = 0
    for i in range(len(nodes)):
        depth += 1 - depths[i]
        depths[i] = depth
        stop = natural(i + sizes[i])
        if stop < len(nodes):
            depths[stop] += 1
