"""The words of infix formulas: Python's signs, and how a table of words is laid out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ...grammar.spelling import code_points
from ...kernels import Ragged
from ..instructions import ARITY, INSTRUCTION, ConstantKind
from ..table import Op
from .infix import WORD, Kind, Lexicon, Role
from .lexer import END, NUMBER, tokenise

Recipe: TypeAlias = Sequence[tuple[int, int, int, int, float]]

# Python's precedence, loosest first. Brackets are 0.
_ELSE, _OR, _AND, _NOT, _CHAIN, _COMPARE, _BIT_OR, _BIT_XOR, _BIT_AND = range(1, 10)
_SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(10, 15)


class Word(NamedTuple):
    """A row of `WORD`, with its recipe in place."""

    kind: Kind
    binding: int = _ATOM
    reach: int = _ATOM
    arity: int = 0
    recipe: Recipe = ()
    logical: int = 0


Words: TypeAlias = dict[tuple[str, Role], Word]


def leaf(op: Op, a: int, value: float = 0.0) -> Word:
    """A column or a constant."""
    return Word(Kind.LEAF, recipe=[(op, a, 0, 0, value)])


def call(op: Op, number: int = 0) -> Word:
    """An operator, or the user's function with this number, called by name."""
    return Word(Kind.FUNCTION, arity=int(ARITY[op]), recipe=_only(op, number))


def _only(op: Op, value: float = 0.0) -> Recipe:
    a, b, c = (~min(i, int(ARITY[op]) - 1) for i in range(3))
    return [(op, a, b, c, value)]


def _select(condition: int, chosen: int, otherwise: int) -> Recipe:
    return [(Op.SELECT, ~condition, ~chosen, ~otherwise, 0.0)]


def _binary(binding: int, recipe: Recipe = (), logical: int = 0) -> Word:
    return Word(Kind.BINARY, binding, binding, 2, recipe, logical)


_STARTERS = {
    "(": Word(Kind.OPEN, binding=0),
    "[": Word(Kind.LIST),
    "+": Word(Kind.PREFIX, _SIGN, arity=1),
    "-": Word(Kind.PREFIX, _SIGN, arity=1, recipe=_only(Op.NEG)),
    "~": Word(Kind.PREFIX, _SIGN, arity=1, logical=Op.NOT),
    "not": Word(Kind.PREFIX, _NOT, _NOT, 1, _only(Op.NOT)),
}
_COMPARISONS = {"<": Op.LT, "<=": Op.LE, ">": Op.GT, ">=": Op.GE, "==": Op.EQ, "!=": Op.NE}
_PRODUCTS = {"*": Op.MUL, "/": Op.DIV, "//": Op.FLOORDIV, "%": Op.MOD}
_FOLLOWERS = {
    ")": Word(Kind.CLOSE, reach=_ELSE),
    ",": Word(Kind.COMMA, reach=_ELSE),
    "]": Word(Kind.END, reach=_ELSE),
    "if": Word(Kind.IF, 0, _OR),
    "else": Word(Kind.ELSE, _ELSE, _ELSE, 3, _select(1, 0, 2)),
    "or": _binary(_OR, _select(0, 0, 1), Op.OR),
    "and": _binary(_AND, _select(0, 1, 0), Op.AND),
    **{
        sign: Word(Kind.COMPARISON, _COMPARE, _COMPARE, 2, _only(op))
        for sign, op in _COMPARISONS.items()
    },
    "|": _binary(_BIT_OR, logical=Op.OR),
    "^": _binary(_BIT_XOR, logical=Op.XOR),
    "&": _binary(_BIT_AND, logical=Op.AND),
    "+": _binary(_SUM, _only(Op.ADD)),
    "-": _binary(_SUM, _only(Op.SUB)),
    **{sign: _binary(_PRODUCT, _only(op)) for sign, op in _PRODUCTS.items()},
    "**": Word(Kind.BINARY, _POWER, _ATOM, 2, _only(Op.POW)),
}
SIGNS: Words = {
    **{(sign, Role.OPERAND): word for sign, word in _STARTERS.items()},
    **{(sign, Role.FOLLOWER): word for sign, word in _FOLLOWERS.items()},
}

_LINK = -1
_UNSPELLED = {
    NUMBER: Word(Kind.NUMBER, recipe=[(Op.CONSTANT, ConstantKind.WRITTEN, 0, 0, 0.0)]),
    END + Role.FOLLOWER: Word(Kind.END, reach=_ELSE),
    _LINK: _binary(_CHAIN, logical=Op.AND),
}


def texts_of(texts: Sequence[str]) -> Ragged:
    """Some texts as rows of code points."""
    return Ragged(code_points("".join(texts)), np.cumsum([0, *map(len, texts)], dtype=np.int64))


def lay_out(words: Mapping[tuple[str, Role], Word], binary_columns: Sequence[bool]) -> Lexicon:
    """The kernel's table of these words, which include `SIGNS`."""
    tokens = tokenise(texts_of([spelling for spelling, _ in words]))
    firsts = tokens.values["key"][tokens.offsets[:-1]].tolist()
    keys = {entry: key + entry[1] for entry, key in zip(words, firsts, strict=True)}
    by_key = _UNSPELLED | {keys[entry]: word for entry, word in words.items()}

    table = np.zeros(4 << len(by_key).bit_length(), WORD)
    recipes: list[tuple[int, int, int, int, float]] = []
    owners: dict[int, int] = {}
    for key, (kind, binding, reach, arity, recipe, logical) in by_key.items():
        place = key % len(table)
        while place in owners:
            place = (place + 1) % len(table)
        owners[place], first = key, len(recipes)
        recipes += recipe
        table[place] = key, kind, binding, reach, arity, first, len(recipes), logical
    places = {key: place for place, key in owners.items()}
    return Lexicon(
        table,
        np.array(recipes, INSTRUCTION),
        np.array(binary_columns, np.bool_),
        places[keys["(", Role.OPERAND]],
        places[_LINK],
        max(len(word.recipe) for word in by_key.values()),
    )
