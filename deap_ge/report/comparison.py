"""The report of a `Study`: which method did best on each problem, and how sure that is."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure

from ..analysis import compare_methods, lilliefors
from ..kernels import FloatArray
from ..plots import plot_boxes, plot_curves
from ..study import Results
from .report import Report

# Beyond these, colours repeat and the pairs to test outnumber any reader's patience.
MAX_METHODS_COMPARED = 11
MAX_PROBLEMS_DRAWN = 50
_MAX_FAILURES_SHOWN = 10


def study_report(results: Results, title: str = "Study") -> Report:
    """A summary, pairwise tests and two plots for each problem of a `Study`'s results."""
    report = Report(title, f"{len(results.runs):,} runs. {results.describe_failures(most=0)}")
    if len(results.failures):
        report.section("Failures")
        distinct = results.failures.drop_duplicates("error").head(_MAX_FAILURES_SHOWN)
        for run in distinct.itertuples():
            report.listing(f"{run.method} on {run.problem}, seed {run.seed}", run.traceback)
    if results.runs.empty:
        return report

    runs = results.runs.assign(method=results.runs.experiment.map(_names(results.settings)))
    report.section("Results")
    report.table(
        "summary",
        "Medians over runs. The quartiles and Lilliefors' p for normality are of the fitness.",
        _summary(runs),
    )
    if runs.groupby("problem").method.nunique().max() > MAX_METHODS_COMPARED:
        report.text(f"Tests and plots are made for up to {MAX_METHODS_COMPARED} methods a problem.")
        return report
    tests = compare_methods(runs, "fitness", within="problem")
    if len(tests):
        report.table(
            "tests",
            "Mann-Whitney tests of fitness, with Bonferroni's correction within a problem, at "
            "α = 0.05. a12 is the chance that the first method gives the greater value.",
            tests.set_index(["problem", "first", "second"]),
        )
    report.section("Problems")
    curves = results.arrays("best")
    problems = list(runs.groupby("problem", sort=False))[:MAX_PROBLEMS_DRAWN]
    for number, (problem, its_runs) in enumerate(problems, start=1):
        caption = f"{problem}: the final best fitness, and its median and quartiles by generation."
        report.figure(f"problem{number}", caption, _figure(problem, its_runs, curves))
    return report


def _names(settings: pd.DataFrame) -> dict[str, str]:
    """Each experiment's method, with the settings that tell it from the method's others."""
    names = {}
    for (_, method), group in settings.groupby(["problem", "method"], sort=False):
        varying = group.loc[:, group.nunique(dropna=False) > 1].convert_dtypes().astype(object)
        for experiment, row in varying.iterrows():
            name = " ".join([str(method), *(f"{key}={each}" for key, each in row.dropna().items())])
            # A store can hold one label's runs from before and after a change to code or data.
            twins = (varying.astype(str) == row.astype(str)).all(axis=1).sum() > 1
            names[experiment] = f"{name} {experiment[:6]}" if twins else name
    return names


def _summary(runs: pd.DataFrame) -> pd.DataFrame:
    groups = runs.groupby(["problem", "method"], sort=False)
    fitness = groups.fitness
    columns = {
        "runs": groups.size(),
        "fitness": fitness.median(),
        # Interpolating next to an invalid run's infinity would give NaN.
        "lower quartile": fitness.quantile(0.25, interpolation="nearest"),
        "upper quartile": fitness.quantile(0.75, interpolation="nearest"),
        "normality p": fitness.agg(lilliefors),
        "test": groups.test.median(),
        "size": groups["size"].median(),
        "CPU seconds": groups.cpu_seconds.median(),
    }
    return pd.DataFrame(columns).dropna(axis=1, how="all")


def _figure(problem: str, runs: pd.DataFrame, curves: Sequence[FloatArray]) -> Figure:
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(10, 3.6), layout="constrained")
    figure.suptitle(problem, parse_math=False)
    methods = dict(list(runs.groupby("method", sort=False)))
    plot_boxes({name: group.fitness for name, group in methods.items()}, left, label="best fitness")
    if sum(map(len, methods)) > 30:
        pyplot.setp(left.get_xticklabels(), rotation=30, ha="right", rotation_mode="anchor")
    by_method = {name: _stacked([curves[row] for row in g.index]) for name, g in methods.items()}
    plot_curves(by_method, right, label="best fitness")
    legend = figure.legend(right.lines, list(methods), loc="outside right center", frameon=False)
    pyplot.setp(legend.get_texts(), parse_math=False)
    return figure


def _stacked(curves: Sequence[FloatArray]) -> FloatArray:
    """A run that stopped early keeps its last value."""
    longest = max(map(len, curves))
    return np.array([np.pad(curve, (0, longest - len(curve)), "edge") for curve in curves])
