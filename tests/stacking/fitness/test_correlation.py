import pickle
import tracemalloc

import numpy as np
import pytest
from deap import base
from scipy import stats

import deap_ge as ge
from deap_ge.programs import Builder, Function, Programs
from stacking import Correlation, LinearGP, TreeGP
from stacking.representations import TreeIndividual, formula_grammar
from tests.stacking.toolboxes import planted

SCIPY = {"pearson": stats.pearsonr, "spearman": stats.spearmanr}
metrics = pytest.mark.parametrize("metric", SCIPY)


def program(text):
    trees = TreeGP(4, operators=[*TreeGP(1).operators, "div", "log", "exp", "gt"])
    return trees.express(trees.pack([TreeIndividual.from_string(text, trees.pset)]))[0]


@metrics
@pytest.mark.parametrize("rows", [3, 24, 32, 33, 256, 257, 3000])
def test_it_agrees_with_scipy_ties_included(metric, rows):
    X, y = planted(rows, noise=0.1)
    X, y = (X * 16).round() / 16, y.round(1)  # sums and products of these are exact
    trees = TreeGP(4, operators=["add", "sub", "mul", "max"], constants=None, depths=(1, 2))
    programs = trees.express(trees.random(100, seed=0))
    expected = [
        SCIPY[metric](values, y).statistic if np.ptp(values) else np.nan
        for values in (formula(X) for formula in programs)
    ]
    problem = Correlation(X, y, metric)
    np.testing.assert_allclose(problem.signed(programs), expected, atol=1e-12)
    np.testing.assert_allclose(problem.evaluate(programs)[:, 0], np.abs(expected), atol=1e-12)


@metrics
@pytest.mark.parametrize(
    "text",
    [
        "0.3",
        "sub(x0, x0)",
        "sub(sub(add(x0, x1), x1), x0)",
        "add(mul(sin(x0), sin(x0)), mul(cos(x0), cos(x0)))",
        "log(sub(x0, 0.5))",
        "div(x0, sub(x1, x1))",
        "exp(mul(x0, 1000))",
    ],
)
def test_constants_noise_and_non_finite_outputs_have_no_correlation(metric, text):
    assert np.isnan(Correlation(*planted(50), metric)(program(text))[0])


def test_no_correlation_is_the_worst_fitness():
    trees = TreeGP(4)
    toolbox = ge.register(base.Toolbox(), trees, Correlation(*planted(50)))
    assert toolbox.evaluate(TreeIndividual.from_string("0.5", trees.pset)) == (-np.inf,)


@metrics
@pytest.mark.parametrize(("scale", "shift"), [(1e-30, 0), (1e30, 0), (1, 1e6)])
def test_units_do_not_matter(metric, scale, shift):
    X, y = planted(50)
    expected = abs(SCIPY[metric](X[:, 2], y).statistic)
    problem = Correlation(X * scale + shift, y * scale + shift, metric)
    assert problem(program("x2"))[0] == pytest.approx(expected, abs=1e-7)


@metrics
@pytest.mark.parametrize("scale", [1e-30, 1e-12, 1e12, 1e30])
def test_in_any_units_products_and_quotients_are_signal_and_rounding_is_not(metric, scale):
    X, y = planted(50)
    texts = ["mul(x0, x2)", "div(x0, x2)", "sub(sub(add(x0, x1), x1), x0)", "sub(x0, x0)"]
    programs = Programs.of([*map(program, texts)])
    found = Correlation(X * scale, y, metric).evaluate(programs)
    np.testing.assert_allclose(found, Correlation(X, y, metric).evaluate(programs))


@pytest.mark.parametrize("rows", [50, 500])
def test_rounding_noise_breaks_no_tie(rows):
    X, y = planted(rows)
    X[:, 2] = X[:, 2].round(1)
    problem, noisy = Correlation(X, y, "spearman"), program("sub(add(x2, x0), x0)")
    assert len(set(noisy(X))) > len(set(X[:, 2]))
    assert problem(noisy) == problem(program("x2"))


@metrics
def test_magnified_noise_is_not_steady(metric):
    texts = ["mul(x0, x2)", "gt(x0, x2)", "gt(sub(add(x0, x1), x1), x0)"]
    problem, programs = Correlation(*planted(50), metric), Programs.of([*map(program, texts)])
    assert np.isfinite(problem.evaluate(programs)).all()
    assert problem.steady(programs).tolist() == [True, True, False]


def test_pearsons_line_is_least_squares():
    X, y = planted(50)
    formula = program("sub(x0, x2)")
    np.testing.assert_allclose(Correlation(X, y).line(formula), np.polyfit(formula(X), y, 1))


def test_an_outlier_cannot_turn_spearmans_line_over():
    y = np.arange(20.0)
    X = np.tile(np.append(1000, y[1:])[:, None], 4)
    assert np.polyfit(X[:, 0], y, 1)[0] < 0 < Correlation(X, y, "spearman").line(program("x0"))[0]


@metrics
def test_the_cache_and_threads_change_nothing(metric):
    def history(cache, threads):
        problem = Correlation(*planted(30, noise=0.1), metric, cache=cache)
        toolbox, seen = ge.register(base.Toolbox(), LinearGP(4), problem), []
        ge.evolve(toolbox, 2000, generations=30, seed=0, threads=threads, callback=seen.append)
        return np.array([step.children.fitness for step in seen])

    plain = history(False, 1)
    np.testing.assert_array_equal(history(True, 1), plain)
    np.testing.assert_array_equal(history(True, 2), plain)


def test_the_cache_tells_users_functions_apart():
    X, y = planted(30)
    problem = Correlation(X, y)
    for meaning in (np.sqrt, np.square):
        builder = Builder()
        formula = builder.build(builder.apply(Function("f", 1, meaning), builder.input(2)))
        assert problem(formula)[0] == pytest.approx(stats.pearsonr(meaning(X[:, 2]), y).statistic)


def test_a_pickle_leaves_the_cache_behind():
    problem = Correlation(*planted(30))
    blob = pickle.dumps(problem)
    assert len(blob) < 10_000
    assert pickle.loads(blob)(program("x2")) == problem(program("x2"))


@metrics
def test_memory_is_not_population_by_rows(metric):
    trees, problem = TreeGP(4, depths=(1, 2)), Correlation(*planted(20_000), metric)
    programs = trees.express(trees.random(500, seed=0))
    problem.evaluate(programs.take(np.arange(2)))
    tracemalloc.start()
    problem.evaluate(programs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * 20_000 * 8 / 20


def test_errors_by_case_are_those_of_the_scaled_formula():
    X, y = planted(30)
    errors = Correlation(X, y).case_errors(Programs.of([program("sub(0, x2)"), program("1")]))
    np.testing.assert_allclose(errors[0], abs(np.polyval(np.polyfit(X[:, 2], y, 1), X[:, 2]) - y))
    assert np.isnan(errors[1]).all()


@pytest.mark.parametrize("option", ["mul <a> <b>", "<a>*<b>", "np.multiply(<a>, <b>)"])
def test_a_grammars_sentences_are_read_in_either_notation(option):
    X, y = planted(30)
    mapper = ge.WHGE(ge.Grammar.from_text(f"<e> ::= {option}\n<a> ::= x0\n<b> ::= x2"), bits=8)
    assert Correlation(X, y)(mapper.map("0" * 8)) == Correlation(X, y)(program("mul(x0, x2)"))


@pytest.mark.parametrize(
    ("representation", "message"),
    [
        (TreeGP(5), "5 inputs, but X has 4 columns"),
        (ge.WHGE(formula_grammar(5)), "unknown token of a prefix formula 'x4'"),
        (ge.WHGE(ge.Grammar.from_text("<e> ::= ( <e> + <e> ) | x4")), "unknown name 'x4'"),
        (ge.WHGE(ge.Grammar.from_text("<e> ::= <e> + <e> | c * x0")), "fits no constants"),
        (ge.WHGE(ge.Grammar.from_text("<e> ::= + <e> <e> | c | x0")), "fits no constants"),
    ],
)
def test_a_representation_that_does_not_fit_is_refused(representation, message):
    with pytest.raises(ge.InputError, match=message):
        ge.register(base.Toolbox(), representation, Correlation(*planted(30)))


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1], [2]], [3, 3], "ratings are constant"),
        ([[1], [1]], [1, 2], "every measure is constant"),
        ([[1], [1e200]], [1, 2], "column 0 reach 1e.200"),
        ([[1], [2]], [0, 1e-200], "ratings reach 1e-200"),
        ([[1, 1e12], [2, 1e12 + 1]], [1, 2], "column 1 vary by less.*subtract 1000000000000.0"),
        ([[1]], [1], "number of rows"),
        ([[1], [2]], [1, 2, 3], "X has 2 rows"),
        ([[1], [2]], [1, np.nan], "rating in row 1"),
        ([[1], [np.inf]], [1, 2], "row 1, column 0"),
        ([[1], [2]], ["low", "high"], "must be numbers"),
    ],
)
def test_data_with_nothing_to_correlate_is_refused(X, y, message):
    with pytest.raises(ge.InputError, match=message):
        Correlation(X, y)
