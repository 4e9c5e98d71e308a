"""`judge` gives in one pass what `evaluate` and `case_errors` give in two."""

import numpy as np
import pytest

import deap_ge as ge
import stacking
from deap_ge.evolution.identity import Identity
from deap_ge.regression.supervised import MAX_CASES
from tests.regression.test_regression import INFIX, X, population, sentence, y

FITTED = ge.Grammar.from_text("<e> ::= <e>+<e> | <e>*<e> | log(<e>) | c | c[0] | x0 | x1 | 07")
LABELS = np.digitize(y, [3, 7])
TALL = np.random.default_rng(1).normal(size=(MAX_CASES + 9, 3))
PROBLEMS = {
    "plain": lambda: ge.Regression(X, y),
    "terms": lambda: ge.Regression(X, y, scaling="terms", fit_numbers=True),
    "absolute": lambda: ge.Regression(X, y, loss="mae", scaling=True, steps=2),
    "tall": lambda: ge.Regression(TALL, TALL[:, 0], dtype=np.float32, steps=1),
    "classes": lambda: ge.Classification(X, LABELS, loss="hinge", steps=2),
    "discriminant": lambda: ge.Classification(X, LABELS, loss="log_loss", scaling=True),
    "sized": lambda: ge.WithSize(ge.Regression(X, y)),
    "pearson": lambda: stacking.Correlation(X, y),
    "spearman": lambda: stacking.Correlation(X, y, "spearman"),
    "large units": lambda: stacking.Correlation(X * 1e12, y),
}


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("grammar", [INFIX, FITTED], ids=["written", "fitted"])
def test_it_agrees_to_the_bit(name, grammar):
    problem, phenotypes = PROBLEMS[name](), population(grammar, 30)
    both, alone = problem.judge(phenotypes, cases=True), problem.judge(phenotypes)
    np.testing.assert_array_equal(both.fitness, problem.evaluate(phenotypes))
    np.testing.assert_array_equal(alone.fitness, both.fitness)
    np.testing.assert_array_equal(both.case_errors, problem.case_errors(phenotypes))
    assert alone.case_errors is None
    assert problem.compiled


@pytest.mark.parametrize("text", ["f(x0)", "c * f(x0)"])
def test_errors_by_case_cost_no_further_evaluation(text):
    calls = []
    problem = ge.Regression(X, y, functions={"f": lambda a: calls.append(1) or a})
    problem.evaluate(sentence(text).as_batch())
    once = len(calls)
    ge.WithSize(problem).judge(sentence(text).as_batch(), cases=True)
    assert len(calls) == 2 * once


@pytest.mark.parametrize("name", ["plain", "terms", "absolute"])
def test_fitted_constants_come_back_and_give_the_same_program(name):
    problem, phenotypes = PROBLEMS[name](), population(FITTED, 30)
    table = problem.judge(phenotypes).extras["constants"]
    assert table.shape == (30, 32)
    for phenotype, row in zip(phenotypes, table, strict=True):
        assert problem.program(phenotype, constants=row) == problem.program(phenotype)


def test_given_constants_are_used_as_they_are():
    problem = ge.Regression(X, y)
    assert str(problem.program("c[0] * x0 + c[0]", constants=[7, np.nan])) == "7.0 * x0 + 7.0"
    assert problem.judge(population()).extras == {}
    with pytest.raises(ge.InputError, match="it has 2 to fit"):
        problem.program("c * x0 + c", constants=[7])


def test_with_size_keeps_a_subclasss_own_evaluate():
    class Doubled(ge.Regression):
        def evaluate(self, phenotypes):
            return 2 * super().evaluate(phenotypes)

    class Own(ge.Problem):
        def evaluate(self, phenotypes):
            return np.zeros((len(phenotypes), 1))

    batch = sentence("x0").as_batch()
    found = ge.WithSize(Doubled(X, y)).judge(batch, cases=True)
    assert found.fitness.tolist() == [[2 * ge.Regression(X, y)(batch[0])[0], 1]]
    assert not ge.WithSize(Own()).compiled


def test_settings_tell_problems_apart_and_know_one_again():
    def above(bar):
        return lambda y, p: np.mean(p > bar)

    def problems():
        changes = [{}, {"X": X + 1}, {"y": -y}, {"test": (X, y)}, {"test": (X, -y)}]
        changes += [{"loss": above(1)}, {"loss": above(2)}, {"dtype": "float32"}, {"steps": 3}]
        changes += [{"functions": {"f": np.sin}}, {"functions": {"f": np.cos}}, {"columns": "abw"}]
        yield from (ge.Regression(**{"X": X, "y": y} | change) for change in changes)
        yield from (ge.Classification(X, labels) for labels in (LABELS, LABELS + 1))
        yield from (ge.Classification(X, LABELS, loss=max, response=r) for r in (None, "scores"))
        yield from (ge.WithSize(ge.Regression(X, each)) for each in (y, -y))
        yield from (stacking.Correlation(X, y, metric) for metric in ("pearson", "spearman"))
        yield from (stacking.Correlation(X, -y), ge.benchmark("pagie1"), ge.benchmark("nguyen7"))

    first, second = ([Identity(each).digest for each in problems()] for _ in range(2))
    assert first == second
    assert len(set(first)) == len(first)
