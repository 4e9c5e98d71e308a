"""Operators for HGE and WHGE that change one subtree's slice, and try to keep the rest."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np

from ...contracts import Crossover, Mutation, Population
from ...errors import InputError, require_at_least, require_choice, require_probability
from ...grammar import Derivations
from ...kernels import (
    ByteArray,
    IntArray,
    Matrix,
    Ragged,
    Stream,
    below,
    helper,
    kernel,
    new_stream,
    uniform,
)
from .grafts import graft
from .ones import Ones, count_ones, new_ones
from .repair import GRAFTED, SOLVED, repair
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
        exact: Grow a subtree that the slice has room for, in so many `tries`, and flip bits until
            the rest of the tree is as it was. If that fails, the child is a copy of its parent.
            Giving an alias `shuffle` turns this off.
    """

    shuffle: float = 0.5
    tries: int = 8
    exact: bool = False

    needs = Sliced

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("tries", self.tries, 1)
        require_probability("shuffle", self.shuffle)
        require_choice("value of exact", self.exact, (False, True))
        if self.exact and self.shuffle != SliceMutation.shuffle:
            raise InputError("an exact mutation shuffles no bits: leave out shuffle, or exact")

    def with_keywords(self, keywords: dict[str, Any]) -> Self:
        implied = {"exact": False} if "shuffle" in keywords else {}
        return super().with_keywords(implied | keywords)

    def _first_edition(self) -> Self:
        return replace(self, exact=False) if self.exact else self

    @property
    def _has_drafts(self) -> bool:
        return self.exact

    def _draft(self, parents: Population, rows: IntArray, seed: int) -> Ragged:
        return _grafted(self, parents, rows, None, seed)

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Matrix:
        if self.exact:
            return _repaired(self, self._draft(parents, rows, seed), parents, rows, seed)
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
        exact: Copy a subtree that the slice has room for, in so many `tries`, and flip bits until
            they give just that tree. If that fails, the child is a copy of its parent.
    """

    tries: int = 4
    exact: bool = False

    needs = Sliced

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("tries", self.tries, 1)
        require_choice("value of exact", self.exact, (False, True))

    def _first_edition(self) -> Self:
        return replace(self, exact=False) if self.exact else self

    @property
    def _has_drafts(self) -> bool:
        return self.exact

    def _draft(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Ragged:
        hosts, donors = np.concatenate((first, second)), np.concatenate((second, first))
        return _grafted(self, parents, hosts, donors, seed)

    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Matrix:
        rows = np.concatenate((first, second))
        if self.exact:
            return _repaired(self, self._draft(parents, first, second, seed), parents, rows, seed)
        bits, trees = _take_apart(self, parents, rows)
        children = bits.copy()
        _cross(self.representation.scheme, trees, bits, children, self.tries, seed)
        return Matrix(children)


def _grafted(
    step: SliceMutation | SliceCrossover,
    parents: Population,
    hosts: IntArray,
    donors: IntArray | None,
    seed: int,
) -> Ragged:
    mapper, genotypes = step.representation, step._genotypes(parents)
    trees = mapper._trees_of(parents, genotypes)
    return graft(mapper, trees, genotypes.values, hosts, donors, step.tries, seed)


def _repaired(
    step: SliceMutation | SliceCrossover,
    trees: Ragged,
    parents: Population,
    rows: IntArray,
    seed: int,
) -> Matrix:
    bits = step._genotypes(parents).take(rows).values
    children = bits.copy()
    failed = repair(step.representation.scheme, trees, children, GRAFTED, seed ^ 1) != SOLVED
    children[failed] = bits[failed]
    return Matrix(children)


def _take_apart(
    step: SliceMutation | SliceCrossover, parents: Population, rows: IntArray
) -> tuple[ByteArray, _Trees]:
    mapper, genotypes = step.representation, step._genotypes(parents)
    bits, trees = genotypes.take(rows).values, mapper._trees_of(parents, genotypes).nodes.take(rows)
    options = trees.values
    rules = np.where(
        options < 0, np.int32(-1), mapper.grammar.tables.option_rule.take(options, mode="clip")
    )
    slices = mapper.slices(Derivations(mapper.grammar, trees, check=False))
    return bits, _Trees(trees.offsets, options, rules, slices)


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
