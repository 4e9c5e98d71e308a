"""The numbers that a rule of a grammar can write."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from ...grammar import Grammar
from ...grammar.ranges import read_range

_MAX_TEXTS, _MAX_HEIGHT = 20_000, 5  # for the numbers that are put together from digits
_PIECE, _DIGITS = re.compile(r"[-+.\de]*"), re.compile(r"[.\d]*")
_LITERAL = re.compile(r"[-+]?(0|[1-9]\d*|(\d+\.\d*|\.\d+)(e[-+]?\d+)?|\d+e[-+]?\d+)")


class Text(NamedTuple):
    """A piece of a sentence, with the nodes that derive it."""

    text: str
    nodes: tuple[int, ...]


class Numerals:
    """Some numbers: these texts, and those of the options that are `ranges`."""

    def __init__(self, grammar: Grammar, texts: Iterable[Text], ranges: Iterable[int] = ()) -> None:
        self._grammar, self._ranges, self._texts = grammar, list(ranges), dict[float, Text]()
        for each in texts:
            if _LITERAL.fullmatch(each.text):
                self._texts.setdefault(float(each.text), each)
        self._values = sorted(self._texts)

    def nearest(self, value: float) -> Text | None:
        """The nearest number that it can write; None if it writes none."""
        place = bisect_left(self._values, value)
        around = [self._texts[each] for each in self._values[max(place - 1, 0) : place + 1]]
        for option in self._ranges:
            numbers = read_range(dict(self._grammar.ranges)[option])
            place = bisect_left(range(numbers.points), value, key=numbers.value)
            points = range(max(place - 1, 0), min(place + 1, numbers.points))
            around += [point_of_range(self._grammar, option, point) for point in points]
        return min(around, key=lambda each: abs(float(each.text) - value), default=None)


def options_of(grammar: Grammar, rule: int) -> range:
    """The numbers of a rule's options."""
    return range(*grammar.tables.first_option[rule : rule + 2].tolist())


def symbols_of(grammar: Grammar, option: int) -> list[tuple[str, int]]:
    """An option's symbols, each after its layout."""
    rule = grammar.tables.option_rule[option]
    symbols, gaps = grammar.rules[rule][option - grammar.tables.first_option[rule]]
    return list(zip(gaps, symbols, strict=True))


def point_of_range(grammar: Grammar, option: int, point: int) -> Text:
    """One number of an option that is a range."""
    numbers, nodes = read_range(dict(grammar.ranges)[option]), [option]
    text = repr(numbers.value(point))
    digits = numbers.digits_of(text) or []
    for (_, rule), digit in zip(symbols_of(grammar, option), digits, strict=True):
        chosen = options_of(grammar, rule)[digit]
        nodes += [chosen, symbols_of(grammar, chosen)[0][1]]
    return Text(text, tuple(nodes))


def numbers_of(grammar: Grammar, option: int) -> list[Text]:
    """The shortest texts of an option, if it is a number or is put together from digits."""
    texts = _texts(grammar, option, _MAX_HEIGHT)
    return texts if texts and _LITERAL.fullmatch(texts[0].text) else []


def is_digits(grammar: Grammar, symbol: int) -> bool:
    """Whether a symbol derives only digits and points."""
    texts = joined_texts(grammar, (symbol,))
    return bool(texts and all(_DIGITS.fullmatch(each.text) for each in texts))


def _texts(grammar: Grammar, option: int, height: int) -> list[Text] | None:
    gaps, symbols = zip(*symbols_of(grammar, option), strict=True)
    if any(gaps) or option in dict(grammar.ranges):
        return None
    texts = joined_texts(grammar, symbols, height)
    return texts and [Text(text, (option, *nodes)) for text, nodes in texts]


@lru_cache(maxsize=128)
def joined_texts(
    grammar: Grammar, symbols: tuple[int, ...], height: int = _MAX_HEIGHT
) -> list[Text] | None:
    """The shortest texts of a run of symbols; None unless they have only what numbers have."""
    if not all(_PIECE.fullmatch(grammar.terminals[~each]) for each in symbols if each < 0):
        return None
    parts: list[list[Text]] = []
    for symbol in symbols:
        inner = [Text(grammar.terminals[~symbol], (symbol,))] if symbol < 0 else []
        for option in options_of(grammar, symbol) if symbol >= 0 and height > 1 else ():
            if (texts := _texts(grammar, option, height - 1)) is None:
                return None
            inner += texts
        parts.append(sorted(inner, key=lambda each: len(each.text)))
    while math.prod(map(len, parts)) > _MAX_TEXTS:  # the last digits matter least
        longest = max(reversed(parts), key=len)
        del longest[1 if len(longest) <= 10 else len(longest) * 9 // 10 :]
    return [
        Text("".join(each.text for each in choice), tuple(chain(*(nodes for _, nodes in choice))))
        for choice in product(*parts)
    ]
