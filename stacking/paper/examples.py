"""The paper's Figs. 1 and 2 and Listing 1: a model of each kind."""

from collections.abc import Iterator
from typing import Any, cast

from matplotlib.figure import Figure

from ..datasets import load_dataset
from ..estimators import CartesianGPStacker, LinearGPStacker, TreeGPStacker
from ..plots import plot_model

_GENERATIONS = 30


def draw_examples() -> Iterator[tuple[str, str, Figure]]:
    """Each picture's name, caption and figure. The three fits take a fraction of a second."""
    mc30 = load_dataset("mc30")
    small: dict[str, Any] = {"preset": "paper", "generations": _GENERATIONS, "random_state": 1}
    stackers = {
        # The paper's parsimony would leave a single measure.
        "fig1": ("Fig. 1. A tree", TreeGPStacker(parsimony=0, max_size=13, **small)),
        "listing1": ("Listing 1. A register program", LinearGPStacker(max_length=14, **small)),
        "fig2": ("Fig. 2. A Cartesian graph", CartesianGPStacker(rows=3, columns=5, **small)),
    }
    for name, (caption, stacker) in stackers.items():
        stacker.fit(mc30.scores[mc30.paper_measures], mc30.ratings)
        ax = plot_model(stacker)
        ax.set_title(f"MC30, after {_GENERATIONS} generations", fontsize="medium")
        yield name, f"{caption}. Its model is {stacker.model_}", cast(Figure, ax.figure)
