"""Many derivation trees in one array, cut and put together a whole batch at a time."""

import numpy as np

from ..grammar import Grammar
from ..grammar.preorder import subtree_stats
from ..kernels import FloatArray, IntArray, Ragged, natural
from ..kernels.jit import lean_kernel

_MIXER = np.uint64(0x9E3779B97F4A7C15)

Spans = IntArray
"""Stretches of an array of nodes. The last axis has a start and a stop."""


class Forest:
    """Trees, with the rule of each node (−1 for a terminal) and the span of its subtree."""

    def __init__(self, grammar: Grammar, trees: Ragged) -> None:
        stats, places = subtree_stats(grammar, trees), np.arange(len(trees.values))
        self.trees, self.rules = trees, stats.rules.astype(np.int64)
        self.subtrees: Spans = np.column_stack([places, places + stats.sizes])
        self.spans: Spans = np.column_stack([trees.offsets[:-1], trees.offsets[1:]])
        self._inner = np.flatnonzero(self.rules >= 0)
        self._by_rule = np.sort(self.rules[self._inner] * len(places) + self._inner)

    def any_node(self, within: Spans, rng: np.random.Generator) -> IntArray:
        """A non-terminal in each span."""
        low, high = _ranks(self._inner, within.T)
        nodes: IntArray = self._inner[rng.integers(low, high)]
        return nodes

    def node_of(self, rules: IntArray, within: Spans, rng: np.random.Generator) -> IntArray:
        """A node of each rule in each span, or −1 if there is none."""
        low, high = _ranks(self._by_rule, rules * len(self.rules) + within.T)
        drawn = self._by_rule.take(rng.integers(low, np.maximum(high, low + 1)), mode="clip")
        return np.where(low < high, drawn % len(self.rules), -1)

    def children(self, nodes: IntArray, width: int) -> IntArray:
        """A row with the children of each node, filled up with −1."""
        found, child = np.empty((len(nodes), width), np.int64), nodes + 1
        stops = self.subtrees[nodes, 1]
        for place in range(width):
            found[:, place] = np.where(child < stops, child, -1)
            child = self.subtrees[np.minimum(child, len(self.rules) - 1), 1]
        return found


class RouletteWheel:
    """Draws an item of a rule, by weight. The items are in the order of their rules."""

    def __init__(self, rules: IntArray, weights: FloatArray) -> None:
        self._bounds = _ordinals(np.cumsum(weights / np.bincount(rules, weights)[rules]))

    def draw(self, rules: IntArray, rng: np.random.Generator) -> IntArray:
        """One for each of these rules."""
        return _ranks(self._bounds, _ordinals(rules + rng.uniform(1e-9, 1 - 1e-9, rules.shape)))


def _ordinals(positive: FloatArray) -> IntArray:
    """Integers in the same order as some doubles: their bits."""
    return positive.view(np.int64)


def _ranks(ordered: IntArray, values: IntArray) -> IntArray:
    """`ordered.searchsorted(values)`, and several times as fast on values in no order."""
    ranks = np.zeros(values.shape, np.int64)
    _bisect(ordered, values.ravel(), ranks.ravel())
    return ranks


@lean_kernel
def _bisect(ordered: IntArray, values: IntArray, ranks: IntArray) -> None:
    """All searches take each step together, so none waits for memory or for a branch."""
    left = len(ordered)
    while left:
        step = (left + 1) >> 1
        for i in range(len(values)):
            ranks[i] += step * (ordered[natural(ranks[i] + step - 1)] < values[i])
        left -= step


def assembled(nodes: IntArray, pieces: Spans) -> Ragged:
    """A tree for each row of pieces, made of those stretches of the nodes."""
    pieces, offsets = np.ascontiguousarray(pieces), np.zeros(len(pieces) + 1, np.int64)
    values = np.empty((pieces[..., 1] - pieces[..., 0]).sum(), nodes.dtype)
    _assemble(nodes, pieces, values, offsets)
    return Ragged(values, offsets)


@lean_kernel
def _assemble(nodes: IntArray, pieces: Spans, values: IntArray, offsets: IntArray) -> None:
    end = 0
    for row in range(len(pieces)):
        for piece in range(pieces.shape[1]):
            at = pieces[row, piece, 0]
            while at < pieces[row, piece, 1]:
                values[natural(end)] = nodes[natural(at)]
                at, end = at + 1, end + 1
        offsets[row + 1] = end


def primitive_counts(trees: Ragged) -> IntArray:
    """The size of each program: its primitives, variables and constants."""
    return sizes_and_keys(trees)[0]


def sizes_and_keys(trees: Ragged) -> tuple[IntArray, IntArray]:
    """The size of each program, and a hash of its tree."""
    sizes, keys = np.empty((2, len(trees)), np.int64)
    _summarise(trees.values, trees.offsets, sizes, keys)
    return sizes, keys


@lean_kernel
def _summarise(nodes: IntArray, offsets: IntArray, sizes: IntArray, keys: IntArray) -> None:
    for row in range(len(sizes)):
        size, key, at = 0, np.uint64(0), offsets[row]
        while at < offsets[row + 1]:
            node, at = nodes[natural(at)], at + 1
            size, key = size + (node >= 0), (key + np.uint64(node)) * _MIXER
        sizes[row], keys[row] = size, key
