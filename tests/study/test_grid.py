import os
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from deap_ge import InputError
from deap_ge.study import Experiment, Portable, load_results, open_executor, run_grid
from deap_ge.study.outcome import Success
from deap_ge.study.store import Store
from tests.conftest import ROOT
from tests.study.processes import untimed


def walk(settings, seed):
    steps = np.random.default_rng(seed).normal(size=settings["steps"]).cumsum()
    return {"end": steps[-1], "name": f"run {seed}", "path": steps}


def walks(steps=(2, 3), seeds=range(3)):
    return [Experiment(walk, {"steps": count}, seeds) for count in steps]


def test_results_are_tidy_frames_in_the_grids_order():
    results = run_grid(walks(steps=(3, 2), seeds=[5, 1]), workers=1)
    expected = [(3, 5), (3, 1), (2, 5), (2, 1)]
    assert list(zip(results.runs.steps, results.runs.seed, strict=True)) == expected
    series = results.series("path")
    assert list(series) == ["steps", "seed", "generation", "path"]
    assert series.generation.tolist() == [0, 1, 2, 0, 1, 2, 0, 1, 0, 1]
    paths = [walk({"steps": steps}, seed)["path"] for steps, seed in expected]
    assert series.path.tolist() == np.concatenate(paths).tolist()
    assert results.runs.end.tolist() == [path[-1] for path in paths]
    assert results.versions[["numpy", "runs"]].to_numpy().tolist() == [[np.__version__, 4]]


def test_awkward_values_come_back_as_they_were(tmp_path):
    text = "=1+1 \x00 '\"; DROP TABLE runs; π"
    measures = {"inf": np.inf, "nan": np.nan, "text": text, "tiny": 0.1 + 0.2}
    arrays = {"map": np.arange(6).reshape(2, 3), "long": [1, np.inf], "short": [7]}
    grid = [
        Experiment(lambda *_: measures | arrays, {"label": text, "list": [1, "a"]}, [2**63 - 1])
    ]
    run_grid(grid, tmp_path / "s.sqlite", workers=1)

    results = load_results(tmp_path / "s.sqlite")
    [run] = results.runs.to_dict("records")
    np.testing.assert_equal({name: run[name] for name in measures}, measures)
    assert (run["label"], run["list"], run["seed"]) == (text, '[1, "a"]', 2**63 - 1)
    assert results.arrays("map")[0].tolist() == [[0, 1, 2], [3, 4, 5]]
    both = results.series("long", "short")[["long", "short"]]
    np.testing.assert_equal(both.to_numpy(), [[1, 7], [np.inf, np.nan]])
    with pytest.raises(InputError, match="arrays"):
        results.series("map")


def test_running_again_makes_only_what_is_missing(tmp_path):
    store = tmp_path / "new" / "s.sqlite"
    assert run_grid(walks(), store, workers=1).made == 6
    assert run_grid(walks(), store, workers=1).made == 0
    wider = walks(steps=(3, 4), seeds=range(4))
    resumed = run_grid(wider, store, workers=1)
    assert resumed.made == 5
    assert_frame_equal(untimed(resumed), untimed(run_grid(wider, workers=1)))
    assert len(load_results(store).runs) == 11


def test_changed_data_is_a_changed_setting(tmp_path):
    def total(values, file, settings, seed):
        return {"total": values.sum() + int(file.read_text())}

    def run(values, content):
        (tmp_path / "data").write_text(content)
        grid = [Experiment(partial(total, np.array(values), tmp_path / "data"), {})]
        results = run_grid(grid, tmp_path / "s.sqlite", workers=1)
        return results.made, results.runs.total.item()

    assert run([1, 2], "10") == (1, 13)
    assert run([1, 3], "10") == (1, 14)
    assert run([1, 2], "20") == (1, 23)
    assert run([1, 2], "10") == (0, 13)


def test_a_failure_or_a_dead_worker_costs_one_run_which_is_retried(tmp_path):
    def fragile(settings, seed):
        if not os.path.exists(settings["mended"]):
            if seed == 1:
                os._exit(9)
            if seed == 2:
                raise RuntimeError("no luck", threading.Lock())  # which cannot be pickled
            if seed == 3:
                raise SystemExit(1)
        return {"square": seed**2}

    grid = [Experiment(fragile, {"mended": str(tmp_path / "mended")}, range(8))]
    with pytest.warns(UserWarning, match="3 of 8 runs failed"):
        results = run_grid(grid, tmp_path / "s.sqlite", workers=2)
    assert results.runs.square.tolist() == [0, 16, 25, 36, 49]
    died, raised, _ = load_results(tmp_path / "s.sqlite").failures.itertuples()
    assert "worker process died" in died.error
    assert "no luck" in raised.error
    assert "in fragile" in raised.traceback

    (tmp_path / "mended").touch()
    assert run_grid(grid, tmp_path / "s.sqlite", workers=1).made == 3
    assert load_results(tmp_path / "s.sqlite").failures.empty


@pytest.mark.parametrize(
    ("returned", "message"),
    [(3, "dict of measures"), ({"steps": 1}, "cannot be called"), ({"x": ["a"]}, "must be a")],
)
def test_a_bad_measure_fails_its_run(returned, message):
    with pytest.warns(UserWarning, match=message):
        assert run_grid([Experiment(lambda *_: returned, {"steps": 1})], workers=1).runs.empty


def test_results_do_not_depend_on_the_executor():
    grid = walks(seeds=range(150))
    here = run_grid(grid, workers=1)
    with ThreadPoolExecutor(3) as threads:
        others = run_grid(grid, executor=threads), run_grid(grid)
    for other in others:
        assert_frame_equal(untimed(other), untimed(here))
        assert_frame_equal(other.series("path"), here.series("path"))


def test_an_executor_that_takes_no_more_work_stops_the_study():
    threads = ThreadPoolExecutor(1)
    threads.shutdown()
    with pytest.raises(ChildProcessError, match="take no more runs"):
        run_grid(walks(), executor=threads)


def test_the_executor_maps_lambdas_in_other_processes():
    with open_executor(2) as executor:
        answers = list(executor.map(Portable(lambda x: (x * 2, os.getpid())), range(5)))
    assert [double for double, _ in answers] == [0, 2, 4, 6, 8]
    assert os.getpid() not in {process for _, process in answers}


def test_progress_in_a_log_gives_the_time_left(monkeypatch, capsys):
    monkeypatch.setattr("deap_ge.study.time_left._SECONDS_BETWEEN_LINES", 0)
    run_grid(walks(), workers=1, progress=True)
    out, error = capsys.readouterr()
    assert out == ""
    assert "study: 3 of 6 runs, about 0:00:" in error


@pytest.mark.parametrize(
    ("grid", "options", "message"),
    [
        ([Experiment(walk, {"seed": 1})], {}, "cannot be called 'seed'"),
        ([Experiment(walk, {"f": walk})], {}, "a setting must be"),
        (walks(seeds=[-1]), {}, "a seed must be"),
        (walks(seeds=range(10**12)), {}, "at most 10,000,000 runs"),
        (walks(), {"workers": 0}, "workers must be"),
        (walks(), {"workers": 2, "scheduler": "tcp://127.0.0.1:1"}, "not both"),
    ],
)
def test_a_bad_grid_is_refused(grid, options, message):
    with pytest.raises(InputError, match=message):
        run_grid(grid, **options)


def test_a_file_that_is_not_our_store_is_refused_and_left_alone(tmp_path):
    text, other, newer = tmp_path / "text", tmp_path / "other", tmp_path / "newer"
    text.write_text("my notes\n" * 100)
    run_grid([], newer)
    for path, change in (other, "CREATE TABLE mine (x)"), (newer, "PRAGMA user_version = 2"):
        with closing(sqlite3.connect(path)) as database:
            database.execute(change)
    for path, message in (text, "not a study"), (other, "not a study"), (newer, "format 2"):
        before = path.read_bytes()
        with pytest.raises(InputError, match=message):
            run_grid(walks(), path, workers=1)
        assert path.read_bytes() == before
    with pytest.raises(InputError, match="no store"):
        load_results(tmp_path / "absent")


def test_a_store_of_100_000_runs_resumes_and_loads(tmp_path):
    path = tmp_path / "s.sqlite"
    first = run_grid(walks(steps=range(1, 101), seeds=[0]), path, workers=1)
    run = Success('{"end": 1.0}', {"path": np.zeros(5)}, '{"python": "0"}')
    Store(path).add(((key, seed), run) for key in first.runs.experiment for seed in range(2, 1000))

    with pytest.warns(UserWarning, match="different package versions"):
        results = run_grid(walks(steps=range(1, 101), seeds=range(1000)), path, workers=1)
    assert (results.made, len(results.runs)) == (100, 100_000)
    assert len(results.series("path")) == 99_800 * 5 + 2 * 5050


def test_the_first_format_still_opens():
    results = load_results(ROOT / "tests/samples/study-1.sqlite")
    assert results.runs.fitness.tolist() == [1.5, 3.0]
    assert results.series("best").best.tolist() == [4.0, 1.5, 4.0, 3.0]
    assert results.failures.seed.tolist() == [3]
