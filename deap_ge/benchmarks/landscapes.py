"""K-landscapes (Vanneschi, Castelli and Manzoni): binary trees of tunable difficulty."""

from collections.abc import Collection

import numpy as np

from ..errors import require_at_least
from ..grammar import Derivations, Grammar
from ..kernels import FloatArray, IntArray, helper, kernel
from .base import Benchmark, paper_grammar
from .java_random import java_doubles

MAX_K = 300  # values can grow fourfold a level, and must stay finite

_SYMBOLS = ("t0", "t1", "t2", "t3", "n0", "n1")
_LEAVES = 4
_BLANK, _UNKNOWN = -1, -2


class KLandscapes(Benchmark):
    """1 − a tree's value / the optimum. A node's value depends on the `k` levels below it.

    Attributes:
        optimum: The best value among full trees of depth up to k + 1 with one symbol a level.
    """

    compiled = True

    def __init__(self, k: int = 3) -> None:
        require_at_least("k", k, 0, MAX_K)
        self.k, self.name, self.grammar = int(k), f"klandscapes{k}", paper_grammar("klandscapes")
        drawn = java_doubles(3 * len(_SYMBOLS))
        self._values = 2 * drawn[: len(_SYMBOLS)] - 1
        self._links = 1 + drawn[len(_SYMBOLS) :].reshape(2, len(_SYMBOLS))
        self.optimum = self._find_optimum()

    def _find_optimum(self) -> float:
        # Links are positive, so the best tree with a given root stands on the best subtrees.
        tops = self._values[:_LEAVES]
        links, best = self._links[:, :_LEAVES], float(tops.max())
        optimum = best / (1 + abs(self.k - 1))
        for depth in range(2, self.k + 2):
            child = (links * tops).max(axis=1)
            tops, links = self._values[_LEAVES:] + child + child, self._links[:, _LEAVES:]
            best = max(best, float(tops.max()))
            optimum = max(optimum, best / (1 + abs(self.k - depth)))
        return optimum

    def vocabulary(self, grammar: Grammar) -> Collection[str]:
        return _SYMBOLS

    def evaluate(self, phenotypes: Derivations) -> FloatArray:
        symbols = [
            _SYMBOLS.index(token) if token in _SYMBOLS else _UNKNOWN if token.strip() else _BLANK
            for token in phenotypes.grammar.terminals
        ]
        tokens = phenotypes.tokens
        values = _tree_values(
            np.array(symbols)[tokens.values], tokens.offsets, self._values, self._links, self.k
        )
        return 1 - values[:, None] / self.optimum


@kernel
def _tree_values(
    symbols: IntArray, offsets: IntArray, values: FloatArray, links: FloatArray, k: int
) -> FloatArray:
    longest = 0
    for row in range(len(offsets) - 1):
        longest = max(longest, offsets[row + 1] - offsets[row])
    gains, subtrees = np.empty((longest, k + 1)), np.empty((longest, 2), np.int64)
    results = np.empty(len(offsets) - 1)
    for row in range(len(results)):
        tree = symbols[offsets[row] : offsets[row + 1]]
        results[row] = _tree_value(tree, values, links, gains, subtrees)
    return results


@helper
def _tree_value(
    tree: IntArray, values: FloatArray, links: FloatArray, gains: FloatArray, subtrees: IntArray
) -> float:
    """Read backwards, with each finished subtree's root and depth, and its g(root, 0 … k)."""
    k, top, best = gains.shape[1] - 1, -1, -np.inf
    for i in range(len(tree) - 1, -1, -1):
        symbol, depth = tree[i], 1
        if symbol == _BLANK:
            continue
        if symbol == _UNKNOWN or (symbol >= _LEAVES and top < 1):
            return np.nan
        if symbol < _LEAVES:
            top += 1
            for j in range(1, k + 1):
                gains[top, j] = values[symbol]
        else:
            top -= 1
            left = links[symbol - _LEAVES, subtrees[top + 1, 0]]
            right = links[symbol - _LEAVES, subtrees[top, 0]]
            for j in range(k, 0, -1):
                below = values[symbol] + left * gains[top + 1, j - 1]
                gains[top, j] = below + right * gains[top, j - 1]
            depth += max(subtrees[top, 1], subtrees[top + 1, 1])
        gains[top, 0], subtrees[top, 0], subtrees[top, 1] = values[symbol], symbol, depth
        best = max(best, gains[top, k])
    return float(best / (1 + abs(k - subtrees[0, 1]))) if top == 0 else np.nan
