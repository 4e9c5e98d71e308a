"""`Regression`, against NumPy and scikit-learn."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from deap import algorithms, base
from sklearn import metrics

import deap_ge as ge
import stacking
from deap_ge.grammar.preorder import checked_trees
from deap_ge.programs import InfixReader, Programs
from deap_ge.programs.reading.witnesses import witnesses
from deap_ge.regression.supervised import MAX_CASES
from deap_ge.regression.terms import MAX_TERMS, split
from tests.random_grammars import doubling_grammar, grammars

rng = np.random.default_rng(0)
X = rng.uniform(-2, 2, (60, 3))
y = 3 * np.sin(1.3 * X[:, 0]) + 2 * X[:, 1] * X[:, 2] + 5
INFIX = ge.Grammar.from_text("""
<e> ::= <e>+<e> | <e>-<e> | <e>*<e> | -<e> | np.sin(<e>) | plog(<e>) | x[<i>] | <i><i>
<i> ::= 0 | 1 | 2
""")


def sentence(text):
    return ge.CFGGP(ge.Grammar.from_rules({"<s>": [text]})).map([0])


def population(grammar=INFIX, count=100):
    mapper = ge.CFGGP(grammar, max_depth=7)
    return mapper.express(mapper.random(count, 1))


def register(bnf, **settings):
    mapper = ge.GE(ge.Grammar.from_text(bnf))
    return ge.register(base.Toolbox(), mapper, ge.Regression(X, y, **settings))


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ("mse", metrics.mean_squared_error),
        ("rmse", metrics.root_mean_squared_error),
        ("nmse", lambda y, p: 1 - metrics.r2_score(y, p)),
        ("mae", metrics.mean_absolute_error),
        ("sae", lambda y, p: np.abs(y - p).sum()),
        ("max", metrics.max_error),
        (metrics.mean_absolute_percentage_error,) * 2,
    ],
)
def test_losses(loss, expected):
    problem = ge.Regression(X, y, loss=loss, test=(X[:9], y[:9] + 1))
    values = X[:, 0] * X[:, 1] + 4
    assert problem(sentence("x0*x1+4")) == pytest.approx((expected(y, values),))
    assert problem.test(sentence("x0*x1+4")) == pytest.approx((expected(y[:9] + 1, values[:9]),))
    assert np.isnan(problem(sentence("log(x0)")))
    assert np.isnan(problem(sentence("07+1")))


@pytest.mark.parametrize("scaling", [True, "terms"])
def test_scaling_is_least_squares(scaling):
    problem, phenotypes = ge.Regression(X, y, scaling=scaling), population()
    programs, losses = problem.lower(phenotypes), problem.evaluate(phenotypes)[:, 0]
    assert 50 < programs.valid.sum() < 100
    for phenotype, program, loss in zip(phenotypes, programs, losses, strict=True):
        if program is None:
            assert np.isnan(loss)
            assert problem.program(phenotype) is None
            continue
        terms = split(program.as_batch()).programs if scaling == "terms" else [program]
        design = np.column_stack([np.ones(len(y)), *(term(X) for term in terms)])
        best = design @ np.linalg.lstsq(design, y, rcond=1e-10)[0]
        assert loss == pytest.approx(np.mean((best - y) ** 2), 1e-6), phenotype
        np.testing.assert_allclose(problem.program(phenotype)(X), best, atol=1e-6)


def test_terms_are_those_of_the_outermost_sum():
    reader = InfixReader(["a", "b"], {"twice(v)": "v + v*2"})
    texts = ["a - (b + -sin(a + b)) + a*(b - 1)", "twice(a*b)", "+".join("a" * 40)]
    terms = split(Programs.of([*map(reader.read, texts), None]))
    assert np.diff(terms.firsts).tolist() == [4, 2, MAX_TERMS, 1]
    expected = ["a", "b", "sin(a + b)", "a*(b - 1)", "a*b", "a*b*2"]
    assert list(terms.programs)[:6] == list(map(reader.read, expected))
    assert sum(term(X[:1, :2]) for term in list(terms.programs)[6:-1]) == pytest.approx(
        40 * X[0, 0]
    )


def test_rounding_noise_gets_no_weight():
    problem = ge.Regression(X, y, scaling=True)
    assert problem.program("(x0 + 1000.1) - x0").size == 1


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("c*np.sin(c*x0) + c*x1*x2 + c", {"steps": 30}),
        ("c[7]*np.sin(c[2]*x0) + 2*x1*x2 + c[7] + 2", {"steps": 30}),
        ("np.sin(c*x0) + x1*x2", {"scaling": "terms"}),
        ("np.sin(1.1*x0) + 0.5*x1*x2", {"scaling": True, "fit_numbers": True}),
        ("+ sin * c x0 * x1 x2", {"scaling": "terms"}),
    ],
)
def test_constants_are_fitted(text, settings):
    problem = ge.Regression(X, y, **settings)
    assert problem(sentence(text))[0] < 1e-12
    np.testing.assert_allclose(problem.program(sentence(text))(X), y, atol=1e-5)


def test_only_the_constants_meant_are_fitted():
    assert str(ge.Regression(X, y).program("1.5*x0")) == "1.5 * x0"
    assert "log(1.0 + " in str(ge.Regression(X, y, fit_numbers=True).program("plog(2*x0)"))
    shared = ge.Regression(X, y).program("c[0]*x1 + c[0]").code
    assert len(set(shared["value"][shared["op"] == 1])) == 1


def test_fitting_never_hurts_and_ignores_the_rest_of_the_batch():
    grammar = ge.Grammar.from_text("<e> ::= <e>+<e> | <e>/<e> | exp(<e>) | c | c[0] | x0 | x1")
    problem, phenotypes = ge.Regression(X, y), population(grammar, 30)
    fitted, start = problem.evaluate(phenotypes), ge.Regression(X, y, steps=0).evaluate(phenotypes)
    assert not np.any(fitted > start)
    has_constant = np.array(["c" in phenotype.text for phenotype in phenotypes])
    assert np.mean((fitted < start)[has_constant]) > 0.75
    np.testing.assert_array_equal(fitted, [problem(phenotype) for phenotype in phenotypes])


def test_prefix_is_told_from_infix():
    problem = ge.Regression(X, y, columns="abw", functions={"hyp": np.hypot})
    assert problem(sentence("- hyp a x[1] * 2 w")) == problem(sentence("hyp( a , b ) - 2 * w"))
    assert problem(sentence("- a")) == problem(sentence("neg a"))
    assert np.isnan(ge.Regression(X, y, notation="infix")(sentence("+ x0 x1")))


@pytest.mark.parametrize(
    ("bnf", "message"),
    [
        ("<e> ::= <e>+<e> | np.sine(<e>) | x0", r"'np.sine'.*did you mean np.sin\(…\).*psqrt"),
        ("<e> ::= <f>(<e>) | x0\n<f> ::= sin | foo", "unknown name 'foo'"),
        ("<e> ::= <e>*<e> | x[<i>]\n<i> ::= GE_RANGE:4", r"'x\[3\]'.*x\[0\] to x\[2\]"),
        ("<e> ::= pdiv(<e>) | x0", "pdiv takes 2"),
        ("<e> ::= <e>^2 | x0", r"a power is written \*\*"),
        ("<e> ::= + <e> <e> | sine <e> | * <e> <e> | x0", "'sine'.*did you mean sin"),
        ("<e> ::= (x0 | x1 +", "gives no formulas"),
    ],
)
def test_a_bad_grammar_is_refused_before_the_run(bnf, message):
    with pytest.raises(ge.InputError, match=message):
        register(bnf)


def test_a_grammar_may_allow_some_texts_that_do_not_parse():
    register("<e> ::= <d><d> | x[0<d>] | x0\n<d> ::= 0 | 7")


def test_witnesses_use_every_option_within_reach():
    for grammar in grammars(30):
        nodes = checked_trees(grammar, witnesses(grammar).nodes, from_start=True).values
        used = set(grammar.tables.option_rule[nodes[nodes >= 0]].tolist())
        assert len(used) == len(grammar.rules) - len(grammar.warnings)
        assert len(set(nodes[nodes >= 0].tolist())) == sum(len(grammar.rules[r]) for r in used)
    assert len(witnesses(doubling_grammar(60))) == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"X": X.T}, "a row for each example"),
        ({"X": np.where(X > 1.9, np.nan, X)}, r"X\[\d+, \d\] is nan"),
        ({"X": [["a"]] * 60}, "real numbers"),
        ({"X": np.empty((0, 3)), "y": []}, "rows and columns"),
        ({"y": y + np.inf}, r"y\[0\] is inf"),
        ({"loss": "rsme"}, "did you mean rmse"),
        ({"scaling": "yes"}, "unknown scaling"),
        ({"columns": ["a", "b", "a"]}, "'a' appears 2 times"),
        ({"columns": ["a"]}, "must be 3 names"),
        ({"test": (X[:, :2], y)}, "3 columns"),
        ({"test": X}, "a pair"),
        ({"functions": [np.sin]}, "must be a dict"),
    ],
)
def test_bad_input(settings, message):
    with pytest.raises(ge.InputError, match=message):
        ge.Regression(**{"X": X, "y": y, **settings})


def test_a_data_frame_names_the_columns():
    frame = pd.DataFrame(X, columns=["age", "body mass", "c"])
    assert ge.Regression(frame, y).program("age + x['body mass'] * c").inputs == [0, 1, 2]
    with pytest.raises(ge.InputError, match="in order"):
        ge.Regression(frame, y, test=(frame[["c", "age", "body mass"]], y))


def test_identity_covers_the_data_and_the_settings():
    changes = [{}, {"X": X[::-1]}, {"y": y + 1e-9}, {"loss": "mae"}, {"scaling": True}]
    changes += [{"columns": "abc"}, {"functions": {"f(a)": "a"}}, {"functions": {"f(a)": "-a"}}]
    names = {ge.Regression(**{"X": X, "y": y, **change}).identity for change in changes * 2}
    assert len(names) == len(changes)


def test_a_used_problem_pickles_as_a_new_one_does():
    problem = ge.Regression(X, y, scaling="terms")
    before, losses = pickle.dumps(problem), problem.evaluate(population())
    assert len(pickle.dumps(problem)) == len(before)
    np.testing.assert_array_equal(pickle.loads(before).evaluate(population()), losses)


def test_float32_is_close():
    exact, fast = (ge.Regression(X, y, scaling="terms", dtype=t) for t in (np.float64, np.float32))
    for text in ["x0*x1 + plog(x2)", "np.sin(c*x0) + x1"]:
        assert fast(sentence(text)) == pytest.approx(exact(sentence(text)), 1e-3)


@pytest.mark.parametrize("scaling", [False, "terms"])
def test_memory_does_not_grow_with_the_population(scaling):
    rows = 1_000_000
    many = np.random.default_rng(1).normal(size=(rows, 3))
    problem, phenotypes = ge.Regression(many, many[:, 0], scaling=scaling), population(count=40)
    problem.evaluate(phenotypes.take(np.arange(1)))
    tracemalloc.start()
    errors = problem.case_errors(phenotypes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert errors.shape == (40, MAX_CASES)
    assert peak < 20 * rows * 8


def test_case_errors_are_by_row_or_by_run_of_rows():
    errors = ge.Regression(X, y).case_errors(sentence("x0").as_batch())
    np.testing.assert_array_equal(errors, [abs(X[:, 0] - y)])
    many = np.arange(2.0 * MAX_CASES)
    errors = ge.Regression(many, 0 * many).case_errors(sentence("x").as_batch())
    np.testing.assert_array_equal(errors, [many[::2] + 0.5])


def test_a_run_finds_a_law_on_any_number_of_threads():
    law = 2 * X[:, 1] * X[:, 2] - np.sin(X[:, 0])
    problem = ge.Regression(X[:40], law[:40], scaling="terms", test=(X[40:], law[40:]))
    toolbox = ge.register(base.Toolbox(), ge.CFGGP(INFIX), problem)
    toolbox.register("select", ge.Lexicase())
    one, two = (
        ge.evolve(toolbox, 100, generations=20, seed=1, threads=n, validation=problem.test)
        for n in (1, 2)
    )
    assert one.best == two.best
    assert problem.test(one.phenotype)[0] < 1e-20


def test_it_judges_programs_of_any_representation():
    toolbox = ge.register(base.Toolbox(), stacking.TreeGP(3), ge.Regression(X, y))
    result = ge.evolve(toolbox, 50, generations=3, seed=1)
    assert result.best.fitness.values == pytest.approx((np.mean((result.phenotype(X) - y) ** 2),))


def test_deaps_own_loop_runs_it():
    toolbox = ge.register(base.Toolbox(), ge.WHGE(INFIX), ge.Regression(X, y, scaling=True))
    last, _ = algorithms.eaSimple(toolbox.population(n=50), toolbox, 0.8, 0.2, 3, verbose=False)
    assert min(individual.fitness.values[0] for individual in last) < y.var()
