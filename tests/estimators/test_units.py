"""In any units, every estimator fits as well or refuses, and prints what it predicts."""

from functools import cache

import numpy as np
import pytest
from sklearn.metrics import r2_score

import deap_ge as ge
import stacking
from deap_ge.programs import InfixReader
from stacking.estimators import METHODS, make_stacker

rng = np.random.default_rng(0)
X = rng.uniform(1, 2, (200, 3))
NOISE = rng.normal(0, 0.05, 200)
LAWS = {"line": X @ [2, 1.5, 1] + NOISE, "bend": 3 * (X[:, 0] - 1.5) * X[:, 1] + X[:, 2] + NOISE}
QUICK = {"population": 200, "random_state": 0}
ESTIMATORS = {
    "regressor": lambda: ge.GERegressor(evaluations=2000, **QUICK),
    "classifier": lambda: ge.GEClassifier(evaluations=2000, **QUICK),
    "positive": lambda: stacking.RegressionStacker(positive=True),
    **{name: lambda name=name: make_stacker(name, generations=15, **QUICK) for name in METHODS},
}
# These fit no weights, so they move with the seed, and with the ratios of their round units.
ROUGH = {"tree", "linear", "cartesian", "grammar", "mean"}


def random_units(seed):
    """Scales of X, with shifts in ranges; then the same of y."""
    draw = np.random.default_rng(seed).uniform
    width = 3 if seed % 2 else 1
    shifts = np.sign(draw(-1, 1, width)) * 10 ** draw(3, 8, width) * (seed % 3 > 0)
    return 10 ** draw(-30, 30, width), shifts, 10 ** draw(-30, 30), 10 ** draw(0, 8) * (seed > 2)


FIXED_UNITS = [
    (1e6, 0, 1e-4, 0),
    (1, 1e8, 1, 0),
    (1, 0, 1e-10, 0),
    (1e9, 0, 1, 0),
    ([1e6, 1, 1], 0, 1, 0),
]
UNITS = {"line": FIXED_UNITS, "bend": [random_units(seed) for seed in range(6)]}


def fitted(name, law, scale=1, shift=0, y_scale=1, y_shift=0):
    """The estimator, its table, and its R² or accuracy."""
    table, y = (X + shift) * scale, LAWS[law]
    if name == "classifier":
        estimator = ESTIMATORS[name]().fit(table, y > np.median(y))
        return estimator, table, estimator.score(table, y > np.median(y))
    estimator = ESTIMATORS[name]().fit(table, (y + y_shift) * y_scale)
    return estimator, table, r2_score(y, estimator.predict(table) / y_scale - y_shift)


@cache
def usual(name, law):
    return fitted(name, law)[2]


def assert_prints_what_it_predicts(model, table):
    reader, exact = InfixReader(model.columns), model._scaled(table)
    np.testing.assert_array_equal(reader.read(model.formula)(table), exact)
    np.testing.assert_allclose(reader.read(str(model))(table), exact, 0, 1e-3 * exact.std())


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize("law", LAWS)
def test_shifts_and_scales_change_neither_the_fit_nor_the_truth_of_its_text(name, law):
    tolerance = 0.06 if name in ROUGH else 0.03 if name == "classifier" else 0.01
    for units in UNITS[law]:
        estimator, table, quality = fitted(name, law, *units)
        assert quality > usual(name, law) - tolerance, units
        assert_prints_what_it_predicts(estimator.model_, table)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_units_past_the_reach_of_floats_are_fitted_or_refused(name):
    extremes = [(1e160, 0), (1e-170, 0), ([1, 1e200, 1], 0), (1, 1e12), (1, [1e11, 0, 0])]
    for units in [*extremes, (1, 0, 1e160), (1, 0, 1e-170), (1, 0, 1, 1e12)]:
        try:
            outcome = fitted(name, "line", *units)[2] > usual(name, "line") - 0.06
        except ge.InputError as error:
            outcome = "rescale them" in str(error) or "subtract" in str(error)
        assert outcome, units


def test_least_squares_is_exact_beside_a_column_in_the_millions():
    table = (X - 1) * [1e6, 1, 1]
    y = table @ [1e-6, 2, 3]
    np.testing.assert_allclose(stacking.RegressionStacker().fit(table, y).predict(table), y, 1e-9)


@pytest.mark.parametrize("span", [10, 1e4, 1e7])
def test_a_line_in_unix_time_prints_enough_digits_however_it_was_made(span, tmp_path):
    t = 1.7e9 + span * np.linspace(0, 1, 50)[:, None]
    y = 0.5123 * (t[:, 0] - 1.7e9) + 3
    estimator = ge.GERegressor(evaluations=1000, **QUICK).fit(t, y)
    estimator.save(tmp_path / "model.json")
    by_hand = ge.Model(ge.Regression(t, y, scaling=True).program("x0"), ["x0"])
    for model in (estimator.model_, ge.Model.load(tmp_path / "model.json"), by_hand):
        np.testing.assert_allclose(InfixReader(["x0"]).read(str(model))(t), y, 0.1)
        assert_prints_what_it_predicts(model, t)


def test_ordinary_data_print_few_digits():
    y = 2 * X[:, 0] / 3 + 1 / 3
    assert str(stacking.BestMeasure().fit(X, y).model_) == "0.6667 * x0 + 0.3333"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"X": X * 1e-170, "scaling": True}, "column 'x0' reach .*rescale"),
        ({"y": NOISE * 1e-170}, "y reach .*rescale"),
        ({"X": X + 1e8, "dtype": np.float32}, "float32 cannot resolve"),
        ({"X": X * 1e50, "dtype": np.float32}, "float32 cannot resolve"),
        ({"y": NOISE + 1e8, "dtype": np.float32}, "float32 cannot resolve"),
    ],
)
def test_a_problem_refuses_what_it_would_lose(settings, message):
    with pytest.raises(ge.InputError, match=message):
        ge.Regression(**{"X": X, "y": NOISE} | settings)
