"""What `GERegressor` finds, how it writes it, and what it refrains from."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

import deap_ge as ge
from deap_ge.programs import InfixReader

NAMES = ["a", "b", "d"]
X = np.random.default_rng(0).uniform(1, 5, (300, 3))


def fit(X, y, **settings):
    return ge.GERegressor(**{"random_state": 0, "population": 100} | settings).fit(X, y)


def text(estimator):
    return estimator.model_.program.formula(NAMES, 4)


@pytest.mark.parametrize(
    "law",
    [
        "sqrt(a * b / d)",
        "a * b / (4 * pi * square(d))",
        "a * log(b / d)",
        "2.3 * a ** 1.37 / b ** 0.42",
        "sin(square(a)) * cos(b) - 1",
        "a * exp(-(b / d))",
    ],
)
def test_a_law_is_written_as_people_write_it(law):
    assert text(fit(X, InfixReader(NAMES).read(law)(X))) == law


@pytest.mark.parametrize("law", ["a / sqrt(1 - square(b / d) / 30)", "(a + b) / (a + d)"])
def test_a_law_with_brackets_holds_far_from_the_data(law):
    truth = InfixReader(NAMES).read(law)
    estimator = fit(X, truth(X))
    np.testing.assert_allclose(estimator.predict(X * [90, 1, 7]), truth(X * [90, 1, 7]))
    assert estimator.size_ <= truth.size + 4


def test_a_law_shows_through_noise_and_its_number_is_snapped():
    y = X[:, 0] * X[:, 1] / (2 * X[:, 2])
    noise = np.random.default_rng(1).normal(0, 0.01 * y.std(), len(y))
    assert fit(X, y + noise, evaluations=5000).formula_ == "x0 * x1 / (2 * x2)"


def test_a_number_that_is_only_near_a_simple_one_stays():
    assert text(fit(X, 2.001 * X[:, 0] + 3.1415)).startswith("2.001 * a + 3.14")
    assert "pi" not in fit(X, 2.001 * X[:, 0] + 3.1415).formula_


def test_an_exponential_over_forty_orders_of_magnitude():
    x = np.linspace(0, 100, 200)[:, None]
    assert fit(x, np.exp(x[:, 0])).formula_ == "exp(x0)"


def test_a_grammar_of_ones_own_is_simplified_too():
    grammar = "<e> ::= x0*x0*x0/x0/0.5 + x1 - x1 + x2"
    assert text(fit(X, 3 * X[:, 0] ** 2, grammar=grammar, evaluations=10)) == "3 * square(a)"


@pytest.mark.parametrize("seed", range(3))
def test_pure_noise_in_a_wide_table_is_not_fitted(seed):
    rng = np.random.default_rng(seed)
    estimator = fit(rng.normal(size=(12, 60)), rng.normal(size=12), evaluations=4000)
    assert estimator.size_ <= 3  # by chance, one column of sixty may pass for real


def test_on_a_few_noisy_rows_it_falls_back_to_a_shrunken_line():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(1040, 10))
    y = table.sum(axis=1) + rng.normal(0, 2, 1040)
    line, ours = (
        LinearRegression().fit(table[:40], y[:40]),
        fit(table[:40], y[:40], evaluations=4000),
    )
    assert ours.score(table[40:], y[40:]) > line.score(table[40:], y[40:]) - 0.02
    assert ours.predict(table).std() < line.predict(table).std()


def test_five_columns_are_found_among_forty():
    rng = np.random.default_rng(0)
    table = rng.random((250, 40))
    a, b, c, d, e = table.T[:5]
    y = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e + rng.normal(size=250)
    assert fit(table, y, evaluations=20_000).model_.program.inputs == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("max_size", [1, 4, 11])
def test_max_size_bounds_every_formula_of_the_front(max_size):
    estimator = fit(
        X, np.sin(X[:, 0] * X[:, 1]) + X[:, 2] ** 3, max_size=max_size, evaluations=2000
    )
    reader = InfixReader(["x0", "x1", "x2"])
    for row in estimator.front_.index:
        terms = estimator.select(row).get_feature_names_out()
        assert sum(reader.read(term).size + 1 for term in terms) - 1 <= max_size


def test_the_root_of_a_square_is_opened_only_if_its_sign_is_fixed():
    for shift, expected in [(7, "a / (7 - b)"), (3, "a / sqrt(square(b - 3))")]:
        y, start = X[:, 0] / abs(X[:, 1] - shift), f"x0 / sqrt(square(x1 - {shift}))"
        assert text(fit(X, y, start=start, local_search=False, evaluations=1)) == expected
