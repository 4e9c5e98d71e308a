"""Prediction against rating."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from deap_ge.errors import InputError
from deap_ge.plots import method_colours, styled_axes

from ..evaluation import correlation

_MANY = 500


def plot_predictions(predictions: ArrayLike, ratings: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw a point for each pair and the line of perfect agreement, under both correlations.

    Args:
        predictions: A model's answers, best for rows that it was not fitted on.
        ratings: People's ratings of the same rows.
        ax: Where to draw; by default a new figure.
    """
    predicted, rated = np.asarray(predictions, float), np.asarray(ratings, float)
    if rated.ndim != 1 or predicted.shape != rated.shape or len(rated) < 2:
        shapes = f"{predicted.shape} and {rated.shape}"
        raise InputError(f"expected two or more predictions, and a rating for each, not {shapes}")
    if not np.isfinite([predicted, rated]).all():
        raise InputError("the predictions and the ratings must all be finite")
    ax, many = styled_axes(ax, (3.8, 3.9)), len(rated) > _MANY
    ends = [min(predicted.min(), rated.min()), max(predicted.max(), rated.max())]
    ax.plot(ends, ends, color="0.5", linewidth=0.8, linestyle="--")
    colour = method_colours(["stacker"])["stacker"]
    ax.scatter(
        rated, predicted, 6 if many else 20, colour, alpha=0.3 if many else 0.7, linewidths=0
    )
    r, rho = (correlation(predicted, rated, metric) for metric in ("pearson", "spearman"))
    ax.set_title(f"Pearson {r:.3f}, Spearman {rho:.3f}, {len(rated):,} pairs", fontsize="medium")
    ax.set(xlabel="Rating", ylabel="Prediction", aspect="equal")
    return ax
