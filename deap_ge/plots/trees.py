"""Tidy trees (Reingold and Tilford), from plain lists."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.text import Text

from ..errors import InputError
from ..kernels import FloatArray, IntArray
from .style import styled_axes

MAX_NODES = 2_000

# Lengths are in ems of a fixed-width font, so the layout knows how wide each label is.
_CHARACTER, _LINE, _PADDING, _GAP, _EDGE = 0.61, 1.2, 0.3, 0.6, 2.0
_POINTS = 9
_LARGEST_INCHES = 30


def plot_tree(
    labels: Sequence[str],
    arities: Sequence[int],
    ax: Axes | None = None,
    *,
    colours: Sequence[str | None] | None = None,
) -> Axes:
    """Draw a tree with each parent centred over its children. Labels shrink so as not to overlap.

    Args:
        labels: The nodes' texts in preorder: parents first, and from the left.
        arities: How many children each node has.
        ax: Where to draw; by default a new figure of the tree's own size.
        colours: Each node's fill, or None for white.
    """
    if len(labels) > MAX_NODES:
        raise InputError(f"a picture holds at most {MAX_NODES:,} nodes, not {len(labels):,}")
    if len(arities) != len(labels) or (colours is not None and len(colours) != len(labels)):
        raise InputError("a tree needs one label, one arity and any one colour for each node")
    children = _children(arities)
    lines = [label.split("\n") for label in labels]
    widths = np.array([max(map(len, own)) * _CHARACTER + 2 * _PADDING + _GAP for own in lines])
    heights = np.array([len(own) * _LINE + _PADDING for own in lines])
    x, depth = tidy_layout(children, widths)
    # Edges run only between the rows, so that none passes behind a taller neighbour.
    rows = np.zeros(depth.max() + 1)
    np.maximum.at(rows, depth, heights + _EDGE)
    y = (rows.cumsum() - rows)[depth]
    left, right, height = (x - widths / 2).min(), (x + widths / 2).max(), rows.sum()

    inches = min(_POINTS / 72, _LARGEST_INCHES / max(right - left, height))
    ax = styled_axes(ax, ((right - left) * inches + 0.3, height * inches + 0.3))
    ax.set(xlim=(left, right), ylim=(height - _EDGE / 2, -_EDGE / 2))
    ax.set_axis_off()
    edges = [
        [(x[parent], y[parent]), (x[parent], y[child] - _EDGE), (x[child], y[child] - _PADDING)]
        for parent, own in enumerate(children)
        for child in own
    ]
    ax.add_collection(LineCollection(edges, colors="0.5", linewidths=0.7), autolim=False)
    for node, label in enumerate(labels):
        fill = (colours[node] if colours is not None else None) or "white"
        ax.add_artist(_Label(x[node], y[node], label, fill))
    return ax


def tidy_layout(children: list[list[int]], widths: FloatArray) -> tuple[FloatArray, IntArray]:
    """Each node's centre and depth, with subtrees pushed as close as their outlines allow."""
    x, depth = np.zeros(len(widths)), np.zeros(len(widths), int)
    outlines: dict[int, FloatArray] = {}  # a subtree's left and right edge at each of its levels
    for node in reversed(range(len(widths))):
        own, below = children[node], np.empty((0, 2))
        for child in own:
            outline = outlines.pop(child)
            shared = min(len(below), len(outline))
            x[child] = max(below[:shared, 1] - outline[:shared, 0], default=0.0)
            outline += x[child]
            below[:shared, 1] = outline[:shared, 1]
            below = np.concatenate([below, outline[shared:]])
        middle = (x[own[0]] + x[own[-1]]) / 2 if own else 0.0
        x[own] -= middle
        outlines[node] = np.concatenate([[[-widths[node] / 2, widths[node] / 2]], below - middle])
    for node, own in enumerate(children):
        x[own] += x[node]
        depth[own] = depth[node] + 1
    return x, depth


def _children(arities: Sequence[int]) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in arities]
    roots: list[int] = []
    for node in reversed(range(len(arities))):
        if not 0 <= arities[node] <= len(roots):
            raise InputError(f"node {node} cannot have {arities[node]} children")
        children[node] = [roots.pop() for _ in range(arities[node])]
        roots.append(node)
    if len(roots) != 1:
        raise InputError(f"the arities describe {len(roots)} trees, not one")
    return children


class _Label(Text):
    """Text whose em is at most one unit of its axes, whatever size they end up with."""

    def __init__(self, x: float, y: float, text: str, fill: str) -> None:
        box: dict[str, Any] = {"boxstyle": f"round,pad={_PADDING}", "linewidth": 0.6}
        super().__init__(x, y, text, ha="center", va="top", family="DejaVu Sans Mono")
        self.set(parse_math=False, in_layout=False, bbox=box | {"fc": fill, "ec": "0.4"})

    def draw(self, renderer: RendererBase) -> None:
        origin, corner = self.get_transform().transform([(0, 0), (1, 1)])
        points = np.abs(corner - origin).min() / np.ravel(renderer.points_to_pixels(1))[0]
        self.set_fontsize(max(1, min(points, _POINTS + 1)))
        super().draw(renderer)
