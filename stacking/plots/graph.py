"""A Cartesian genotype: the graph of its active nodes, over the grid that they lie in."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, Rectangle
from matplotlib.path import Path

from deap_ge.plots import method_colours, tint

from ..representations import CartesianGP
from .canvas import CHARACTER, Canvas, canvas
from .layers import lay_out

Point: TypeAlias = tuple[float, float]

_BOX, _ROW, _GAP, _PADDING = 1.7, 2.8, 2.4, 0.9  # in ems
_OPERAND_SPACING = 0.8
_LEAST_WIDTH, _CELL = 36.0, 1.2


def plot_graph(
    representation: CartesianGP,
    individual: Sequence[int],
    names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the active nodes as a graph, and beneath it the whole grid with those marked.

    Values flow from left to right, and a node's first operand enters above its second.

    Args:
        representation: The grid.
        individual: Its genes.
        names: The columns' names; by default `x0`, `x1` and so on.
        ax: Where to draw; by default a new figure of the graph's own size.
    """
    nodes = representation.graph(individual, names)
    active = {address: node for address, node in enumerate(nodes) if node.active}
    layers, heights = lay_out({address: node.sources for address, node in active.items()})
    widths = np.zeros(max(layers.values()) + 1)
    for address, node in active.items():
        width = max(len(node.label) * CHARACTER + _PADDING, _BOX)
        widths[layers[address]] = max(widths[layers[address]], width)
    span = widths.sum() + _GAP * (len(widths) - 1)
    width, depth = max(span + 1, _LEAST_WIDTH), (max(heights.values()) + 0.6) * _ROW
    rights = (widths + _GAP).cumsum() - _GAP + (width - span) / 2
    lefts = rights - widths
    cell = min(_CELL, width / representation.columns), _CELL * min(1, 8 / representation.rows)
    sheet = canvas(ax, width, depth + cell[1] * representation.rows + 2)

    colour = method_colours(["cartesian"])["cartesian"]
    for address, node in active.items():
        layer = layers[address]
        y = heights[address, layer] * _ROW
        in_grid = representation.inputs <= address < len(nodes) - 1
        corner, fill = (lefts[layer], y - _BOX / 2), tint(colour) if in_grid else "white"
        style = "round,pad=0,rounding_size=0.3"
        sheet.ax.add_patch(
            FancyBboxPatch(corner, widths[layer], _BOX, style, fc=fill, ec="0.4", lw=0.6)
        )
        sheet.write((lefts[layer] + rights[layer]) / 2, y, node.label, ha="center")
        for operand, source in enumerate(node.sources):
            passed = range(layers[source], layer)
            route = [(x[i], heights[source, i] * _ROW) for i in passed for x in (lefts, rights)]
            entry = y + (operand - (len(node.sources) - 1) / 2) * _OPERAND_SPACING
            sheet.ax.add_patch(_edge([*route[1:], (lefts[layer], entry)]))

    flags = [node.active for node in nodes[representation.inputs : -1]]
    _draw_grid(sheet, representation.rows, flags, depth, cell, colour)
    return sheet.ax


def _edge(route: list[Point]) -> FancyArrowPatch:
    """An arrow that leaves and meets each point level."""
    points = route[:1]
    for (x0, y0), (x1, y1) in pairwise(route):
        points += [((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1), (x1, y1)]
    path = Path(points, [Path.MOVETO, *[Path.CURVE4] * (len(points) - 1)])
    return FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=5, color="0.45", lw=0.7)


def _draw_grid(
    sheet: Canvas, rows: int, active: list[bool], top: float, cell: Point, colour: str
) -> None:
    across, down = cell
    middle = sum(sheet.ax.get_xlim()) / 2
    left = middle - across * len(active) / rows / 2
    cells = [
        Rectangle(
            (left + node // rows * across, top + node % rows * down), 0.8 * across, 0.8 * down
        )
        for node in range(len(active))
    ]
    fills = [colour if flag else "0.85" for flag in active]
    sheet.ax.add_collection(PatchCollection(cells, facecolors=fills, linewidths=0), autolim=False)
    note = f"Active nodes: {sum(active)} of {len(active)}"
    sheet.write(middle, top + rows * down + 1, note, ha="center", color="0.35")
