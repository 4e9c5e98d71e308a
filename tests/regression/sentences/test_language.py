"""From formulas to the sentences of a grammar, and what a grammar does not have."""

import numpy as np
import pytest

import deap_ge as ge
from deap_ge.grammar import Derivations, Phenotype
from deap_ge.programs import ConstantKind, InfixReader
from deap_ge.regression.algebra.reading import Atoms
from deap_ge.regression.refinement.task import Task
from deap_ge.regression.sentences.language import Language
from deap_ge.regression.sentences.phrases import Phrasebook
from deap_ge.regression.sentences.tree_edits import edited

NAMES = ["a", "b", "d"]
X = np.random.default_rng(0).uniform(1, 2, (40, 3))
FUNCTIONS = {"cube(t)": "t*t*t", "erf": np.tanh}
VARIABLES = "\n<v> ::= a | b | d"
DIGITS = "\n<n> ::= 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9"
GRAMMARS = {
    "brackets": "<e> ::= (<e>+<e>) | (<e>*<e>) | (<e>/<e>) | sqrt(<e>) | sin(<e>) | <v> | c",
    "bare": "<e> ::= <e>+<e>|<e>-<e>|<e>*<e>|<e>/<e>|(<e>)|sqrt(<e>)|sin(<e>)|<v>| c",
    "signs": "<e> ::= (<e> <op> <e>) | <f>(<e>) | x[:, <i>] | <n>.<n> | -<n>.<n> | <v>\n"
    "<op> ::= + | - | * | /\n<f> ::= np.sin | np.sqrt\n<i> ::= GE_RANGE:0:3" + DIGITS,
    "layers": "<e> ::= <e>+<t> | <t>\n<t> ::= <t>*<f> | <t>/<f> | <f>\n"
    "<f> ::= (<e>) | sin(<e>) | <f>**<k> | <v> | <k>\n<k> ::= GE_RANGE:-5.0:5.0:0.1",
    "prefix": "<e> ::= <op> <e> <e> | sin <e> | psqrt <e> | <v> | c\n<op> ::= + | * | p/",
    "repeats": '<e> ::= <t><more>\n<more> ::= "" | +<t><more>\n'
    "<t> ::= <t>*<t> | <t>/(<e>) | (<e>) | sqrt(<e>) | sin(<e>) | <v> | c",
    "tails": '<e> ::= <f><times><plus>\n<plus> ::= "" | <sign><f><times><plus>\n<sign> ::= + | -\n'
    '<times> ::= "" | *<f><times> | /<f><times>\n<f> ::= (<e>) | sqrt(<e>) | sin(<e>) | <v> | c',
}


def language(rules, scaling=False, least=ConstantKind.FREE):
    grammar = ge.Grammar.from_text(rules + VARIABLES * ("<v>" in rules))
    problem = ge.Regression(X, X[:, 0], columns=NAMES, scaling=scaling, functions=FUNCTIONS)
    return Language(Phrasebook(grammar, problem._lowering), problem, Task(Atoms(3), 1, 99), least)


def formula(of, text):
    return of.task.read(InfixReader(NAMES, FUNCTIONS).read(text))


def spelled(rules, text, **settings):
    of = language(rules, **settings)
    found = of.sentence(formula(of, text))
    return found and Phenotype(of.book.grammar, np.array(found.nodes, np.int32)).text


@pytest.mark.parametrize("rules", GRAMMARS.values(), ids=GRAMMARS)
def test_a_formula_is_said_in_any_style_of_grammar(rules):
    of = language(rules)
    for text in [
        "a*a*b/d",
        "sqrt(a*b/d)",
        "(a + b)/(a - 2.5*d)",
        "a/(b*d)",
        "d*sin(1.5*a + b) - b",
    ]:
        found = of.sentence(formula(of, text))
        np.testing.assert_allclose(found.program(X), InfixReader(NAMES).read(text)(X))
        # The text itself means that, once it has the constants.
        written = of.problem.lower(Phenotype(of.book.grammar, np.int32(found.nodes)).as_batch())[0]
        assert written.inputs == found.program.inputs
        if " c" not in rules:
            np.testing.assert_allclose(written(X), found.program(X))


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        ("<e> ::= <k>*a\n<k> ::= GE_RANGE:0.0:10.0", "3.14159265*a", "3.14159*a"),
        ("<e> ::= <n><n>.<n>*a" + DIGITS, "7.26*a", "07.3*a"),
        ("<e> ::= <s>.<s>*a\n<s> ::= <n> | <n><s>" + DIGITS, "12.25*a", "12.25*a"),
        ("<e> ::= <e>*<e> | <e>/<e> | 2 | 3 | a", "a/3", "a/3"),
        ("<e> ::= <e>*<e> | <v>", "1.02*a*b", "a*b"),
        ("<e> ::= <e>/<e> | exp(<e>) | <v>", "a*exp(-b)", "a/exp(b)"),
        ("<e> ::= max(<e>,<e>) | erf(<e>) | <e>*<e> | <v>", "max(a, erf(b*d))", "max(a,erf(b*d))"),
        ('<e> ::= <v><m>\n<m> ::= "" | /<v><m>', "a/b**6", "a/b/b/b/b/b/b"),
        ('<e> ::= <v><m>\n<m> ::= "" | -<v><m>', "a - b - d", "a-b-d"),
        ("<e> ::= cube(<v>)", "b**3", "cube(b)"),
        ("<e> ::= c*exp(c*<v>)+c", "2*exp(d)", "c*exp(c*d)+c"),
        ("<e> ::= <k>*<v>+<k>*<v>\n<k> ::= c[0] | c[1]", "2*a + 3*b", "c[0]*a+c[1]*b"),
        ("<e> ::= cube(<v>)", "a*b*b", None),
        ("<e> ::= <e>+<e> | <e>*<e> | <v>", "(a + b)*sin(d)", None),
        ("<e> ::= <e>+<e> | sin(<v>) | <v>", "sin(sin(a))", None),
    ],
)
def test_numbers_and_operators_are_the_grammars_own(rules, text, expected):
    assert spelled(rules, text) == expected


def test_a_rule_that_repeats_is_not_written_out():
    assert max(map(len, language(GRAMMARS["tails"]).book.phrases.values())) < 10
    prefixes = "<e> ::= <p>a\n<p> ::= - | a*<p> | b*<p>"
    assert len(language(prefixes).book.phrases[0]) == 1 + 2 + 4 + 8


def test_scaling_gives_the_weights_and_the_level():
    rules = "<e> ::= <e>+<e> | <e>*<e> | <v>"
    assert spelled(rules, "a*(2.3*b + 0.4*d) - 7", scaling="terms") == "a*b+a*d"


@pytest.mark.parametrize(
    ("rules", "scaling", "has", "lacks"),
    [
        ("<e> ::= sin(c*(a+b))", False, "sin(2*(a+b))", "sin(c*(a+b))"),
        ("<e> ::= c*(a+b)", "terms", "2*a + 2*b + c", "c*a + c*b"),
        ("<e> ::= <e>+<e> | <v>", True, "c*a + c", "c*a + c*b"),
        ("<e> ::= <e>+<e> | <v>", False, "a + b", "a + b + 1"),
        ("<e> ::= sin(<k>*a)\n<k> ::= 2 | 3", "terms", "c*sin(3*a)", "sin(2.01*a)"),
        ("<e> ::= psqrt(<v>)", False, "psqrt(a)", "sqrt(a)"),
        ("<e> ::= c[0]*a+c[0]*b", False, "2*a + 2*b", "2*a + 3*b"),
        ("<e> ::= <e>+<e> | <e>*<e> | sin(<v>) | <v>", False, "a*sin(b)", "sin(a)/(a + b)"),
        ("<e> ::= <e>+<e> | <e>*<e> | <v>", "terms", "a*(b + d)", "a*b*(d/a + b)"),
    ],
)
def test_what_a_grammar_has_whatever_is_fitted(rules, scaling, has, lacks):
    of = language(rules, scaling)
    assert of.has(formula(of, has))
    assert not of.has(formula(of, lacks))


@pytest.mark.parametrize("rules", GRAMMARS.values(), ids=GRAMMARS)
def test_edits_are_trees_of_the_grammar_and_keep_most_of_their_parent(rules):
    mapper = ge.CFGGP(ge.Grammar.from_text(rules + VARIABLES))
    trees = mapper.express(mapper.random(30, 0)).nodes
    parent = trees.take(np.argsort(trees.lengths)[-1:])
    children = Derivations(mapper.grammar, edited(mapper, parent, 60, 0))  # which checks them
    assert len(set(children.keys.tolist())) > 20
    assert np.median(children.nodes.lengths) > 0.8 * parent.lengths[0]
