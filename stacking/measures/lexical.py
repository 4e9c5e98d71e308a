"""Measures of the words and letters that two texts share."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from deap_ge.errors import InputError

from .base import Measure, Pairs, as_pairs, chosen, composed, distinct_texts
from .words import folded, words

LEXICAL_MEASURES = ("jaccard", "tfidf", "char3")


class LexicalMeasures(Measure):
    """Overlap of words and letters in any script, whatever their case and Unicode form.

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
            texts = distinct_texts(composed(as_pairs(X)))[0]
            if not any(map(words, texts)):
                raise InputError("tfidf needs words, and these texts have none")
            # Words are handed over as text, so that a pickle holds no function of this package.
            spaced = [" ".join(words(text)) for text in texts]
            self.tfidf_ = TfidfVectorizer(token_pattern=r"\S+", lowercase=False).fit(spaced)
        return super().fit(X, y)

    def scores(self, pairs: Pairs) -> ArrayLike:
        measures = {"jaccard": _jaccard, "tfidf": self._tfidf, "char3": _char3}
        return np.column_stack([measures[name](pairs) for name in self.names()])

    def _tfidf(self, pairs: Pairs) -> NDArray[np.float64]:
        check_is_fitted(self, "tfidf_", msg="tfidf learns from texts, so call fit first")
        texts, first, second = distinct_texts(pairs)
        if not any(map(_terms, texts)):
            return np.zeros(len(pairs))
        counter = CountVectorizer(analyzer=_terms)
        counts = counter.fit_transform(texts)
        places, idf = self.tfidf_.vocabulary_, self.tfidf_.idf_
        unseen = idf.max() + math.log(2)  # smoothed, a word in no text is twice as rare as in one
        terms = counter.get_feature_names_out()
        weights = [idf[places[term]] if term in places else unseen for term in terms]
        return _cosines(normalize(counts.multiply(weights).tocsr()), first, second)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = "tfidf" in self.measures
        return tags


def _terms(text: str) -> list[str]:
    """A text with no words, such as an emoji, is still like itself."""
    return words(text) or folded(text).split()


def _jaccard(pairs: Pairs) -> NDArray[np.float64]:
    texts, first, second = distinct_texts(pairs)
    sets = [set(words(text)) for text in texts]
    both = ((sets[a], sets[b]) for a, b in zip(first, second, strict=True))
    return np.array([len(a & b) / len(a | b) if a or b else np.nan for a, b in both])


def _char3(pairs: Pairs) -> NDArray[np.float64]:
    texts, first, second = distinct_texts(pairs)
    texts = list(map(folded, texts))
    if not any(map(str.strip, texts)):
        return np.zeros(len(pairs))
    counter = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), use_idf=False)
    return _cosines(counter.fit_transform(texts), first, second)


def _cosines(unit_rows: Any, first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(unit_rows[first].multiply(unit_rows[second]).sum(axis=1)).ravel()
