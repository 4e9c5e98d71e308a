"""Many derivation trees in one array, cut and put together a whole batch at a time."""

from typing import NamedTuple

import numpy as np

from ..grammar import Grammar
from ..grammar.preorder import stats_of_sound
from ..kernels import IntArray, KeyArray, Ragged, natural
from ..kernels.jit import lean_kernel

_MIXER = np.uint64(0x9E3779B97F4A7C15)

Spans = IntArray
"""Stretches of an array of nodes. The last axis has a start and a stop."""


class Forest(NamedTuple):
    """Trees, with the rule of each node (−1 for a terminal) and the size of its subtree."""

    nodes: IntArray
    offsets: IntArray
    rules: IntArray
    sizes: IntArray


def forest_of(grammar: Grammar, trees: Ragged) -> Forest:
    """For trees that a kernel has made or checked."""
    stats = stats_of_sound(grammar, trees)
    return Forest(trees.values, trees.offsets, stats.rules, stats.sizes)


def assembled(nodes: IntArray, pieces: Spans) -> Ragged:
    """A tree for each row of pieces, made of those stretches of the nodes."""
    pieces, offsets = np.ascontiguousarray(pieces), np.zeros(len(pieces) + 1, np.int64)
    values = np.empty((pieces[..., 1] - pieces[..., 0]).sum(), nodes.dtype)
    _assemble(nodes, pieces, values, offsets)
    return Ragged(values, offsets)


@lean_kernel
def _assemble(nodes: IntArray, pieces: Spans, values: IntArray, offsets: IntArray) -> None:
    end = 0
    for row in range(len(pieces)):
        for piece in range(pieces.shape[1]):
            at = pieces[row, piece, 0]
            while at < pieces[row, piece, 1]:
                values[natural(end)] = nodes[natural(at)]
                at, end = at + 1, end + 1
        offsets[row + 1] = end


def primitive_counts(trees: Ragged) -> IntArray:
    """The size of each program: its primitives, variables and constants."""
    return sizes_and_keys(trees)[0]


def sizes_and_keys(trees: Ragged) -> tuple[IntArray, KeyArray]:
    """The size of each program, and a hash of its tree."""
    sizes, keys = np.empty(len(trees), np.int64), np.empty(len(trees), np.uint64)
    _summarise(trees.values, trees.offsets, sizes, keys)
    return sizes, keys


@lean_kernel
def _summarise(nodes: IntArray, offsets: IntArray, sizes: IntArray, keys: KeyArray) -> None:
    for row in range(len(sizes)):
        size, key, at = 0, np.uint64(0), offsets[row]
        while at < offsets[row + 1]:
            node, at = nodes[natural(at)], at + 1
            size, key = size + (node >= 0), (key + np.uint64(node)) * _MIXER
        sizes[row], keys[row] = size, key
