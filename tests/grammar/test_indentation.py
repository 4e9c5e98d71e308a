"""The blocks and the loop counters of PonyGE2's `progsys` grammars."""

import itertools

import deap_ge as ge

GUARD = r"\nif loopBreak% > loopBreakConst:{:\nbreak\n:}loopBreak% += 1\n:}"
PROGSYS = rf"""
<predefined> ::= 'res0 = 0\n'<code>
<code> ::= <statement>'\n' | <code><statement>'\n'
<statement> ::= 'res0 += 1'
  | 'loopBreak% = 0\nwhile True:{{:\n'<code>'{GUARD}'
  | 'for forCounter% in range(2):{{:\n'<code>':}}'
  | 'if res0 % 2:{{:\n'<code>':}}else:{{:\n'<code>':}}'
"""


def test_nested_loops_each_have_a_counter(tmp_path):
    (tmp_path / "loops.bnf").write_text(PROGSYS)
    mapper = ge.CFGGP(ge.Grammar.from_file(tmp_path / "loops.bnf"))
    text = mapper.map([0, 0, 1, 0, 1, 0, 2, 0, 0]).text
    assert text.splitlines()[:7] == [
        "res0 = 0",
        "loopBreak0 = 0",
        "while True:",
        "  loopBreak1 = 0",
        "  while True:",
        "    for forCounter2 in range(2):",
        "      res0 += 1",
    ]
    names = {"loopBreakConst": 3}
    exec(text, names)
    assert names["res0"] == 5 * 5 * 2


def test_every_phenotype_compiles_with_or_without_pybnf():
    plain, marked = (ge.CFGGP(ge.Grammar.from_text(PROGSYS, pybnf=each)) for each in (False, True))
    genotypes = plain.random(100, seed=1)
    for one, other in zip(plain.express(genotypes), marked.express(genotypes), strict=True):
        assert one.text == other.text
        compile(one.text, "phenotype", "exec")


def test_marks_in_an_evolved_string_are_characters():
    grammar = ge.Grammar.from_text(r"""
        <code> ::= 'if True:{:\nres0 = '"'"<c><c><c>"'"'\n:}res1 = "{:"'
        <c> ::= '{' | ':' | '}' | '"' | "\\'" | '\\\\'
    """)
    mapper = ge.CFGGP(grammar)
    for choices in itertools.product(range(6), repeat=3):
        names = {}
        exec(mapper.map([0, *choices]).text, names)
        assert (names["res0"], names["res1"]) == ("".join("{:}\"'\\"[c] for c in choices), "{:")
