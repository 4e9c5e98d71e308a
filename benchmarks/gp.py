"""A generation of 1,000 individuals: tree, linear and Cartesian GP against gplearn and Operon."""

import itertools
import statistics
from collections.abc import Iterator
from typing import Any

import numpy as np
from deap import base
from gplearn.genetic import SymbolicRegressor
from pyoperon.sklearn import SymbolicRegressor as Operon

import deap_ge as ge
import stacking
from stacking.estimators import make_stacker

from .timing import Row, Work, race

TARGETS = {"tree": 500, "linear": 150, "cartesian": 150}
GENERATIONS = 300
OPERON_GENERATIONS = 100
MAX_SIZE = 50


def rows() -> Iterator[Row]:
    for X, y in (_mc30_fold(), _noisy_measures(160)):
        for metric in ("pearson", "spearman"):
            gplearn = _Gplearn(X, y, metric)
            for method in TARGETS:
                yield _against_gplearn(method, metric, X, y, gplearn)
        yield _against_operon(X, y)


def _mc30_fold() -> tuple[Any, Any]:
    data = stacking.load_dataset("mc30")
    training = np.arange(30) % 5 > 0
    return np.asarray(data.scores[list(data.paper_measures)])[training], np.asarray(data.ratings)[
        training
    ]


def _noisy_measures(count: int) -> tuple[Any, Any]:
    random = np.random.default_rng(0)
    ratings = random.random(count)
    return ratings[:, None] ** [0.5, 1, 2] + random.normal(0, 0.2, (count, 3)), ratings


class _Gplearn:
    """One long run, timed two generations at a time, once parsimony has made them cheapest."""

    def __init__(self, X: Any, y: Any, metric: str) -> None:
        self._data = X, y
        self._regressor = SymbolicRegressor(
            population_size=1000,
            generations=5,
            function_set=("add", "sub", "mul", "div", "sin", "cos", "max", "min"),
            metric=metric,
            stopping_criteria=1.0,
            parsimony_coefficient=0.01,
            p_crossover=0.7,
            p_subtree_mutation=0.1,
            p_hoist_mutation=0.05,
            p_point_mutation=0.0,
            low_memory=True,
            warm_start=True,
            random_state=0,
        ).fit(X, y)

    def __call__(self) -> float:
        self._regressor.generations += 2
        self._regressor.fit(*self._data)
        return 2

    @property
    def size(self) -> float:
        return float(self._regressor.run_details_["average_length"][-1])


def _against_gplearn(method: str, metric: str, X: Any, y: Any, gplearn: _Gplearn) -> Row:
    seeds, sizes = itertools.count(), []

    def ours() -> float:
        settings = {"metric": metric, "generations": GENERATIONS, "random_state": next(seeds)}
        stacker = make_stacker(method, preset="paper", **settings).fit(X, y)
        sizes.append(stacker.history_["size"].mean())
        return float(stacker.n_generations_ + 1)

    times = race(ours, gplearn, rounds=3)
    work = f"a generation of {method} GP, paper preset, {metric.title()}, {len(y)} rows"
    note = f"mean size {statistics.mean(sizes):.1f} against {gplearn.size:.1f}"
    return Row(work, "gplearn", TARGETS[method], *times, note)


def _against_operon(X: Any, y: Any) -> Row:
    our_sizes: list[float] = []
    their_sizes: list[float] = []
    times = race(_our_trees(X, y, our_sizes), _operon(X, y, their_sizes))
    work = f"a generation of tree GP, no parsimony and no cache, {len(y)} rows"
    sizes = statistics.mean(our_sizes), statistics.mean(their_sizes)
    return Row(work, "Operon", 2, *times, "last mean size {:.1f} against {:.1f}".format(*sizes))


def _our_trees(X: Any, y: Any, sizes: list[float]) -> Work:
    def run() -> float:
        trees = stacking.TreeGP(X.shape[1], max_size=MAX_SIZE)
        problem = stacking.Correlation(X, y, cache=False)
        toolbox = ge.register(base.Toolbox(), trees, problem, preset="paper")
        toolbox.register("select", toolbox.select, parsimony=0.0)
        result = ge.evolve(toolbox, generations=OPERON_GENERATIONS, seed=len(sizes), progress=False)
        sizes.append(result.logbook[-1]["size"])
        return result.generations + 1

    return run


def _operon(X: Any, y: Any, sizes: list[float]) -> Work:
    def run() -> float:
        regressor = Operon(
            allowed_symbols="add,sub,mul,div,sin,cos,fmax,fmin,constant,variable",
            population_size=1000,
            generations=OPERON_GENERATIONS,
            crossover_probability=0.7,
            mutation_probability=0.15,
            tournament_size=20,
            max_length=MAX_SIZE,
            max_depth=MAX_SIZE,
            optimizer_iterations=0,
            epsilon=0.0,
            n_threads=1,
            random_state=len(sizes),
        ).fit(X, y)
        sizes.append(statistics.mean(one.Genotype.Length for one in regressor.individuals_[:1000]))
        return float(regressor.stats_["generations"] + 1)

    return run
