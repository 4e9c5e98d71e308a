"""Each setting of each estimator and table problem has an effect, or is refused."""

import inspect
from functools import cache

import loky
import numpy as np
import pytest
from deap import base
from scipy.special import erf

import deap_ge as ge
import stacking
from deap_ge.estimators import search
from stacking.estimators import METHODS, evolved
from tests.regression.test_regression import sentence

rng = np.random.default_rng(0)
X = rng.random((80, 4))
y = np.sin(5.3 * X[:, 0]) * X[:, 1] + X[:, 2] - 0.3 * X[:, 3] + rng.normal(0, 0.02, 80)
LABELS = y > np.median(y)

SEARCH = {
    "grammar": "<e> ::= x0 | x1",
    "mapper": "whge",
    "evaluations": 100,
    "population": 20,
    "seconds": 1e-9,
    "parsimony": 20,
    "max_size": 12,
    "scaling": True,
    "fit_numbers": False,
    "functions": {"wave(a)": "sin(5.3*a)"},
    "operators": ["tanh"],
    "nesting": {op: {"mul": 0, "add": 0} for op in ("sin", "cos", "exp", "mul")},
    "start": "sin(5.3*x0) * x1 + x2",
    "max_samples": 20,
    "random_state": 1,
}
RUN = {"metric": "spearman", "population": 20, "generations": 0, "random_state": 1}
RUN |= {"operators": ["add", "sin"]}
GP = RUN | {"preset": "paper", "parsimony": 0.5, "patience": 1, "seconds": 1e-9}
GP |= {"configure": lambda toolbox: toolbox.register("select", ge.Tournament(tournsize=1))}
GRID = {"rows": 2, "columns": 5, "levels_back": 1, "mutation": "point", "rate": 0.5}
SMALL = {"population": 60, "generations": 12, "random_state": 0}
BRIEF = {"population": 60, "evaluations": 1500, "random_state": 0, "parsimony": 0.1}
# Each class with the settings to start from, and another value for each setting.
ESTIMATORS = {
    ge.GERegressor: (BRIEF, SEARCH | {"loss": "mae", "local_search": False}),
    ge.GEClassifier: (BRIEF, SEARCH | {"class_weight": {True: 3}}),
    stacking.Stacker: (SMALL, RUN | {"max_size": 9, "runs": 1, "monotone": True}),
    stacking.TreeGPStacker: (SMALL, GP | {"max_size": 3}),
    stacking.LinearGPStacker: (SMALL, GP | {"registers": 1, "conditions": False, "max_length": 13}),
    stacking.CartesianGPStacker: (SMALL, GP | GRID | {"strategy": "1+lambda"}),
    stacking.GrammarStacker: (SMALL, GP | {"mapper": "dsge"}),
    stacking.RegressionStacker: ({}, {"positive": True}),
    stacking.BestMeasure: ({}, {"metric": "spearman"}),
    stacking.MeanMeasure: ({}, {"metric": "spearman"}),
}
# These promise to leave the result as it is, so they have tests of their own.
UNSEEN = {"n_jobs", "progress"}
# And these need a second setting or a second fit.
UNSEEN |= {"quantile", "warm_start"}

FORMULA = "x0 * 1.5 + sin(c * x1) - 0.9"
TABLE = {
    "scaling": True,
    "fit_numbers": True,
    "steps": 1,
    "functions": {"sin": np.cos},
    "columns": ["x1", "x0", "x2", "x3"],
    "notation": "prefix",
    "dtype": np.float32,
}
PROBLEMS = {
    ge.Regression: ({"y": y}, TABLE | {"loss": "mae", "test": (X, y)}),
    ge.Classification: (
        {"y": LABELS, "loss": lambda y, p: np.mean((y - p) ** 2), "response": "probabilities"},
        TABLE | {"loss": lambda y, p: p.max(), "response": "scores", "test": (X, LABELS)},
    ),
}


def cases(table):
    return [
        pytest.param(kind, name, id=f"{kind.__name__}-{name}")
        for kind, (_, others) in table.items()
        for name in others
    ]


def fit(kind, **changes):
    return kind(**ESTIMATORS[kind][0] | changes).fit(X, LABELS if kind is ge.GEClassifier else y)


@cache
def outcome(kind, *names):
    estimator = fit(kind, **{name: ESTIMATORS[kind][1][name] for name in names})
    history = estimator.history_.to_csv() if hasattr(estimator, "history_") else None
    return estimator.formula_, history


def test_the_tables_have_every_class_and_every_setting():
    assert set(METHODS.values()) <= ESTIMATORS.keys()
    for kind, (_, others) in (ESTIMATORS | PROBLEMS).items():
        assert inspect.signature(kind).parameters.keys() - UNSEEN - {"X", "y"} == others.keys()


@pytest.mark.parametrize(("kind", "name"), cases(ESTIMATORS))
def test_a_setting_changes_an_estimators_result(kind, name):
    # The local search reaches one formula here, whatever population seeds it.
    others = ["local_search"] * ((kind, name) == (ge.GERegressor, "population"))
    assert outcome(kind, name, *others) != outcome(kind, *others)


@pytest.mark.parametrize(("kind", "name"), cases(PROBLEMS))
def test_a_setting_changes_a_problems_result(kind, name):
    def found(**changes):
        problem = kind(X, **PROBLEMS[kind][0] | changes)
        return repr((problem(sentence(FORMULA)), problem.has_test))

    assert found(**{name: PROBLEMS[kind][1][name]}) != found()


def having(name):
    return [kind for kind in ESTIMATORS if name in inspect.signature(kind).parameters]


@pytest.mark.parametrize("kind", having("progress"))
def test_progress_shows_a_bar(kind, capsys):
    for progress in (False, True):
        fit(kind, progress=progress)
        assert ("Evolving" in "".join(capsys.readouterr())) == progress


@pytest.mark.parametrize("kind", having("n_jobs"))
def test_n_jobs_counts_threads(kind, monkeypatch):
    seen = []

    def evolve(*arguments, threads, **settings):
        seen.append(threads)
        return ge.evolve(*arguments, **settings)

    for module in (search, evolved):
        monkeypatch.setattr(module, "evolve", evolve)
    monkeypatch.setattr(loky, "cpu_count", lambda: 6)
    for n_jobs in (None, 3, -1, -2, -9):
        fit(kind, n_jobs=n_jobs)
    assert seen == [1, 3, 6, 5, 1]


@pytest.mark.parametrize(
    "functions", [{"erf": erf}, {"erf(a)": "tanh(1.2*a)"}, {"erf": lambda a, b: erf(a - b)}]
)
def test_the_built_grammar_gains_the_users_functions(functions):
    table = 6 * X - 3
    [meaning] = functions.values()
    target = erf(table[:, 0] - table[:, 1] * (meaning is not erf and callable(meaning)))
    model = ge.GERegressor(functions=functions, evaluations=4000, random_state=0).fit(table, target)
    assert "erf(" in model.formula_ or "tanh(" in model.formula_
    assert model.score(table, target) > 0.999


def on_trees(problem):
    ge.register(base.Toolbox(), stacking.TreeGP(4), problem)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: ge.Regression(X, y, fit_numbers=True, steps=0), "raise steps"),
        (lambda: on_trees(ge.Regression(X, y, functions={"erf": erf})), "leave out functions="),
        (lambda: ge.Classification(X, LABELS, response="scores"), "a loss that is a function"),
        (lambda: ge.Classification(X, LABELS, loss=max, response="score"), "did you mean scores"),
        (lambda: stacking.Stacker(runs=0, operators=["max"]).fit(X, y), "leave out operators"),
        (lambda: stacking.Stacker(runs=0, population=9).fit(X, y), "leave out population"),
        (lambda: stacking.Stacker(runs=0, generations=9).fit(X, y), "leave out generations"),
        (lambda: fit(ge.GERegressor, fit_numbers="no"), "unknown fit_numbers"),
        (lambda: fit(ge.GERegressor, functions=[erf]), "must be a dict"),
        (lambda: fit(ge.GERegressor, n_jobs=1.5), "n_jobs must be"),
    ],
)
def test_a_setting_that_could_do_nothing_is_refused(attempt, message):
    with pytest.raises(ge.InputError, match=message):
        attempt()
