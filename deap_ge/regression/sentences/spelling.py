"""Find a derivation that means a given formula, by matching a grammar's phrases from the top."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from ...programs import ARITY, INSTRUCTION, ConstantKind, Op, Program
from ...programs.export.printer import Binding
from ...programs.instructions import CALLS
from ..algebra.form import BRACKETS
from .goals import Applied, Goal, Product, operands
from .numerals import Text
from .phrases import Instruction, Phrase, Phrasebook

# These mean the plain operator wherever that is defined.
UNPROTECTED: dict[int, int] = {Op.PDIV: Op.DIV, Op.GDIV: Op.DIV, Op.PSQRT: Op.SQRT, Op.PLOG: Op.LOG}
_ALSO_MAKES: dict[int, tuple[int, ...]] = {
    Op.SIN: (Op.COS,),
    Op.COS: (Op.SIN,),
    Op.POW: (Op.SQRT, Op.DIV),
    Op.INV: (Op.DIV,),
}
# How many goals a formula may lead to, how many more for each item, and how many open at once.
_GOALS, _GOALS_AN_ITEM, _MAX_OPEN = 30, 3, 100
_GOALS_AN_OPERATOR = 0.1  # what it counts for to try an operator inside a phrase
_UNWRITTEN = len(Op)  # in the place of an opcode: a number that the grammar cannot write
_NEAR = 0.3  # the logarithm of the ratio at which a loose spelling takes one number for another


class _Number(NamedTuple):
    value: float
    numeral: Text | None = None  # a phrase's own constant needs none


class _Said(NamedTuple):
    phrase: Phrase
    parts: "_Parts"


# By the place of each hole and constant in a phrase: what it should mean, and how it does.
_Parts: TypeAlias = dict[int, tuple[Goal, _Said | _Number]]


class Spelling(NamedTuple):
    """A derivation, with its program as it is written, and with its free constants set."""

    nodes: list[int]
    written: Program
    program: Program


class _GaveUpError(Exception):
    pass


class Speller:
    """Tries the shortest ways first, and takes the first that works. It may miss a way.

    Args:
        least: Constants from this kind up can have any value.
        protects: Whether a protected operator may stand for the plain one.
        is_loose: Whether a number may become a near one, and a weight be left out.
    """

    def __init__(self, book: Phrasebook, least: int, protects: bool, is_loose: bool) -> None:
        self._book, self._least, self._is_loose = book, least, is_loose
        self._meanings = UNPROTECTED if protects else {}
        self.vocabulary = {rule: self._widened(words) for rule, words in book.vocabulary.items()}
        self._known: dict[tuple[int, Goal, int], _Said | _Number | None] = {}
        self._facts: dict[Goal, tuple[float, frozenset[int]]] = {}
        self._open: list[tuple[int, Goal, int]] = []
        self._goals_left = 0.0
        self._has_number = cache(self._can_write)

    def spell(self, goal: Goal) -> Spelling | None:
        """A sentence for a goal."""
        if (said := self._attempt(0, goal)) is None:
            return None
        said = self._untied(said, {})
        code, values = list[Instruction](), list[float]()
        nodes = _written_out(said, code, values)[0]
        written = np.array(code, INSTRUCTION)
        fitted = written.copy()
        fitted["value"] = values
        functions = self._book.functions
        return Spelling(nodes, Program(written, functions), Program(fitted, functions))

    def has_rule_for(self, goal: Goal) -> bool:
        """Whether any rule derives a goal. If anything can stand anywhere, its words decide."""
        if self._book.is_uniform:
            return self._measure(goal)[1] <= self.vocabulary[0]
        return any(self._attempt(rule, goal) for rule in self._book.phrases)

    def _untied(self, said: _Said | _Number, values: dict[int, float]) -> _Said | _Number:
        """With another `c[i]` of the same rule wherever one has been given a second value."""
        if isinstance(said, _Number):
            return said
        phrase, parts = said
        if _shared(phrase) and isinstance(number := parts[0][1], _Number):
            alike = next(each for each in self._book.phrases.values() if phrase in each)
            for other in filter(_shared, alike):
                if values.setdefault(_shared(other), number.value) == number.value:
                    return _Said(other, parts)
        return _Said(phrase, {i: (g, self._untied(each, values)) for i, (g, each) in parts.items()})

    def _attempt(self, rule: int, goal: Goal) -> _Said | _Number | None:
        self._open, self._goals_left = [], _GOALS + _GOALS_AN_ITEM * self._measure(goal)[0]
        with suppress(_GaveUpError):
            return self._say(rule, goal, Binding.COMPARISON)
        return None

    def _widened(self, words: frozenset[int]) -> frozenset[int]:
        words = words.union(self._meanings.get(word, word) for word in words)
        return words.union([BRACKETS], *(_ALSO_MAKES.get(word, ()) for word in words))

    def _measure(self, goal: Goal) -> tuple[float, frozenset[int]]:
        """About how many items it takes, and the columns and operators that it needs."""
        if (facts := self._facts.get(goal)) is None:
            terms = [self._measure((term,)) for term in goal] if goal[1:] else [self._term(goal[0])]
            # A minus sign is free between terms, and takes two items before the first.
            signs = [weight < 0 for weight, _ in goal]
            extra = 2 * all(signs) - 2 * sum(signs) * (len(goal) > 1) + len(goal) - 1
            words = frozenset[int]().union(*(words for _, words in terms))
            facts = self._facts[goal] = sum(size for size, _ in terms) + extra, words
        return facts

    def _term(self, term: Product) -> tuple[float, frozenset[int]]:
        weight, factors = term
        size = 2.0 * (abs(weight) != 1 or all(power < 0 for _, power in factors)) - 1
        words = set() if self._is_loose or self._has_number(abs(weight)) else {_UNWRITTEN}
        for base, power in factors:
            own = 1.0
            words.add(base.op if isinstance(base, Applied) else ~base)
            if isinstance(base, Applied):
                inner = [self._measure(each) for each in base.operands]
                own = sum(each for each, _ in inner) + (base.op != BRACKETS)
                words.update(*(each for _, each in inner))
            size += (own + 1) * min(math.ceil(abs(power)), 8) + bool(power % 1)
            words.update([Op.DIV] * (power < 0))
            words.update([Op.POW if 4 * power % 1 else Op.SQRT] * bool(power % 1))
        return size, frozenset(words)

    def _can_write(self, size: float) -> bool:
        """Whether some constant may make a weight of this size, if only under a root or a line."""
        if size in (0, 1, 2, 3):
            return True
        values = [sign * each for each in (size, 1 / size, size * size) for sign in (1, -1)]
        return any(
            self._number((Product(value),), *constant)
            for value in values
            for constant in self._book.constants_near(value)
        )

    def _size(self, goals: Sequence[Goal]) -> float:
        return 1 + sum(self._measure(goal)[0] for goal in goals)

    def _say(self, rule: int, goal: Goal, binding: int) -> _Said | _Number | None:
        key = rule, goal, binding
        if key in self._known:
            return self._known[key]
        if key in self._open or not self._measure(goal)[1] <= self.vocabulary[rule]:
            return None
        if self._known.get((rule, goal, Binding.COMPARISON), True) is None:
            return None
        self._spend(1)
        self._open.append(key)
        ways = (self._ways(rule, each, binding) for each in self._stand_ins(goal))
        said = next((way for some in ways for way in some), None)
        self._open.pop()
        # It may have failed only because a way led round to a goal that is still open.
        if said or all(other != goal for _, other, _ in self._open):
            self._known[key] = said
        return said

    def _spend(self, goals: float) -> None:
        self._goals_left -= goals
        if self._goals_left < 0 or len(self._open) > _MAX_OPEN:
            raise _GaveUpError

    def _stand_ins(self, goal: Goal) -> Iterator[Goal]:
        yield goal
        weight, factors = goal[0]
        if self._is_loose and len(goal) == 1 and factors and abs(weight) != 1:
            yield (Product(math.copysign(1, weight), factors),)

    def _ways(self, rule: int, goal: Goal, binding: int) -> Iterator[_Said | _Number]:
        value = _constant(goal)
        numeral = None if value is None else self._book.numerals[rule].nearest(value)
        if numeral and (number := self._number(goal, float(numeral.text), ConstantKind.WRITTEN)):
            yield number._replace(numeral=numeral)
        plans: list[tuple[float, Phrase, tuple[Goal, ...] | None]] = []
        splits: dict[tuple[int, float], list[tuple[float, tuple[Goal, ...]]]] = {}
        for phrase in self._book.phrases[rule]:
            if phrase.binding is not None and phrase.binding < binding:
                continue
            op, *places, function = last = phrase.code[-1]
            if not ARITY[op]:
                plans.append((self._size([goal]) - 0.5 if phrase.holes else 0, phrase, None))
                continue
            if (op, function) not in splits:
                splits[op, function] = self._splits(last, goal)
            own = [i for i in range(ARITY[op]) if phrase.holes.get(places[i], [-1])[0] == rule]
            plans += [
                (size, phrase, goals)
                for size, goals in splits[op, function]
                if all(goals[i] != goal for i in own)  # or it would be back where it began
            ]
        for _, phrase, goals in sorted(plans, key=lambda plan: plan[0]):
            root = len(phrase.code) - 1
            if goals is not None:
                parts = self._match_operands(phrase, root, goals, {})
            elif phrase.binding is None:  # `<e> ::= <t>` adds no brackets
                inner = self._say(phrase.holes[root].rule, goal, binding)
                parts = None if inner is None else {root: (goal, inner)}
            else:
                parts = self._match(phrase, root, goal, {})
            if parts is not None:
                yield _Said(phrase, parts)

    def _splits(self, step: Instruction, goal: Goal) -> list[tuple[float, tuple[Goal, ...]]]:
        op, *_, number = step
        name = self._book.functions[int(number)].name if op in CALLS else ""
        meanings = dict.fromkeys([op, self._meanings.get(op, op)])
        return [(self._size(each), each) for op in meanings for each in operands(op, goal, name)]

    def _match(self, phrase: Phrase, place: int, goal: Goal, parts: _Parts) -> _Parts | None:
        """The parts so far, with those by which a phrase's instruction means a goal."""
        op, a, _, _, value = step = phrase.code[place]
        if place in parts:  # a function that is given as text may use an argument twice
            return parts if parts[place][0] == goal else None
        if op == Op.CONSTANT:
            hole = phrase.holes.get(place)
            part = (
                self._say(hole.rule, goal, hole.binding) if hole else self._number(goal, value, a)
            )
            return None if part is None else parts | {place: (goal, part)}
        self._spend(_GOALS_AN_OPERATOR * bool(ARITY[op]))
        for each in self._stand_ins(goal):
            if op == Op.INPUT and each == (Product(1.0, ((a, 1.0),)),):
                return parts
            splits = sorted(self._splits(step, each), key=lambda s: s[0]) if ARITY[op] else []
            splits += [(0, (each,))] * (op == Op.ABS and bool(self._meanings))  # as in `plog`
            for _, goals in splits:
                if (more := self._match_operands(phrase, place, goals, parts)) is not None:
                    return more
        return None

    def _match_operands(
        self, phrase: Phrase, place: int, goals: Sequence[Goal], parts: _Parts
    ) -> _Parts | None:
        pairs = zip(phrase.code[place][1:4], goals, strict=False)
        for operand, goal in sorted(pairs, key=lambda pair: self._measure(pair[1])[0]):
            if (more := self._match(phrase, operand, goal, parts)) is None:
                return None
            parts = more
        return parts

    def _number(self, goal: Goal, written: float, kind: int) -> _Number | None:
        """What a constant stands for, if it can stand for a goal."""
        if (value := _constant(goal)) is None:
            return None
        if kind >= self._least:
            return _Number(value)
        if math.isclose(written, value, rel_tol=1e-9):
            return _Number(written)
        if not self._is_loose or written * value <= 0:
            return None
        # A poor weight is still better than none, and a factor of 1 may yet be weighted.
        is_near = abs(math.log(written / value)) < max(_NEAR, abs(math.log(abs(value))) - 1e-9)
        return _Number(written) if is_near or value == 1 else None


def _shared(phrase: Phrase) -> int:
    """The kind of a phrase that is only a `c[i]`; 0 for any other."""
    op, kind, *_ = phrase.code[-1]
    return kind if op == Op.CONSTANT and kind >= ConstantKind.SHARED else 0


def _constant(goal: Goal) -> float | None:
    return goal[0].weight if len(goal) == 1 and not goal[0].factors else None


def _written_out(
    said: _Said | _Number, code: list[Instruction], values: list[float]
) -> tuple[list[int], int]:
    """Add its instructions and the values that they should have. Gives its nodes and its place."""
    if isinstance(said, _Number):
        assert said.numeral is not None
        code.append((Op.CONSTANT, ConstantKind.WRITTEN, 0, 0, float(said.numeral.text)))
        values.append(said.value)
        return list(said.numeral.nodes), len(code) - 1
    (phrase, parts), places, subtrees = said, list[int](), {}
    for place, (op, *fields, value) in enumerate(phrase.code):
        part = parts[place][1] if place in parts else None
        if part is not None and place in phrase.holes:
            subtrees[place], result = _written_out(part, code, values)
            places.append(result)
            continue
        a, b, c = (places[each] if i < ARITY[op] else each for i, each in enumerate(fields))
        places.append(len(code))
        code.append((op, a, b, c, value))
        values.append(part.value if isinstance(part, _Number) else value)
    if phrase.reopened:
        del subtrees[next(iter(phrase.holes))][-phrase.reopened :]
    holes = (subtrees[place] for place in phrase.holes)
    nodes = [each for node in phrase.nodes for each in (next(holes) if node is None else [node])]
    return nodes, places[-1]
