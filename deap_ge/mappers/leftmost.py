"""GE's derivation, from the left."""

import numpy as np

from ..grammar import Tables
from ..kernels import IntArray, Ragged, grown, helper, kernel, natural
from .reading import Reading
from .roulette import option_for


def derive_leftmost(tables: Tables, codons: Ragged, reading: Reading) -> tuple[Ragged, IntArray]:
    """The nodes that GE derives from each row of codons, and how many codons it read."""
    nodes, offsets, reads = _derive_all(tables, codons.values, codons.offsets, reading)
    return Ragged(nodes, offsets), reads


@kernel
def _derive_all(
    tables: Tables, codons: IntArray, starts: IntArray, reading: Reading
) -> tuple[IntArray, IntArray, IntArray]:
    rows = len(starts) - 1
    nodes = np.empty(reading.max_nodes + 128 * rows, np.int32)
    offsets, reads = np.zeros(rows + 1, np.int64), np.empty(rows, np.int64)
    paused = np.empty((min(reading.max_nodes, reading.max_depth), 3), np.int32)
    for row in range(rows):
        end = offsets[row]
        if end + reading.max_nodes > len(nodes):
            nodes = grown(nodes, end + reading.max_nodes)
        own = codons[starts[row] : starts[row + 1]]
        bounds = reading.bounds[min(row, len(reading.bounds) - 1)]
        size, reads[row] = _derive(tables, own, bounds, reading, paused, nodes[end:])
        offsets[row + 1] = end + size
    return nodes[: offsets[-1]], offsets, reads


@helper
def _derive(
    tables: Tables,
    codons: IntArray,
    bounds: IntArray,
    reading: Reading,
    paused: IntArray,
    nodes: IntArray,
) -> tuple[int, int]:
    """Write one tree's nodes. Gives their number, 0 if invalid, and that of the codons read.

    It reads an option's symbols from `place` to `stop`, and pauses there to expand a non-terminal.
    """
    allowed = len(codons) * (reading.wraps + 1)
    symbol, place, stop, depth = 0, 0, 0, 1
    reads = position = top = 0
    for size in range(reading.max_nodes):
        if symbol >= 0:
            if reads == allowed or depth >= reading.max_depth:
                break
            option = natural(tables.first_option[symbol])
            n_options = natural(tables.first_option[symbol + 1] - option)
            if n_options > 1 or not reading.lazy:
                option = option_for(codons[position], option, n_options, bounds)
                position = natural(position + 1) if position + 1 < len(codons) else 0
                reads += 1
            nodes[size] = option
            paused[top, 0], paused[top, 1], paused[top, 2] = place, stop, depth
            top = natural(top + (place < stop))
            place, stop = natural(tables.first_symbol[option]), int(tables.first_symbol[option + 1])
            depth += 1
        else:
            nodes[size] = symbol
            if place == stop:
                if top == 0:
                    return size + 1, reads
                top = natural(top - 1)
                place, stop, depth = natural(paused[top, 0]), paused[top, 1], paused[top, 2]
        symbol, place = tables.symbols[place], natural(place + 1)
    return 0, reads
