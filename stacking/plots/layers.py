"""Lay a directed graph out in layers from left to right, after Sugiyama."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import TypeAlias

import numpy as np
from scipy.optimize import isotonic_regression

# A node in a layer. In the layers after its own, it is a place for its edges to pass through.
Slot: TypeAlias = tuple[int, int]

_SWEEPS = 8
_PASSAGE = 0.3  # the height of such a place, a node's being 1


def lay_out(sources: Mapping[int, Sequence[int]]) -> tuple[dict[int, int], dict[Slot, float]]:
    """Each node's layer, and the middle of each `(node, layer)` slot, from 0.5 up.

    Args:
        sources: What each node reads. Those come before it, and all lead to the last node.
    """
    layers = _layers(sources)
    neighbours: dict[Slot, set[Slot]] = defaultdict(set)
    for node, read in sources.items():
        for source in read:
            for layer in range(layers[source] + 1, layers[node] + 1):
                before, after = (
                    (source, layer - 1),
                    (node if layer == layers[node] else source, layer),
                )
                neighbours[before].add(after)
                neighbours[after].add(before)

    heights = {slot: float(slot[0]) / len(sources) for slot in sorted(neighbours)}
    columns = [
        [slot for slot in heights if slot[1] == layer] for layer in range(max(layers.values()) + 1)
    ]
    for sweep in range(_SWEEPS):
        for slots in columns[:: 1 if sweep % 2 else -1]:
            wishes = {slot: fmean(heights[other] for other in neighbours[slot]) for slot in slots}
            slots.sort(key=wishes.__getitem__)
            room = np.array([1.0 if layers[node] == layer else _PASSAGE for node, layer in slots])
            packed = room.cumsum() - room / 2
            # As near to their neighbours as they can be, in this order and without overlap.
            slack = isotonic_regression([wishes[slot] for slot in slots] - packed).x
            heights.update(zip(slots, (packed + slack).tolist(), strict=True))
    top = min(heights.values())
    return layers, {slot: height - top + 0.5 for slot, height in heights.items()}


def _layers(sources: Mapping[int, Sequence[int]]) -> dict[int, int]:
    """Each node just before its first reader."""
    steps_left = dict.fromkeys(sources, 0)
    for node in reversed(list(sources)):
        for source in sources[node]:
            steps_left[source] = max(steps_left[source], steps_left[node] + 1)
    last = max(steps_left.values())
    return {node: last - steps for node, steps in steps_left.items()}
