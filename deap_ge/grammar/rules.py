"""Rules as numbers: for Python, and flattened for kernels."""

from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np

from ..kernels import IntArray


class Option(NamedTuple):
    """One way to expand a non-terminal.

    Attributes:
        symbols: A rule's index for a non-terminal, and `~index` for a terminal. Never empty.
        gaps: The layout that is written before each symbol. The first is "".
    """

    symbols: tuple[int, ...]
    gaps: tuple[str, ...]


Rules: TypeAlias = tuple[tuple[Option, ...], ...]


class Tables(NamedTuple):
    """A grammar in int32 arrays. Options are numbered across all the rules.

    Attributes:
        first_option: Rule r has options `first_option[r]` to `first_option[r + 1] - 1`.
        first_symbol: Option o is `symbols[first_symbol[o] : first_symbol[o + 1]]`.
        symbols: As in `Option`.
        option_height: The height of each option.
        option_rule: The rule that each option belongs to.
    """

    first_option: IntArray
    first_symbol: IntArray
    symbols: IntArray
    option_height: IntArray
    option_rule: IntArray


def flatten(rules: Rules, heights: tuple[int, ...]) -> Tables:
    """The tables of some rules, given the height of each."""
    options = [option.symbols for rule in rules for option in rule]
    first_option = np.cumsum([0, *map(len, rules)], dtype=np.int32)
    first_symbol = np.cumsum([0, *map(len, options)], dtype=np.int32)
    symbols = np.fromiter(chain.from_iterable(options), np.int32)
    symbol_heights = np.array([*heights, 0], np.int32)[np.maximum(symbols, -1)]
    option_height = np.maximum.reduceat(symbol_heights, first_symbol[:-1]) + np.int32(1)
    option_rule = np.repeat(np.arange(len(rules), dtype=np.int32), np.diff(first_option))
    return Tables(first_option, first_symbol, symbols, option_height, option_rule)
