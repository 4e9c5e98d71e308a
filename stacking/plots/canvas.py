"""Axes on which one unit is one em of a fixed-width font, so that labels never collide."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from matplotlib.axes import Axes

from deap_ge.plots import styled_axes

CHARACTER = 0.65  # the width of one in ems, with room for a renderer that rounds it up to pixels
GREYED = "0.62"

_POINTS = 9
_LARGEST_INCHES = 30
_MARGIN_INCHES = 0.2


class Canvas(NamedTuple):
    """Axes whose y runs downwards, and how to write on them."""

    ax: Axes
    write: Callable[..., Any]  # `Axes.text`, in the canvas's font


def canvas(ax: Axes | None, width: float, height: float) -> Canvas:
    """The given axes, or new ones, with room for so many ems."""
    inches = min(_POINTS / 72, _LARGEST_INCHES / max(width, height))
    fresh = ax is None
    ax = styled_axes(ax, (width * inches + _MARGIN_INCHES, height * inches + _MARGIN_INCHES))
    if not fresh:
        box = ax.get_window_extent()
        inches = min(box.width / width, box.height / height) / ax.figure.dpi
    ax.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
    ax.set_axis_off()
    font: dict[str, Any] = {
        "family": "DejaVu Sans Mono",
        "fontsize": max(1, 72 * inches),
        "va": "center",
    }
    return Canvas(ax, partial(ax.text, parse_math=False, in_layout=False, **font))
