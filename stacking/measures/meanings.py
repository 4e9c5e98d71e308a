"""Measures of two English sentences, through what WordNet says of their words."""

import functools
from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from deap_ge.kernels import BoolArray, FloatArray, Ragged

from .alignment import Alignment, IdfMeasure, Likeness, WordPairs, numbered, only_among
from .base import Against, Family, Pairs
from .database import Folder
from .english import FUNCTION_WORDS
from .glosses import glosses_of
from .lexicon import Lexicon, load_lexicon
from .postings import Bags, Postings
from .senses import Word, are_antonyms, word_in
from .sentences import SPELLING_MEASURES, Spellings, by_spelling
from .text import Rarity, analysed
from .vectors import dots, root, scaled_rows
from .word_index import WordIndex

_ALIGNMENTS = tuple(f"wordnet_{name}" for name in SPELLING_MEASURES)
_PARTS_OF_SPEECH = ("nouns", "verbs")
MEANING_MEASURES = (*_ALIGNMENTS, *_PARTS_OF_SPEECH, "topic", "no_antonyms")

lemma_in = functools.lru_cache(maxsize=2**16)(Lexicon.lemma)


class MeaningMeasures(Family, IdfMeasure):
    """Alignment of words through WordNet, the topic of their glosses, and antonyms."""

    _offered = MEANING_MEASURES

    def __init__(
        self, measures: str | Sequence[str] = MEANING_MEASURES, folder: Folder = None
    ) -> None:
        self.measures = measures
        self.folder = folder

    def scores(self, pairs: Pairs) -> ArrayLike:
        meanings = _OfPairs(load_lexicon(self.folder), pairs, self._learned)
        return np.column_stack([meanings.column(name) for name in self.names()])

    def _against(self, texts: list[str]) -> Against:
        return _OfIndex(load_lexicon(self.folder), texts, self._learned, self.names())


class _Entries:
    """What WordNet knows of some words. It is not asked about function words and numbers."""

    def __init__(self, lexicon: Lexicon, words: list[str]) -> None:
        self._lexicon = lexicon
        self._content = ["" if word in FUNCTION_WORDS or word.isdigit() else word for word in words]
        self.glosses = glosses_of(lexicon).overlaps(self._content)
        self.lemmas = [lemma_in(lexicon, word)[0] for word in words]

    def among(self, name: str) -> BoolArray:
        """Which are mostly used as `nouns`, or as `verbs`."""
        return np.array([lemma_in(self._lexicon, word)[1] == name[0] for word in self._content])

    def topics(self, bags: Ragged, weights: FloatArray) -> csr_array:
        """Each bag of them, as the weighted sum of their gloss vectors."""
        places = bags.values.astype(np.int32), bags.offsets.astype(np.int32)
        texts = csr_array(
            (weights[bags.values].astype(np.float32), *places), (len(bags), len(weights))
        )
        return scaled_rows(texts @ self.glosses)


class _OfPairs:
    """The columns for some pairs, each worked out if it is asked for."""

    def __init__(self, lexicon: Lexicon, pairs: Pairs, rarity: Rarity) -> None:
        self._lexicon, self._pairs, self._rarity = lexicon, pairs, rarity

    def column(self, name: str) -> ArrayLike:
        if name == "no_antonyms":
            return [not _have_antonyms(self._lexicon, a, b) for a, b in self._pairs]
        words, entries = self._words, self._entries
        if name == "topic":
            topics = entries.topics(words.bags, words.weights)
            return root(dots(topics, words.first, words.second))
        if name in _PARTS_OF_SPEECH:
            return words.align(self._likeness, entries.among(name)).or_else(self._alignment)
        return np.asarray(getattr(self._alignment, name.removeprefix("wordnet_")))

    @cached_property
    def _words(self) -> WordPairs:
        return WordPairs(self._pairs, self._rarity)

    @cached_property
    def _entries(self) -> _Entries:
        return _Entries(self._lexicon, self._words.vocabulary)

    @cached_property
    def _alignment(self) -> Alignment:
        return self._words.align(self._likeness)

    @cached_property
    def _likeness(self) -> Likeness:
        glosses, spelling = self._entries.glosses, by_spelling(self._words.vocabulary)
        lemmas = pd.factorize(np.array(self._entries.lemmas, object))[0]
        return lambda a, b: _likeness(dots(glosses, a, b), spelling(a, b), lemmas[a] == lemmas[b])


class _OfIndex:
    """The same columns for one query and many texts, but for `no_antonyms`."""

    def __init__(
        self, lexicon: Lexicon, texts: list[str], rarity: Rarity, names: list[str]
    ) -> None:
        self._lexicon, self._rarity, self._names = lexicon, rarity, names
        self._index = index = WordIndex(texts, rarity)
        entries = _Entries(lexicon, index.vocabulary)
        self._glosses, self._spellings = Postings(entries.glosses), Spellings(index.vocabulary)
        self._lemmas = Bags([{lemma: 1} for lemma in entries.lemmas])
        self._bags = {
            name: only_among(index.bags, entries.among(name)) for name in _PARTS_OF_SPEECH
        }
        self._topics = (
            Postings(entries.topics(index.bags, index.weights)) if "topic" in names else None
        )

    def __call__(self, query: str) -> dict[str, FloatArray]:
        words, bag = numbered([query])
        entries = _Entries(self._lexicon, words)
        likeness = _likeness(
            self._glosses.products(entries.glosses),
            self._spellings.likeness(words),
            self._lemmas.dots([{lemma: 1} for lemma in entries.lemmas]),
        )
        whole, columns = self._index.align(words, likeness), {}
        for name in self._names:
            if name in _PARTS_OF_SPEECH:
                some = entries.among(name)
                part = self._index.align([*compress(words, some)], likeness[some], self._bags[name])
                columns[name] = part.or_else(whole)
            elif name in _ALIGNMENTS:
                columns[name] = getattr(whole, name.removeprefix("wordnet_"))
        if self._topics:
            topic = entries.topics(bag, self._rarity.shares(words))
            columns["topic"] = root(self._topics.products(topic)[0])
        return columns


def _likeness(gloss_cosines: Any, spelling: Any, same_lemma: Any) -> Any:
    return np.maximum(np.maximum(root(gloss_cosines), spelling), same_lemma)


def _have_antonyms(lexicon: Lexicon, first: str, second: str) -> bool:
    """Whether a word that only one text has is an antonym of a word that only the other has."""
    a, b = opposable(lexicon, first), opposable(lexicon, second)
    return any(are_antonyms(a[x], b[y]) for x in a.keys() - b for y in b.keys() - a)


@functools.lru_cache(maxsize=2**15)
def opposable(lexicon: Lexicon, text: str) -> dict[str, Word]:
    """The text's content words that have antonyms."""
    entries = {word: word_in(lexicon, word) for word in analysed(text).content}
    return {word: entry for word, entry in entries.items() if entry.antonyms}
