"""Bad grammars, and the limits on good ones."""

import pickle
import random
from collections import Counter

import pytest

from deap_ge import Grammar, GrammarError, InputError
from deap_ge.grammar import DIALECTS
from deap_ge.grammar.source import MAX_CHARACTERS, MAX_RULES, MAX_SYMBOLS

BAD_GRAMMARS = [
    ("<expr> ::= x\n  | (<exp>)", 2, 6, "<exp> is never defined (did you mean <expr>?)"),
    ("<a> ::= <pre-op>x", 1, 9, "<pre-op> is never defined"),
    ("<a> ::= <a>x", 1, 1, "<a> can never finish"),
    ("<a> ::= <b>\n<b> ::= <c>\n <c> ::= <c><b>", 3, 2, "<c> can never finish"),
    ("<a> ::= <b>\n<b> ::= | # none", 2, 1, "<b> has no options"),
    ("<a> ::= x\n<a> ::= y", 2, 1, "<a> is defined twice"),
    ("# fine\n My grammar\n<a> ::= x", 2, 2, "text before the first rule"),
    ("a ::= x", 1, 1, "text before the first rule"),
    ('<a> ::= x | "y\n" | z', 1, 13, "quote is not closed"),
    ("<a> ::= f'(x)", 1, 10, "quote is not closed"),
    (r'<a> ::= "x\"', 1, 9, "quote is not closed"),
    ("<a> := x", 1, 5, "write ::= after <a>, not :="),
    ("<a> ::= <b>\n<b> = x", 2, 5, "write ::= after <b>, not ="),
    ("<a> ::= <b>\n<b> : = x", 1, 9, "<b> is never defined"),
    ("<a> ::= GE_RANGE:n", 1, 9, "n has no value"),
    ("<a> ::= GE_RANGE:0", 1, 9, "a whole number from 1"),
    ("<a> ::= GE_RANGE: 5", 1, 9, "an option on its own"),
    ("<a> ::= x[<a> GE_RANGE:5", 1, 15, "an option on its own"),
    ("<a> ::= GE_RANGE:99999999999", 1, 9, f"at most {MAX_SYMBOLS:,} symbols"),
]


@pytest.mark.parametrize(("text", "line", "column", "problem"), BAD_GRAMMARS)
def test_errors_name_the_place_and_show_the_line(tmp_path, text, line, column, problem):
    path = tmp_path / "bad.bnf"
    path.write_text(text)
    with pytest.raises(GrammarError) as caught:
        Grammar.from_file(path)
    error = pickle.loads(pickle.dumps(caught.value))
    first, second = str(error).split("\n")
    assert (error.line, error.column) == (line, column)
    assert first.startswith(f"{path}, line {line}, column {column}: ")
    assert problem in first
    assert second.strip() == text.split("\n")[line - 1].strip()


def test_a_long_line_is_shown_around_the_fault():
    with pytest.raises(GrammarError, match=r"\n    …[x |]{40,60}<b>[y |]{40,60}…$"):
        Grammar.from_text("<a> ::= " + "x | " * 999 + "<b>" + " | y" * 999)


@pytest.mark.parametrize(
    ("rules", "problem"),
    [
        ({}, "no rules"),
        (["<a>"], "must be a dict"),
        ({"a": ["x"]}, "'a' is not a rule's name"),
        ({"<a>": "x | y"}, "in a list"),
        ({"<a>": {"x", "y"}}, "in a list"),
        ({"<a>": []}, "no options"),
        ({"<a>": [None]}, "text or a number"),
        ({"<a>": [["<b>"]]}, "<b> is never defined"),
    ],
)
def test_bad_python_data(rules, problem):
    with pytest.raises(GrammarError, match=problem):
        Grammar.from_rules(rules)


def test_bad_settings():
    with pytest.raises(InputError, match="did you mean grape"):
        Grammar.from_text("<a> ::= x", dialect="grap")
    with pytest.raises(InputError, match="the range n must be a whole number"):
        Grammar.from_text("<a> ::= GE_RANGE:n", ranges={"n": 2.5})
    with pytest.raises(InputError, match="depth must be a whole number from 0 to 1,000"):
        Grammar.from_text("<a> ::= <a><a> | x").powers(10**9)


def test_limits():
    with pytest.raises(GrammarError, match=f"{MAX_CHARACTERS:,} characters"):
        Grammar.from_text("<a> ::= " + "x" * MAX_CHARACTERS)
    with pytest.raises(GrammarError, match=f"{MAX_RULES:,} rules"):
        Grammar.from_rules({f"<r{i}>": ["x"] for i in range(MAX_RULES + 1)})
    with pytest.raises(GrammarError, match=f"{MAX_SYMBOLS:,} symbols"):
        Grammar.from_text("<a> ::= GE_RANGE:" + "9" * 5000)


def test_unreachable_rules_are_warned_of():
    with pytest.warns(UserWarning, match="<b> cannot be reached from <a>, nor can 1 more"):
        grammar = Grammar.from_text("<a> ::= x\n<b> ::= <c>\n<c> ::= <a>")
    assert len(grammar.warnings) == 2


FRAGMENTS = [
    *"<>|#\"'\\ \t\n\r\x00\x0b\x85\u2028\ufeff=:xy√0",
    *["<a>", "<b>", "<a", "::=", ":=", "\n<b> ::= ", "\n<c> = ", '""', '"<a>"', "\\n", "\\le"],
    *["GE_RANGE:", "GE_RANGE:3", "GE_RANGE:n", "None", "{:", ":}", " | ", " | ", " <a> "],
]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("dialect", DIALECTS)
def test_fuzzed_text_is_refused_or_makes_the_round_trip(dialect):
    rng, outcomes = random.Random(dialect), Counter()
    for _ in range(4000):
        text = rng.choice(["<a> ::= x | ", "<a> ::= ", "<a> ::= ", ""])
        text += "".join(rng.choices(FRAGMENTS, k=rng.randint(0, 14)))
        pybnf = rng.random() < 0.3
        try:
            grammar = Grammar.from_text(text, dialect=dialect, ranges={"n": 2}, pybnf=pybnf)
        except GrammarError:
            outcomes["refused"] += 1
        else:
            outcomes["read"] += 1
            assert Grammar.from_text(grammar.to_bnf(), pybnf=pybnf) == grammar, repr(text)
    assert min(outcomes["read"], outcomes["refused"]) > 500
