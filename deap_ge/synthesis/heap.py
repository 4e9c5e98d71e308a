"""Python values, as the machine holds them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..kernels import FloatArray
from .instructions import LATIN_1, PAST_LIMIT, SPAN
from .kinds import CHAR, ITEM_OF, STRS, items_of

END_OF_STRING = -1.0
_CASES = str.upper, str.lower, str.title


class Heap:
    """The items of every sequence that programs are given.

    A character is its place in a sorted alphabet: Latin-1, and whatever else the values hold, in
    any case. So the methods of `str` are small tables, which Python itself fills.
    """

    def __init__(self, values: Iterable[Any]) -> None:
        texts = (item for value in values for item in items_of(value) if isinstance(item, str))
        letters = {*map(chr, range(LATIN_1)), *"".join(texts)}
        while more := {new for old in letters for case in _CASES for new in case(old)} - letters:
            letters |= more
        self._places = {letter: float(place) for place, letter in enumerate(sorted(letters))}
        self._items: list[float] = []
        self._tables: dict[str, float] = {}

    def add(self, value: Any, kind: str) -> float:
        """The double that stands for a value."""
        if kind in ITEM_OF:
            return self._sequence([self.add(item, ITEM_OF[kind]) for item in value])
        return self._places[value] if kind == CHAR else float(value)

    def add_output(self, value: Any, kind: str) -> float:
        """The same; but errors compare a list of strings as one string, with marks between."""
        if kind != STRS:
            return self.add(value, kind)
        places = ([*map(self._places.__getitem__, text), END_OF_STRING] for text in value)
        return self._sequence([place for text in places for place in text])

    def table(self, method: str) -> float:
        """A sequence of what `ord`, or a method of `str`, gives for each character."""
        if method not in self._tables:
            entries = [self._entry(method, letter) for letter in self._places]
            self._tables[method] = self._sequence(entries)
        return self._tables[method]

    def array(self) -> FloatArray:
        """All that has been added."""
        return np.array(self._items, np.float64)

    def _entry(self, method: str, letter: str) -> float:
        if (method, letter) == ("lower", "Σ"):  # it depends on the letters around it
            return PAST_LIMIT
        value = ord(letter) if method == "ord" else getattr(letter, method)()
        return self.add(value, "str") if isinstance(value, str) else float(value)

    def _sequence(self, items: list[float]) -> float:
        self._items += items
        return float((len(self._items) - len(items)) * SPAN + len(items))
