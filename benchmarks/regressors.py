"""`python -m benchmarks.regressors`: `GERegressor` beside gplearn and Operon, at equal CPU time.

None of these tables was used to choose anyone's settings.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from gplearn.genetic import SymbolicRegressor as Gplearn
from pyoperon.sklearn import SymbolicRegressor as Operon
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import deap_ge as ge
from deap_ge.progress import progress_bar

FIRST_SEED = 101


def generated(make: Callable[..., Any], **settings: Any) -> Callable[[int], Any]:
    """500 rows to train on, and 2,000 to test on."""
    return lambda seed: train_test_split(
        *make(n_samples=2500, random_state=seed, **settings), train_size=500, random_state=seed
    )


def shipped(X: Any, y: Any) -> Callable[[int], Any]:
    """Three rows in four to train on."""
    return lambda seed: train_test_split(X, y, random_state=seed)


WINE = datasets.load_wine().data
TABLES = {
    "Friedman 1": generated(datasets.make_friedman1, noise=1),
    "Friedman 2": generated(datasets.make_friedman2, noise=40),
    "Friedman 3": generated(datasets.make_friedman3, noise=0.03),
    "linear, 8 of 30 columns": generated(
        datasets.make_regression, n_features=30, n_informative=8, noise=30
    ),
    "diabetes": shipped(*datasets.load_diabetes(return_X_y=True, scaled=False)),
    "wine's alcohol": shipped(WINE[:, 1:], WINE[:, 0]),
}


class Method(NamedTuple):
    """A regressor for a budget and a seed, a budget to start from, and the size of its model."""

    make: Callable[[int, int], Any]
    budget: int
    size: Callable[[Any], int]


def standardised(regressor: Any) -> Any:
    """The peers draw constants near 1, so they get inputs and targets on that scale."""
    pipeline = make_pipeline(StandardScaler(), regressor)
    return TransformedTargetRegressor(pipeline, transformer=StandardScaler())


def gplearn(evaluations: int, seed: int) -> Any:
    functions = ("add", "sub", "mul", "div", "sqrt", "log", "sin", "cos")
    generations = max(1, round(evaluations / 300))
    settings = {"function_set": functions, "metric": "mse", "random_state": seed}
    return standardised(Gplearn(population_size=300, generations=generations, **settings))


def operon(evaluations: int, seed: int) -> Any:
    return standardised(
        Operon(
            allowed_symbols="add,sub,mul,aq,sin,cos,exp,square,sqrtabs,logabs,constant,variable",
            population_size=200,
            generations=1_000_000,
            max_evaluations=evaluations,
            optimizer_iterations=5,
            objectives=["r2", "length"],
            model_selection_criterion="bayesian_information_criterion",
            random_state=seed,
        )
    )


METHODS = {
    "GERegressor": Method(
        lambda n, seed: ge.GERegressor(evaluations=n, random_state=seed), 20_000, lambda m: m.size_
    ),
    "Operon": Method(operon, 50_000, lambda m: m.regressor_[-1].stats_["model_complexity"]),
    "gplearn": Method(gplearn, 1_500, lambda m: m.regressor_[-1]._program.length_),
}


def timed_fit(model: Any, X: Any, y: Any) -> float:
    start = time.process_time()
    model.fit(X, y)
    return time.process_time() - start


def measure(seconds: float, seeds: int) -> pd.DataFrame:
    """A row for each fit. Every fit rescales its method's budget to the time allowed."""
    ge.GERegressor(evaluations=1000).fit(WINE[:, 1:], WINE[:, 0])  # compile, or load the kernels
    fits = []
    with progress_bar("Fitting", len(TABLES) * seeds) as show:
        for number, (table, split) in enumerate(TABLES.items()):
            X, _, y, _ = split(0)
            rates = {
                n: [m.budget / timed_fit(m.make(m.budget, 0), X, y)] for n, m in METHODS.items()
            }
            for done, seed in enumerate(range(FIRST_SEED, FIRST_SEED + seeds)):
                show(number * seeds + done, table)
                X, X_test, y, y_test = split(seed)
                for name, method in METHODS.items():
                    budget = round(seconds * np.mean(rates[name][-3:]))
                    spent = timed_fit(model := method.make(budget, seed), X, y)
                    rates[name].append(budget / spent)
                    fits.append(
                        (table, name, model.score(X_test, y_test), method.size(model), spent)
                    )
                line = LinearRegression().fit(X, y)
                fits.append((table, "linear", line.score(X_test, y_test), 4 * X.shape[1] + 1, 0))
    return pd.DataFrame(fits, columns=["table", "method", "score", "size", "seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2, help="CPU time for one fit")
    parser.add_argument("--seeds", type=int, default=5, help="fits of each method to each table")
    with threadpool_limits(1):
        fits = measure(**vars(parser.parse_args()))
    methods = list(fits["method"].unique())
    print(f"| table | {' | '.join(methods)} |\n|---|{'--:|' * len(methods)}")
    for table, its_fits in fits.groupby("table", sort=False):
        medians = its_fits.groupby("method", sort=False)[["score", "size"]].median().round(3)
        marks = np.where(medians["score"] == medians["score"].max(), "**", "")
        cells = [
            f"{mark}{score:.3f}{mark} ({size:.0f})"
            for mark, (score, size) in zip(marks, medians.to_numpy(), strict=True)
        ]
        print(f"| {table} | {' | '.join(cells)} |")
    by_method = fits.groupby("method", sort=False)
    print(f"| lowest of all fits | {' | '.join(by_method['score'].min().map('{:.3f}'.format))} |")
    print(f"| mean CPU seconds | {' | '.join(by_method['seconds'].mean().map('{:.1f}'.format))} |")


if __name__ == "__main__":
    main()
