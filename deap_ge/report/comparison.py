"""The report of a `Study`: what was run, which method did best, and how sure that is."""

from collections.abc import Mapping

import numpy as np

from ..study import Results
from .findings import Findings
from .problem_figure import problem_figure
from .property_table import add_properties
from .report import Report
from .result_tables import add_best, add_successes, add_summary
from .setup_tables import add_setup
from .significance import add_medians, add_ranks, add_tests, pairwise_tests

# Beyond these, colours repeat and there are too many pairs to read.
MAX_METHODS_COMPARED = 11
MAX_PROBLEMS_DRAWN = 50
_MAX_FAILURES_SHOWN = 10


def study_report(
    results: Results,
    title: str = "Study",
    *,
    success: float | Mapping[str, float] | None = None,
    properties: Results | None = None,
) -> Report:
    """A `Study`'s setup, results, tests, ranks, curves and best phenotypes. Nothing is run.

    Args:
        results: From `Study.run` or `load_results`.
        title: The page's heading.
        success: The fitness that counts as a success, for all problems or by their labels. By
            default it is a run's `target`, or else no error on a built-in benchmark.
        properties: From `Study.mapping_properties`, for a table of those too.
    """
    report = Report(title, f"{len(results.runs):,} runs. {results.describe_failures(most=0)}")
    _add_failures(report, results)
    if results.runs.empty:
        return report
    found = Findings.of(results, success)
    add_setup(report, found)

    report.section("Results")
    is_compared = found.runs.groupby("problem").method.nunique().max() <= MAX_METHODS_COMPARED
    tests = pairwise_tests(found) if is_compared else None
    if tests is None:
        report.text(f"Tests and plots are made for up to {MAX_METHODS_COMPARED} methods a problem.")
    elif len(tests):
        add_medians(report, found, tests)
    add_summary(report, found)
    add_successes(report, found)
    add_ranks(report, found)
    if is_compared:
        _add_figures(report, found)
    if tests is not None and len(tests):
        add_tests(report, tests)
    add_best(report, found)
    if properties is not None:
        add_properties(report, properties)
    return report


def _add_failures(report: Report, results: Results) -> None:
    if len(results.failures):
        report.section("Failures")
        distinct = results.failures.drop_duplicates("error").head(_MAX_FAILURES_SHOWN)
        for run in distinct.itertuples():
            report.listing(f"{run.method} on {run.problem}, seed {run.seed}", run.traceback)


def _add_figures(report: Report, found: Findings) -> None:
    report.section("Problems")
    problems = list(found.runs.groupby("problem", sort=False))
    if len(problems) > MAX_PROBLEMS_DRAWN:
        report.text(f"Only the first {MAX_PROBLEMS_DRAWN} problems are drawn.")
    for number, (problem, runs) in enumerate(problems[:MAX_PROBLEMS_DRAWN], start=1):
        if np.isfinite(runs.fitness).any():
            report.figure(f"problem{number}", *problem_figure(found, problem, runs))
        else:
            report.text(f"On {problem}, no run reached a finite fitness.")
