"""Measures of the words and letters that two texts share."""

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.validation import check_is_fitted

from deap_ge.errors import InputError

from .base import Measure, Pairs, as_pairs, chosen, distinct_texts

LEXICAL_MEASURES = ("jaccard", "tfidf", "char3")

_WORD = r"\w+"


class LexicalMeasures(Measure):
    """Overlap of words and letters, whatever their case.

    Args:
        measures: Any of `jaccard` (shared words over all words), `tfidf` (cosine of words weighted
            by their rarity among the distinct texts given to `fit`) and `char3` (cosine of the
            counts of three characters in a row, within words).
    """

    def __init__(self, measures: str | Sequence[str] = LEXICAL_MEASURES) -> None:
        self.measures = measures

    def names(self) -> list[str]:
        return chosen(self.measures, LEXICAL_MEASURES)

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn how rare each word is, for `tfidf`."""
        if "tfidf" in self.names():
            texts, _, _ = distinct_texts(as_pairs(X))
            if not any(map(_words, texts)):
                raise InputError("tfidf needs words, and these texts have none")
            self.tfidf_ = TfidfVectorizer(token_pattern=_WORD).fit(texts)
        return super().fit(X, y)

    def scores(self, pairs: Pairs) -> ArrayLike:
        measures = {"jaccard": _jaccard, "tfidf": self._tfidf, "char3": _char3}
        return np.column_stack([measures[name](pairs) for name in self.names()])

    def _tfidf(self, pairs: Pairs) -> NDArray[np.float64]:
        check_is_fitted(self, "tfidf_", msg="tfidf learns from texts, so call fit first")
        texts, first, second = distinct_texts(pairs)
        return _cosines(self.tfidf_.transform(texts), first, second)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = "tfidf" in self.measures
        return tags


def _words(text: str) -> set[str]:
    return set(re.findall(_WORD, text.lower()))


def _jaccard(pairs: Pairs) -> NDArray[np.float64]:
    words = ((_words(first), _words(second)) for first, second in pairs)
    return np.array([len(a & b) / len(a | b) if a or b else np.nan for a, b in words])


def _char3(pairs: Pairs) -> NDArray[np.float64]:
    texts, first, second = distinct_texts(pairs)
    if not any(map(str.strip, texts)):
        return np.zeros(len(pairs))
    counter = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), use_idf=False)
    return _cosines(counter.fit_transform(texts), first, second)


def _cosines(unit_rows: Any, first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(unit_rows[first].multiply(unit_rows[second]).sum(axis=1)).ravel()
