"""A grammar of formulas, read as patterns of operators with holes for other formulas.

`<e> ::= <e><sign><e>` gives the phrases `□ + □` and `□ - □`. A rule such as `<sign>`, which
derives no formula by itself, is written out in each phrase that has it.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ...grammar import Derivations, Grammar
from ...grammar.rules import Option
from ...kernels import Ragged
from ...programs import ConstantKind, Lowering, Op, Programs
from ...programs.export.printer import Binding
from ...programs.reading.witnesses import lowest_trees
from .drafts import MAX_PHRASES, Draft, Drafter, text_of
from .numerals import Numerals, numbers_of, options_of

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
        binding: How tightly its text holds together; None if it is only a hole, as `<t>` is.
        reopened: How many of the last nodes of its first hole's derivation its own replace.
    """

    code: list[Instruction]
    holes: dict[int, Hole]
    nodes: tuple[int | None, ...]
    binding: int | None
    reopened: int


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
        formulas = (rule for rule, valid in zip(lowest, programs.valid, strict=True) if valid)
        self._drafter = Drafter(grammar, formulas, self._is_infix)
        self.phrases: dict[int, list[Phrase]] = {}
        self.numerals: dict[int, Numerals] = {}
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
        grammar, drafter = self.grammar, self._drafter
        if rule >= len(grammar.rules):
            self.numerals[rule] = Numerals(grammar, drafter.digits(rule))
            drafts = [drafter.of_run(rule)]
        else:
            options = options_of(grammar, rule)
            ranges = [option for option, _ in grammar.ranges if option in options]
            numbers = {option: numbers_of(grammar, option) for option in options}
            self.numerals[rule] = Numerals(grammar, chain(*numbers.values()), ranges)
            drafts = [drafter.of_option(o) for o in options if not numbers[o] and o not in ranges]
        found = [draft for each in drafts for draft in islice(each, MAX_PHRASES)]
        programs = self._read(found) if found else ()
        self.phrases[rule] = [
            phrase
            for draft, program in zip(found, programs, strict=True)
            if program is not None and (phrase := self._phrase(draft, program.code.tolist()))
        ]

    def _read(self, drafts: list[Draft]) -> Programs:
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

    def _phrase(self, draft: Draft, code: list[Instruction]) -> Phrase | None:
        """None if a hole is not read as an operand."""
        pieces, holes = draft.pieces, {}
        marks = {value: place for place, (op, *_, value) in enumerate(code) if op == Op.CONSTANT}
        for i, piece in enumerate(pieces):
            if not isinstance(piece, str):
                if _MARK * (i + 1) not in marks:
                    return None
                needed = _needed(text_of(pieces[:i], "h"), text_of(pieces[i + 1 :], "h"))
                holes[marks[_MARK * (i + 1)]] = Hole(piece, needed * self._is_infix)
        binding = _binding(text_of(pieces, "h")) if self._is_infix else Binding.ATOM
        is_link = bool(holes) and text_of(pieces, "h").strip() == "h"
        return Phrase(code, holes, draft.nodes, None if is_link else binding, draft.reopened)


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
