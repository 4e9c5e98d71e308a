"""Operators for HGE and WHGE that change one subtree's slice, and try to keep the rest."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from ...contracts import Crossover, Mutation, Population
from ...errors import require_at_least, require_probability
from ...grammar import Derivations
from ...kernels import (
    ByteArray,
    IntArray,
    Matrix,
    Stream,
    below,
    helper,
    kernel,
    new_stream,
    uniform,
)
from .ones import Ones, count_ones, new_ones
from .scheme import Scheme
from .slicing import choose

_ANY = -1


@runtime_checkable
class Sliced(Protocol):
    """HGE or WHGE, whose nodes own slices."""

    def slices(self, phenotypes: Derivations) -> IntArray: ...


class _Trees(NamedTuple):
    """The parents' derivation trees, node by node. A terminal's rule is −1."""

    offsets: IntArray
    options: IntArray
    rules: IntArray
    slices: IntArray


@dataclass(frozen=True)
class SliceMutation(Mutation):
    """Draw the slice of one random non-terminal anew.

    Attributes:
        shuffle: The probability of shuffling the slice's bits, which keeps their number of ones
            and so disturbs the ancestors less, and not drawing new ones.
        tries: The most draws made to find one that leaves the ancestors' options as they are.
    """

    shuffle: float = 0.5
    tries: int = 8

    needs = Sliced

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("tries", self.tries, 1)
        require_probability("shuffle", self.shuffle)

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Matrix:
        bits, trees = _take_apart(self, parents, rows)
        _mutate(self.representation.scheme, trees, bits, float(self.shuffle), self.tries, seed)
        return Matrix(bits)


@dataclass(frozen=True)
class SliceCrossover(Crossover):
    """Give each parent, at one random non-terminal, a slice of the same symbol from the other.

    A slice of the same length brings its subtree along. So donors of like length are preferred,
    and others are stretched to fit, which keeps their larger choices.

    Attributes:
        tries: The most pairs tried to find one that leaves the ancestors' options as they are.
    """

    tries: int = 4

    needs = Sliced

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("tries", self.tries, 1)

    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Matrix:
        bits, trees = _take_apart(self, parents, np.concatenate((first, second)))
        children = bits.copy()
        _cross(self.representation.scheme, trees, bits, children, self.tries, seed)
        return Matrix(children)


def _take_apart(
    step: SliceMutation | SliceCrossover, parents: Population, rows: IntArray
) -> tuple[ByteArray, _Trees]:
    mapper, genotypes = step.representation, step._genotypes(parents).take(rows)
    known = parents.phenotypes  # anything, if the toolbox has another `express`
    is_known = isinstance(known, Derivations) and known.grammar is mapper.grammar
    trees: Any = known.take(rows) if is_known else mapper.express(genotypes)
    options = trees.nodes.values
    rules = np.where(
        options < 0, np.int32(-1), mapper.grammar.tables.option_rule.take(options, mode="clip")
    )
    return genotypes.values, _Trees(trees.nodes.offsets, options, rules, mapper.slices(trees))


@kernel
def _mutate(
    scheme: Scheme, trees: _Trees, bits: ByteArray, shuffle: float, tries: int, seed: int
) -> None:
    stream, ones = new_stream(seed), new_ones(bits.shape[1], len(scheme.shares))
    original = np.empty(bits.shape[1], np.uint8)
    for row in range(len(bits)):
        node = _pick(trees, row, _ANY, _ANY, stream)
        start, length = (0, len(original)) if node < 0 else _slice_of(trees, node)
        piece = bits[row, start : start + length]
        _stretch(piece, original[:length])
        for _ in range(tries):
            if uniform(stream) < shuffle:
                for i in range(length):
                    place = below(stream, i + 1)
                    piece[i] = piece[place]
                    piece[place] = original[i]
            else:
                for i in range(length):
                    piece[i] = uniform(stream) < 0.5
            if node < 0 or _keeps_ancestors(scheme, trees, row, node, bits[row], ones):
                break


@kernel
def _cross(
    scheme: Scheme, trees: _Trees, bits: ByteArray, children: ByteArray, tries: int, seed: int
) -> None:
    """Each row of the first half is the donor for its match in the second, and the reverse."""
    stream, ones = new_stream(seed), new_ones(bits.shape[1], len(scheme.shares))
    for row in range(len(bits)):
        partner = (row + len(bits) // 2) % len(bits)
        for tried in range(1, tries + 1):
            node = _pick(trees, row, _ANY, _ANY, stream)
            if node < 0:
                break
            start, length = _slice_of(trees, node)
            donor = _pick(trees, partner, trees.rules[node], length, stream)
            if donor < 0:
                continue
            source, size = _slice_of(trees, donor)
            piece = children[row, start : start + length]
            _stretch(bits[partner, source : source + size], piece)
            if tried == tries or _keeps_ancestors(scheme, trees, row, node, children[row], ones):
                break
            _stretch(bits[row, start : start + length], piece)


@helper
def _slice_of(trees: _Trees, node: int) -> tuple[int, int]:
    return int(np.int64(trees.slices[node, 0])), int(np.int64(trees.slices[node, 1]))


@helper
def _stretch(source: ByteArray, target: ByteArray) -> None:
    """Fill the target with the source's bits, evenly repeated or left out."""
    step = len(source) / len(target)
    for i in range(len(target)):
        target[i] = source[int((i + 0.5) * step)]


@helper
def _pick(trees: _Trees, row: int, rule: int, length: int, stream: Stream) -> int:
    """A random non-terminal that has bits, of a rule and near a length if given; −1 if none."""
    first, stop = trees.offsets[row], trees.offsets[row + 1]
    total = 0.0
    for node in range(first, stop):
        total += _chance(trees, node, rule, length)
    point, reached = uniform(stream) * total, 0.0
    for node in range(first, stop):
        reached += _chance(trees, node, rule, length)
        if reached > point:
            return node
    return -1


@helper
def _chance(trees: _Trees, node: int, rule: int, length: int) -> float:
    own = trees.slices[node, 1]
    if rule == _ANY:
        return 1.0 if (trees.rules[node] >= 0) & (own > 0) else 0.0
    likeness = min(own, length) / max(own, length)
    return float((trees.rules[node] == rule) * likeness**4)


@helper
def _keeps_ancestors(
    scheme: Scheme, trees: _Trees, row: int, node: int, bits: ByteArray, ones: Ones
) -> bool:
    """Whether, with these bits, each ancestor of the node still takes the option that it has."""
    count_ones(bits, ones)
    inside = trees.slices[node, 0]
    for other in range(trees.offsets[row], node):
        start, length = _slice_of(trees, other)
        if start + length > inside and trees.rules[other] >= 0:  # earlier nodes lie left or above
            option = choose(scheme, ones, trees.rules[other], start, length)
            if option != trees.options[other]:
                return False
    return True
