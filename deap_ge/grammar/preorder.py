"""Trees as rows of nodes in preorder, as `Derivations` holds them."""

import numpy as np

from ..kernels import IntArray, helper, kernel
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


@kernel
def subtree_stats(first_symbol: IntArray, nodes: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """Each node's depth, a root's being 1, and the size and height of its subtree."""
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
