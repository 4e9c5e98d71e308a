"""Weights, losses, operators, categories, starts and budgets."""

import pickle
import time

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import erf
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score

import deap_ge as ge
from deap_ge.estimators.operator_rules import OperatorRules
from deap_ge.estimators.rows import Rows
from deap_ge.programs import InfixReader, Op
from tests.conftest import ROOT

rng = np.random.default_rng(0)
X = rng.uniform(1, 5, (200, 3))
a, b, d = X.T
NOISE, IS_OUTLIER = rng.normal(0, 0.1, 200), rng.random(200) < 0.15
QUICK = {"evaluations": 2000, "population": 100, "random_state": 0}
ONE_FORMULA = {"evaluations": 4, "population": 2, "random_state": 0, "fit_numbers": False}
BOTH = [ge.GERegressor, ge.GEClassifier]


def fit(y, sample_weight=None, *, X=X, kind=ge.GERegressor, **settings):
    target = y > np.median(y) if kind is ge.GEClassifier else y
    return kind(**QUICK | settings).fit(X, target, sample_weight)


def operators_in(estimator):
    rows = [estimator.select(row) for row in estimator.front_.index]
    return {Op(op) for each in rows for op in each.model_.program.code["op"]}


@pytest.mark.parametrize(
    ("settings", "each_row"),
    [
        ({}, lambda e, y: e**2),
        ({"loss": "mae"}, lambda e, y: abs(e)),
        ({"loss": "relative"}, lambda e, y: abs(e / y)),
        ({"loss": "quantile", "quantile": 0.8}, lambda e, y: np.maximum(0.8 * e, -0.2 * e)),
    ],
)
def test_weights_and_constants_minimise_the_weighted_loss(settings, each_row):
    y, weights = 3 * np.sin(1.1 * a) + 9 + NOISE + 20 * IS_OUTLIER, d / 7

    def loss(numbers):
        errors = y - numbers[0] * np.sin(numbers[1] * a) - numbers[2]
        return np.average(each_row(errors, y), weights=weights)

    least = minimize(loss, [3, 1.1, 9], method="Nelder-Mead", tol=1e-9).fun
    settings = settings | ONE_FORMULA | {"grammar": "<e> ::= sin(c*x0)", "parsimony": 0}
    estimator = fit(y, weights, **settings)
    ours = np.average(each_row(y - estimator.predict(X), y), weights=weights)
    assert ours <= least * (1 + 1e-5)
    assert estimator.front_["loss"].iloc[-1] == pytest.approx(ours)


def test_hubers_weights_balance_the_clipped_errors():
    y = 2.3 * a + 1.7 + NOISE + 20 * IS_OUTLIER
    median, huber = (fit(y, grammar="<e> ::= x0", loss=n, **ONE_FORMULA) for n in ("mae", "huber"))
    corner = 1.345 * 1.4826 * np.median(abs(y - median.predict(X)))
    clipped = np.clip(y - huber.predict(X), -corner, corner)
    assert np.abs([clipped.mean(), (clipped * a).mean()]).max() < 0.01 * corner


@pytest.mark.parametrize("loss", ["mae", "huber", "relative"])
def test_outliers_do_not_hide_a_law(loss):
    law = 2.7 * a * b + 1.3
    assert fit(law + NOISE + 80 * IS_OUTLIER, loss=loss).score(X, law) > 0.999


def test_rows_of_little_weight_do_not_steer_the_search():
    y = np.where(IS_OUTLIER, 50 * d, a / b)
    assert fit(y, np.where(IS_OUTLIER, 0, 0.3)).formula_ == "x0 / x1"
    assert fit(y, np.where(IS_OUTLIER, 1e-9, 0.3)).score(X, a / b) > 0.9999


def test_only_small_whole_weights_count_as_examples():
    counts = [Rows.of(X, a, np.full(200, weight)).count for weight in (3, 0.001, 5000, 1e300)]
    assert counts == pytest.approx([600, 200, 200, 200])


@pytest.mark.parametrize("class_weight", [None, "balanced", {True: 5}])
def test_a_classifiers_weights_are_those_of_logistic_regression(class_weight):
    labels = a + 10 * NOISE > 4.5
    ours = ge.GEClassifier("<e> ::= x0", class_weight=class_weight, **ONE_FORMULA).fit(X, labels)
    line = LogisticRegression(C=1e9, class_weight=class_weight).fit(X[:, :1], labels)
    np.testing.assert_allclose(ours.predict_proba(X), line.predict_proba(X[:, :1]), atol=0.03)


def test_balanced_classes_find_more_of_the_rare_one():
    labels = a + 10 * NOISE > 5.2
    plain, balanced = (
        recall_score(labels, ge.GEClassifier(class_weight=w, **QUICK).fit(X, labels).predict(X))
        for w in (None, "balanced")
    )
    assert balanced > plain + 0.2


@pytest.mark.parametrize("kind", BOTH)
@pytest.mark.parametrize("names", [[], ["tanh"], ["aq", "max"]])
def test_only_the_listed_operators_are_used(kind, names):
    used = operators_in(fit(np.sqrt(a) + b**2 / d, kind=kind, operators=names))
    others = {op.name.lower() for op in used} - {"input", "constant", "add", "sub", "mul", "neg"}
    assert others <= set(names)


def test_a_listed_operator_is_found():
    assert fit(np.maximum(a, b) * d, operators=["max"]).formula_ == "x2 * max(x0, x1)"


def test_ones_own_function_is_found_around_two_columns():
    formula = fit(2 * erf(a / b) * d, functions={"erf": erf}).formula_
    assert formula == "2 * x2 * erf(x0 / x1)"


def test_the_numbers_in_a_starts_calls_are_fitted():
    y, start = 3 * erf(0.73 * a - 2.2) + b, "erf(0.6*x0 - 2) + x1"
    estimator = fit(y, functions={"erf": erf}, start=start, evaluations=100)
    assert "3 * erf(0.73 * x0 - 2.2)" in str(estimator.model_)


def test_of_two_operators_that_would_do_the_cheaper_is_taken():
    y = 2 * np.sin(a + 0.7) + NOISE
    for cheap, dear in [("sin", "cos"), ("cos", "sin")]:
        formula = fit(y, operators={cheap: 1, dear: 9}).formula_
        assert (cheap in formula, dear in formula) == (True, False)


@pytest.mark.parametrize(
    ("text", "nats"),
    [
        ("sin(x0) * sin(x1)", 8),
        ("sin(1 + sin(x0))", np.inf),
        ("sin(exp(x0) + exp(x1))", 4),
        ("sin(exp(exp(x0)))", np.inf),
        ("exp(exp(sin(x0)))", 4),
        ("x0 / x1", np.inf),
    ],
)
def test_prices_and_nesting(text, nats):
    rules = OperatorRules({"sin": 3, "exp": 1}, {"sin": {"sin": 0, "exp": 1}}, None)
    assert rules.surcharge(InfixReader(["x0", "x1"]).read(text)) == nats


def test_ones_own_function_has_a_price_and_a_limit_of_its_own():
    functions = {"f": np.tanh, "g": np.cbrt}
    rules = OperatorRules({"g": 3}, {"g": {"g": 0}}, functions)
    programs = map(InfixReader(["a"], functions).read, ["f(f(a))", "g(f(a)) + g(a)", "g(f(g(a)))"])
    assert [*map(rules.surcharge, programs)] == [0, 8, np.inf]


@pytest.mark.parametrize("grammar", [None, "<e> ::= sin(<e>) | x0"])
def test_nesting_holds_even_against_the_truth(grammar):
    y, settings = np.sin(np.sin(a)), {"grammar": grammar, "start": "sin(x0)"}
    assert fit(y, **settings | {"start": "sin(sin(x0))"}).formula_ == "sin(sin(x0))"
    assert "sin(sin" not in fit(y, nesting={"sin": {"sin": 0}}, **settings).formula_


FRAME = pd.DataFrame({"a": a, "soil": rng.choice(["clay", "sand", "peat"], 200)})
YIELD = a * np.where(FRAME["soil"] == "clay", 3, 1)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_categories_are_fitted_saved_and_exported(dtype, tmp_path):
    frame = FRAME.astype({"soil": dtype})
    estimator = fit(YIELD, X=frame)
    np.testing.assert_allclose(estimator.predict(frame), YIELD)
    estimator.save(tmp_path / "model.json")
    model = ge.Model.load(tmp_path / "model.json")
    assert model == estimator.model_
    np.testing.assert_array_equal(model.predict(FRAME[["soil", "a"]]), estimator.predict(frame))
    exec(model.export("python"), exported := {})
    indicators = pd.get_dummies(FRAME, prefix_sep="=")[list(model.columns)].to_numpy(float)
    np.testing.assert_allclose(exported["predict"](indicators), YIELD)


def test_a_saved_model_with_categories():
    model = ge.Model.load(ROOT / "tests/samples/model-2-categories.json")
    rows = pd.DataFrame({"a": [2.0, 2, 2], "soil": ["clay", "sand", "new"]})
    with pytest.warns(UserWarning, match="not seen in training: 'new'"):
        assert model.predict(rows).tolist() == [6, 2, 2]


def test_categories_in_a_classifier_and_on_new_rows():
    estimator = fit(YIELD, X=FRAME, kind=ge.GEClassifier)
    assert estimator.score(FRAME, np.median(YIELD) < YIELD) > 0.97
    with pytest.warns(UserWarning, match="not seen in training"):
        assert len(estimator.predict(FRAME.assign(soil="new"))) == 200
    with pytest.raises(ge.InputError, match="row 1 of column 'soil' has no label"):
        estimator.predict(FRAME.assign(soil=None))
    with pytest.raises(ge.InputError, match="must be a data frame"):
        estimator.predict(X[:, :2])
    with pytest.raises(ge.InputError, match="n/a"):
        fit(a, X=FRAME.assign(soil=["n/a", *["1.5"] * 199]))
    with pytest.raises(ge.InputError, match="200 different labels"):
        fit(a, X=FRAME.assign(soil=[f"plot {i}" for i in range(200)]))


def test_a_start_leads_to_what_the_search_would_miss():
    y = np.sin(7.3 * a * b) * d
    assert fit(y).score(X, y) < 0.5
    assert str(fit(y, start="sin(7.29*x0*x1)").model_) == "x2 * sin(7.3 * x0 * x1)"
    labels = fit(y, kind=ge.GEClassifier, start=["sin(7.3*x0*x1)*x2"]).predict(X)
    assert (labels == (y > np.median(y))).mean() > 0.97


@pytest.mark.parametrize("kind", BOTH)
def test_a_warm_start_keeps_what_was_found(kind):
    y = np.sin(7.3 * a * b) * d
    target = y > np.median(y) if kind is ge.GEClassifier else y
    estimator = fit(y, kind=kind, start="sin(7.3*x0*x1)*x2").set_params(start=None, warm_start=True)
    assert estimator.fit(X, target).score(X, target) > 0.97
    with pytest.raises(ge.InputError, match="columns"):
        estimator.fit(X[:, :2], target)
    assert estimator.set_params(warm_start=False).fit(X, target).score(X, target) < 0.9


@pytest.mark.parametrize("kind", BOTH)
@pytest.mark.parametrize(
    "change", [{"operators": ["exp"]}, {"max_size": 3}, {"grammar": "<e> ::= x0 | x1 | x2"}]
)
def test_a_warm_start_drops_what_the_settings_no_longer_allow(kind, change):
    y = a / np.maximum(b, d) + NOISE
    estimator = fit(y, kind=kind, start="x0 / max(x1, x2)", evaluations=200, warm_start=True)
    assert Op.MAX in operators_in(estimator)
    estimator.set_params(start=None, **change)
    estimator.fit(X, y > np.median(y) if kind is ge.GEClassifier else y)
    assert not any("/ max" in formula for formula in estimator.front_.formula)


def test_a_warm_start_goes_on_with_the_population_of_ones_own_grammar():
    grammar = "<e> ::= <e>+<e> | <e>*<e> | sin(<e>) | x0 | x1 | x2"
    estimator = fit(y := np.sin(a) * b + d * a + NOISE, grammar=grammar, warm_start=True)
    first, *_, last = estimator.logbook_.select("best")
    assert estimator.fit(X, y).logbook_.select("best")[0] <= last < first


@pytest.mark.parametrize("kind", BOTH)
def test_seconds_alone_are_the_budget(kind):
    assert [kind(seconds=s)._budget for s in (None, 9)] == [50_000, None]
    for count in (70, 50_000):
        assert kind(seconds=9, evaluations=count)._budget == count
        assert clone(kind(seconds=9)).set_params(evaluations=count)._budget == count
    assert pickle.loads(pickle.dumps(clone(kind()))).set_params(seconds=9)._budget is None
    began = time.monotonic()
    fit(a + 10 * NOISE, kind=kind, seconds=0.3, evaluations=None)
    assert time.monotonic() - began >= 0.3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"loss": "hubber"}, "did you mean huber"),
        ({"loss": "quantile", "quantile": 1}, "between 0 and 1"),
        ({"quantile": 0.9}, 'is for loss="quantile"'),
        ({"loss": "relative"}, "y, which is 0"),
        ({"sample_weight": -a}, "negative"),
        ({"sample_weight": a[:9]}, "each of the 200 rows"),
        ({"sample_weight": a * np.nan}, "finite"),
        ({"operators": "sin"}, "names or their prices"),
        ({"operators": ["sine"]}, "did you mean sin"),
        ({"operators": {"sin": -1}}, "price of sin"),
        ({"operators": ["cube"], "functions": {"cube(a)": "a*a*a"}}, "cube is given as text"),
        ({"nesting": {"sin": 0}}, "dict of dicts"),
        ({"nesting": {"sin": {"sin": -1}}}, "nesting of sin in sin"),
        ({"start": "x0 + height"}, "height"),
        ({"start": 3}, "start must be"),
        ({"start": "log(-x0)"}, "not finite"),
        ({"start": "sin(x0)", "operators": []}, "goes against"),
        ({"start": "x1", "grammar": "<e> ::= x0"}, "x1"),
        ({"seconds": 0}, "seconds"),
        ({"warm_start": "yes"}, "warm_start"),
        ({"kind": ge.GEClassifier, "class_weight": "even"}, "class_weight"),
        ({"kind": ge.GEClassifier, "class_weight": {"cat": 2}}, "'cat'"),
        ({"kind": ge.GEClassifier, "class_weight": {True: 0}}, "above 0"),
    ],
)
def test_bad_options(settings, message):
    with pytest.raises(ge.InputError, match=message):
        fit(a - a[0], **settings)
