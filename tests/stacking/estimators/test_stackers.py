import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.ensemble import StackingRegressor
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

import deap_ge as ge
import stacking
from deap_ge.estimators import Model
from deap_ge.mappers import MAPPERS
from stacking.estimators import METHODS, make_stacker
from tests.stacking.toolboxes import planted

EVOLVED = ["tree", "linear", "cartesian", "grammar"]
evolved = pytest.mark.parametrize("method", EVOLVED)
every = pytest.mark.parametrize("method", METHODS)


def quick(method, **settings):
    return make_stacker(
        method, **{"population": 100, "generations": 8, "random_state": 0} | settings
    )


def named(rows=40):
    X, y = planted(rows, noise=0.05)
    return pd.DataFrame(X, columns=["jcn", "lch", "my lin", "res"]), pd.Series(y, name="gold")


@parametrize_with_checks([quick(method, generations=3) for method in METHODS])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips
    check(estimator)


@evolved
def test_a_planted_formula_is_recovered_on_held_out_rows(method):
    recovered = 0
    for seed in range(100, 110):
        X, y = planted(300, seed)
        stacker = make_stacker(method, random_state=seed).fit(X[:200], y[:200])
        recovered += stats.pearsonr(stacker.predict(X[200:]), y[200:]).statistic > 0.99
    assert recovered >= 8


@every
@pytest.mark.parametrize("metric", ["pearson", "spearman"])
@pytest.mark.parametrize("preset", [None, "paper"])
def test_no_model_is_upside_down_or_out_of_range(method, metric, preset):
    correlate = stats.pearsonr if metric == "pearson" or method == "lr" else stats.spearmanr
    for seed in range(4):
        X, y = planted(24, seed, noise=0.2)
        y = y * (-1) ** seed
        stacker = quick(method, metric=metric, preset=preset, random_state=seed).fit(X, y)
        assert correlate(stacker.predict(X), y).statistic > 0
        far = stacker.predict(np.vstack([X * 1e200, -X * 100, X * 0]))
        assert y.min() <= far.min() <= far.max() <= y.max()


@every
def test_a_frames_names_are_in_the_formula_the_export_and_the_file(method, tmp_path):
    X, y = named()
    stacker = quick(method).fit(X, y)
    assert "x['my lin']" in stacker.formula_
    assert "my lin" in stacker._repr_mimebundle_()["text/html"]
    scaling = 2 if method in ("lr", "stacker") else 4  # their weights leave no need for a slope
    assert stacker.size_ == stacker.model_.program.size + scaling

    module = {}
    exec(stacker.export("python"), module)
    np.testing.assert_allclose(module["predict"](X.to_numpy()), stacker.predict(X))
    stacker.save(tmp_path / "model.json")
    loaded = Model.load(tmp_path / "model.json")
    assert loaded.target == "gold"
    np.testing.assert_array_equal(loaded.predict(X[X.columns[::-1]]), stacker.predict(X))
    with pytest.raises(ge.InputError, match="feature names"):
        stacker.predict(X[X.columns[::-1]])


@every
def test_stackers_work_inside_scikit_learns_own_tools(method):
    X, y = named(60)
    pipeline = make_pipeline(MinMaxScaler().set_output(transform="pandas"), quick(method))
    step, stacker = pipeline.steps[-1]
    grid = {"positive": [False, True]} if method == "lr" else {"metric": ["pearson", "spearman"]}
    search = GridSearchCV(pipeline, {f"{step}__{key}": grid[key] for key in grid}, cv=2).fit(X, y)
    assert "my lin" in search.best_estimator_[-1].formula_
    members = [("line", LinearRegression()), ("tree", DecisionTreeRegressor(random_state=0))]
    assert StackingRegressor(members, stacker).fit(X, y).score(X, y) > 0.7


@evolved
@pytest.mark.parametrize("preset", [None, "paper"])
def test_the_history_the_front_and_the_model_agree(method, preset):
    X, y = named()
    stacker = quick(method, preset=preset, parsimony=0.002, generations=20).fit(X, y)
    history, front = stacker.history_, stacker.front_
    assert (
        history["generation"].tolist() == list(range(21)) == list(range(stacker.n_generations_ + 1))
    )
    assert history["best"].iloc[-1] == pytest.approx(front["correlation"].iloc[-1])
    assert (front[["size", "correlation"]].diff().iloc[1:] > 0).all(axis=None)
    for row in front.itertuples():
        found = stats.pearsonr(row.model.program(X), y).statistic
        assert (row.model.program.size, abs(found)) == (row.size, pytest.approx(row.correlation))
    chosen = front.loc[(front["correlation"] - 0.002 * front["size"]).idxmax()]
    assert chosen["formula"] == stacker.formula_

    phenotypes = stacker.representation_.express(
        stacker.representation_.pack([stacker.individual_])
    )
    assert stacking.Correlation(X, y).programs(phenotypes)[0] == stacker.model_.program


@evolved
def test_model_at_is_what_a_shorter_run_gives(method):
    X, y = named()
    long = quick(method, preset="paper", generations=30).fit(X, y)
    for generations in (0, 3, 30):
        short = clone(long).set_params(generations=generations).fit(X, y)
        assert long.model_at(generations).formula == short.formula_


@evolved
def test_the_seed_alone_decides_the_model(method):
    X, y = named()
    runs = [
        quick(method, random_state=seed, n_jobs=jobs).fit(X, y)
        for seed, jobs in [(1, 1), (1, 2), (2, 1)]
    ]
    assert runs[0].history_.equals(runs[1].history_)
    assert not runs[0].history_.equals(runs[2].history_)
    assert pickle.loads(pickle.dumps(runs[0])).formula_ == runs[1].formula_


def test_a_run_stops_at_a_correlation_of_one_or_when_patience_ends():
    X, _ = planted(50)
    assert (
        quick("tree", preset="paper", generations=None).fit(X, -X[:, 0] * X[:, 1]).n_generations_
        < 20
    )
    assert quick("tree", generations=5000, patience=3).fit(*named()).n_generations_ < 50


def test_seconds_lift_the_presets_generations():
    stacker = quick("tree", generations=None, population=10, seconds=3600, patience=1000)
    assert stacker.fit(*named()).n_generations_ >= 1000


def test_the_paper_preset_is_the_papers():
    toolboxes = {}
    for method in EVOLVED[:3]:
        keep = partial(toolboxes.__setitem__, method)
        stacker = make_stacker(method, preset="paper", generations=0, configure=keep).fit(*named())
        vary = toolboxes[method].vary.func
        assert (vary.cxpb, vary.mutpb, vary.per) == (0.7, 0.1, "child")
        assert stacker.history_["evaluations"].tolist() == [1000]
        assert stacker.representation_.operators == (
            "add",
            "sub",
            "mul",
            "gdiv",
            "sin",
            "cos",
            "max",
            "min",
        )
    tree, linear, cartesian = toolboxes.values()
    assert tree.vary.func.mutations == {"hoist": 0.05}
    assert (tree.select.func.tournsize, tree.select.keywords["parsimony"]) == (20, 0.01)
    assert (linear.setup.representation.registers, linear.setup.representation.conditions) == (
        6,
        True,
    )
    grid = cartesian.setup.representation
    assert (grid.rows, grid.columns, grid.mutation) == (1, 200, "probabilistic")


def test_configure_can_replace_a_step():
    def lexicase(toolbox):
        toolbox.register("select", ge.Lexicase(toolbox))

    X, y = named()
    stacker = quick("tree", configure=lexicase).fit(X, y)
    assert stacker.score(X, y) > 0.7
    assert not stacker.history_.equals(quick("tree").fit(X, y).history_)


@pytest.mark.parametrize("preset", [None, "paper"])
def test_one_plus_lambda_has_one_parent(preset):
    X, y = named()
    stacker = stacking.CartesianGPStacker(
        strategy="1+lambda", preset=preset, generations=300, random_state=0
    )
    assert stacker.fit(X, y).history_["evaluations"].tolist()[:3] == [1, 5, 9]
    assert stacker.score(X, y) > 0.6


@pytest.mark.parametrize("mapper", [*MAPPERS, partial(ge.WHGE, bits=128)])
def test_any_mapper_can_stack(mapper):
    X, y = named()
    assert quick("grammar", mapper=mapper).fit(X, y).score(X, y) > 0.6


@evolved
def test_defaults_do_not_chase_noise(method):
    X, _ = planted(1030, seed=5)
    y = X[:, 0] + np.random.default_rng(5).normal(0, 0.15, len(X))
    stacker = make_stacker(method, random_state=0).fit(X[:30], y[:30])
    ceiling = stats.pearsonr(X[30:, 0], y[30:]).statistic
    assert stats.pearsonr(stacker.predict(X[30:]), y[30:]).statistic > ceiling - 0.05


@pytest.mark.parametrize("positive", [False, True])
def test_regression_is_least_squares_within_the_ratings_range(positive):
    X, y = planted(50)
    y -= X[:, 3]
    expected = LinearRegression(positive=positive).fit(X, y).predict(X).clip(y.min(), y.max())
    np.testing.assert_allclose(stacking.RegressionStacker(positive).fit(X, y).predict(X), expected)


def test_the_best_measure_depends_on_the_metric():
    y = np.linspace(0, 1, 30)
    X = pd.DataFrame(
        {"flat": 0 * y, "steep": -np.exp(9 * y), "rough": y + np.resize([0.1, -0.1], 30)}
    )
    assert stacking.BestMeasure("pearson").fit(X, y).measure_ == "rough"
    assert stacking.BestMeasure("spearman").fit(X, y).measure_ == "steep"


def test_a_mean_that_is_constant_predicts_the_mean_rating():
    X, y = [[0, 1], [1, 0], [0.5, 0.5]], [1, 2, 6]
    assert stacking.MeanMeasure().fit(X, y).predict(X).tolist() == [3, 3, 3]


@pytest.mark.parametrize("method", ["stacker", "best", *EVOLVED])
def test_a_measure_that_the_formula_does_not_read_may_be_missing(method):
    X, _ = named()
    stacker = quick(method).fit(X, X["lch"])
    gappy = X.assign(res=np.nan, jcn=np.inf)
    np.testing.assert_array_equal(stacker.predict(gappy), stacker.predict(X))
    with pytest.raises(ge.InputError, match="row 1 of column 'lch' is nan"):
        stacker.predict(X.assign(lch=np.nan))


def test_an_array_with_a_gap_is_refused_with_advice_that_works():
    X, _ = planted(20)
    stacker, gappy = stacking.BestMeasure().fit(X, X[:, 1]), X * [np.nan, 1, 1, 1]
    with pytest.raises(ge.InputError, match=r"X\[0, 0\] is NaN.*model_.predict"):
        stacker.predict(gappy)
    np.testing.assert_array_equal(stacker.model_.predict(gappy), stacker.predict(X))


def test_an_imputer_that_gives_frames_keeps_the_names():
    X, y = named()
    X.iloc[0, 0] = np.nan
    pipeline = make_pipeline(SimpleImputer(), quick("stacker")).set_output(transform="pandas")
    assert pipeline.fit(X, y)[-1].model_.columns == tuple(X)


def test_ratings_that_are_text_are_refused():
    with pytest.raises(ge.InputError, match="y must hold numbers"):
        quick("tree").fit([[0], [1]], ["low", "high"])


@every
def test_constant_ratings_are_refused_and_leave_no_model(method):
    X, y = planted(20)
    stacker = quick(method).fit(X, y)
    with pytest.raises(ge.InputError, match="ratings are constant"):
        stacker.fit(X, np.ones(20))
    with pytest.raises(NotFittedError):
        stacker.export("c")


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("tre", {}, "did you mean tree"),
        ("tree", {"generation": 3}, "did you mean generations"),
        ("tree", {"metric": "kendall"}, "unknown metric"),
        ("tree", {"preset": "fast"}, "unknown preset"),
        ("tree", {"parsimony": -1}, "parsimony"),
        ("tree", {"parsimony": "auto"}, "parsimony"),
        ("tree", {"population": 0}, "population"),
        ("tree", {"n_jobs": 0}, "n_jobs"),
        ("linear", {"registers": 0}, "registers"),
        ("cartesian", {"strategy": "1+4"}, "strategy"),
        ("grammar", {"mapper": "wge"}, "did you mean"),
        ("grammar", {"mapper": 3}, "a name or a function"),
    ],
)
def test_bad_settings_are_named(method, settings, message):
    with pytest.raises(ge.InputError, match=message):
        quick(method, **settings).fit(*planted(20))
