import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.neighbors import KNeighborsRegressor

from deap_ge import InputError
from stacking import compare, load_dataset
from stacking.evaluation import Fold, corrected_interval, correlation, random_folds, text_folds


@pytest.fixture(scope="module")
def mc30():
    dataset = load_dataset("mc30")
    return dataset.scores, dataset.ratings


def noisy(rows, seed=0):
    generator = np.random.default_rng(seed)
    y = generator.normal(size=rows)
    near, far = y + generator.normal(size=(2, rows))
    return pd.DataFrame({"near": near, "distance": -far}), y


# Held-out Pearson r of the best measure, the mean and LR, as computed apart from this code.
@pytest.mark.parametrize(
    ("name", "columns", "expected"),
    [
        ("mc30_paper", 4, [0.841, 0.824, 0.812]),
        ("geresid", 3, [0.629, 0.656, 0.702]),
        ("geresid", 7, [0.619, 0.676, 0.688]),
        ("ls200", 3, [0.778, 0.737, 0.790]),
        ("ls200", 7, [0.778, 0.725, 0.844]),
        ("stsb", 4, [0.827, 0.771, 0.838]),
    ],
)
def test_the_baselines_match_the_reference(shared, reference, name, columns, expected):
    def load(name):
        if name == "mc30_paper":
            return reference(name).iloc[:, 3:], reference(name)["gold"]
        dataset = load_dataset(name, shared / "data")
        return dataset.scores.iloc[:, :columns], dataset.ratings

    summary = compare({}, *load(name), test=load("stsb-test") if name == "stsb" else None).summary
    held_out = summary.loc[["best measure", "mean", "LR"], "held_out"]
    assert held_out.tolist() == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("metric", "r"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr)]
)
def test_every_figure_against_a_plain_loop(metric, r):
    X, y = noisy(40)
    folds, method = random_folds(40, 4, 2, seed=3), KNeighborsRegressor(3)
    held_out, training, pooled = [], [], np.empty((2, 40))
    for repeat, train, test in folds:
        predictions = method.fit(X.iloc[train], y[train]).predict(X)
        held_out.append(r(predictions[test], y[test]).statistic)
        training.append(r(predictions[train], y[train]).statistic)
        pooled[repeat, test] = predictions[test]

    result = compare({"knn": method}, X, y, folds=folds, metric=metric, workers=1)
    row = result.summary.loc["knn"]
    assert row["held_out"] == pytest.approx(np.mean(held_out))
    assert row["training"] == pytest.approx(np.mean(training))
    assert row["pooled"] == pytest.approx(np.mean([r(each, y).statistic for each in pooled]))
    leads = held_out - result.fits.query("method == 'LR'")["held_out"]
    reach = stats.t.ppf(0.975, 7) * leads.std() * (1 / 8 + 1 / 3) ** 0.5
    assert row[["lead_low", "lead_high"]].tolist() == pytest.approx(
        [row["lead"] - reach, row["lead"] + reach]
    )
    assert result.models["knn"].n_samples_fit_ == 40
    assert result.summary.loc["distance", "formula"] == "-distance"
    assert result.summary.loc["distance", "held_out"] > 0.4


def test_more_repeats_do_not_shrink_the_interval_away():
    low, high = corrected_interval([-1, 1] * 5_000, 1 / 4)
    assert (low, high) == pytest.approx((-0.98, 0.98), abs=0.01)


def test_a_method_that_remembers_its_rows_gains_nothing():
    generator = np.random.default_rng(0)
    X, y = generator.random((300, 2)), generator.random(300)
    methods = {"memory": KNeighborsRegressor(1), "constant": DummyRegressor()}
    summary = compare(methods, X, y, folds=random_folds(300, repeats=1), workers=1).summary
    assert summary.loc["memory", "training"] == pytest.approx(1)
    assert abs(summary.loc["memory", "held_out"]) < 0.15
    assert summary.loc["constant", "held_out"] == 0


def test_the_seed_governs_the_result_and_the_workers_do_not(mc30):
    def run(seed, workers):
        methods, folds = {"forest": RandomForestRegressor(3)}, random_folds(30, repeats=1)
        return compare(methods, *mc30, folds=folds, seed=seed, workers=workers).fits["held_out"]

    assert run(1, workers=1).equals(run(1, workers=2))
    assert not run(1, workers=1).equals(run(2, workers=1))


class Copy(BaseEstimator):
    def fit(self, X, y):
        return self

    def predict(self, X):
        return X["near"]


def test_a_test_set_is_matched_by_name_and_resampled_in_pairs():
    (X, y), (test_X, test_y) = noisy(100), noisy(400, seed=1)
    summary = compare(
        {"copy": Copy()}, X, y, test=(test_X.iloc[:, ::-1], test_y), workers=1
    ).summary
    row = summary.loc["copy"]
    assert row["held_out"] == row["pooled"] == pytest.approx(test_X["near"].corr(pd.Series(test_y)))
    assert row["lead"] - 0.06 < row["lead_low"] < row["lead"] < row["lead_high"] < 0
    assert summary.loc["LR", ["lead_low", "lead_high"]].tolist() == [0, 0]


@pytest.mark.parametrize("texts", [20, 400])
def test_text_folds_test_each_pair_once_on_an_unseen_text(texts):
    pairs = np.random.default_rng(0).integers(texts, size=(200, 2)).astype(str)
    folds = text_folds(pairs, folds=5, repeats=2, seed=1)
    for repeat in (0, 1):
        tested = np.concatenate([fold.test for fold in folds if fold.repeat == repeat])
        assert sorted(tested) == list(range(200))
    for fold in folds:
        seen = set(pairs[fold.train].flat)
        assert not any(set(pair) <= seen for pair in pairs[fold.test])
        assert len(fold.train) > 80
    assert not np.array_equal(folds[0].test, folds[5].test)


def test_text_folds_refuse_pairs_that_all_share_a_text():
    with pytest.raises(InputError, match="share too many texts"):
        text_folds([("query", str(n)) for n in range(30)])


def test_correlation_at_the_edges():
    y = [1, 2, 3, 5]
    assert correlation([1, 1, 1 + 1e-15, 1 + 2e-15], y) == 0
    assert correlation([1, 2, np.inf, 4], y) == 0
    assert correlation(np.multiply(y, -1e300), y) == pytest.approx(-1)
    assert np.isnan(correlation(y, [2, 2, 2, 2]))


def test_a_fold_of_equal_ratings_is_counted_aloud():
    X, _ = noisy(12)
    rows, y = np.arange(12), [0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8]
    folds = [Fold(0, np.setdiff1d(rows, test), test) for test in rows.reshape(3, 4)]
    with pytest.warns(UserWarning, match="1 of 3 folds"):
        summary = compare({}, X, y, folds=folds).summary
    assert summary.notna().all(axis=None)


def test_refusals(mc30):
    X, y = mc30
    everything = np.arange(30)
    for message, arguments, options in [
        ("every rating is 2", ({}, X, y * 0 + 2), {}),
        ("15 rows.*there are 14; use --folds 4", ({}, X[:14], y[:14]), {}),
        ("row 0 .* for jcn", ({}, X.mask(X == 1), y), {}),
        ("a row of scores for each rating", ({}, X, y[:20]), {}),
        ("'LR' is a baseline", ({"LR": Copy()}, X, y), {}),
        ("test set has the columns", ({}, X, y), {"test": (X[["lin"]], y)}),
        ("trains on rows that it holds out", ({}, X, y), {"folds": [Fold(0, *[everything] * 2)]}),
        ("unknown metric", ({}, X, y), {"metric": "kendall"}),
        ("folds must come from random_folds", ({}, X, y), {"folds": 5}),
        ("folds are for 40 rows", ({}, X, y), {"folds": random_folds(40)}),
        ("not both", ({}, X, y), {"folds": random_folds(30), "test": (X, y)}),
    ]:
        with pytest.raises(InputError, match=message):
            compare(*arguments, **options)


def test_folds_that_were_made_for_fewer_rows_are_noticed(mc30):
    with pytest.warns(UserWarning, match="only the first 20 of 30 rows"):
        compare({}, *mc30, folds=random_folds(20, repeats=1), workers=1)
