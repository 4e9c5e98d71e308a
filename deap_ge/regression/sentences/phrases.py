"""A grammar of formulas, read as patterns of operators with holes for other formulas.

`<e> ::= <e><sign><e>` gives the phrases `□ + □` and `□ - □`. A rule such as `<sign>`, which
derives no formula by itself, is written out in each phrase that has it.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby, islice
from typing import NamedTuple, Self

import numpy as np

from ...grammar import Derivations, Grammar
from ...grammar.ranges import read_range
from ...grammar.rules import Option
from ...kernels import Ragged
from ...programs import ConstantKind, Lowering, Op, Programs
from ...programs.export.printer import Binding
from ...programs.reading.witnesses import lowest_trees
from .numerals import (
    Numerals,
    Text,
    is_digits,
    joined_texts,
    numbers_of,
    options_of,
    point_of_range,
    symbols_of,
)

_MAX_PHRASES, _MAX_DRAFTS = 1000, 5000  # of one option
_MAX_PIECES = 120
# To be read, a hole is written as a number that no grammar has: this one times its place from 1.
_MARK = 2.0**600

Instruction = tuple[int, int, int, int, float]


class Hole(NamedTuple):
    """Where a rule's formula goes, and how tightly that must hold together to be read as one."""

    rule: int
    binding: int


class Phrase(NamedTuple):
    """One pattern of a rule.

    Attributes:
        code: Its instructions. The last is the outermost.
        holes: By their places in the code, in the order of the text.
        nodes: Its derivation in preorder, with None for each hole.
        binding: How tightly its text holds together.
    """

    code: list[Instruction]
    holes: dict[int, Hole]
    nodes: tuple[int | None, ...]
    binding: int


class Phrasebook:
    """The phrases and the numerals of each rule that derives formulas.

    Args:
        lowering: Reads the grammar's sentences.

    Attributes:
        phrases: By rule.
        numerals: By rule.
        functions: The user's functions that the phrases' code calls.
    """

    def __init__(self, grammar: Grammar, lowering: Lowering) -> None:
        self.grammar, self._lowering = grammar, lowering
        self._is_infix = lowering.is_infix(grammar)
        lowest = {rule: t for rule, t in lowest_trees(grammar).items() if rule < grammar.n_written}
        trees = Derivations(grammar, Ragged.from_rows(list(lowest.values()), np.int32))
        programs = lowering.lower(trees)
        self.functions = programs.functions
        self._formulas = {rule for rule, valid in zip(lowest, programs.valid, strict=True) if valid}
        self.phrases: dict[int, list[Phrase]] = {}
        self.numerals: dict[int, Numerals] = {}
        self._runs: dict[tuple[int, ...], int] = {}  # of digits, numbered as further rules
        pending = {0}
        while pending:
            self._add(rule := min(pending))
            pending = (pending | self._holes(rule)) - self.phrases.keys()

    @cached_property
    def vocabulary(self) -> dict[int, frozenset[int]]:
        """For each rule, the opcodes that it can derive, and `~i` if it can derive column i."""
        words = {
            rule: {~a if op == Op.INPUT else op for each in phrases for op, a, *_ in each.code}
            for rule, phrases in self.phrases.items()
        }
        inner, count = {rule: self._holes(rule) for rule in words}, -1
        while count < (count := sum(map(len, words.values()))):
            for rule, others in inner.items():
                words[rule].update(*(words[other] for other in others))
        return {rule: frozenset(each) for rule, each in words.items()}

    @cached_property
    def is_uniform(self) -> bool:
        """Whether each operand that is no mere number can have every operator and column."""
        words = self.vocabulary
        phrases = (each for each in chain(*self.phrases.values()) if len(each.code) > 1)
        rules = {hole.rule for each in phrases for hole in each.holes.values()}
        return all(words[rule] == words[0] or min(words[rule], default=0) >= 0 for rule in rules)

    def constants_near(self, value: float) -> Iterator[tuple[float, int]]:
        """The phrases' own constants and each rule's nearest numeral, with their kinds."""
        yield from self._constants
        numerals = (each.nearest(value) for each in self.numerals.values())
        yield from ((float(each.text), ConstantKind.WRITTEN) for each in numerals if each)

    @cached_property
    def _constants(self) -> set[tuple[float, int]]:
        return {
            (value, kind)
            for phrase in chain(*self.phrases.values())
            for place, (op, kind, _, _, value) in enumerate(phrase.code)
            if op == Op.CONSTANT and place not in phrase.holes
        }

    def _holes(self, rule: int) -> set[int]:
        return {hole.rule for phrase in self.phrases[rule] for hole in phrase.holes.values()}

    def _add(self, rule: int) -> None:
        grammar = self.grammar
        if rule >= len(grammar.rules):
            self.numerals[rule], self.phrases[rule] = Numerals(grammar, self._digits(rule)), []
            return
        ranges = [option for option, _ in grammar.ranges if option in options_of(grammar, rule)]
        numbers = {option: numbers_of(grammar, option) for option in options_of(grammar, rule)}
        self.numerals[rule] = Numerals(grammar, chain(*numbers.values()), ranges)
        others = [option for option in numbers if not numbers[option] and option not in ranges]
        found = [each for option in others for each in islice(self._drafts(option), _MAX_PHRASES)]
        programs = self._read(found) if found else ()
        self.phrases[rule] = [
            self._phrase(draft, program.code.tolist())
            for draft, program in zip(found, programs, strict=True)
            if program is not None
        ]

    def _digits(self, rule: int) -> list[Text]:
        return joined_texts(self.grammar, list(self._runs)[rule - len(self.grammar.rules)]) or []

    def _drafts(self, option: int) -> Iterator["_Draft"]:
        """An option with all written out that cannot be a hole, the shortest first."""
        queue, seen = deque([self._draft(option)]), set()
        while queue:
            pieces = (draft := queue.pop()).pieces
            place = next((i for i in range(len(pieces)) if self._is_unfinished(pieces, i)), None)
            if place is None:
                yield draft
                continue
            for part in islice(self._expansions(int(pieces[place])), _MAX_DRAFTS - len(seen)):
                other = draft.filled(place, part)
                if len(other.pieces) < _MAX_PIECES and other.pieces not in seen:
                    queue.appendleft(other)
                    seen.add(other.pieces)

    def _expansions(self, rule: int) -> Iterator["_Draft"]:
        grammar, ranges = self.grammar, dict(self.grammar.ranges)
        if rule >= len(grammar.rules):
            yield from (_Draft((text,), nodes) for text, nodes in self._digits(rule))
            return
        for option in options_of(grammar, rule):
            if option not in ranges:
                yield self._draft(option)
            elif (points := read_range(ranges[option]).points) <= _MAX_PHRASES:
                numbers = (point_of_range(grammar, option, point) for point in range(points))
                yield from (_Draft((text,), nodes) for text, nodes in numbers)

    def _draft(self, option: int) -> "_Draft":
        """An option as it is written. A run of digits, such as `<d>.<d>`, is one hole."""
        grammar, pieces, nodes = self.grammar, list[str | int](), list[int | None]([option])
        symbols = symbols_of(grammar, option)
        for are_digits, group in groupby(symbols, lambda each: is_digits(grammar, each[1])):
            gaps, run = zip(*group, strict=True)
            if are_digits and len(run) > 1 and max(run) >= 0 and not any(gaps[1:]):
                gaps = gaps[:1]
                run = (self._runs.setdefault(run, len(grammar.rules) + len(self._runs)),)
                self._formulas.update(run)
            for gap, symbol in zip(gaps, run, strict=True):
                pieces += [gap, grammar.terminals[~symbol] if symbol < 0 else symbol]
                nodes.append(symbol if symbol < 0 else None)
        return _Draft(tuple(piece for piece in pieces if piece != ""), tuple(nodes))

    def _is_unfinished(self, pieces: Sequence[str | int], place: int) -> bool:
        """Whether a piece is a rule that derives no formula, or a part of one such as an index."""
        if isinstance(piece := pieces[place], str):
            return False
        if piece not in self._formulas:
            return True
        before, after = _text(pieces[:place], "@"), _text(pieces[place + 1 :], "@")
        is_glued = re.search(r"([\w.]|[)\]@]\s*|\[[^\]]*)$", before) or re.match(r"[\w.(]", after)
        return self._is_infix and bool(is_glued)

    def _read(self, drafts: list["_Draft"]) -> Programs:
        """The drafts as the sentences of one more grammar, so that they read as its own do."""
        rows = [
            [p if isinstance(p, str) else repr(_MARK * (i + 1)) for i, p in enumerate(each.pieces)]
            or [""]
            for each in drafts
        ]
        terminals = {text: ~i for i, text in enumerate({text: 0 for row in rows for text in row})}
        options = [Option(tuple(map(terminals.__getitem__, r)), ("",) * len(r)) for r in rows]
        grammar = Grammar(("<phrase>",), tuple(terminals), (tuple(options),))
        nodes = Ragged.from_rows([[i, *each.symbols] for i, each in enumerate(options)], np.int32)
        return self._lowering.lower_like(self.grammar, Derivations(grammar, nodes))

    def _phrase(self, draft: "_Draft", code: list[Instruction]) -> Phrase:
        pieces, holes = draft.pieces, {}
        marks = {value: place for place, (op, *_, value) in enumerate(code) if op == Op.CONSTANT}
        for i, piece in enumerate(pieces):
            if not isinstance(piece, str):
                needed = _needed(_text(pieces[:i], "h"), _text(pieces[i + 1 :], "h"))
                holes[marks[_MARK * (i + 1)]] = Hole(piece, needed * self._is_infix)
        binding = _binding(_text(pieces, "h")) if self._is_infix else Binding.ATOM
        return Phrase(code, holes, draft.nodes, binding)


@dataclass(frozen=True)
class _Draft:
    """Texts and rules, with their derivation so far, which has None for each of the rules."""

    pieces: tuple[str | int, ...]
    nodes: tuple[int | None, ...]

    def filled(self, place: int, part: Self) -> Self:
        """With a part in the place of a rule."""
        rank = sum(not isinstance(piece, str) for piece in self.pieces[:place])
        at = [i for i, node in enumerate(self.nodes) if node is None][rank]
        return type(self)(
            (*self.pieces[:place], *part.pieces, *self.pieces[place + 1 :]),
            (*self.nodes[:at], *part.nodes, *self.nodes[at + 1 :]),
        )


def _text(pieces: Sequence[str | int], hole: str) -> str:
    return "".join(piece if isinstance(piece, str) else hole for piece in pieces)


def _needed(before: str, after: str) -> int:
    """The binding of a formula that keeps its meaning between these texts."""
    before, after = before.rstrip(), after.lstrip()
    if before.endswith("**") or after.startswith("**"):
        return Binding.ATOM
    if before.endswith(("/", "%")):
        return Binding.SIGN
    if before.endswith(("*", "-")) or after.startswith(("*", "/", "%")):
        return Binding.PRODUCT
    is_alone = before[-1:] in ("", "(", ",") and after[:1] in ("", ")", ",")
    return Binding.COMPARISON if is_alone else Binding.SUM


def _binding(text: str) -> int:
    """That of the loosest sign outside all brackets."""
    while text != (text := re.sub(r"\([^()]*\)|\[[^][]*]", "h", text)):
        pass
    signs = [r"[<>=&|^]|\b(if|and|or|not)\b", r"[\w.]\s*[-+]", r"[/%]|(?<!\*)\*(?!\*)", "-", r"\*"]
    return next((i for i, sign in enumerate(signs) if re.search(sign, text)), Binding.ATOM)
