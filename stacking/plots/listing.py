"""A register program as a listing."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from ..representations import LinearGP
from .canvas import CHARACTER, GREYED, canvas

_LINE, _GUTTER = 1.45, 2.5
_LINES_IN_A_COLUMN = 24


def plot_listing(
    representation: LinearGP,
    individual: Sequence[Any],
    names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """List a register program, with its introns greyed, below what its registers start as.

    Args:
        representation: The machine that runs it.
        individual: Its statements.
        names: The columns' names; by default `x0`, `x1` and so on.
        ax: Where to draw; by default a new figure of the listing's own size.
    """
    statements = representation.listing(individual, names)
    inputs = representation.input_names(names)
    starts = ", ".join(inputs[i % len(inputs)] for i in range(representation.registers))
    notes = f"r = [{starts}]", "The result is r[0]. Grey statements cannot change it."
    lines, depth = [], 0
    for number, (text, effective) in enumerate(statements, 1):
        lines.append((f"{number:>3}  {'  ' * depth}{text}", effective))
        depth = depth + 1 if text.endswith(":") else 0

    columns = min(math.ceil(len(lines) / _LINES_IN_A_COLUMN), math.ceil(math.sqrt(len(lines)) / 3))
    rows = math.ceil(len(lines) / columns)
    pitch = max(len(text) for text, _ in lines) * CHARACTER + _GUTTER
    width = max(columns * pitch - _GUTTER, max(map(len, notes)) * CHARACTER)
    ax, write = canvas(ax, width, (rows + 3) * _LINE)
    write(0, _LINE / 2, notes[0])
    for place, (text, effective) in enumerate(lines):
        column, row = divmod(place, rows)
        write(column * pitch, (row + 2) * _LINE, text, color="black" if effective else GREYED)
    write(0, (rows + 2.5) * _LINE, notes[1], color="0.35", style="italic")
    return ax
