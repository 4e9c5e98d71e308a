"""A grammar's analysis against naive twins, and its behaviour as a value."""

import math
import pickle

import numpy as np
import pytest

from deap_ge import Grammar
from tests.random_grammars import FIGURE_1, grammars

GRAMMARS = grammars(100)


def naive_heights(grammar):
    heights = [math.inf] * len(grammar.rules)
    for _ in grammar.rules:
        heights = [min(option_height(o, heights) for o in rule) for rule in grammar.rules]
    return tuple(heights)


def option_height(option, heights):
    return 1 + max(heights[symbol] if symbol >= 0 else 0 for symbol in option.symbols)


def naive_power(grammar, symbol, levels_left):
    if symbol < 0:
        return 1
    if levels_left == 0:
        return len(grammar.rules[symbol])
    children = [child for option in grammar.rules[symbol] for child in option.symbols]
    return sum(
        children.count(child) * naive_power(grammar, child, levels_left - 1)
        for child in set(children)
    )


def test_powers_are_the_papers():
    assert FIGURE_1.powers(2) == (66, 4, 2, 10)


def test_analysis_matches_its_twins():
    for grammar in GRAMMARS:
        assert grammar.heights == naive_heights(grammar)
        for depth in range(3):
            rules = range(len(grammar.rules))
            assert grammar.powers(depth) == tuple(naive_power(grammar, r, depth) for r in rules)


def test_tables_hold_the_rules():
    for grammar in GRAMMARS:
        tables = grammar.tables
        assert {array.dtype for array in tables} == {np.dtype(np.int32)}
        for rule, options in enumerate(grammar.rules):
            numbers = range(*tables.first_option[rule : rule + 2])
            for number, option in zip(numbers, options, strict=True):
                start, end = tables.first_symbol[number : number + 2]
                assert tuple(tables.symbols[start:end]) == option.symbols
                assert tables.option_height[number] == option_height(option, grammar.heights)
                assert tables.option_rule[number] == rule


@pytest.mark.filterwarnings("ignore:.*cannot be reached")
def test_copies_are_equal():
    for grammar in GRAMMARS:
        for copy in (pickle.loads(pickle.dumps(grammar)), Grammar.from_text(grammar.to_bnf())):
            assert {grammar: "found"}[copy] == "found"
    assert Grammar.from_text("<a> ::= x y") != Grammar.from_text("<a> ::= x  y")


@pytest.mark.parametrize("order", [1, -1])
def test_a_chain_of_5000_rules(order):
    chain = [f"<r{i}> ::= <r{i + 1}> + <r{i}> | f(<r{i + 1}>)" for i in range(1, 4999)]
    grammar = Grammar.from_text("\n".join(["<r0> ::= <r1>", *chain[::order], "<r4999> ::= x"]))
    assert grammar.heights[0] == 5000
    assert not grammar.warnings


def test_html_shows_markup_as_text():
    page = Grammar.from_text('<b> ::= "<script>"')._repr_html_()
    assert page == "<pre>&lt;b&gt; ::= &quot;&lt;script&gt;&quot;</pre>"
