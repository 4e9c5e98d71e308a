"""With a grammar of one's own, `GERegressor` searches locally, and keeps to that grammar."""

import numpy as np
import pytest

import deap_ge as ge
from deap_ge.programs import InfixReader

NAMES = ["x0", "x1", "x2"]
X = np.random.default_rng(0).uniform(1, 3, (100, 3))
NOISE = np.random.default_rng(1).normal(0, 0.01, 100)
a, b, d = X.T
V = "\n<v> ::= x0 | x1 | x2"
PLAIN = "<e> ::= (<e>+<e>) | (<e>*<e>) | (<e>/<e>) | sqrt(<e>) | sin(<e>) | <v> | <k>" + V


def fit(grammar, y, **settings):
    usual = {"evaluations": 600, "population": 50, "random_state": 0}
    return ge.GERegressor(grammar, **usual | settings).fit(X, y)


def models(estimator):
    return [estimator.select(row).model_ for row in estimator.front_.index]


@pytest.mark.parametrize("numbers", ["c", "GE_RANGE:0.0:9.0:0.5"])
def test_a_law_is_found_that_evolution_alone_misses(numbers):
    grammar, law = f"{PLAIN}\n<k> ::= {numbers}", "2.3 * sin(3 * x2) * sqrt(x0 / x1)"
    y = InfixReader(NAMES).read(law)(X)
    assert str(fit(grammar, y, evaluations=5000).model_) == law
    assert fit(grammar, y, local_search=False).score(X, y) < 0.9999


def test_an_additive_grammar_gets_no_product_of_two_columns():
    rules = ["<e> ::= <e>+<e> | <t0> | <t1>"]
    rules += [f"<t{i}> ::= x{i} | <t{i}>*<t{i}> | sin(<t{i}>)" for i in (0, 1)]
    swapped = np.column_stack([a, b[::-1], d])
    for model in models(fit("\n".join(rules), a * b + d)):
        crossed = model.predict(swapped) + model.predict(swapped[::-1])
        np.testing.assert_allclose(crossed, model.predict(X) + model.predict(X[::-1]))
        assert 2 not in model.program.inputs


@pytest.mark.parametrize("scaling", ["terms", True, False])
@pytest.mark.parametrize("local_search", [True, False])
def test_what_a_grammar_ties_stays_tied(scaling, local_search):
    grammar = "<e> ::= c*(x0+x1) | c*sin(c*(x0+x1))"
    settings = {"scaling": scaling, "local_search": local_search, "evaluations": 100}
    for model in models(fit(grammar, a + 2 * b + NOISE, **settings)):
        np.testing.assert_allclose(model.predict(X), model.predict(X[:, [1, 0, 2]]))


def test_written_numbers_stay_the_grammars_unless_they_are_fitted():
    grammar, y = "<e> ::= sin(<k>*<v>)\n<k> ::= 1 | 2 | 3" + V, 5 * np.sin(2.1 * b) + NOISE
    assert list(fit(grammar, y).get_feature_names_out()) == ["sin(2 * x1)"]
    assert fit(grammar, y, fit_numbers=True).get_feature_names_out()[0].startswith("sin(2.1")


def test_a_protected_function_stays_protected():
    estimator = fit("<e> ::= <e>*<e> | pdiv(<e>,<e>) | psqrt(<e>) | <v>" + V, np.sqrt(a * b / d))
    assert estimator.score(X, np.sqrt(a * b / d)) == pytest.approx(1)
    np.testing.assert_allclose(estimator.predict([[-4, 1, 1]]), 2)


def test_the_shrunken_line_is_a_fallback_only_if_the_grammar_has_it():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(40, 10))
    y, columns = table.sum(axis=1) + rng.normal(0, 2, 40), "\n<i> ::= GE_RANGE:10"
    line, waves = (
        ge.GERegressor(rules + columns, evaluations=300, population=50, random_state=0).fit(
            table, y
        )
        for rules in ("<e> ::= <e>+<e> | x[<i>]", "<e> ::= <e>+<e> | sin(x[<i>])")
    )
    assert len(line.model_.program.inputs) == 10
    assert all(term.startswith("sin(") for term in waves.get_feature_names_out())


def test_a_mapper_with_no_inverse_evolves_alone():
    class Forward(ge.GE):
        inverse = ge.mappers.Mapper.inverse

        def operators(self, preset):
            return super().operators("paper")

    grammar = "<e> ::= <v>*<v>" + V
    assert fit(grammar, a * b, mapper=Forward).formula_ == "x0 * x1"
    with pytest.raises(ge.InputError, match="no inverse"):
        fit(grammar, a * b, mapper=Forward, local_search=True)


def test_with_another_mapper_the_built_grammar_evolves_and_still_has_laws():
    estimator = fit(None, np.sqrt(a * b / d), mapper="dsge")
    assert estimator.formula_ == "sqrt(x0 * x1 / x2)"
    assert "<law>" in estimator.grammar_.names
