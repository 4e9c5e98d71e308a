"""The reproduction's report: ours beside the paper's."""

from itertools import product

from matplotlib import pyplot
from matplotlib.figure import Figure

from deap_ge.report import Report

from . import examples, figures, tables
from .claims import ROWS, claims
from .protocol import DATASETS, FOLDS, METRICS, PAPER_GENERATIONS, Protocol, Runs

_FIRST_BOX_PLOT = 3
_COLUMNS = {"held_out": "held-out", "fit_seconds": "seconds"}


def build_report(runs: Runs) -> Report:
    """Figs. 1 to 10 and Tables 1 and 2, with training and held-out figures apart.

    The paper's counts are over six experiments, so they are shown only if all six were run.
    """
    protocol = runs.protocol
    whole = set(protocol.datasets) == set(DATASETS)
    report = Report(
        "Stacking similarity measures by genetic programming: a reproduction",
        "Linear regression (LR) and tree, linear and Cartesian GP (TGP, LGP, CGP), after "
        "“A Comparative Study of Ensemble Techniques based on Genetic Programming”. Each "
        f"experiment has {protocol.runs} runs of {FOLDS}-fold cross-validation, with a population "
        f"of {protocol.population:,} and {_length(protocol)}. The paper does not say which rows "
        "its plots show, so its claims are checked on both kinds. GeReSiD and LS200 use bert_nli, "
        "bert_raw and distiluse; the last two stand in for the paper's ELMo and USE. MC30's "
        "scores are this package's, from WordNet's own counts.",
    )
    for claim in claims(runs.table) if whole else ():
        report.check(*claim)
    _models(report)
    _correlations(report, runs)
    _costs(report, runs)
    _counts(report, runs, whole)
    _generations(report, runs)
    return report


def _length(protocol: Protocol) -> str:
    length = f"{protocol.generations:,} generations"
    as_paper = protocol.generations == PAPER_GENERATIONS
    return length if as_paper else f"{length} (the paper: {PAPER_GENERATIONS:,})"


def _figure(title: str, panels: int = 1) -> Figure:
    figure, _ = pyplot.subplots(1, panels, figsize=(7.2, 3.3), sharey=True, layout="constrained")
    figure.suptitle(title, fontsize="medium")
    return figure


def _models(report: Report) -> None:
    report.section("The three kinds of model")
    report.text(
        "The paper draws an illustration of each kind. These were evolved on all of MC30, in "
        "runs small enough to give a model that fits on a page."
    )
    for name, caption, figure in examples.draw_examples():
        report.figure(name, caption, figure)


def _correlations(report: Report, runs: Runs) -> None:
    report.section("Correlation with people's ratings")
    report.text(
        f"A run's figure is the mean over its {FOLDS} folds. “Pooled” is the correlation of all "
        "its held-out predictions at once. The best measure is chosen on the training rows. The "
        "paper gives these results only as plots."
    )
    summary = tables.summarise(runs.table).rename(columns=_COLUMNS)
    caption = f"Median correlations, and mean size and CPU time of a fit; {_length(runs.protocol)}."
    formats = dict.fromkeys(summary, "{:.3f}") | {"size": "{:.1f}"}
    report.table("summary", caption, summary, formats=formats)
    for number, (metric, dataset) in enumerate(product(METRICS, DATASETS), _FIRST_BOX_PLOT):
        if dataset not in runs.protocol.datasets:
            continue
        title = f"{DATASETS[dataset]}, {METRICS[metric]}: {runs.protocol.runs} runs of "
        figure = _figure(title + _length(runs.protocol), panels=2)
        for ax, (rows, name) in zip(figure.axes, ROWS.items(), strict=True):
            figures.plot_correlations(runs.table, dataset, metric, rows, ax)
            ax.set_title(f"{name} rows", fontsize="medium")
            ax.label_outer()
        caption = f"Fig. {number}. {METRICS[metric]} correlation on {DATASETS[dataset]}."
        report.figure(f"fig{number}", caption, figure)
    report.table(
        "effect_sizes",
        "The chance that a run of one method has a higher held-out correlation than a run of the "
        "other (Vargha-Delaney). * marks p < 0.05 by Mann-Whitney with Bonferroni's correction. "
        "All runs share their rows, so this speaks of these pairs of texts, not of new ones.",
        tables.effect_sizes(runs.table),
    )


def _costs(report: Report, runs: Runs) -> None:
    report.section("Time and size")
    for number, cost, what in (9, "fit_seconds", "time"), (10, "size", "size"):
        figure = _figure(f"Mean {what}: {runs.protocol.runs} runs of {_length(runs.protocol)}")
        figures.plot_costs(runs.table, cost, figure.axes[0])
        report.figure(f"fig{number}", f"Fig. {number}. The mean {what} of a fit.", figure)
    report.text(
        "Size counts each operator, measure and constant that the result depends on. It leaves "
        "out introns, inactive nodes, and the line that scales a formula to the ratings (for LR, "
        "the intercept). Times compare this implementation's methods, not the paper's programs."
    )


def _counts(report: Report, runs: Runs, whole: bool) -> None:
    report.section("Best and worst")
    for (number, extreme), (rows, name) in product(enumerate(tables.PUBLISHED, 1), ROWS.items()):
        ours = tables.count_extremes(runs.table, extreme, rows)
        published = tables.PUBLISHED[extreme] if whole else None
        report.table(
            f"table{number}_{rows}",
            f"Table {number}, on {name} rows. In how many experiments each method was the "
            f"{extreme}, after {runs.protocol.generations:,} generations; a tie counts for all.",
            ours,
            published,
            ours.eq(published) if whole else None,
        )


def _generations(report: Report, runs: Runs) -> None:
    protocol = runs.protocol
    report.section("What a shorter run costs")
    title = f"MC30: {protocol.curve_runs} runs of up to {protocol.curve_generations:,} generations"
    figure = _figure(f"{title} (the other figures: {protocol.generations:,})", panels=2)
    for ax, (rows, name) in zip(figure.axes, ROWS.items(), strict=True):
        figures.plot_generations(runs.curve, rows, ax)
        ax.axvline(protocol.generations, color="0.75", linewidth=0.8, zorder=0)
        ax.set_title(f"{name} rows", fontsize="medium")
        ax.label_outer()
    figure.axes[0].get_legend().remove()  # type: ignore[union-attr]
    caption = "The model that each run would have given at each generation: mean ± standard error."
    report.figure("generations", caption, figure)
    means = tables.by_generation(runs.curve).rename(columns=_COLUMNS)
    report.table("generations", f"Mean Pearson correlation. {title}.", means, formats="{:.3f}")
