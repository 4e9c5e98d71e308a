"""A fitted stacker, drawn as what it evolved."""

from typing import Any

from matplotlib.axes import Axes
from sklearn.utils.validation import check_is_fitted

from ..representations import CartesianGP, LinearGP
from .graph import plot_graph
from .listing import plot_listing
from .tree import plot_formula


def plot_model(stacker: Any, ax: Axes | None = None) -> Axes:
    """Draw a fitted stacker's formula, before scaling: a listing, a graph, or else a tree."""
    check_is_fitted(stacker)
    representation, names = getattr(stacker, "representation_", None), stacker.model_.columns
    if isinstance(representation, LinearGP):
        return plot_listing(representation, stacker.individual_, names, ax)
    if isinstance(representation, CartesianGP):
        return plot_graph(representation, stacker.individual_, names, ax)
    return plot_formula(stacker.model_.program, names, ax)
