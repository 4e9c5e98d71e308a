"""The grammar that an estimator builds from its columns."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..grammar import Grammar
from ..kernels import FloatArray
from ..programs import OPERATORS, Op

_FEWEST_TERMS, _MAX_TERMS = 8, 24
_FUNCTIONS = ["sin", "cos", "exp", "sigmoid", "psqrt", "plog"]
_NUMBERS = [0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 2.5, 3, 4, 5, 7]
_OF_SUMS = (Op.ADD, Op.SUB, Op.MUL, Op.NEG)
_FIRST_OPERANDS = ("<x>", "<e>", "<number>*<e>")
_LAWS = {
    Op.ADD: "(<law><sign><law>)",
    Op.MUL: "<law>*<law>",
    Op.DIV: "<law>/(<law>)",
    Op.POW: "(<law>)**<number>",
    **{
        op: f"{op.name.lower()}(<law>)" for op in (Op.SQRT, Op.SIN, Op.COS, Op.EXP, Op.LOG, Op.TANH)
    },
}
# A column may divide if it keeps this share of its mean from 0.
_CLEAR_OF_ZERO = 0.02


def column_grammar(
    X: FloatArray,
    functions: Mapping[str, int] | None = None,
    operators: Sequence[Op] | None = None,
    known: Sequence[str] = (),
    laws: bool = False,
) -> Grammar:
    """Sums of products of columns and of functions, for `scaling="terms"`.

    No formula has a pole near the data, and functions see the columns at a scale near 1.
    `functions` has the names of the user's own, with their numbers of arguments. `operators`
    takes the place of the usual functions, and `known` has the texts of further terms. With
    `laws`, a term may also be a closed form of the columns as they are, which can have poles.
    """
    with np.errstate(all="ignore"):
        means, spreads = X.mean(axis=0), X.std(axis=0)
    used = np.flatnonzero((np.ptp(X, axis=0) > 0) & (spreads > 0) & (spreads < np.inf)).tolist()
    if not used:
        return Grammar.from_rules({"<sum>": ["1"]})
    positive = [f"x[{i}]" for i in used if X[:, i].min() > _CLEAR_OF_ZERO * means[i]]
    terms = min(max(len(used), _FEWEST_TERMS), _MAX_TERMS)
    rules: dict[str, Sequence[Any]] = {
        # With a place for each term, one mutation can add or remove one.
        "<sum>": [["<term>", *["<plus>"] * (terms - 1)]],
        "<plus>": [[""], "+<term>"],
        "<term>": ["<x>", "<x>*<term>", "<e>", "<e>", "<e>*<e>", "<e>*<term>"],
        "<e>": [
            *("<scaled>", "<scaled>", "<e>*<e>", "(<e><sign><e>)", "(<e><sign><number>)"),
            *("<function>(<e>)", "<function>(<number>*<e>)", "square(<e>)"),
            *("aq(<e>,<number>*<e>)", "aq(1,<e>)"),
        ],
        "<scaled>": ["<unit>", "<standard>"],
        "<function>": _FUNCTIONS,
        "<sign>": ["+", "-"],
        "<number>": _NUMBERS,
        "<x>": [f"x[{i}]" for i in used],
        "<unit>": [_divided(f"x[{i}]", math.hypot(means[i], spreads[i])) for i in used],
        "<standard>": [
            _divided(_centred(f"x[{i}]", means[i], spreads[i]), spreads[i]) for i in used
        ],
    }
    if operators is not None:
        rules |= _with_only(operators, rules)
    if known:
        options = [["(", text, ")"] for text in known]
        rules |= {"<term>": [*rules["<term>"], "<known>", "<known>"], "<known>": options}
    if positive and (operators is None or Op.DIV in operators):
        rules |= {"<term>": [*rules["<term>"], "<term>/<positive>"], "<positive>": positive}
    if functions:
        calls = [f"{name}({','.join(['<argument>'] * n)})" for name, n in functions.items()]
        # They also see the columns as they are, since they may be written for those units.
        rules |= {"<own>": calls, "<argument>": ["<x>", "<e>", "<number>*<e>"]}
        rules |= {rule: [*rules[rule], "<own>"] for rule in ("<term>", "<e>")}
    if laws:
        allowed = [_LAWS[op] for op in _LAWS if operators is None or op in (*operators, *_OF_SUMS)]
        rules |= {"<term>": [*rules["<term>"], "<law>"], "<law>": ["<x>", "<number>", *allowed]}
    return Grammar.from_rules({name: options for name, options in rules.items() if options})


def _with_only(operators: Sequence[Op], rules: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
    """The rules that change if functions and quotients are to be these."""
    calls = []
    for operator in (OPERATORS[op] for op in operators if op not in _OF_SUMS):
        others = ",<e>" * (operator.arity - 1)
        calls += [f"{operator.infix_name}({first}{others})" for first in _FIRST_OPERANDS]
    plain = [option for option in rules["<e>"] if not re.match(r"[\w<>]+\(", option)]
    changed = {"<e>": plain + ["<call>"] * 3 * bool(calls), "<call>": calls, "<function>": []}
    for name in ("<unit>", "<standard>") if Op.DIV not in operators else ():
        changed[name] = [re.sub(r"/(.+)\)$", _times_reciprocal, text) for text in rules[name]]
    return changed


def _times_reciprocal(divisor: re.Match[str]) -> str:
    return f"*{1 / float(divisor[1]):.1g})"


def _centred(name: str, mean: float, spread: float) -> str:
    centre = round(float(mean), 1 - math.floor(math.log10(spread)))
    return f"({name}{-centre:+})" if abs(centre) > spread / 4 else name


def _divided(text: str, scale: float) -> str:
    return text if 0.3 < scale < 3 else f"({text}/{scale:.1g})"
