"""Rules as they were typed, in a form that patterns can search."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from .rules import Rules

# Names and quoted terminals are blotted out with private-use characters, one for one, so that a
# pattern sees only unquoted text, and a match keeps its place in the source.
_NAME_START, _NAME_REST, QUOTE = "\ue000", "\ue001", "\ue002"
A_NAME = f"(?:{_NAME_START}{_NAME_REST}++)"
A_QUOTE = f"(?:(?<!{QUOTE}){QUOTE}++)"
BLOTS = _NAME_START + _NAME_REST + QUOTE


class TypedOption(NamedTuple):
    """An option's place in the source, its text, and that text with only bare terminals left."""

    start: int
    text: str
    masked: str

    @classmethod
    def of(cls, symbols: Sequence[re.Match[str]]) -> "TypedOption":
        """The option of these matches of a dialect's scanner, of which there is at least one."""
        source, start = symbols[0].string, symbols[0].start()
        parts, end = [], start
        for symbol in symbols:
            gap, length = source[end : symbol.start()], len(symbol[0])
            parts.append(("\n" if "\n" in gap else " ") * len(gap))
            if symbol.lastgroup == "name":
                parts.append(_NAME_START + _NAME_REST * (length - 1))
            else:
                parts.append(QUOTE * length if symbol.lastgroup == "quoted" else symbol[0])
            end = symbol.end()
        return cls(start, source[start:end], "".join(parts))

    def typed(self, match: re.Match[str], group: int | str = 0) -> str:
        """What was typed where a pattern matched the masked text."""
        return self.text[match.start(group) : match.end(group)]


class TypedRule(NamedTuple):
    """A rule's name, and those of its options that are not empty."""

    name: str
    options: list[TypedOption]

    def find(self, pattern: re.Pattern[str]) -> Iterator[tuple[TypedOption, re.Match[str]]]:
        """Each match in each option's masked text."""
        for option in self.options:
            for match in pattern.finditer(option.masked):
                yield option, match


class Recursion:
    """Which rules recur, by name. BNF repeats by recursion, where EBNF repeats by marks."""

    def __init__(self, names: Sequence[str], rules: Rules) -> None:
        self._numbers = {name: number for number, name in enumerate(names)}
        self._rules = rules

    def defines(self, name: str) -> bool:
        """Whether the name has a rule."""
        return name in self._numbers

    def is_finite(self, name: str) -> bool:
        """Whether a rule leads to no recursion."""
        return self._numbers.get(name) in self._finite

    def in_one_cycle(self, name: str, other: str) -> bool:
        """Whether each of two rules leads to the other."""
        first, second = self._numbers[name], self._numbers.get(other)
        return second is not None and bool(self._components[first] == self._components[second])

    @cached_property
    def _children(self) -> list[set[int]]:
        return [{s for option in rule for s in option.symbols if s >= 0} for rule in self._rules]

    @cached_property
    def _finite(self) -> set[int]:
        order, finite = TopologicalSorter(dict(enumerate(self._children))), set[int]()
        with suppress(CycleError):  # it still gives all that the cycles do not block
            order.prepare()
        while ready := order.get_ready():
            finite.update(ready)
            order.done(*ready)
        return finite

    @cached_property
    def _components(self) -> Sequence[int]:
        from scipy.sparse import coo_array, csgraph

        edges = np.array([(a, b) for a, each in enumerate(self._children) for b in each], np.int32)
        graph = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(len(self._rules),) * 2)
        return list(csgraph.connected_components(graph, connection="strong")[1])
