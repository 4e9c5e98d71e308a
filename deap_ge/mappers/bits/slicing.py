"""The kernel of HGE and WHGE: choose an option by a slice, then share the slice out."""

from typing import NamedTuple

import numpy as np

from ...kernels import ByteArray, FloatArray, IntArray, KeyArray, grown, helper, kernel, natural
from ...kernels.arrays import copy_items

RELEASED, EXPERIMENTS, PRINTED = 0, 1, 2

# Every subtree in `ShortSlices` is copied as if it had this many nodes, which needs no branch.
SUBTREE_NODES = 32

# The columns of the stack of nodes that are still to be visited.
_SYMBOL, _START, _LENGTH = 0, 1, 2


class Scheme(NamedTuple):
    """A grammar's `Tables`, with what a hierarchical mapping adds.

    Attributes:
        shares: Each of `symbols`' part of its option's weight.
        first_shortest: Where each rule's entries in `shortest` start.
        shortest: The options that a slice too short to cut chooses among.
    """

    first_option: IntArray
    first_symbol: IntArray
    symbols: IntArray
    shares: FloatArray
    first_shortest: IntArray
    shortest: IntArray
    variant: int


class ShortSlices(NamedTuple):
    """The subtree of every rule on every slice of up to `longest` bits, which is at most 8.

    Attributes:
        period: The rest of the genotype bears on a subtree only through its number of ones,
            modulo this.
        offsets: Where each subtree starts in `nodes`, by that remainder, then the rule, then the
            slice's bits as a number with a leading 1. One of over `SUBTREE_NODES` is left empty.
    """

    longest: int
    period: int
    offsets: IntArray
    nodes: IntArray


class Ones(NamedTuple):
    """A genotype's running count of ones, split so that it takes one step for eight bits.

    Attributes:
        words: `within_word`, eight bytes at a time.
        packed: The bits themselves, eight to a byte.
        candidates: Room for the parts of a slice that tie.
    """

    before_word: IntArray
    within_word: ByteArray
    words: KeyArray
    packed: ByteArray
    candidates: IntArray


@kernel
def new_ones(scheme: Scheme, bits: int) -> Ones:
    """Room for `count_ones` to fill, for any genotype of this length."""
    words, candidates = np.zeros(bits // 8 + 1, np.uint64), np.empty(len(scheme.shares), np.int32)
    before_word, packed = np.empty(len(words), np.int32), np.zeros(len(words) + 1, np.uint8)
    return Ones(before_word, words.view(np.uint8), words, packed, candidates)


@kernel
def derive_all(
    scheme: Scheme, short: ShortSlices, bits: ByteArray, roots: IntArray, max_nodes: int
) -> tuple[IntArray, IntArray]:
    """The nodes of each genotype's tree, and their offsets. A tree past `max_nodes` has none.

    A row of `roots` holds the rule to start from, and the length of its slice.
    """
    rows, length = bits.shape
    room = max_nodes + SUBTREE_NODES
    nodes, offsets = np.empty(room + min(room, 512) * rows, np.int32), np.zeros(rows + 1, np.int64)
    pending, ones = np.empty((max_nodes, 3), np.int32), new_ones(scheme, length)
    for row in range(rows):
        end = offsets[row]
        if end + room > len(nodes):
            nodes = grown(nodes, end + room)
        count_ones(bits[row], ones)
        size = _derive(scheme, short, ones, length, roots[row], pending, nodes[end:])
        offsets[row + 1] = end + size
    return nodes[: offsets[-1]], offsets


@kernel
def find_slices(scheme: Scheme, nodes: IntArray, offsets: IntArray, bits: int) -> IntArray:
    """The start and length of each node's slice. They follow from the tree alone."""
    slices, pending = np.empty((len(nodes), 2), np.int32), np.empty((len(nodes) + 1, 3), np.int32)
    for row in range(len(offsets) - 1):
        pending[0, _START], pending[0, _LENGTH], top = 0, bits, 1
        for i in range(offsets[row], offsets[row + 1]):
            top -= 1
            slices[i, 0], slices[i, 1] = pending[top, _START], pending[top, _LENGTH]
            if nodes[i] >= 0:
                top = _share(scheme, nodes[i], slices[i, 0], slices[i, 1], pending, top)
    return slices


@helper
def count_ones(bits: ByteArray, ones: Ones) -> None:
    """Fill `ones` for one genotype."""
    words = ones.words
    words[-1] = 0
    for i in range(len(bits)):
        ones.within_word[i] = bits[i]
    # Kept apart, all of these loops but the last are vectorised.
    for i in range(len(words)):
        ones.packed[i] = words[i] * np.uint64(0x0102040810204080) >> np.uint64(56)
    for i in range(len(words)):
        running = words[i] * np.uint64(0x0101010101010101)  # byte j is the sum of bytes 0 to j
        ones.before_word[i], words[i] = running >> np.uint64(56), running << np.uint64(8)
    total = 0
    for i in range(len(words)):
        total, ones.before_word[i] = total + ones.before_word[i], total


@helper
def _ones_before(ones: Ones, position: int) -> int:
    place = natural(position)
    return natural(ones.before_word[place >> 3]) + natural(ones.within_word[place])


@helper
def _derive(
    scheme: Scheme,
    short: ShortSlices,
    ones: Ones,
    bits: int,
    root: IntArray,
    pending: IntArray,
    nodes: IntArray,
) -> int:
    """Write one tree's nodes. Gives their number, or 0 if there are too many."""
    page = _remainder(_ones_before(ones, bits), short.period) * (len(scheme.first_option) - 1)
    symbol, start, length, top, size = root[0], 0, root[1], 0, 0
    while size < len(pending):
        if symbol < 0:
            nodes[natural(size)], done = symbol, 1
        elif length <= short.longest:
            done = _look_up(short, page + symbol, ones, start, length, nodes, size)
        else:
            done = 0
        if done:
            size += done
            if top == 0:
                return size if size <= len(pending) else 0
        else:
            option = nodes[natural(size)] = choose(scheme, ones, bits, symbol, start, length)
            size += 1
            first = natural(scheme.first_symbol[option])
            arity = scheme.first_symbol[option + 1] - first
            if arity == 1:  # what `_share` would push, without the trip through the stack
                symbol, length = scheme.symbols[first], max(length - 1, 0)
                continue
            if size + top + arity > len(pending):
                break
            top = _share(scheme, option, start, length, pending, top)
        top = natural(top - 1)
        symbol, start, length = pending[top, _SYMBOL], pending[top, _START], pending[top, _LENGTH]
    return 0


@helper
def _look_up(
    short: ShortSlices, table: int, ones: Ones, start: int, length: int, nodes: IntArray, at: int
) -> int:
    """Write a short slice's subtree. Gives its number of nodes, or 0 if it is not listed."""
    byte, leading = natural(start) >> 3, 1 << length
    window = (natural(ones.packed[byte]) | natural(ones.packed[byte + 1]) << 8) >> (start & 7)
    entry = natural(table << short.longest + 1 | leading | window & leading - 1)
    first = natural(short.offsets[entry])
    copy_items(short.nodes, first, nodes, at, SUBTREE_NODES)
    return natural(short.offsets[entry + 1] - first)


@helper
def choose(scheme: Scheme, ones: Ones, bits: int, rule: int, start: int, length: int) -> int:
    """The option whose part of the slice has the greatest share of ones, or else a shortest."""
    rule, start, length = natural(rule), natural(start), natural(length)
    first = natural(scheme.first_option[rule])
    n_options = natural(scheme.first_option[rule + 1] - first)
    tie = _tie_breaker(scheme.variant, ones, bits, start, length, length >= n_options)
    if length < n_options:
        first, stop = natural(scheme.first_shortest[rule]), scheme.first_shortest[rule + 1]
        return natural(scheme.shortest[first + _remainder(tie, stop - first)])

    size, longer = natural(np.uint32(length) // np.uint32(n_options)), _remainder(length, n_options)
    part, position, before = 0, start, _ones_before(ones, start)
    best, count = -1, 0
    while position < start + length:
        position += size + (part < longer)
        after = _ones_before(ones, position)
        density = (after - before) * (size + (part >= longer))  # times size × (size + 1)
        count = natural(count * (density <= best))
        best, before = max(best, density), after
        ones.candidates[count] = part
        count += density == best
        part += 1
    return first + natural(ones.candidates[_remainder(tie, count)])


@helper
def _tie_breaker(variant: int, ones: Ones, bits: int, start: int, length: int, cut: bool) -> int:
    """The number that picks among tied candidates: where the three variants differ most."""
    if variant == PRINTED:
        return length if length else bits
    if variant == EXPERIMENTS:
        return _ones_before(ones, bits) if cut else 0
    if length == 0:
        return _ones_before(ones, bits)
    return _ones_before(ones, start + length) - _ones_before(ones, start)


@helper
def _remainder(number: int, divisor: int) -> int:
    return natural(np.uint32(number) % np.uint32(divisor))


@helper
def _share(
    scheme: Scheme, option: int, start: int, length: int, pending: IntArray, top: int
) -> int:
    """Push the option's symbols with their slices, the first on top. Gives the stack's height."""
    first = natural(scheme.first_symbol[option])
    arity = natural(scheme.first_symbol[option + 1] - first)
    shared = 0 if arity > length and scheme.variant != PRINTED else length
    total = 0
    for child in range(arity):
        total += int(scheme.shares[first + child] * shared)
    times = shared // total if 0 < 2 * total <= shared and scheme.variant != PRINTED else 1
    left = shared - times * total
    rounds, left = (0, left) if left < arity else divmod(left, arity)
    for child in range(arity):
        size = int(scheme.shares[first + child] * shared) * times + rounds + (child < left)
        place = natural(top + arity - 1 - child)
        pending[place, _SYMBOL], pending[place, _START] = scheme.symbols[first + child], start
        # A child never keeps the whole slice: this ends every recursion.
        pending[place, _LENGTH] = min(size, max(length - 1, 0))
        start += size
    return top + arity
