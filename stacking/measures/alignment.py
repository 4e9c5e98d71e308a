"""Align two texts: each word of one finds the word of the other that is most like it."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from deap_ge.kernels import BoolArray, FloatArray, IntArray, Ragged

from .base import Measure, Pairs, as_pairs, composed, distinct_texts
from .text import Rarity, analysed, require_short

# How alike the words at these places of the vocabulary are, from 0 to 1.
Likeness = Callable[[IntArray, IntArray], FloatArray]

_WORD_PAIRS_A_STEP = 2**21


class Alignment(NamedTuple):
    """Sums over each text's distinct words: a row for the first texts, and one for the second.

    Attributes:
        total: Of the words' weights, in which a word that was never seen counts 1.
        matched: Of each weight times the likeness of the word's best match.
    """

    total: FloatArray
    matched: FloatArray

    @property
    def align(self) -> FloatArray:
        """The share of both texts together that is matched."""
        return _share(self.matched.sum(axis=0), self.total.sum(axis=0))

    @property
    def cover(self) -> FloatArray:
        """The share that is matched of whichever text the other covers better."""
        return np.asarray(_share(self.matched, self.total).max(axis=0))

    def or_else(self, whole: "Alignment") -> FloatArray:
        """`align` of some of the words; where a text has none of those, that of the whole."""
        return np.where(self.total.all(axis=0), self.align, whole.align)

    @property
    def rest(self) -> FloatArray:
        """1 / (1 + the weight that is left unmatched), however long the texts are."""
        return np.asarray(1 / (1 + (self.total - self.matched).sum(axis=0)))


class WordPairs:
    """Pairs of texts as bags of numbered words.

    Attributes:
        vocabulary: The distinct words of all the texts.
        weights: Their weights.
        bags: The places of each distinct text's words in the vocabulary.
        first: Where each pair's first text is among the bags.
        second: The same for its second.
    """

    def __init__(self, pairs: Pairs, rarity: Rarity) -> None:
        texts, self.first, self.second = distinct_texts(pairs)
        self.vocabulary, self.bags = numbered(texts)
        self.weights = rarity.shares(self.vocabulary)

    def align(self, likeness: Likeness, among: BoolArray | None = None) -> Alignment:
        """Align each pair. If `among` marks some of the vocabulary, only those words take part."""
        bags = self.bags if among is None else only_among(self.bags, among)
        total, matched = np.zeros((2, 2, len(self.first)))
        steps = (
            np.cumsum(bags.lengths[self.first] * bags.lengths[self.second]) // _WORD_PAIRS_A_STEP
        )
        for rows in np.split(np.arange(len(steps)), np.flatnonzero(np.diff(steps)) + 1):
            sides = bags.take(self.first[rows]), bags.take(self.second[rows])
            best = _best_matches(*sides, likeness, len(self.vocabulary))
            for side, (bag, likenesses) in enumerate(zip(sides, best, strict=True)):
                pair, weights = np.arange(len(rows)).repeat(bag.lengths), self.weights[bag.values]
                total[side, rows] = np.bincount(pair, weights, len(rows))
                matched[side, rows] = np.bincount(pair, weights * likenesses, len(rows))
        return Alignment(total, matched)


class IdfMeasure(Measure):
    """A measure that weighs words by their rarity among the distinct texts given to `fit`."""

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn how rare each word is."""
        self._rarity = Rarity.among(distinct_texts(composed(as_pairs(X)))[0])
        return super().fit(X, y)

    @property
    def _learned(self) -> Rarity:
        check_is_fitted(self, "_rarity", msg="an alignment learns from texts, so call fit first")
        return self._rarity

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = True
        return tags


def _share(part: FloatArray, whole: FloatArray) -> FloatArray:
    return np.asarray(part / np.where(whole > 0, whole, 1))


def only_among(bags: Ragged, among: BoolArray) -> Ragged:
    """The bags with only the words that are marked."""
    kept = among[bags.values]
    return Ragged(bags.values[kept], np.append(0, kept.cumsum())[bags.offsets])


def numbered(texts: Sequence[str]) -> tuple[list[str], Ragged]:
    """The distinct words, and the places of each text's among them. An empty text has one."""
    require_short(texts, "an alignment")
    bags = [analysed(text).counts or {"": 1} for text in texts]
    words = [*chain(*bags)]
    places = {word: place for place, word in enumerate(dict.fromkeys(words))}
    values = np.fromiter(map(places.__getitem__, words), np.int64, len(words))
    return [*places], Ragged(values, np.cumsum([0, *map(len, bags)]))


def _best_matches(
    left: Ragged, right: Ragged, likeness: Likeness, words: int
) -> tuple[FloatArray, FloatArray]:
    """For each word of each row, its greatest likeness to a word in the other side's row."""
    rivals = right.lengths.repeat(left.lengths)  # how many words each left word meets
    in_left = np.arange(len(rivals)).repeat(rivals)
    shifts = right.offsets[:-1].repeat(left.lengths) - (rivals.cumsum() - rivals)
    in_right = np.arange(len(in_left)) + shifts.repeat(rivals)
    meetings = left.values[in_left] * words + right.values[in_right]
    distinct, places = np.unique(meetings, return_inverse=True)
    a, b = np.divmod(distinct, words)
    likenesses = np.where(a == b, 1.0, likeness(a, b))[places]
    best = np.zeros(len(left.values)), np.zeros(len(right.values))
    np.maximum.at(best[0], in_left, likenesses)
    np.maximum.at(best[1], in_right, likenesses)
    return best
