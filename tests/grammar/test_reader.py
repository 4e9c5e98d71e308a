"""What each dialect makes of a text."""

import pytest

from deap_ge import Grammar, GrammarError


def symbols(grammar, rule=0):
    def text(symbol):
        return grammar.names[symbol] if symbol >= 0 else grammar.terminals[~symbol]

    return [[text(symbol) for symbol in option.symbols] for option in grammar.rules[rule]]


def texts(grammar, rule=0):
    return [
        "".join(gap + word for gap, word in zip(option.gaps, words, strict=True))
        for option, words in zip(grammar.rules[rule], symbols(grammar, rule), strict=True)
    ]


@pytest.mark.parametrize(
    ("option", "expected", "text"),
    [
        ("f(<e>,<e>)", ["f(", "<e>", ",", "<e>", ")"], "f(<e>,<e>)"),
        ("( <e>  + <e>\t)", ["(", "<e>", "+", "<e>", ")"], "( <e>  + <e>\t)"),
        ("<e> < <e>", ["<e>", "<", "<e>"], "<e> < <e>"),
        ("a<=b>c<d <<e>>", ["a", "<=b>", "c<d", "<", "<e>", ">"], "a<=b>c<d <<e>>"),
        ("""a"b | #"'<e>'c""", ["a", "b | #", "<e>", "c"], "ab | #<e>c"),
        ('" " ""', [" ", ""], "  "),
        (r"""a\n\"b "\t\"\\" '\''""", ['a\n"b', '\t"\\', "'"], 'a\n"b \t"\\ \''),
        (r'\d+\. "\w"', [r"\d+\.", r"\w"], r"\d+\. \w"),
        ("a  \n    b", ["a", "b"], "a\nb"),
        ("a # one's comment | <x>\n  # another\n b", ["a", "b"], "a\nb"),
        ("a\n  <e> = <e>", ["a", "<e>", "=", "<e>"], "a\n<e> = <e>"),
        ("√π '<e> ::= x'", ["√π", "<e> ::= x"], "√π <e> ::= x"),
        ('"GE_RANGE:3"', ["GE_RANGE:3"], "GE_RANGE:3"),
    ],
)
def test_symbols_and_layout(option, expected, text):
    grammar = Grammar.from_text(f"# head\n\n  <e>::= {option}  \n | <=b>\n<=b> ::= z")
    assert (symbols(grammar)[0], texts(grammar)[0]) == (expected, text)
    assert Grammar.from_text(grammar.to_bnf()) == grammar


def test_empty_options_are_dropped_and_repeats_stay():
    assert texts(Grammar.from_text("<a> ::= | x | | x\n | y |")) == ["x", "x", "y"]


def test_ranges_stand_among_other_options():
    grammar = Grammar.from_text("<a> ::= x | GE_RANGE:2 | GE_RANGE:n # why", ranges={"n": 3})
    assert texts(grammar) == ["x", "0", "1", "0", "1", "2"]


@pytest.mark.parametrize(
    ("dialect", "expected"),
    [
        ("grape", [r'f("k") #\n <a>', "None", "", "y # z"]),
        ("sge3", ['f("k")   #\\n\n<a>', "", "", "y"]),
        ("tokens", [r'f("k")#\n<a>', "None", "", "y#z"]),
    ],
)
def test_dialects(dialect, expected):
    text = '<a> ::= f("k")   #\\n\n  <a> | None | | y\n # z'
    grammar = Grammar.from_text(text, dialect=dialect)
    assert texts(grammar) == expected
    assert Grammar.from_text(grammar.to_bnf()) == grammar


@pytest.mark.parametrize(
    ("dialect", "rule"),
    [
        ("default", r"<a> ::= if a<=b:{:if c>d|e:{:f{::}g:}:}h".replace("|", '"|"')),
        ("sge3", r"<a> ::= if a\leb:{:if c\gd\ebe:{:f\ng:}:}h"),
    ],
)
def test_pybnf_files_indent_their_blocks(tmp_path, dialect, rule):
    for name in ("g.pybnf", "g.bnf"):
        (tmp_path / name).write_text(rule)
    grammar = Grammar.from_file(tmp_path / "g.pybnf", dialect=dialect)
    assert grammar.finish(texts(grammar)[0]) == "if a<=b:\n  if c>d|e:\n    f\n    g\nh"
    assert Grammar.from_text(grammar.to_bnf(), pybnf=True) == grammar
    plain = Grammar.from_file(tmp_path / "g.bnf", dialect=dialect)
    assert "{:if c" in plain.finish(texts(plain)[0])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_any_line_end_and_a_byte_order_mark(tmp_path, line_end, mark):
    text = "<a> ::= √\n  <b> # c\n<b> ::= x\n"
    saved = mark + text.replace("\n", line_end)
    (tmp_path / "g.bnf").write_bytes(saved.encode())
    assert Grammar.from_file(tmp_path / "g.bnf") == Grammar.from_text(text)
    assert Grammar.from_text(saved) == Grammar.from_text(text)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_other_encodings_are_refused(tmp_path, encoding):
    (tmp_path / "g.bnf").write_text("<a> ::= é", encoding=encoding)
    with pytest.raises(GrammarError, match=r"g\.bnf is not UTF-8"):
        Grammar.from_file(tmp_path / "g.bnf")


def test_python_data():
    grammar = Grammar.from_rules(
        {"<e>": ['f(<e>, "#|")', ["a b", "<n>", 2], "", 0.5], "<n>": range(2)}
    )
    assert symbols(grammar) == [["f(", "<e>", ",", '"#|")'], ["a b", "<n>", "2"], [""], ["0.5"]]
    assert texts(grammar)[:2] == ['f(<e>, "#|")', "a b<n>2"]
    assert Grammar.from_text(grammar.to_bnf()) == grammar
