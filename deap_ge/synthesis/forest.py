"""Many derivation trees in one array, cut and put together a whole batch at a time."""

from typing import NamedTuple

import numpy as np

from ..grammar import Grammar
from ..grammar.preorder import stats_of_sound
from ..kernels import BoolArray, IntArray, KeyArray, Ragged, natural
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


def is_first(keys: KeyArray) -> BoolArray:
    """Whether each key is new. `np.unique` would sort them."""
    found, table = np.zeros(len(keys), np.bool_), np.zeros(2 << len(keys).bit_length(), np.int32)
    _mark_firsts(keys, table, found)
    return found


@lean_kernel
def _mark_firsts(keys: KeyArray, table: IntArray, found: BoolArray) -> None:
    """The hash table holds rows, from 1."""
    mask = len(table) - 1
    for row in range(len(keys)):
        place = natural(keys[row] * _MIXER >> np.uint64(32)) & mask
        while table[place] and keys[table[place] - 1] != keys[row]:
            place = (place + 1) & mask
        if not table[place]:
            table[place], found[row] = row + 1, True
