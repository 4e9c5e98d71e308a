"""A grammar's options, written out until only texts and holes for formulas are left.

Two kinds of run of symbols are holes too, and are numbered as further rules: digits, such as
`<d>.<d>`, and a formula with its repeats, such as `<t><more>` if `<more> ::= "" | +<t><more>`.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import NamedTuple, Self, TypeAlias

from ...grammar import Grammar
from ...grammar.ranges import read_range
from .numerals import Text, is_digits, joined_texts, options_of, point_of_range, symbols_of

MAX_PHRASES, _MAX_DRAFTS = 1000, 5000  # of one option
_MAX_PIECES, _MAX_RECURSIONS = 120, 3

Symbols: TypeAlias = Sequence[tuple[str, int]]  # each after its layout


@dataclass(frozen=True)
class Draft:
    """Texts and rules, with their derivation so far, which has None for each of the rules.

    Attributes:
        reopened: How many of the last nodes of its first rule's derivation its own replace.
    """

    pieces: tuple[str | int, ...]
    nodes: tuple[int | None, ...]
    reopened: int = 0

    def filled(self, place: int, part: "Draft") -> Self:
        """With a part in the place of a rule."""
        rank = sum(not isinstance(piece, str) for piece in self.pieces[:place])
        at = [i for i, node in enumerate(self.nodes) if node is None][rank]
        return replace(
            self,
            pieces=(*self.pieces[:place], *part.pieces, *self.pieces[place + 1 :]),
            nodes=(*self.nodes[:at], *part.nodes, *self.nodes[at + 1 :]),
        )


class _Digits(NamedTuple):
    symbols: tuple[int, ...]


class _Repeats(NamedTuple):
    first: int
    more: int


class Drafter:
    """Writes out the options of a grammar, in which these rules derive `formulas`."""

    def __init__(self, grammar: Grammar, formulas: Iterable[int], is_infix: bool) -> None:
        self._grammar, self._formulas, self._is_infix = grammar, set(formulas), is_infix
        self._runs: dict[_Digits | _Repeats, int] = {}
        self._recursive = {
            option
            for rule, options in enumerate(grammar.rules)
            for option, (symbols, _) in zip(options_of(grammar, rule), options, strict=True)
            if rule in symbols
        }

    def of_option(self, option: int) -> Iterator[Draft]:
        """The drafts of an option, the shortest first."""
        return self._finished(self._option(option))

    def of_run(self, rule: int) -> Iterator[Draft]:
        """The drafts of a formula with its repeats, as if they were `<e> ::= <t> | <e>+<t>`."""
        if isinstance(run := self._run(rule), _Digits):
            return
        options = options_of(self._grammar, run.more)
        end = self._option(next(each for each in options if each not in self._recursive)).nodes
        yield Draft((run.first,), (None, *end))
        for option in filter(self._recursive.__contains__, options):
            body = self._written(symbols_of(self._grammar, option)[:-1])
            nodes = (None, option, *body.nodes, *end)
            yield from self._finished(Draft((rule, *body.pieces), nodes, len(end)))

    def digits(self, rule: int) -> list[Text]:
        """The texts of a run, if it is one of digits."""
        run = self._run(rule)
        return (isinstance(run, _Digits) and joined_texts(self._grammar, run.symbols)) or []

    def _run(self, rule: int) -> _Digits | _Repeats:
        return list(self._runs)[rule - len(self._grammar.rules)]

    def _rule_for(self, run: _Digits | _Repeats) -> int:
        rule = self._runs.setdefault(run, len(self._grammar.rules) + len(self._runs))
        self._formulas.add(rule)
        return rule

    def _finished(self, start: Draft) -> Iterator[Draft]:
        """With all written out that cannot be a hole."""
        queue, seen = deque([start]), set[tuple[str | int, ...]]()
        while queue:
            pieces = (draft := queue.pop()).pieces
            places = range(bool(draft.reopened), len(pieces))
            place = next((i for i in places if self._is_unfinished(pieces, i)), None)
            if place is None:
                yield draft
                continue
            for part in islice(self._expansions(int(pieces[place])), _MAX_DRAFTS - len(seen)):
                other = draft.filled(place, part)
                if other.pieces not in seen and self._is_short(other):
                    queue.appendleft(other)
                    seen.add(other.pieces)

    def _is_short(self, draft: Draft) -> bool:
        recursions = sum(node in self._recursive for node in draft.nodes)
        return len(draft.pieces) < _MAX_PIECES and recursions <= _MAX_RECURSIONS

    def _expansions(self, rule: int) -> Iterator[Draft]:
        grammar, ranges = self._grammar, dict(self._grammar.ranges)
        if rule >= len(grammar.rules):
            yield from (Draft((text,), nodes) for text, nodes in self.digits(rule))
            if isinstance(run := self._run(rule), _Repeats):
                yield Draft(run, (None, None))
            return
        for option in options_of(grammar, rule):
            if option not in ranges:
                yield self._option(option)
            elif (points := read_range(ranges[option]).points) <= MAX_PHRASES:
                numbers = (point_of_range(grammar, option, point) for point in range(points))
                yield from (Draft((text,), nodes) for text, nodes in numbers)

    def _option(self, option: int) -> Draft:
        draft = self._written(symbols_of(self._grammar, option))
        return replace(draft, nodes=(option, *draft.nodes))

    def _written(self, symbols: Symbols) -> Draft:
        """Symbols as they are written, with one hole for each run."""
        pieces, nodes = list[str | int](), list[int | None]()
        for gap, symbol in self._with_repeats(self._with_digits(symbols)):
            pieces += [gap, self._grammar.terminals[~symbol] if symbol < 0 else symbol]
            nodes.append(symbol if symbol < 0 else None)
        return Draft(tuple(piece for piece in pieces if piece != ""), tuple(nodes))

    def _with_digits(self, symbols: Symbols) -> Iterator[tuple[str, int]]:
        for are_digits, group in groupby(symbols, lambda each: is_digits(self._grammar, each[1])):
            gaps, run = zip(*group, strict=True)
            if are_digits and len(run) > 1 and max(run) >= 0 and not any(gaps[1:]):
                yield gaps[0], self._rule_for(_Digits(run))
            else:
                yield from zip(gaps, run, strict=True)

    def _with_repeats(self, symbols: Iterable[tuple[str, int]]) -> Symbols:
        joined: list[tuple[str, int]] = []
        for gap, symbol in symbols:
            if joined and joined[-1][1] in self._formulas and self._is_repeated(symbol):
                gap, first = joined.pop()
                symbol = self._rule_for(_Repeats(first, symbol))
            joined.append((gap, symbol))
        return joined

    def _is_repeated(self, rule: int) -> bool:
        """Whether a rule is as EBNF's `{...}`: one option is empty, and the others end with it."""
        if not (self._is_infix and 0 <= rule < len(self._grammar.rules)):
            return False
        options = [each.symbols for each in self._grammar.rules[rule]]
        ends = [symbols for symbols in options if symbols[-1] != rule]
        is_empty = [all(s < 0 and not self._grammar.terminals[~s] for s in each) for each in ends]
        return len(ends) < len(options) and is_empty == [True]

    def _is_unfinished(self, pieces: Sequence[str | int], place: int) -> bool:
        """Whether a piece is a rule that derives no formula, or a part of one such as an index."""
        if isinstance(piece := pieces[place], str):
            return False
        if piece not in self._formulas:
            return True
        before, after = text_of(pieces[:place], "@"), text_of(pieces[place + 1 :], "@")
        is_glued = re.search(r"([\w.]|[)\]@]\s*|\[[^\]]*)$", before) or re.match(r"[\w.(]", after)
        return self._is_infix and bool(is_glued)


def text_of(pieces: Sequence[str | int], hole: str) -> str:
    """With this text for each rule."""
    return "".join(piece if isinstance(piece, str) else hole for piece in pieces)
