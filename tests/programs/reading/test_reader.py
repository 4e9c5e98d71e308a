"""Infix text means what Python reads."""

import math
import random
import types
import warnings

import numpy as np
import pytest

import deap_ge as ge
from deap_ge.programs import Columns, InfixReader, Program
from deap_ge.programs.reading.infix import MAX_NESTING
from deap_ge.programs.reading.words import texts_of
from tests.programs.reading.python_meaning import FUNCTIONS, meaning, parse

X = np.vstack([np.random.default_rng(0).uniform(-3, 3, (9, 3)), [[0, 1, 2], [-1, 0, 0]]])

ARITHMETIC = [
    *("<e>+<e>", "<e> - <e>", "<e>*<e>", "<e>/<e>", "-<e>", "+<e>", "(<e>)", "<e>**2"),
    *("pdiv(<e>,<e>)", "psqrt(<e>)", "abs( <e> )", "add(<e>, <e>)"),
]
# These round differently in each library, and a comparison or a remainder would magnify that.
INEXACT = ["<e>**<e>", "<e>**-<d>", "np.sin(<e>)", "np.exp(<e>)", "plog(<e>)"]
STEPS = [
    *("<e> < <e>", "<e> >= <e>", "<e>==<e>", "<e> != <e>", "<e>//<e>", "<e>%<e>", "not <e>"),
    *("<e> and <e>", "<e> or <e>", "<e> if <e> else <e>", "np.where(<t>, <e>, <e>)", "(<t>)"),
]
LEAVES = ["x[<i>]", "x[:, <i>]", "x<i>", "<d>", "<d><d>", "<d><d>.<d><d>", ".<d>", "<d>.e-<d>"]
TRUTHS = ["((<e>) <= (<e>))", "~<t>", "<t> & <t>", "<t> | <t>", "<t> ^ <t>"]


@pytest.fixture(scope="module")
def reader():
    return InfixReader(["x0", "x1", "x2"])


def random_grammar(seed, options):
    rng = random.Random(seed)
    chosen = rng.sample(options, rng.randint(4, 10)) + rng.sample(LEAVES, 3)
    rules = {"<e>": chosen, "<t>": TRUTHS, "<i>": range(3), "<d>": range(10)}
    with pytest.warns(UserWarning, match="cannot be reached"):
        return ge.Grammar.from_rules(rules | {"<unused>": [0]})


def sentences(grammar, seed):
    mapper = ge.CFGGP(grammar, max_depth=7)
    return mapper.express(mapper.random(100, seed))


@pytest.mark.parametrize("seed", range(30))
def test_random_grammars_mean_what_pythons_parser_reads(reader, seed):
    exact = seed % 3 > 0
    phenotypes = sentences(random_grammar(seed, ARITHMETIC + (STEPS if exact else INEXACT)), seed)
    programs = reader.lower(phenotypes.characters)
    assert programs.valid.sum() > 20
    for phenotype, valid, values in zip(
        phenotypes, programs.valid, programs.evaluate(Columns(X)), strict=True
    ):
        tree = parse(phenotype.text)
        assert valid == (tree is not None), phenotype.text
        if valid:
            tolerance = 0 if exact else 1e-7
            np.testing.assert_allclose(values, meaning(tree, X), tolerance, err_msg=phenotype.text)


@pytest.mark.parametrize("seed", range(100, 110))
def test_random_grammars_give_what_eval_gives_over_arrays(reader, seed):
    class Table:
        def __getitem__(self, index):
            return X[index] if isinstance(index, tuple) else X[:, index]

    names = {"np": np, "x": Table(), **FUNCTIONS, **{f"x{i}": X[:, i] for i in range(3)}}
    options = [*ARITHMETIC, "np.sin(<e>)", "plog(<e>)", "x<i>**-<d>"]
    compared = 0
    for phenotype in sentences(random_grammar(seed, options), seed):
        try:
            with np.errstate(all="ignore"):
                expected = np.asarray(eval(phenotype.text, names), np.float64)
        except (SyntaxError, ArithmeticError):
            continue
        finite = np.isfinite(np.broadcast_to(expected, len(X)))  # Python's integers have no −0
        values = reader.read(phenotype.text)(X)
        np.testing.assert_allclose(values[finite], (expected + 0 * X[:, 0])[finite], 1e-7)
        compared += 1
    assert compared > 20


@pytest.mark.parametrize(
    "text",
    [
        *("-2**2", "2**-1", "2**3**2", "2**-1*4", "1-2-3", "8/4/2", "-7//2", "-7%4", "--1", "2*-3"),
        *("1 < 2 < 3", "3 > 2 > 2", "1 == 1 != 0", "not 1 == 2", "2 and 3", "0 or 4 and 0"),
        *("1 if 0 else 2 if 0 else 3", "1if 1else 2", "True + 1", "(1 < 2) & (2 < 1) | (1 < 2)"),
        *("00", "007.5", "07e1", "1_000.0_1", "1.", ".5E+1", "1e400", "1e-400", "5e-324", "1e23"),
        *("0.1234567890123456789", "9007199254740993", "(1 +\n 2)", "\n1\n", "np . sin (0)"),
    ],
)
def test_constant_expressions(reader, text):
    with warnings.catch_warnings(action="ignore"):
        assert reader.read(text)(X)[0] == float(eval(text, {"np": np}))


def test_numbers_are_rounded_as_python_rounds_them(reader):
    rng = random.Random(1)
    texts = [
        f"{rng.randrange(10 ** rng.randint(1, 12))}.{rng.randrange(10 ** rng.randint(1, 9))}"
        + rng.choice(["", f"e{rng.randint(-30, 30)}"])
        for _ in range(5000)
    ]
    assert reader.lower(texts_of(texts)).code.values["value"].tolist() == list(map(float, texts))


@pytest.mark.parametrize(
    "text",
    [
        *("", "07+1", "1 +", "1 2", "(1", "1)", "()", "(1, 2)", "[1]", "1 + not 2", "1 if 2"),
        *("1 else 2", "1 if 2 if 3 else 4 else 5", "(1 if 2) else 3", "1 +\n 2", "1__0", "1e"),
        *("x[0 0]", "x[0", "1 = 2", "1 << 2", "0x10", "1j", "sin", "x0(1)", "__import__('os')"),
        *("x0 & x1", "x0 < 1 & x1 < 2", "~x0", "x0 ^ 2", "sin(1, 2)", "add(1)", "x[3]"),
    ],
)
def test_what_is_no_formula(reader, text):
    with pytest.raises(ge.InputError):
        reader.read(text)


def test_a_fuzz_finds_only_our_errors_and_accepts_only_python(reader):
    pieces = [
        *"()[],.+-*/%<>=!&|^~0179e_ \n\t'\"\\#:é\0",
        *(
            "x0",
            "x[1]",
            "x[",
            "np.sin(",
            "add(",
            "**",
            " not ",
            " and ",
            " if ",
            " else ",
            "\ud800",
        ),
        *("1", "x1", ")", "+", "2.5", "(") * 4,
    ]
    rng = random.Random(2)
    texts = ["".join(rng.choices(pieces, k=rng.randint(0, 8))) for _ in range(40_000)]
    programs = reader.lower(texts_of(texts))
    assert len(reader.complaints(texts[:1000])) == np.count_nonzero(~programs.valid[:1000])
    assert programs.valid.sum() > 1000
    for text, program in zip(texts, programs, strict=True):
        if program is not None:
            assert Program.from_instructions(program.code.tolist()).size == program.size
            tree = parse(text)
            assert tree is not None, text
            np.testing.assert_allclose(program(X), meaning(tree, X), 1e-9, err_msg=text)


def test_nesting_has_a_limit_and_length_has_none(reader):
    assert reader.read("(" * MAX_NESTING + "x0" + ")" * MAX_NESTING).size == 1
    assert reader.read("+".join(["1"] * 100_000))(X)[0] == 100_000
    with pytest.raises(ge.InputError, match="nested more than 10,000 deep"):
        reader.read("-" * (MAX_NESTING + 2) + "x0")


def test_the_spellings_of_a_column():
    reader = InfixReader(["âge", "exp", "it's [a] b", "if"])
    spellings = {
        0: ["âge", "x0", "X0", "x[0]", "X[ : , 0 ]", "x.iloc[:, 0]", "x['âge']"],
        1: ["exp", "exp(exp)"],
        2: ['x["it\'s [a] b"]'],
        3: ["x['if']"],
    }
    for column, texts in spellings.items():
        assert [reader.read(text).inputs for text in texts] == [[column]] * len(texts)
    assert InfixReader(["t"]).read("x").inputs == [0]


def test_columns_numbered_from_one_have_no_x0():
    reader = InfixReader(["x1", "x2"])
    assert reader.read("x1").inputs == [0]
    with pytest.raises(ge.InputError, match=r"unknown name 'x0'.*the columns are x1, x2"):
        reader.read("x0")


def test_columns_of_ones_and_zeros_are_truth_values():
    reader = InfixReader(["a", "b"], binary_columns=[True, True])
    rows = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert reader.read("(a & ~b) | (~a & b)")(rows).tolist() == [0, 1, 1, 0]


def test_a_list_has_an_output_for_each_item(reader):
    assert reader.read("[x0, add(1, 2), x1]", outputs=3)(X)[-1].tolist() == [-1, 3, 0]
    assert len(reader.complaints(["[1, 2]", "[1, 2, 3", "1, 2, 3]", "[1, 2, 3] + 1"], 3)) == 4


def test_grapes_functions_mean_what_they_do_there(reader):
    functions = pytest.importorskip("grape.functions", reason="needs GRAPE")
    own = {name: f for name, f in vars(functions).items() if isinstance(f, types.FunctionType)}
    assert {"pdiv", "plog", "psqrt", "nand_"} <= own.keys()
    for name, function in own.items():
        arity = function.__code__.co_argcount
        program = reader.read(f"{name}({', '.join(f'x{i}' for i in range(arity))})")
        np.testing.assert_allclose(program(X), 1.0 * function(*X.T[:arity]), 1e-14, err_msg=name)


def test_ponyge2s_other_functions(reader):
    texts = {"rlog(0)": 1, "rlog(-np.e)": 1, "ppow(-4, .5)": 2, "ppow2(-4, .5)": -2}
    for text, value in (texts | {"psqrt2(-9)": -3, "aq(2, 0)": 2}).items():
        assert reader.read(text)(X)[0] == pytest.approx(value)


def test_functions_of_ones_own():
    functions = {"hyp": np.hypot, "my.up": lambda a, by=1: a + by, "mix(a, b, w)": "w*a + (1-w)*b"}
    reader = InfixReader(["a", "b", "w"], functions | {"same(v)": "v", "sin(v)": "my.up(v)**2"})
    a, b, w = X.T
    expected = np.hypot(b, 3) * (a + 1) + (1 - np.hypot(b, 3)) * w + (a + 1) ** 2
    program = reader.read("mix(my.up(a), same(w), hyp(b, 3)) + sin(a)")
    np.testing.assert_allclose(program(X), expected, 1e-13)


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        ({"cube": "a*a*a"}, "needs a key such as"),
        ({"f(a, a)": "a"}, "needs a key such as"),
        ({"f(a)": "a + x0"}, "at 'x0'"),
        ({"f(a)": "f(a)"}, "at 'f'"),
        ({"f(a, b)": "a"}, "does not use its argument b"),
        ({"f(a)": "a" + "+a" * 201}, "more than 200"),
        ({"f": lambda a, b, c, d: a}, "from 1 to 3"),
        ({"f g": np.sin}, "maps names to functions"),
        ({"f": 3}, "maps names to functions"),
    ],
)
def test_bad_functions(functions, message):
    with pytest.raises(ge.InputError, match=message):
        InfixReader(["x0"], functions)


@pytest.mark.parametrize(
    "function",
    [math.sin, lambda a: a if a > 0 else 0, lambda a: None, lambda a: a * 1j, lambda a: "high"],
)
def test_a_function_that_fails_on_columns_is_named(function):
    program = InfixReader(["a", "b", "w"], {"wave": function}).read("wave(a)")
    with pytest.raises(ge.InputError, match=r"function wave failed.*np.frompyfunc\(wave, 1, 1\)"):
        program(X)


def test_the_advice_for_a_function_of_single_numbers_works():
    program = InfixReader(["a", "b", "w"], {"wave": np.frompyfunc(math.sin, 1, 1)}).read("wave(a)")
    np.testing.assert_allclose(program(X), np.sin(X[:, 0]))
