"""Trees as rows of nodes in preorder, as `Derivations` holds them."""

from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..kernels import IntArray, Ragged, helper, kernel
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
    tables, nodes = grammar.tables, checked_trees(grammar, trees).values
    rules = np.append(tables.option_rule, np.int32(-1))[np.maximum(nodes, -1)]
    return SubtreeStats(rules, *_measure(tables.first_symbol, nodes))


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
def _measure(first_symbol: IntArray, nodes: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    depths = np.empty(len(nodes), np.int32)
    sizes, heights = np.empty(len(nodes), np.int32), np.empty(len(nodes), np.int32)
    for i in range(len(nodes) - 1, -1, -1):
        depths[i], sizes[i], heights[i] = 1, 1, 0
        if nodes[i] >= 0:
            for _ in range(first_symbol[nodes[i] + 1] - first_symbol[nodes[i]]):
                child = i + sizes[i]
                sizes[i] += sizes[child]
                heights[i] = max(heights[i], heights[child] + 1)
    for i in range(len(nodes)):
        child = i + 1
        while child < i + sizes[i]:
            depths[child] = depths[i] + 1
            child += sizes[child]
    return depths, sizes, heights
