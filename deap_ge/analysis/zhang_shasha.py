"""Zhang and Shasha's tree edit distance, with unit costs, compiled.

The kernel finds the greatest *likeness* of two forests, in which a pair of matched nodes scores 2
if their labels agree and 1 if not. The distance is the number of all nodes less the likeness.
"""

from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..kernels import BoolArray, FloatArray, IntArray, Ragged, helper, kernel

MAX_NODES = 10_000
MAX_STEPS = 2 * 10**10

# More than any likeness. Each keyroot's columns are raised by it over those before, so that
# one row can hold them all and be filled without a branch.
_RISE = 2 * MAX_NODES + 1


class Trees(NamedTuple):
    """A batch of labelled trees in preorder: int32 labels, and each node's number of children."""

    labels: Ragged
    arities: IntArray


class Postorder(NamedTuple):
    """Trees in postorder. A keyroot is a root, or a node that has a sibling before it."""

    labels: IntArray
    sizes: IntArray
    keyroots: BoolArray


class TreePairs:
    """Pairs of rows of a batch of trees, ready to be compared.

    Attributes:
        steps: What each pair costs, at one or two nanoseconds a step.
    """

    def __init__(self, trees: Trees, first: IntArray, second: IntArray) -> None:
        self._offsets = trees.labels.offsets
        if (nodes := trees.labels.lengths.max(initial=0)) > MAX_NODES:
            raise InputError(f"tree distance takes at most {MAX_NODES:,} nodes, not {nodes:,}")
        # Mirroring both trees keeps their distance, and can cut its cost a thousandfold.
        ways = [(way, self._columns(way)) for way in _both_postorders(trees)]
        self._trees, columns = min(ways, key=lambda way: way[1][first] @ way[1][second])
        self.steps = columns[first] * columns[second]
        wider = columns[first] >= columns[second]  # memory grows with the second tree's columns
        self._first, self._second = np.where(wider, first, second), np.where(wider, second, first)

    def distances(self, pairs: slice = slice(None)) -> FloatArray:
        """The distances of these pairs, or of all."""
        if (steps := self.steps[pairs].max(initial=0)) > MAX_STEPS:
            raise InputError(f"two trees need {steps:.0e} steps, and the limit is {MAX_STEPS:.0e}")
        return _distances(self._trees, self._offsets, self._first[pairs], self._second[pairs])

    def _columns(self, trees: Postorder) -> FloatArray:
        totals = np.append(0.0, np.cumsum((trees.sizes + 1) * trees.keyroots))
        return np.diff(totals[self._offsets])


def _both_postorders(trees: Trees) -> list[Postorder]:
    """The trees as they are, and mirrored."""
    labels, offsets = trees.labels.values, trees.labels.offsets
    sizes, earlier_siblings, later_siblings = _shapes(trees.arities)
    node, lengths = np.arange(len(labels)), trees.labels.lengths
    roots = np.isin(node, offsets)
    plain = np.lexsort((-node, node + sizes))
    mirrored = np.repeat(offsets[:-1] + offsets[1:] - 1, lengths) - node
    return [
        Postorder(labels[order], sizes[order], (roots | has_siblings)[order])
        for order, has_siblings in ((plain, earlier_siblings), (mirrored, later_siblings))
    ]


@kernel
def _shapes(arities: IntArray) -> tuple[IntArray, BoolArray, BoolArray]:
    """The size of each node's subtree, and whether it has siblings before it, and after it."""
    sizes = np.empty(len(arities), np.int32)
    earlier, later = np.zeros(len(arities), np.bool_), np.zeros(len(arities), np.bool_)
    for node in range(len(arities) - 1, -1, -1):
        child = node + 1
        for place in range(arities[node]):
            earlier[child], later[child] = place > 0, place < arities[node] - 1
            child += sizes[child]
        sizes[node] = child - node
    return sizes, earlier, later


class Columns(NamedTuple):
    """The nodes under each keyroot of a tree in turn, each run led by a column for no node.

    Attributes:
        node: The column's node; for a leading column, the number of nodes.
        before: The column just before that node's subtree.
        floor: What the column holds for a likeness of 0.
    """

    node: IntArray
    before: IntArray
    floor: IntArray


@kernel
def _distances(
    trees: Postorder, offsets: IntArray, first: IntArray, second: IntArray
) -> FloatArray:
    distances = np.empty(len(first))
    for pair in range(len(first)):
        i, j = offsets[first[pair]], offsets[first[pair] + 1]
        a = Postorder(trees.labels[i:j], trees.sizes[i:j], trees.keyroots[i:j])
        i, j = offsets[second[pair]], offsets[second[pair] + 1]
        b = Postorder(trees.labels[i:j], trees.sizes[i:j], trees.keyroots[i:j])
        distances[pair] = len(a.labels) + len(b.labels)
        if len(a.labels) and len(b.labels):
            distances[pair] -= _likeness(a, b, _columns(b))
    return distances


@kernel
def _columns(tree: Postorder) -> Columns:
    nodes, count = len(tree.sizes), 0
    for root in range(nodes):
        count += (tree.sizes[root] + 1) * tree.keyroots[root]
    node, before = np.empty(count, np.uint32), np.empty(count, np.uint32)
    floor, column = np.empty(count, np.int32), 0
    for root in range(nodes):
        if tree.keyroots[root]:
            node[column], before[column], floor[column] = nodes, column, root * _RISE
            column += 1
            for y in range(root - tree.sizes[root] + 1, root + 1):
                node[column], before[column] = y, column - tree.sizes[y]
                floor[column] = root * _RISE
                column += 1
    return Columns(node, before, floor)  # type: ignore[arg-type]


@kernel
def _likeness(a: Postorder, b: Postorder, columns: Columns) -> int:
    top = most = 0
    for x in range(len(a.sizes)):
        top += a.sizes[x] == 1
        most = max(most, top)
        top -= a.keyroots[x]
    subtrees = np.zeros((len(a.sizes), len(b.sizes) + 1), np.int16)
    row = np.empty(len(columns.node), np.int32)
    saved = np.empty((most, len(row)), np.int32)  # the row before each subtree that is still open
    for root in range(len(a.sizes)):
        if not a.keyroots[root]:
            continue
        _copy(columns.floor, row)
        top = -1
        for x in range(root - a.sizes[root] + 1, root + 1):
            if a.sizes[x] == 1:
                top += 1
                _copy(row, saved[top])
            if top == 0:
                _add_tree(row, columns, subtrees[x], a.labels[x], b.labels)
            else:
                _add_forest(row, columns, subtrees[x], saved[top])
            top -= a.keyroots[x]
    return int(subtrees[-1, -2])


@helper
def _copy(source: IntArray, target: IntArray) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@helper
def _add_forest(row: IntArray, columns: Columns, subtrees: IntArray, before: IntArray) -> None:
    """Add a node that has another subtree before its own."""
    best = np.int32(0)
    for c in range(len(row)):
        matched = np.int32(before[columns.before[c]] + subtrees[columns.node[c]])
        best = row[c] = max(best, max(row[c], matched))


@helper
def _add_tree(
    row: IntArray, columns: Columns, subtrees: IntArray, label: int, labels: IntArray
) -> None:
    """Add a node whose subtree is the whole forest, and note its likeness to each subtree."""
    best = diagonal = 0
    for c in range(len(row)):
        y, floor, above = columns.node[c], columns.floor[c], row[c]
        if y < len(labels) and columns.node[columns.before[c]] == len(labels):
            best = max(best, max(above, diagonal + 1 + (label == labels[y])))
            subtrees[y] = best - floor
        else:
            best = max(best, max(above, floor + subtrees[y]))
        row[c], diagonal = best, above
