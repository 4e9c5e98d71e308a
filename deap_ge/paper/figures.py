"""Figs. 7 to 9, and the DU maps."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from ..plots import plot_boxes, plot_curves, plot_du_key, plot_du_map, plot_scatter
from .protocol import MAPPERS, PROBLEMS, Reproduction

_PANEL_WIDTH, _PANEL_HEIGHT = 3.1, 2.4


def final_fitness_figure(made: Reproduction) -> Figure:
    """Fig. 7: box plots of the final best fitness, and beside them its test fitness."""
    tested = made.runs.groupby("problem", sort=False)["test"].count() > 0
    panels = [(problem, "fitness") for problem in tested.index[~tested]]
    panels += [(name, column) for name in tested.index[tested] for column in ("fitness", "test")]
    figure, axes = _grid(len(panels), columns=4, width=2.6)
    for ax, (problem, column) in zip(axes, panels, strict=True):
        samples = {name: runs[column] for name, runs in _by_mapper(made, problem).items()}
        if column == "test":
            top = _top(list(samples.values()))
            plot_boxes(samples, ax, label="test fitness", top=top)
        else:
            plot_boxes(samples, ax, label="best fitness")
        ax.set_title(PROBLEMS[problem] + ", test set" * (column == "test"), size="medium", pad=13)
    return figure


def _top(samples: list[pd.Series]) -> float | None:
    """Room for every box. A formula with a pole would otherwise flatten them all."""
    quartiles = np.array([np.quantile(sample, [0.25, 0.75], method="lower") for sample in samples])
    finite = quartiles[np.isfinite(quartiles)]
    return float(finite.max() + np.ptp(finite)) if len(set(finite)) > 1 else None


def progress_figure(made: Reproduction) -> Figure:
    """Fig. 8: the median best fitness by generation."""
    figure, axes = _grid(len(made.protocol.problems))
    for ax, problem in zip(axes, made.protocol.problems, strict=True):
        curves = {label: made.curves(problem, method) for method, label in MAPPERS.items()}
        plot_curves(curves, ax, label="best fitness", quartiles=False)
        ax.set_title(PROBLEMS[problem], size="medium")
    return _with_legend(figure, axes[0])


def length_figure(made: Reproduction) -> Figure:
    """Fig. 9: each run's final best fitness against its phenotype's length."""
    figure, axes = _grid(len(made.protocol.problems))
    for ax, problem in zip(axes, made.protocol.problems, strict=True):
        valid = {name: runs[runs["size"] > 0] for name, runs in _by_mapper(made, problem).items()}
        points = {name: (runs["size"], runs["fitness"]) for name, runs in valid.items()}
        plot_scatter(points, ax, xlabel="length in tokens", ylabel="best fitness")
        ax.xaxis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
        ax.set_title(PROBLEMS[problem], size="medium")
    return _with_legend(figure, axes[0])


def du_figure(made: Reproduction) -> Figure:
    """A DU map for each mapper, on a problem of each family."""
    problems = made.protocol.du_problems
    figure = _figure(11.5, 2.2 * len(problems) + 0.2)
    grid = figure.add_gridspec(len(problems), len(MAPPERS) + 1, width_ratios=[2.6] * 4 + [1])
    for row, problem in enumerate(problems):
        for column, (method, label) in enumerate(MAPPERS.items()):
            ax = plot_du_map(made.du_map(problem, method), figure.add_subplot(grid[row, column]))
            ax.set_title(f"{label} on {PROBLEMS[problem]}", size="medium")
            ax.set_xlabel("codon" if method == "sge" else "bit")
            if column:
                ax.set(ylabel="", yticklabels=[])
    plot_du_key(figure.add_subplot(grid[:, -1]))
    return figure


def _by_mapper(made: Reproduction, problem: str) -> dict[str, pd.DataFrame]:
    runs = made.runs[made.runs["problem"] == problem]
    return {label: runs[runs["method"] == method] for method, label in MAPPERS.items()}


def _grid(panels: int, columns: int = 3, width: float = _PANEL_WIDTH) -> tuple[Figure, list[Any]]:
    columns = min(columns, panels)
    rows = -(-panels // columns)
    figure = _figure(width * columns, _PANEL_HEIGHT * rows + 0.3)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(panels)]


def _figure(width: float, height: float) -> Figure:
    return pyplot.figure(figsize=(width, height), layout=ConstrainedLayoutEngine(h_pad=0.09))


def _with_legend(figure: Figure, ax: Axes) -> Figure:
    handles, labels = ax.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=len(labels), frameon=False)
    return figure
