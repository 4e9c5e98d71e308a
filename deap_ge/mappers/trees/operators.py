"""Subtree crossover and mutation, for any mapper that has an inverse."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...contracts import Crossover, Mutation, Population
from ...errors import require_at_least
from ...grammar import Derivations
from ...grammar.preorder import SubtreeStats
from ...kernels import (
    IntArray,
    Ragged,
    Stream,
    below,
    derive_seed,
    helper,
    kernel,
    natural,
    new_stream,
)
from ..base import Mapper, require_inverse
from ..rows import draw_within

_TRIES = 16


@dataclass(frozen=True)
class SubtreeCrossover(Crossover):
    """Swap two subtrees of one non-terminal, chosen so that both children keep the depth limit.

    A child that the mapper's genotypes cannot hold is a copy of its parent, as are both if either
    parent is invalid.
    """

    needs = Mapper

    def __post_init__(self) -> None:
        super().__post_init__()
        require_inverse(self.representation)

    @property
    def _has_drafts(self) -> bool:
        return bool(self.representation._holds_any_tree)

    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Any:
        children, rows = self._draft(parents, first, second, seed), np.concatenate((first, second))
        return self.representation._encode_children(children, seed, self._genotypes(parents), rows)

    def _draft(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Ragged:
        mapper: Mapper = self.representation
        trees = mapper._trees_of(parents, self._genotypes(parents))
        rows = np.concatenate((first, second))
        cuts = _match(trees.nodes.spans(rows), trees._stats, mapper.depth_limit, seed)
        return trees.nodes.swap(rows, cuts)


@dataclass(frozen=True)
class SubtreeMutation(Mutation):
    """Grow the subtree of a random non-terminal anew, within the mapper's depth limit.

    A child that the mapper's genotypes cannot hold is a copy of its parent. An invalid parent
    gets a whole new tree.

    Attributes:
        headroom: How many levels higher than its rule's lowest tree the new subtree may be.
    """

    headroom: int = 3

    needs = Mapper

    def __post_init__(self) -> None:
        super().__post_init__()
        require_inverse(self.representation)
        require_at_least("headroom", self.headroom, 0, 1000)

    @property
    def _has_drafts(self) -> bool:
        return bool(self.representation._holds_any_tree)

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Any:
        mapper: Mapper = self.representation
        genotypes = self._genotypes(parents)
        trees = mapper._trees_of(parents, genotypes)
        spans = trees.nodes.spans(rows)
        # The paper preset's results rest on NumPy's draws, which cost more than a draft's.
        points = spans[:, 0].copy()
        points[spans[:, 0] < spans[:, 1]] = draw_within(
            spans, trees.nodes.values >= 0, np.random.default_rng(seed)
        )
        children = self._regrown(trees, rows, spans, points, seed)
        return mapper._encode_children(children, seed, genotypes, rows)

    def _draft(self, parents: Population, rows: IntArray, seed: int) -> Ragged:
        trees = self.representation._trees_of(parents, self._genotypes(parents))
        spans = trees.nodes.spans(rows)
        return self._regrown(trees, rows, spans, _points(trees.nodes.values, spans, seed), seed)

    def _regrown(
        self, trees: Derivations, rows: IntArray, spans: IntArray, points: IntArray, seed: int
    ) -> Ragged:
        mapper: Mapper = self.representation
        highest = np.array([height + self.headroom for height in mapper.grammar.heights], np.int64)
        cuts, rules, heights = _sites(spans, points, trees._stats, highest, mapper.depth_limit)
        new = mapper.grow(rules, heights, derive_seed(seed, "subtrees"))
        cuts[:, 1] = np.where(new.lengths, cuts[:, 1], points)
        return trees.nodes.splice(rows, cuts, new, new.spans(np.arange(len(rows))))


@kernel
def _match(spans: IntArray, stats: SubtreeStats, depth_limit: int, seed: int) -> IntArray:
    """The start and stop of a subtree in each tree of the first half, and of its match in the
    second. Both are empty where none is found.
    """
    stream, pairs, cuts = new_stream(seed), len(spans) // 2, np.empty((len(spans), 2), np.int64)
    for one in range(pairs):
        other = pairs + one
        root, stop = spans[one, 0], spans[one, 1]
        cuts[one, 0] = cuts[one, 1] = root
        cuts[other, 0] = cuts[other, 1] = spans[other, 0]
        for _ in range(_TRIES if stop > root else 0):
            node = _non_terminal(stats.rules, root, stop, stream)
            matches, found = 0, 0
            # To swap the two roots would change nothing.
            for match in range(spans[other, 0] + (node == root), spans[other, 1]):
                if _can_swap(stats, depth_limit, natural(node), natural(match)):
                    matches += 1
                    found = match if below(stream, matches) == 0 else found
            if matches:
                cuts[one, 0], cuts[one, 1] = node, node + stats.sizes[node]
                cuts[other, 0], cuts[other, 1] = found, found + stats.sizes[found]
                break
    return cuts


@kernel
def _points(nodes: IntArray, spans: IntArray, seed: int) -> IntArray:
    """A random non-terminal of each tree that has any."""
    stream, points = new_stream(seed), np.empty(len(spans), np.int64)
    for row in range(len(spans)):
        start, stop = spans[row, 0], spans[row, 1]
        points[row] = _non_terminal(nodes, start, stop, stream) if stop > start else start
    return points


@kernel
def _sites(
    spans: IntArray, points: IntArray, stats: SubtreeStats, highest: IntArray, depth_limit: int
) -> tuple[IntArray, IntArray, IntArray]:
    """The subtree at each point, its rule, and how high a new one may be; the root's if no tree."""
    cuts = np.empty((len(spans), 2), np.int64)
    rules, heights = np.empty(len(spans), np.int64), np.empty(len(spans), np.int64)
    for row in range(len(spans)):
        point, rule, size, depth = points[row], 0, 0, 1
        if spans[row, 0] < spans[row, 1]:
            rule, size, depth = stats.rules[point], stats.sizes[point], stats.depths[point]
        cuts[row, 0], cuts[row, 1] = point, point + size
        rules[row], heights[row] = rule, min(highest[rule], depth_limit - depth)
    return cuts, rules, heights


@helper
def _non_terminal(nodes: IntArray, start: int, stop: int, stream: Stream) -> int:
    node = start + below(stream, stop - start)
    while nodes[node] < 0:
        node = start + below(stream, stop - start)
    return node


@helper
def _can_swap(stats: SubtreeStats, depth_limit: int, one: int, other: int) -> bool:
    return bool(
        (stats.rules[one] == stats.rules[other])
        & (stats.depths[other] + stats.heights[one] <= depth_limit)
        & (stats.depths[one] + stats.heights[other] <= depth_limit)
    )
