"""Measures that match two sentences word by word: by spelling, or by a model's vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from deap_ge.kernels import FloatArray

from .alignment import IdfMeasure, Likeness, WordPairs, numbered
from .base import Against, Family, Pairs
from .embeddings import EmbeddingMeasure
from .postings import Bags, Postings, Products
from .text import analysed
from .vectors import dots, from_bags
from .word_index import WordIndex
from .word_vectors import WordVectors

SPELLING_MEASURES = ("align", "cover", "rest")

_LEAST_SPELLING = 0.405  # unrelated words often share two trigrams in five, and seldom more
_UNRELATED_COSINE = 0.3


class SpellingMeasures(Family, IdfMeasure):
    """Alignment of words that are spelt alike, in any language."""

    _offered = SPELLING_MEASURES

    def __init__(self, measures: str | Sequence[str] = SPELLING_MEASURES) -> None:
        self.measures = measures

    def scores(self, pairs: Pairs) -> ArrayLike:
        words = WordPairs(pairs, self._learned)
        alignment = words.align(by_spelling(words.vocabulary))
        return np.column_stack([getattr(alignment, name) for name in self.names()])

    def _against(self, texts: list[str]) -> Against:
        index = WordIndex(texts, self._learned)
        spellings = Spellings(index.vocabulary)

        def columns(query: str) -> dict[str, FloatArray]:
            words = numbered([query])[0]
            alignment = index.align(words, spellings.likeness(words))
            return {name: getattr(alignment, name) for name in self.names()}

        return columns


class ModelAlignment(IdfMeasure):
    """Alignment of words by the cosine of a model's vectors for them."""

    def __init__(self, model: EmbeddingMeasure | WordVectors) -> None:
        self.model = model

    def names(self) -> list[str]:
        return [f"{self.model.names()[0]}_align"]

    def scores(self, pairs: Pairs) -> ArrayLike:
        words = WordPairs(pairs, self._learned)
        vectors = self.model._embedded(words.vocabulary, "words")
        return words.align(lambda a, b: _model_likeness(dots(vectors, a, b))).align

    def _is_symmetric(self) -> bool:
        return True

    def _against(self, texts: list[str]) -> Against:
        index = WordIndex(texts, self._learned)
        stored = Postings(self.model._embedded(index.vocabulary, "words"))

        def columns(query: str) -> dict[str, FloatArray]:
            words = numbered([query])[0]
            cosines = stored.products(self.model._embedded(words, "words"))
            return {self.names()[0]: index.align(words, _model_likeness(cosines)).align}

        return columns


class Spellings:
    """The trigrams of an index's words."""

    def __init__(self, vocabulary: list[str]) -> None:
        self._stored = Bags(_trigrams(vocabulary))

    def likeness(self, words: list[str]) -> Products:
        """A row for each of these words, and a column for each of the index's."""
        return np.asarray(_spelling_likeness(self._stored.dots(_trigrams(words))))


def by_spelling(vocabulary: list[str]) -> Likeness:
    trigrams = from_bags(_trigrams(vocabulary), {})
    return lambda a, b: _spelling_likeness(dots(trigrams, a, b))


def _trigrams(words: list[str]) -> list[dict[str, float]]:
    return [analysed(word).trigrams for word in words]


def _spelling_likeness(cosines: Any) -> Any:
    return np.minimum(cosines, 1) * (cosines > _LEAST_SPELLING)


def _model_likeness(cosines: Any) -> Any:
    return ((cosines - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE)).clip(0, 1)
