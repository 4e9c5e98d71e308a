"""Subtree crossover and mutation, for any mapper that has an inverse."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...contracts import Crossover, Mutation, Population
from ...errors import require_at_least
from ...grammar.growth import GROW, grow_trees
from ...grammar.preorder import subtree_stats
from ...kernels import IntArray, Ragged, below, derive_seed, helper, kernel, new_stream
from ...kernels.splicing import draw_positions, either, end_to_end, swap_stretches, thirds
from ..base import Mapper
from ..choices import encode, require_inverse
from .initialisers import depth_limit

_TRIES = 16


@dataclass(frozen=True)
class SubtreeCrossover(Crossover):
    """Swap two subtrees of one non-terminal, chosen so that both children keep the depth limit.

    A child that the mapper's genotypes cannot hold is a copy of its parent, as are both if either
    parent is invalid.
    """

    def __post_init__(self) -> None:
        require_inverse(self.representation)

    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Any:
        mapper, tables = self.representation, self.representation.grammar.tables
        genotypes = parents.genotypes.take(np.concatenate((first, second)))
        trees = mapper.express(genotypes).nodes
        depths, sizes, heights = subtree_stats(tables.first_symbol, trees.values)
        rules = np.append(tables.option_rule, np.int32(-1))[np.maximum(trees.values, -1)]
        points = _match(trees.offsets, rules, depth_limit(mapper) - depths, heights, seed)
        found = points >= 0
        starts = np.where(found, points - trees.offsets[:-1], 0)
        stops = starts + np.append(sizes, 0)[points]
        return _children(mapper, swap_stretches(trees, (starts, stops)), genotypes, seed)


@dataclass(frozen=True)
class SubtreeMutation(Mutation):
    """Grow the subtree of a random non-terminal anew, within the mapper's depth limit.

    A child that the mapper's genotypes cannot hold is a copy of its parent. An invalid parent
    gets a whole new tree.

    Attributes:
        headroom: How many levels higher than its rule's lowest tree the new subtree may be.
    """

    headroom: int = 3

    def __post_init__(self) -> None:
        require_inverse(self.representation)
        require_at_least("headroom", self.headroom, 0, 1000)

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Any:
        mapper, grammar = self.representation, self.representation.grammar
        genotypes = parents.genotypes.take(rows)
        trees = mapper.express(genotypes).nodes
        depths, sizes, _ = subtree_stats(grammar.tables.first_symbol, trees.values)
        points = draw_positions(trees, trees.values >= 0, None, np.random.default_rng(seed))

        valid = trees.lengths > 0
        roots, starts, stops, above = np.zeros((4, len(rows)), np.int64)
        roots[valid] = grammar.tables.option_rule[trees.values[points]]
        starts[valid] = points - trees.offsets[:-1][valid]
        stops[valid] = starts[valid] + sizes[points]
        above[valid] = depths[points] - 1
        wanted = np.array(grammar.heights)[roots] + self.headroom
        heights = np.minimum(wanted, depth_limit(mapper) - 1 - above)

        orders = roots, heights, np.full(len(rows), GROW)
        new = grow_trees(grammar, *orders, mapper.node_cap(), derive_seed(seed, "subtrees"))
        before, old, after = thirds(trees, (starts, stops))
        children = end_to_end(before, either(new.lengths > 0, new, old), after)
        return _children(mapper, children, genotypes, seed)


def _children(mapper: Mapper, trees: Ragged, parents: Any, seed: int) -> Any:
    genotypes, fits = encode(mapper, trees, derive_seed(seed, "encode"))
    return either(fits, genotypes, parents)


@kernel
def _match(
    offsets: IntArray, rules: IntArray, room: IntArray, heights: IntArray, seed: int
) -> IntArray:
    """A node in each tree of the first half, and its match in the second; −1 where none is found.

    `rules` is −1 for a terminal, and `room` is the height that a node's subtree may have.
    """
    stream = new_stream(seed)
    pairs = (len(offsets) - 1) // 2
    points = np.empty(2 * pairs, np.int64)
    for one in range(pairs):
        other = pairs + one
        points[one] = points[other] = -1
        root, size = offsets[one], offsets[one + 1] - offsets[one]
        for _ in range(_TRIES if size else 0):
            node = root + below(stream, size)
            while rules[node] < 0:
                node = root + below(stream, size)
            matches = 0
            # To swap the two roots would change nothing.
            for match in range(offsets[other] + (node == root), offsets[other + 1]):
                if rules[match] == rules[node] and _both_fit(room, heights, node, match):
                    matches += 1
                    if below(stream, matches) == 0:
                        points[one], points[other] = node, match
            if matches:
                break
    return points


@helper
def _both_fit(room: IntArray, heights: IntArray, one: int, other: int) -> bool:
    return bool(heights[one] <= room[other] and heights[other] <= room[one])
