"""Subtree crossover and mutation, for any mapper that has an inverse."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...contracts import Crossover, Mutation, Population
from ...errors import require_at_least
from ...grammar.preorder import SubtreeStats, stats_of_sound
from ...kernels import IntArray, below, derive_seed, helper, kernel, natural, new_stream
from ..base import Mapper, require_inverse
from ..rows import draw_positions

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

    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Any:
        mapper: Mapper = self.representation
        genotypes, rows = self._genotypes(parents), np.concatenate((first, second))
        trees = mapper._trees_of(parents, genotypes, rows)
        stats = stats_of_sound(mapper.grammar, trees)
        cuts = _match(trees.offsets, stats, mapper.depth_limit, seed)
        children = trees.swap(np.arange(len(rows)), cuts)
        return mapper._encode_children(children, seed, genotypes, rows)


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

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Any:
        mapper: Mapper = self.representation
        grammar, genotypes = mapper.grammar, self._genotypes(parents)
        trees = mapper._trees_of(parents, genotypes, rows)
        stats = stats_of_sound(grammar, trees)
        points = draw_positions(trees, stats.rules >= 0, None, np.random.default_rng(seed))

        valid, cuts = trees.lengths > 0, trees.offsets[:-1, None].repeat(2, axis=1)
        rules, room = np.zeros(len(rows), np.int64), np.full(len(rows), mapper.depth_limit - 1)
        rules[valid], room[valid] = stats.rules[points], mapper.depth_limit - stats.depths[points]
        heights = np.minimum(np.array(grammar.heights)[rules] + self.headroom, room)
        new = mapper.grow(rules, heights, derive_seed(seed, "subtrees"))

        cuts[valid, 0] = points
        cuts[valid, 1] = points + stats.sizes[points] * (new.lengths[valid] > 0)
        each = np.arange(len(rows))
        children = trees.splice(each, cuts, new, new.spans(each))
        return mapper._encode_children(children, seed, genotypes, rows)


@kernel
def _match(offsets: IntArray, stats: SubtreeStats, depth_limit: int, seed: int) -> IntArray:
    """The start and stop of a subtree in each tree of the first half, and of its match in the
    second. Both are empty where none is found.
    """
    stream, rules = new_stream(seed), stats.rules
    pairs = (len(offsets) - 1) // 2
    cuts = np.empty((2 * pairs, 2), np.int64)
    for one in range(pairs):
        other = pairs + one
        root, size = offsets[one], offsets[one + 1] - offsets[one]
        cuts[one, 0] = cuts[one, 1] = root
        cuts[other, 0] = cuts[other, 1] = offsets[other]
        for _ in range(_TRIES if size else 0):
            node = root + below(stream, size)
            while rules[node] < 0:
                node = root + below(stream, size)
            matches, found = 0, 0
            # To swap the two roots would change nothing.
            for match in range(offsets[other] + (node == root), offsets[other + 1]):
                if _can_swap(stats, depth_limit, natural(node), natural(match)):
                    matches += 1
                    found = match if below(stream, matches) == 0 else found
            if matches:
                cuts[one, 0], cuts[one, 1] = node, node + stats.sizes[node]
                cuts[other, 0], cuts[other, 1] = found, found + stats.sizes[found]
                break
    return cuts


@helper
def _can_swap(stats: SubtreeStats, depth_limit: int, one: int, other: int) -> bool:
    return bool(
        (stats.rules[one] == stats.rules[other])
        & (stats.depths[other] + stats.heights[one] <= depth_limit)
        & (stats.depths[one] + stats.heights[other] <= depth_limit)
    )
