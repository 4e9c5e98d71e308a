"""Weights and constants suit the loss, and a user's loss is handed what it reads."""

import numpy as np
import pytest
from deap import base
from scipy import optimize
from sklearn import metrics
from sklearn.linear_model import LinearRegression, QuantileRegressor

import deap_ge as ge
import stacking
from deap_ge.programs import Builder, ConstantKind, Op
from tests.regression.test_regression import population, sentence

rng = np.random.default_rng(0)
X = rng.uniform(1, 2, (200, 3))
CLEAN = 3 * X[:, 0] + rng.normal(0, 0.05, 200)
y = CLEAN + 80 * (np.arange(200) < 10)
ROW_WEIGHTS = np.repeat([0, 1, 5], [10, 90, 100])
LABELS = (CLEAN + rng.normal(0, 0.7, 200) > 5.5).astype(int)


def weighted(y, predictions):
    return np.average((y - predictions) ** 2, weights=ROW_WEIGHTS)


@pytest.mark.parametrize(
    ("text", "scaling"), [("x0", True), ("x0 + x1 + x2", "terms"), ("c*x0 + c", False)]
)
@pytest.mark.parametrize("loss", ["mae", "sae", weighted])
def test_a_fit_is_the_best_for_its_loss(loss, text, scaling):
    columns = X[:, : text.count("x")]
    if callable(loss):
        best = LinearRegression().fit(columns, y, ROW_WEIGHTS)
    else:
        best = QuantileRegressor(alpha=0).fit(columns, y)
    problem = ge.Regression(X, y, loss=loss, scaling=scaling, test=(X, y))
    np.testing.assert_allclose(problem.program(text)(X), best.predict(columns), atol=0.005)
    assert problem(sentence(text)) == pytest.approx(problem.test(sentence(text)))


@pytest.mark.parametrize("text", ["x0", "x0 + x1 + x2"])
def test_the_least_absolute_error_is_reached_on_any_table(text):
    for seed in range(1, 13):
        draw = np.random.default_rng(seed)
        inputs = draw.uniform(1, 2, (200, text.count("x")))
        targets = 3 * inputs[:, 0] + draw.normal(0, 0.05, 200) + 80 * (np.arange(200) < 10)
        best = QuantileRegressor(alpha=0).fit(inputs, targets).predict(inputs)
        found = ge.Regression(inputs, targets, loss="mae", scaling="terms")(sentence(text))
        assert found[0] < metrics.mean_absolute_error(targets, best) + 1e-4


def test_the_greatest_error_is_lowered_too():
    best = optimize.minimize_scalar(lambda a: np.ptp(y - a * X[:, 0]) / 2).fun
    found = ge.Regression(X, y, loss="max", scaling=True)(sentence("x0"))
    assert found == pytest.approx((best,), 5e-3)


@pytest.mark.parametrize(
    ("text", "scaling"), [("c*x0", False), ("c*x0**c", False), ("x0**c", True)]
)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_outliers_do_not_move_constants_under_absolute_error(text, scaling, dtype):
    program = ge.Regression(X, y, loss="mae", scaling=scaling, dtype=dtype).program(text)
    np.testing.assert_allclose(program(X), 3 * X[:, 0], atol=0.05)


@pytest.mark.parametrize("scaling", [False, True, "terms"])
def test_refitting_ignores_the_rest_of_the_batch_and_is_what_the_program_gives(scaling):
    grammar = ge.Grammar.from_text("<e> ::= <e>+<e> | <e>*<e> | log(<e>) | -<e> | c | x0 | x1")
    problem = ge.Regression(X[:40], y[:40], loss="mae", scaling=scaling, steps=3)
    phenotypes = population(grammar, 20)
    losses = problem.evaluate(phenotypes)
    np.testing.assert_array_equal(losses, [problem(phenotype) for phenotype in phenotypes])
    assert 5 < np.isfinite(losses).sum() < 20
    for row in np.flatnonzero(np.isfinite(losses)):
        errors = problem.program(phenotypes[row])(X[:40]) - y[:40]
        assert np.abs(errors).mean() == pytest.approx(losses[row, 0])


@pytest.mark.parametrize("units", [1e-12, 1e-6, 1e6, 1e12])
def test_a_factor_is_fitted_in_any_units(units):
    for inputs, targets in [(X * units, CLEAN), (X, CLEAN * units)]:
        assert ge.Regression(inputs, targets, loss="nmse")(sentence("c*x0"))[0] < 0.005


def test_a_small_written_number_is_tuned():
    problem = ge.Regression(X * 1e12, np.sin(1.3 * X[:, 0]), fit_numbers=True)
    assert problem(sentence("sin(1e-12*x0)"))[0] < 1e-12


def missed(y, predicted):
    return np.mean((y != predicted) * np.where(y == 1, 20, 1))


@pytest.mark.parametrize("loss", [missed, "balanced_error", "f1", "hinge"])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_discriminant_moves_to_suit_the_loss(loss, classes):
    labels = LABELS + 2 * (classes == 3) * (LABELS == 0) * (X[:, 1] > 1.8)
    plain, moved = (
        ge.Classification(X, labels, loss=loss, scaling="terms", steps=steps, test=(X, labels))
        for steps in (0, 10)
    )
    phenotype = sentence("x0 + x1")
    assert moved(phenotype)[0] < 0.99 * plain(phenotype)[0]
    assert moved.test(phenotype) == pytest.approx(moved(phenotype))


@pytest.mark.parametrize("labels", [LABELS, np.array(["no", "yes"])[LABELS]])
def test_a_loss_that_ranks_is_handed_scores(labels):
    problem = ge.Classification(X, labels, loss=lambda y, p: 1 - metrics.roc_auc_score(y, p))
    assert problem(sentence("x0")) == pytest.approx((1 - metrics.roc_auc_score(LABELS, X[:, 0]),))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "loss",
    [
        metrics.zero_one_loss,
        missed,
        lambda y, p: 1 - metrics.f1_score(y, p),
        lambda y, p: -metrics.matthews_corrcoef(y, p),
        lambda y, p: np.sum((y == 1) & (p == 0)),
        lambda y, p: np.sum((y == 0) & (p == 1)),
        lambda y, p: np.sum(y ^ p),
        lambda y, p: np.mean(y != (p > 0.5)),
    ],
)
def test_a_loss_for_labels_is_handed_labels(loss):
    expected = loss(LABELS, (X[:, 0] > 1.8).astype(int))
    assert ge.Classification(X, LABELS, loss=loss)(sentence("x0 - 1.8")) == (expected,)


@pytest.mark.parametrize("loss", [metrics.log_loss, metrics.mean_absolute_error])
def test_a_loss_that_reads_either_gets_labels_and_a_warning(loss):
    with pytest.warns(UserWarning, match="response="):
        found = ge.Classification(X, LABELS, loss=loss)(sentence("x0 - 1.8"))
    assert found == pytest.approx((loss(LABELS, 1 * (X[:, 0] > 1.8)),))


@pytest.mark.parametrize(("text", "classes"), [("x0 - 1.8", 2), ("[x0, x1, x2]", 3)])
def test_the_response_can_be_named(text, classes):
    labels = np.arange(200) % classes
    for name, response in [("log_loss", "probabilities"), ("hinge", "scores")]:
        loss = {"log_loss": metrics.log_loss, "hinge": metrics.hinge_loss}[name]
        own = ge.Classification(X, labels, loss=loss, response=response)
        assert own(sentence(text)) == pytest.approx(
            ge.Classification(X, labels, loss=name)(sentence(text))
        )


@pytest.mark.parametrize(
    ("kind", "settings"),
    [(stacking.TreeGP, {}), (stacking.LinearGP, {"conditions": False}), (stacking.CartesianGP, {})],
)
def test_the_numbers_of_any_representation_are_fitted_if_asked(kind, settings):
    representation = kind(3, operators=["add", "mul"], **settings)
    problem = ge.Regression(X, CLEAN, fit_numbers=True)
    ge.register(base.Toolbox(), representation, problem)
    programs = representation.express(representation.random(60, 0))
    has_number = np.array([Op.CONSTANT in program.code["op"] for program in programs])
    gains = problem.evaluate(programs) < ge.Regression(X, CLEAN).evaluate(programs)
    assert gains[has_number].mean() > 0.9
    assert not gains[~has_number].any()


@pytest.mark.parametrize("fit_numbers", [False, True])
@pytest.mark.parametrize("kind", ConstantKind)
def test_a_constants_kind_decides_whether_it_is_fitted_and_survives_a_copy(kind, fit_numbers):
    builder, outer = Builder(), Builder()
    program = builder.build(builder.apply("*", builder.constant(2, kind), builder.input(0)))
    copy = outer.build(*outer.include(program))
    problem = ge.Regression(X, 3 * X[:, 0], fit_numbers=fit_numbers)
    is_fitted = kind.name in ("FREE", "SHARED") or (kind.name == "WRITTEN" and fit_numbers)
    assert problem.program(copy).formula(digits=6) == f"{3 if is_fitted else 2} * x0"
