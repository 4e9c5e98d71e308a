"""The paper's Figs. 3 to 10, and MC30's correlation by generation."""

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from deap_ge.plots import method_colours, plot_boxes, styled_axes

from .protocol import GP_METHODS, METRICS, PAPER_METHODS
from .tables import summarise

_MARKERS = dict(zip(PAPER_METHODS, "Dos^", strict=True))
_AXIS_LABELS = {"size": "items in the formula", "fit_seconds": "CPU seconds for one fit"}


def plot_correlations(
    table: pd.DataFrame, dataset: str, metric: str, rows: str = "held_out", ax: Axes | None = None
) -> Axes:
    """One experiment's runs as a box for each method, on `training` or `held_out` rows."""
    runs = table[(table.dataset == dataset) & (table.metric == metric)]
    samples = {
        method.replace(" ", "\n"): values
        for method, values in runs.groupby("method", sort=False)[rows]
    }
    return plot_boxes(samples, ax, label=f"{METRICS[metric]} correlation")


def plot_costs(table: pd.DataFrame, cost: str, ax: Axes | None = None) -> Axes:
    """Each method's mean `size` or `fit_seconds` in each experiment."""
    ax = styled_axes(ax)
    means = summarise(table)[cost].unstack(sort=False)
    places = np.arange(len(means))
    for rank, (method, colour) in enumerate(method_colours(PAPER_METHODS).items()):
        beside = places + (rank - 1.5) * 0.19
        if cost == "size":
            ax.bar(beside, means[method], 0.17, color=colour, label=method)
        else:  # a bar's length means nothing on a logarithmic axis
            ax.semilogy(beside, means[method], _MARKERS[method], color=colour, label=method)
    ax.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    ax.yaxis.set_minor_formatter(ticker.NullFormatter())
    if cost != "size":
        ax.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
    for between in places[1:] - 0.5:
        ax.axvline(between, color="0.9", linewidth=0.8)
    ax.set_xticks(places, [name.replace(", ", "\n") for name in means.index])
    ax.set_ylabel(_AXIS_LABELS[cost])
    ax.grid(axis="y", color="0.9")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return ax


def plot_generations(curve: pd.DataFrame, rows: str = "held_out", ax: Axes | None = None) -> Axes:
    """Mean correlation against generations, with its standard error over runs, and baselines."""
    ax = styled_axes(ax)
    colours = method_colours(curve.method)
    for method, runs in curve.groupby("method", sort=False):
        stages = runs.groupby("generation")[rows]
        mean, error, colour = stages.mean(), stages.sem(), colours[method]
        if method in GP_METHODS:
            ax.plot(mean, marker=_MARKERS[method], markersize=4, color=colour, label=method)
            ax.fill_between(mean.index, mean - error, mean + error, color=colour, alpha=0.15, lw=0)
        else:
            dashes = "--" if method in PAPER_METHODS else ":"
            ax.axhline(mean.item(), linestyle=dashes, color=colour, label=method, zorder=3)
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    ax.xaxis.set_minor_formatter(ticker.NullFormatter())
    ax.xaxis.set_major_locator(ticker.FixedLocator(_round_stages(curve.generation)))
    ax.set(xlabel="generations", ylabel="Pearson correlation")
    ax.grid(axis="y", color="0.9")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return ax


def _round_stages(generations: pd.Series) -> list[int]:
    """The last stage, and the powers of ten that are far enough before it to have a label."""
    last = int(generations.max())
    return [*(10**power for power in range(1, 7) if 3 * 10**power < last), last]
