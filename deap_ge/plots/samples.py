"""Box plots of methods' results."""

from collections.abc import Mapping

import numpy as np
from matplotlib import cbook
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..errors import InputError
from .style import method_colours, styled_axes, tint


def box_plot(
    samples: Mapping[str, ArrayLike],
    ax: Axes | None = None,
    *,
    label: str = "",
    paired: Mapping[str, ArrayLike] | None = None,
    top: float | None = None,
) -> Axes:
    """A box for each method, in the method's colour.

    Args:
        samples: Each method's values. NaN is left out.
        ax: Where to draw.
        label: What the values are.
        paired: Second samples of the same methods, such as test results, drawn as hatched boxes.
        top: The highest value to show. A count above a box says how many values lie beyond,
            infinities included.
    """
    if not samples:
        raise InputError("a box plot needs at least one sample")
    ax = styled_axes(ax)
    colours = method_colours(samples)
    shift, width = (0.2, 0.34) if paired else (0.0, 0.6)
    for place, (method, colour) in enumerate(colours.items()):
        _box(ax, samples[method], place - shift, width, colour, top, hatched=False)
        if paired and method in paired:
            _box(ax, paired[method], place + shift, width, colour, top, hatched=True)
    ax.set_xticks(range(len(colours)), list(colours), parse_math=False)
    ax.set_xlim(-0.6, len(colours) - 0.4)
    if top is not None and ax.dataLim.ymin < top < ax.dataLim.ymax:
        ax.set_ylim(ax.dataLim.ymin - 0.05 * (top - ax.dataLim.ymin), top)
    ax.set_ylabel(label)
    ax.grid(axis="y", color="0.9")
    return ax


def _box(
    ax: Axes,
    sample: ArrayLike,
    place: float,
    width: float,
    colour: str,
    top: float | None,
    hatched: bool,
) -> None:
    values = np.asarray(sample, float).ravel()
    values = values[~np.isnan(values)]
    finite = values[np.isfinite(values)]
    beyond = np.count_nonzero(np.isposinf(values) | (values > (np.inf if top is None else top)))
    if beyond:
        where = ax.get_xaxis_transform()
        ax.text(place, 1, f"↑{beyond}", transform=where, ha="center", va="bottom", size="x-small")
    if not len(finite):
        return
    # Infinities keep their rank, so that leaving them off the page does not flatter a method.
    (summary,) = cbook.boxplot_stats(values.clip(finite.min(), max(finite.max(), top or -np.inf)))
    summary["fliers"] = finite[(finite < summary["whislo"]) | (finite > summary["whishi"])]
    line = {"color": colour, "linewidth": 1.1}
    fill = {"facecolor": "white", "hatch": "////"} if hatched else {"facecolor": tint(colour, 0.45)}
    ax.bxp(
        [summary],
        [place],
        widths=width,
        patch_artist=True,
        manage_ticks=False,
        boxprops={"edgecolor": colour, "linewidth": 1.1, **fill},
        whiskerprops=line,
        capprops=line,
        medianprops={"color": "black", "linewidth": 1.5, "solid_capstyle": "butt"},
        flierprops={"markeredgecolor": colour, "markersize": 3},
    )
