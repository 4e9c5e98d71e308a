"""Trees with one new subtree, in which every node's slice is long enough for its option."""

from typing import Any, NamedTuple

import numpy as np

from ...grammar import Derivations, Tables
from ...kernels import (
    ByteArray,
    FloatArray,
    IntArray,
    Ragged,
    Stream,
    below,
    grown,
    helper,
    kernel,
    natural,
    new_stream,
    uniform,
)
from ...kernels.arrays import copy_items
from .demands import uncut_options
from .ones import remainder
from .scheme import Scheme, options_of
from .slicing import get, put, share

_GROWN = -1  # in place of a donor's node
# How many levels higher than its rule's lowest tree a new subtree may be, and a whole new tree.
_HEADROOM, _ROOT_HEADROOM = 3, 5
_LARGEST = 4096  # nodes in a new subtree
_ANY = -1


class _Grafter(NamedTuple):
    """The grammar, the parents' nodes, and room to work.

    Attributes:
        chances: Each option's weight in a draw.
        heights: Each rule's lowest tree's.
        sizes: Of the subtree at each of the nodes.
        levels: Beside each of the `pending` symbols, the height that its subtree may have.
    """

    scheme: Scheme
    tables: Tables
    chances: FloatArray
    heights: IntArray
    nodes: IntArray
    sizes: IntArray
    bits: int
    pending: IntArray
    levels: IntArray


class _Site(NamedTuple):
    """The nodes that a graft replaces, their rule and slice's length, and its greatest height."""

    start: int
    stop: int
    rule: int
    length: int
    height: int


def graft(
    mapper: Any,
    trees: Derivations,
    bits: ByteArray,
    hosts: IntArray,
    donors: IntArray | None,
    tries: int,
    seed: int,
) -> Ragged:
    """Each host row's tree with another subtree at one node: one of its donor's, or a grown one.

    An empty row gets a whole new tree. A child is left empty if so many tries give nothing new.
    """
    grammar, max_nodes = mapper.grammar, mapper.node_cap(mapper.bits)
    room = max(_LARGEST, len(trees.nodes.values))
    grafter = _Grafter(
        mapper.scheme,
        grammar.tables,
        grammar.probabilities,
        np.array(grammar.heights, np.int64),
        trees.nodes.values,
        trees._stats.sizes,
        bits.shape[1],
        np.empty((room, 3), np.int32),
        np.empty(room, np.int32),
    )
    hosts = np.ascontiguousarray(hosts, np.int64)
    spans = trees.nodes.spans(hosts if donors is None else np.concatenate((hosts, donors)))
    return Ragged(*_graft_all(grafter, spans, bits, hosts, tries, max_nodes, seed))


@kernel
def _graft_all(
    grafter: _Grafter,
    spans: IntArray,
    bits: ByteArray,
    hosts: IntArray,
    tries: int,
    max_nodes: int,
    seed: int,
) -> tuple[IntArray, IntArray]:
    """`spans` has the hosts' trees, and then any donors'."""
    stream, nodes, new = new_stream(seed), grafter.nodes, np.empty(_LARGEST, np.int32)
    children, ends = np.empty(2 * len(nodes), np.int32), np.zeros(len(hosts) + 1, np.int64)
    for row in range(len(hosts)):
        first, stop, end, donor = spans[row, 0], spans[row, 1], ends[row], len(hosts) + row
        for _ in range(tries):
            site = _draw_site(grafter, first, stop, stream)
            source = _GROWN
            if donor < len(spans) and stop > first:
                source = _pick(grafter, spans[donor, 0], spans[donor, 1], site.rule, stream)
                if source < 0:
                    continue
            before, after = site.start - first, stop - site.stop
            room = new[: max(max_nodes - before - after, 0)]
            size = _derive(grafter, site, source, bits[hosts[row]], stream, room)
            if size and not _is_same(nodes[site.start : site.stop], new[:size]):
                if end + before + size + after > len(children):
                    children = grown(children, end + before + size + after)
                copy_items(nodes, first, children, end, before)
                copy_items(new, 0, children, end + before, size)
                copy_items(nodes, site.stop, children, end + before + size, after)
                end += before + size + after
                break
        ends[row + 1] = end
    return children[: ends[-1]], ends


@helper
def _draw_site(grafter: _Grafter, first: int, stop: int, stream: Stream) -> _Site:
    """A random non-terminal of a tree; the root, with a random height, if there is no tree."""
    if first == stop:
        height = grafter.heights[0] + 1 + below(stream, _ROOT_HEADROOM)
        return _Site(first, stop, 0, grafter.bits, height)
    nodes, pending = grafter.nodes, grafter.pending
    start, length, node = _pick(grafter, first, stop, _ANY, stream), grafter.bits, first
    while node < start:  # down to the child that holds the site
        top = share(grafter.scheme, nodes[natural(node)], 0, length, pending, 0) - 1
        node += 1
        while node + grafter.sizes[natural(node)] <= start:
            node, top = node + grafter.sizes[natural(node)], top - 1
        length = natural(get(pending, top)[2])
    rule = natural(grafter.tables.option_rule[nodes[start]])
    return _Site(
        start, start + grafter.sizes[start], rule, length, grafter.heights[rule] + _HEADROOM
    )


@helper
def _pick(grafter: _Grafter, first: int, stop: int, rule: int, stream: Stream) -> int:
    """A random non-terminal of a tree, of a rule if one is given; −1 if there is none."""
    first_option, nodes = grafter.scheme.first_option, grafter.nodes[first:stop]
    low, high = first_option[max(rule, 0)], first_option[rule + 1 if rule != _ANY else -1]
    count = 0
    for place in range(len(nodes)):
        count += (low <= nodes[place]) & (nodes[place] < high)
    if count == 0:
        return -1
    place, left = -1, 1 + below(stream, count)
    while left:
        place += 1
        left -= (low <= nodes[natural(place)]) & (nodes[natural(place)] < high)
    return first + place


@helper
def _derive(
    grafter: _Grafter, site: _Site, source: int, bits: ByteArray, stream: Stream, nodes: IntArray
) -> int:
    """Write the subtree at a source, or grow one. Gives its size, or 0 if it does not fit."""
    scheme, pending, levels = grafter.scheme, grafter.pending, grafter.levels
    if len(nodes) == 0 or site.length == 0:
        return 0
    put(pending, 0, site.rule, 0, site.length)
    levels[0], top, size, ones = site.height, 1, 0, -1
    unwanted = grafter.nodes[site.start] if site.stop > site.start else -1
    while top:
        top -= 1
        node, _, length = get(pending, top)
        if node >= 0:
            if length == 0 and ones < 0:
                ones = _count(bits)
            given = _GROWN if source == _GROWN else grafter.nodes[source + size]
            node = _option(grafter, node, length, levels[top], ones, given, unwanted, stream)
            if node < 0:
                return 0
            arity = scheme.first_symbol[node + 1] - scheme.first_symbol[node]
            if size + 1 + top + arity > len(nodes):
                return 0
            height, unwanted = levels[top] - 1, -1
            for place in range(top, top + arity):
                levels[place] = height
            top = share(scheme, node, 0, length, pending, top)
        nodes[size] = node
        size += 1
    return size


@helper
def _option(
    grafter: _Grafter,
    rule: int,
    length: int,
    height: int,
    ones: int,
    given: int,
    unwanted: int,
    stream: Stream,
) -> int:
    """The given option, if a slice of this length can choose it, or else −1; or a drawn one.

    A draw keeps to the height, and takes the unwanted option only if there is no other.
    """
    first, count = options_of(grafter.scheme, rule)
    is_cut = length >= count
    if is_cut and given != _GROWN:
        return given
    if not is_cut:
        first, count, _ = uncut_options(grafter.scheme, rule, length, grafter.bits)
        if length == 0:  # all empty slices choose by the same ones
            first, count = first + remainder(ones, count), 1
    chosen, total = unwanted if given == _GROWN else -1, 0.0
    for place in range(first, first + count):
        option = place if is_cut else grafter.scheme.shortest[place]
        if given != _GROWN:
            chosen = option if option == given else chosen
        elif option != unwanted and not (is_cut and grafter.tables.option_height[option] > height):
            total += grafter.chances[option]
            if uniform(stream) * total < grafter.chances[option]:
                chosen = option
    return chosen


@helper
def _count(bits: ByteArray) -> int:
    ones = 0
    for position in range(len(bits)):
        ones += natural(bits[position])
    return ones


@helper
def _is_same(one: IntArray, other: IntArray) -> bool:
    same = len(one) == len(other)
    for place in range(len(one) * same):
        same &= one[place] == other[place]
    return same
