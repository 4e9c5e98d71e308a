import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LinearRegression

import stacking
from deap_ge import InputError
from stacking.cli.main import main
from stacking.evaluation import random_folds
from stacking.paper import Protocol, count_extremes, run_protocol
from stacking.paper.claims import claims
from stacking.paper.protocol import DATASETS, METHODS, METRICS

TINY = {
    "runs": 2,
    "population": 50,
    "curve_generations": 25,
    "curve_runs": 2,
    "datasets": ("mc30",),
}


@pytest.fixture(scope="module")
def runs():
    return run_protocol(Protocol(generations=10, **TINY), workers=1)


def test_lr_is_scored_on_rows_that_it_did_not_see(runs):
    mc30 = stacking.load_dataset("mc30")
    X, y = mc30.scores.to_numpy(), mc30.ratings.to_numpy()
    training, held_out, pooled = [], [], np.empty(30)
    for _, train, test in random_folds(30, repeats=1, seed=2):
        values = LinearRegression().fit(X[train], y[train]).predict(X)
        values = values.clip(y[train].min(), y[train].max())
        training.append(np.corrcoef(values[train], y[train])[0, 1])
        held_out.append(np.corrcoef(values[test], y[test])[0, 1])
        pooled[test] = values[test]
    [run] = runs.table.query("method == 'LR' and metric == 'pearson' and seed == 2").itertuples()
    expected = np.mean(training), np.mean(held_out), np.corrcoef(pooled, y)[0, 1]
    assert (run.training, run.held_out, run.pooled) == pytest.approx(expected)


def test_a_point_of_the_curve_is_what_a_run_of_that_length_gives(runs):
    assert set(runs.curve.generation) == {0, 10, 20, 25}
    columns = ["method", "seed", "training", "held_out"]
    early = runs.curve.query("generation <= 10")[columns].reset_index(drop=True)
    assert_frame_equal(early, runs.table.query("metric == 'pearson'")[columns])


def test_other_workers_and_a_part_made_store_give_the_same_tables(runs, tmp_path):
    run_protocol(Protocol(generations=10, **TINY | {"runs": 1}), tmp_path / "s.sqlite", workers=2)
    resumed = run_protocol(Protocol(generations=10, **TINY), tmp_path / "s.sqlite", workers=1)
    times = ["seconds", "cpu_seconds", "fit_seconds"]
    assert_frame_equal(resumed.table.drop(columns=times), runs.table.drop(columns=times))
    assert_frame_equal(resumed.curve, runs.curve)


@pytest.fixture
def invented():
    """Six like experiments, in which the paper's claims hold on training rows only."""
    training = {
        "best measure": [0.5, 0.5, 0.5],
        "LR": [0.6, 0.6, 0.6],
        "TGP": [0.6, 0.7, 0.7],
        "LGP": [0.5, 0.6, 0.99],
        "CGP": [0.7, 0.8, 0.9],
    }
    costs = {"best measure": 0, "LR": 1, "TGP": 2, "LGP": 4, "CGP": 3}
    rows = [
        (dataset, metric, method, value, 1 - value, 0.0, costs[method], costs[method])
        for dataset, metric, method in product(DATASETS, METRICS, METHODS)
        for value in training[method]
    ]
    figures = ["training", "held_out", "pooled", "size", "fit_seconds"]
    return pd.DataFrame(rows, columns=["dataset", "metric", "method", *figures])


def test_the_best_and_the_worst_are_counted_with_ties_and_without_the_extra_baseline(invented):
    best, worst = (count_extremes(invented, end, "training") for end in ("best", "worst"))
    assert list(best) == ["LR", "TGP", "LGP", "CGP"]
    assert best.to_numpy().tolist() == [[0, 0, 0, 6], [0, 0, 6, 0], *[[6, 0, 0, 0]] * 3]
    assert worst.to_numpy().tolist() == [[6, 0, 6, 0], [6, 0, 0, 0], *[[0, 0, 6, 0]] * 3]


def test_claims_are_judged_on_training_and_held_out_rows_apart(invented):
    assert [claim for claim, _, holds in claims(invented) if not holds] == [
        "CGP has the best held-out median most often",
        "LR never has the best held-out median",
        "No GP stacker's held-out median is below the best single measure's",
    ]


def test_the_command_writes_every_figure_and_table(shared, tmp_path, monkeypatch, capsys):
    arguments = ["--quick", "--generations", "2", "--runs", "2", "--workers", "1"]
    places = ["--out", str(tmp_path), "--data-dir", str(shared / "data")]
    monkeypatch.setattr(sys, "argv", ["gp-stack", "reproduce", *arguments, *places])
    with pytest.raises(SystemExit, match=r"^0$"):
        main()
    assert "LS200, Spearman" in capsys.readouterr().out

    figures = [*(f"fig{number}" for number in range(1, 11)), "listing1", "generations"]
    written = {file.name for file in (tmp_path / "figures").iterdir()}
    assert written == {f"{name}.{kind}" for name in figures for kind in ("png", "pdf")}
    marks = 0
    for number, rows in product((1, 2), ("training", "held_out")):
        cells = pd.read_csv(tmp_path / f"tables/table{number}_{rows}.csv")
        assert cells.published.sum() == 30
        assert cells.agrees.equals(cells.ours == cells.published)
        disagreements = (~cells.agrees).sum()
        latex = (tmp_path / f"tables/table{number}_{rows}.tex").read_text()
        assert latex.count(r"^\dagger") == disagreements
        marks += disagreements
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("†</mark>") == marks


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"generations": 0}, "generations"), ({"datasets": ("stsb",)}, "unknown data set")],
)
def test_a_bad_protocol_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        Protocol(**changes)
