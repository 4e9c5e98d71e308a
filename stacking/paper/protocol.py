"""The paper's experiments as a grid of runs. A run is one five-fold cross-validation."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import product
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deap_ge.errors import InputError, require_at_least, require_choice
from deap_ge.study import Experiment, Results, run_grid

from ..datasets import load_dataset
from ..estimators import make_stacker
from ..evaluation import correlation, random_folds

DATASETS = {"mc30": "MC30", "geresid": "GeReSiD", "ls200": "LS200"}
METRICS = {"pearson": "Pearson", "spearman": "Spearman"}
GP_METHODS = {"TGP": "tree", "LGP": "linear", "CGP": "cartesian"}
PAPER_METHODS = {"LR": "lr", **GP_METHODS}
BEST_MEASURE = "best measure"
METHODS = {BEST_MEASURE: "best", **PAPER_METHODS}

FOLDS = 5
PAPER_GENERATIONS = 5000
PAPER_RUNS = 30
_STAGES = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
_STAGE_SERIES = {"stage": "generation", "stage_training": "training", "stage_held_out": "held_out"}


@dataclass(frozen=True)
class Protocol:
    """How much of the paper's protocol to run. The default takes about 15 minutes on two cores.

    Attributes:
        generations: The most that a fit runs for.
        runs: Cross-validations of each method in each experiment, each with new folds.
        population: The size of each GP's population.
        curve_generations: How far MC30's curve of correlation against generations goes.
        curve_runs: The cross-validations behind that curve.
        datasets: Which of `mc30`, `geresid` and `ls200` to use.
    """

    generations: int = 100
    runs: int = PAPER_RUNS
    population: int = 1000
    curve_generations: int = PAPER_GENERATIONS
    curve_runs: int = 4
    datasets: tuple[str, ...] = tuple(DATASETS)

    def __post_init__(self) -> None:
        for name in ("generations", "population", "curve_generations"):
            require_at_least(name, getattr(self, name), 1)
        for name in ("runs", "curve_runs"):
            require_at_least(name, getattr(self, name), 1, 10_000)
        if not self.datasets:
            raise InputError(f"name at least one of the data sets {', '.join(DATASETS)}")
        for name in self.datasets:
            require_choice("data set", name, DATASETS)


FULL = Protocol(generations=PAPER_GENERATIONS, curve_runs=PAPER_RUNS)
QUICK = Protocol(generations=10, runs=3, curve_generations=50, curve_runs=2)


class Runs(NamedTuple):
    """What a protocol gave.

    Attributes:
        table: A row for each `dataset`, `metric`, `method` and `seed`. `training` and `held_out`
            are mean correlations over the folds, and `pooled` is that of all held-out
            predictions. `size` is the mean of the formulas before scaling, and `fit_seconds` the
            median CPU time of a fit.
        curve: MC30's `training` and `held_out` Pearson correlation, by `method`, `seed` and
            `generation`. The baselines have one row a run, at generation 0.
    """

    protocol: Protocol
    table: pd.DataFrame
    curve: pd.DataFrame


def run_protocol(
    protocol: Protocol,
    store: str | PathLike[str] | None = None,
    data_dir: str | PathLike[str] | None = None,
    **options: Any,
) -> Runs:
    """Make the runs that the store lacks. `options`, such as `workers`, go to `run_grid`."""
    used = [name for name in DATASETS if name in protocol.datasets]
    functions = {name: _cross_validation(name, data_dir) for name in {"mc30", *used}}

    def grid(cases: Iterable[tuple[str, str]], generations: int, runs: int) -> list[Experiment]:
        search = {"population": protocol.population, "generations": generations}
        return [
            Experiment(
                functions[dataset],
                {"dataset": dataset, "metric": metric, "method": method}
                | (search if method in GP_METHODS else {}),
                range(1, runs + 1),
            )
            for (dataset, metric), method in product(cases, METHODS)
        ]

    main = grid(product(used, METRICS), protocol.generations, protocol.runs)
    curve = grid([("mc30", "pearson")], protocol.curve_generations, protocol.curve_runs)
    table = _complete(run_grid(main, store, label="experiments", **options)).runs
    longer = _complete(run_grid(curve, store, label="MC30 by generation", **options))
    stages = longer.series(*_STAGE_SERIES)[["method", "seed", *_STAGE_SERIES]]
    return Runs(protocol, table, stages.rename(columns=_STAGE_SERIES).astype({"generation": int}))


def _complete(results: Results) -> Results:
    if len(results.failures):
        raise ChildProcessError(f"{len(results.failures):,} runs failed, so there are no results")
    return results


def _cross_validation(name: str, data_dir: str | PathLike[str] | None) -> Callable[..., Any]:
    dataset = load_dataset(name, data_dir)
    scores = dataset.scores[dataset.paper_measures].to_numpy(float)
    return partial(cross_validate, scores, dataset.ratings.to_numpy(float))


def cross_validate(
    X: NDArray[np.float64], y: NDArray[np.float64], settings: dict[str, Any], seed: int
) -> dict[str, Any]:
    """One run. Its folds depend on the seed alone, so all methods meet the same ones."""
    metric, evolved = settings["metric"], settings["method"] in GP_METHODS
    search = {name: settings[name] for name in ("population", "generations") if evolved}
    last = search.get("generations", 0)
    stages = [*(stage for stage in _STAGES if stage < last), last]
    scores = np.empty((FOLDS, len(stages), 2))
    predictions, facts = np.empty(len(y)), []
    for number, fold in enumerate(random_folds(len(y), FOLDS, repeats=1, seed=seed)):
        stacker: Any = make_stacker(
            METHODS[settings["method"]],
            metric=metric,
            preset="paper",
            random_state=seed * FOLDS + number,
            **search,
        )
        started = time.thread_time()
        stacker.fit(X[fold.train], y[fold.train])
        seconds = time.thread_time() - started
        facts.append((seconds, stacker.model_.program.size))
        predictions[fold.test] = stacker.predict(X[fold.test])
        for place, stage in enumerate(stages):
            values = (stacker.model_at(stage) if evolved else stacker.model_).predict(X)
            sides = fold.train, fold.test
            scores[number, place] = [correlation(values[rows], y[rows], metric) for rows in sides]
    training, held_out = scores.mean(axis=0).T
    times, sizes = zip(*facts, strict=True)
    return {
        "training": training[-1],
        "held_out": held_out[-1],
        "pooled": correlation(predictions, y, metric),
        "size": np.mean(sizes),
        # The median, since a worker's first fit also loads the kernels.
        "fit_seconds": np.median(times),
        **dict(zip(_STAGE_SERIES, (stages, training, held_out), strict=True)),
    }
