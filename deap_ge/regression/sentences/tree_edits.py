"""Single edits of derivation trees, which keep to any grammar."""

from collections.abc import Iterator

import numpy as np

from ...kernels import IntArray, Ragged, derive_seed
from ...mappers import Mapper
from .numerals import options_of, symbols_of

_FILLERS = 64  # small trees of each rule, for the places that an edit opens
_CHAIN = 3  # the most options such as `<e> ::= <t>` that may lead to a subtree that is kept

Subtree = tuple[int, list[int]]  # its rule and its nodes


def edited(mapper: Mapper, trees: Ragged, count: int, seed: int) -> Ragged:
    """So many random edits of these trees. Unlike a mutation, each keeps what is below its node.

    The node takes another option, with the old node or else its children among the new children;
    or one of its descendants takes its place.
    """
    editor, stats = _Editor(mapper, seed), mapper.subtree_stats(trees)
    nodes, rules, sizes = trees.values.tolist(), stats.rules.tolist(), stats.sizes.tolist()
    choices = np.append(np.diff(mapper.grammar.tables.first_option), 0)
    choices[mapper.grammar.n_written :] = 0  # the digits of a range are left to the fit
    points = np.flatnonzero(choices[stats.rules] > 1)
    points = editor.rng.choice(points, count) if len(points) else points
    rows, children = trees.offsets.searchsorted(points, "right") - 1, []

    def subtree(at: int) -> Subtree:
        return rules[at], nodes[at : at + sizes[at]]

    def below(at: int) -> Iterator[int]:
        child = at + 1
        while child < at + sizes[at]:
            yield child
            child += sizes[child]

    for at, row, kind in zip(points.tolist(), rows, editor.rng.random(len(rows)), strict=True):
        alike = [i for i in range(at + 1, at + sizes[at]) if rules[i] == rules[at]]
        if kind < 0.2 and alike:
            new = subtree(alike[editor.rng.integers(len(alike))])[1]
        else:
            kept = [at] if kind > 0.5 else [i for i in below(at) if rules[i] >= 0]
            new = editor.around(rules[at], [*map(subtree, kept)])
        start, stop = trees.offsets[row : row + 2]
        children.append(nodes[start:at] + new + nodes[at + sizes[at] : stop])
    return Ragged.from_rows(children, np.int32)


class _Editor:
    def __init__(self, mapper: Mapper, seed: int) -> None:
        self._mapper, self._grammar, self._seed = mapper, mapper.grammar, seed
        self.rng, self._fillers = np.random.default_rng(seed), dict[int, Ragged]()

    def around(self, rule: int, kept: list[Subtree]) -> list[int]:
        """A random option of a rule, with as many of these subtrees below it as have a place."""
        options = options_of(self._grammar, rule)
        option = options[self.rng.integers(len(options))]
        symbols = [symbol for _, symbol in symbols_of(self._grammar, option)]
        parts = {i: [symbol] for i, symbol in enumerate(symbols) if symbol < 0}
        order = range(len(symbols))[:: 1 if len(kept) > 1 or self.rng.random() < 0.5 else -1]
        for subtree in kept:
            for i in order:
                if i not in parts and (nodes := self._leading_to(symbols[i], subtree, _CHAIN)):
                    parts[i] = nodes
                    break
        return [
            option,
            *(n for i, s in enumerate(symbols) for n in parts.get(i) or self._filler(s)),
        ]

    def _leading_to(self, rule: int, subtree: Subtree, steps: int) -> list[int] | None:
        if rule == subtree[0]:
            return subtree[1]
        first = int(self._grammar.tables.first_option[rule])
        for option, (symbols, _) in enumerate(self._grammar.rules[rule] if steps else (), first):
            is_link = len(symbols) == 1 and symbols[0] >= 0
            if is_link and (nodes := self._leading_to(symbols[0], subtree, steps - 1)):
                return [option, *nodes]
        return None

    def _filler(self, rule: int) -> list[int]:
        if rule not in self._fillers:
            heights: IntArray = self._grammar.heights[rule] + np.arange(_FILLERS) % 3 // 2
            seed = derive_seed(self._seed, rule)
            self._fillers[rule] = self._mapper.grow(np.full(_FILLERS, rule), heights, seed)
        return list(self._fillers[rule][int(self.rng.integers(_FILLERS))].tolist())
