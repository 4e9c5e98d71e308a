"""Short sentences of a grammar that between them use every option."""

from collections import deque

import numpy as np

from ...grammar import Derivations, Grammar
from ...kernels import Ragged

# Far above a grammar of formulas, and low enough that any other grammar is passed over quickly.
_MAX_NODES = 1_000
_MAX_TOTAL = 2_000_000


def witnesses(grammar: Grammar) -> Derivations:
    """For each option that can be reached, a sentence with it in which all else is shortest."""
    first_option = grammar.tables.first_option.tolist()
    lowest = lowest_trees(grammar)
    rows: list[list[int]] = []
    total, reached = 0, {0}
    places: deque[tuple[int, list[int], list[int]]] = deque([(0, [], [])])
    while places and total < _MAX_TOTAL:
        rule, before, after = places.popleft()
        for number, option in enumerate(grammar.rules[rule], first_option[rule]):
            parts = _children(option.symbols, lowest, _MAX_NODES - len(before) - len(after))
            if parts is None or total >= _MAX_TOTAL:
                continue
            rows.append([*before, number, *_joined(parts), *after])
            total += len(rows[-1])
            for i, symbol in enumerate(option.symbols):
                if symbol >= 0 and symbol not in reached:
                    reached.add(symbol)
                    left, right = _joined(parts[:i]), _joined(parts[i + 1 :])
                    places.append((symbol, [*before, number, *left], [*right, *after]))
    return Derivations(grammar, Ragged.from_rows(rows, np.int32), check=False)


def lowest_trees(grammar: Grammar) -> dict[int, list[int]]:
    """The nodes of each rule's first lowest tree, unless there are too many."""
    first_option, heights = grammar.tables.first_option, grammar.tables.option_height
    lowest: dict[int, list[int]] = {}
    for rule in np.argsort(grammar.heights, kind="stable").tolist():
        choice = int(heights[first_option[rule] : first_option[rule + 1]].argmin())
        parts = _children(grammar.rules[rule][choice].symbols, lowest, _MAX_NODES)
        if parts is not None:
            lowest[rule] = [int(first_option[rule]) + choice, *_joined(parts)]
    return lowest


def _children(
    symbols: tuple[int, ...], lowest: dict[int, list[int]], room: int
) -> list[list[int]] | None:
    parts = [[symbol] if symbol < 0 else lowest.get(symbol, []) for symbol in symbols]
    return parts if all(parts) and sum(map(len, parts)) <= room else None


def _joined(parts: list[list[int]]) -> list[int]:
    return [node for part in parts for node in part]
