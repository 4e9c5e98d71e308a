"""The typed grammar for a signature, and the machine's code for each of its options.

A rule is a type in a scope: `<bool_c>` is a Boolean expression that may use the character `c`.
So every sentence is a Python expression in which the types fit and each variable is bound.
"""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..grammar import Grammar, rules
from ..grammar.source import MAX_SYMBOLS
from . import instructions as op
from .heap import END_OF_STRING, Heap
from .kinds import BOOL, CHAR, FLOAT, INT, ITEM_OF, LIST_OF, STR, STRS
from .primitives import PRIMITIVES, Primitive
from .sharing import ROUTINE, WORD, Code

VARIABLES = {INT: "nm", FLOAT: "xy", BOOL: "pq", CHAR: "cd", STR: "st"}
"""By type, the names of the first and the second variable in a scope. None has more."""

Word = tuple[int, int, float]
Words = tuple[Word, ...]


class Rule(NamedTuple):
    """A type, and those of the bound variables."""

    kind: str
    scope: tuple[str, ...] = ()

    @property
    def variables(self) -> list[str]:
        return [VARIABLES[kind][level] for level, kind in enumerate(self.scope)]

    @property
    def name(self) -> str:
        return f"<{'_'.join([self.kind, *self.variables])}>"


class Option(NamedTuple):
    """Its text, with rules in the places of arguments; its code; and the primitive, if any."""

    symbols: list[str | Rule]
    code: Words
    primitive: str = ""


class Language:
    """All the programs from some inputs to an output.

    Attributes:
        slots: The type of each variable by its name, in the order of the machine's slots.
        options: Those of each rule, in the grammar's order.
    """

    edition = 1

    def __init__(
        self,
        inputs: Sequence[str],
        output: str,
        constants: Mapping[str, list[Any]],
        kinds: Collection[str],
        without: Collection[str],
        heap: Heap,
    ) -> None:
        self._inputs = {f"input{number}": kind for number, kind in enumerate(inputs, 1)}
        self._constants, self._heap = constants, heap
        self.slots = self._inputs | {v: k for k in VARIABLES if k in kinds for v in VARIABLES[k]}
        allowed = (each for each in PRIMITIVES if {*each.name.split()}.isdisjoint(without))
        forms = [form for each in allowed for form in _forms(each, kinds)]
        self._forms = {k: [each for each in forms if each[0].result == k] for k in kinds}
        self._written: dict[tuple[Primitive, Sequence[str]], tuple[list[str], Words]] = {}
        self.options = self._reachable(Rule(output))
        self.grammar = self._grammar()
        self.code, self.edition = self._code(), op.EDITION

    def renewed(self, without: Collection[str]) -> "Language":
        """The same grammar, with code for today's machine. That adds to the heap."""
        inputs, output = list(self._inputs.values()), next(iter(self.options)).kind
        return Language(inputs, output, self._constants, list(self._forms), without, self._heap)

    def _reachable(self, start: Rule) -> dict[Rule, list[Option]]:
        found: dict[Rule, list[Option]] = {}
        pending = [start]
        for rule in pending:
            if rule not in found:
                found[rule] = [*self._leaves(rule), *self._applications(rule)]
                pending += [s for each in found[rule] for s in each.symbols if isinstance(s, Rule)]
        return dict(sorted(found.items(), key=lambda pair: len(pair[0].scope)))

    def _leaves(self, rule: Rule) -> Iterator[Option]:
        for name in (*self._inputs, *rule.variables):
            if self.slots[name] == rule.kind:
                yield Option([name], ((op.LOAD, self._slot(name), 0.0),))
        # Each rule has a constant, so that it can end whatever primitives are left out.
        fallbacks: dict[str, list[Any]] = {BOOL: [True, False], CHAR: [" "]}
        for value in self._constants.get(rule.kind) or fallbacks.get(rule.kind, [[]]):
            text = f"({value!r})" if repr(value).startswith("-") else repr(value)
            yield Option([text], ((op.CONSTANT, 0, self._heap.add(value, rule.kind)),))

    def _applications(self, rule: Rule) -> Iterator[Option]:
        for form, deep in self._forms[rule.kind]:
            arguments = [_argument(each, rule.scope) for each in form.arguments]
            if len(arguments[-1].scope) > 2:
                continue
            new = tuple(arguments[-1].variables[len(rule.scope) :])
            if (form, new) not in self._written:
                self._written[form, new] = self._write(form, new, deep)
            pieces, code = self._written[form, new]
            symbols = [arguments[int(p[1])] if p[0] == "{" else p for p in pieces]
            yield Option(symbols, code, form.name)

    def _write(self, form: Primitive, new: Sequence[str], deep: bool) -> tuple[list[str], Words]:
        """The pieces of a form's text, and its code, given the variables that it binds."""
        bound = {"x": new[0], "y": new[-1]} if new else {}
        text = form.python.format("{0}", "{1}", "{2}", **bound)
        pieces = [piece for piece in re.split(r"(\{\d\})", text) if piece]
        places = [piece for piece in pieces if piece[0] == "{"]
        return pieces, tuple(self._word(word, places, bound, deep) for word in form.code.split())

    def _word(self, word: str, places: list[str], bound: dict[str, str], deep: bool) -> Word:
        if word.startswith("{"):
            return op.ARGUMENT, places.index(word), 0.0
        if word.startswith("@"):
            return op.CONSTANT, 0, self._heap.table(word[1:])
        if word.lstrip("=") in bound:
            return op.STORE if "=" in word else op.LOAD, self._slot(bound[word[-1]]), 0.0
        if word[0].isupper():
            name, _, operand = word.partition(":")
            opcode = getattr(op, name)  # a loop's place is that of its body, the last argument
            place = op.arity(opcode) if opcode >= op.NOT else places.index(max(places))
            return opcode, place, float(operand or deep)
        return op.CONSTANT, 0, float(word)

    def _slot(self, name: str) -> int:
        return list(self.slots).index(name)

    def _grammar(self) -> Grammar:
        """As `Grammar.from_rules` would make it, but without checking what is known to hold."""
        used = [s for own in self.options.values() for option in own for s in option.symbols]
        if len(used) > MAX_SYMBOLS:
            raise InputError("there are too many constants for a grammar")
        terminals = tuple(each for each in dict.fromkeys(used) if isinstance(each, str))
        numbers: dict[Any, int] = {terminal: ~i for i, terminal in enumerate(terminals)}
        numbers |= {rule: i for i, rule in enumerate(self.options)}

        def numbered(symbols: list[str | Rule]) -> rules.Option:
            return rules.Option(tuple(map(numbers.__getitem__, symbols)), ("",) * len(symbols))

        options = (tuple(numbered(each.symbols) for each in own) for own in self.options.values())
        return Grammar(tuple(rule.name for rule in self.options), terminals, tuple(options))

    def _code(self) -> Code:
        words: list[Word] = [(op.CONSTANT, 0, op.RAISES), (op.END, 0, False)]

        @cache
        def routine(code: Words, is_sequence: bool) -> tuple[int, ...]:
            opcodes, start = [opcode for opcode, _, _ in code], len(words)
            words.extend([*code, (op.END, 0, is_sequence)])
            reads, binds = (
                sum({1 << slot for opcode, slot, _ in code if opcode == each})
                for each in (op.LOAD, op.STORE)
            )
            arity = opcodes.count(op.ARGUMENT)
            return start, len(code) - arity, reads, binds, arity

        marking = f"{{0}} 0 SINGLE CONCAT {END_OF_STRING} SINGLE JOIN".split()
        marked = tuple(self._word(word, ["{0}"], {}, False) for word in marking)
        options = [(rule.kind, each.code) for rule, own in self.options.items() for each in own]
        routines = [routine(code, kind in ITEM_OF) for kind, code in options]
        wholes = [routine(marked if k == STRS else marked[:1], k in ITEM_OF)[0] for k, _ in options]
        longest = max(len(marked), *(len(code) for _, code in options)) + 1
        return Code(np.array(words, WORD), np.array(routines, ROUTINE), np.array(wholes), longest)


def kinds_for(given: Collection[str]) -> list[str]:
    """The types that programs use: floats, strings and lists of Booleans only if any is given."""
    items = {INT, *(ITEM_OF.get(kind, kind) for kind in given if kind != BOOL)}
    if items & {CHAR, STR}:
        items |= {CHAR, STR}
    kinds = {BOOL, *items, *(kind for kind, item in ITEM_OF.items() if item in items)}
    return sorted(kinds)


def _forms(primitive: Primitive, kinds: Collection[str]) -> Iterator[tuple[Primitive, bool]]:
    """A primitive for each choice of its type variables, and whether `T` is then a string."""
    signature = " ".join([*primitive.arguments, primitive.result])
    sequence_of = {item: kind for kind, item in ITEM_OF.items() if kind in kinds}
    choices = {
        "A": [{"A": kind} for kind in kinds if kind != BOOL],
        "N": [{"N": kind, "Ns": LIST_OF[kind]} for kind in (INT, FLOAT)],
        "O": [{"O": kind} for kind in (INT, FLOAT, CHAR)],
        "Q": [{"Q": kind} for kind in ITEM_OF if kind != STRS],
        "TSLC": [{"T": t, "S": s, "C" if t == CHAR else "L": s} for t, s in sequence_of.items()],
        "UM": [{"U": u, "M": LIST_OF[u]} for u in sequence_of if u != CHAR],
    }
    used = [each for letters, each in choices.items() if set(letters) & set(signature)]
    for parts in itertools.product(*used):
        chosen = {name: kind for part in parts for name, kind in part.items()}
        names = re.split(r"(\w+)", signature)
        names[1::2] = [chosen.get(name, name) for name in names[1::2]]
        if all(name in kinds for name in names[1::2]):
            *arguments, result = "".join(names).split()
            form = primitive._replace(arguments=tuple(arguments), result=result)
            yield form, chosen.get("T") == STR


@cache
def _argument(written: str, scope: tuple[str, ...]) -> Rule:
    bound, _, kind = written.rpartition(":")
    return Rule(kind, (*scope, *filter(None, bound.split(","))))
