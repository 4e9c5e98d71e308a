"""What `"auto"` stands for: the measures that need no model, and suit the texts."""

import warnings
from typing import NamedTuple

import numpy as np

from .base import Pairs, distinct_texts
from .database import Folder
from .english import FUNCTION_WORDS
from .lexical import LEXICAL_MEASURES
from .lexicon import has_lexicon, load_lexicon
from .meanings import MEANING_MEASURES
from .senses import SENSE_MEASURES
from .sentences import SPELLING_MEASURES
from .surface import SURFACE_MEASURES
from .text import analysed
from .wordnet import WORDNET_MEASURES

_SAMPLE = 2_000
_WORDS_IN_A_TERM = 3
_LENGTH_QUANTILE = 0.9
_LEAST_ENGLISH = 0.5  # the share of the distinct words that WordNet must know


class Choice(NamedTuple):
    """The measures' names, and a sentence that says why these."""

    names: list[str]
    reason: str


def choose_measures(pairs: Pairs, wordnet: Folder) -> Choice:
    """Measures for words, for sentences and names, or for short terms, which get both kinds."""
    distinct = sorted(distinct_texts(pairs)[0])
    texts = [analysed(text) for text in distinct[:: 1 + len(distinct) // _SAMPLE]]
    longest = np.quantile([len(text.terms) for text in texts], _LENGTH_QUANTILE)
    of_words = [*SENSE_MEASURES, *WORDNET_MEASURES]
    of_sentences = [*LEXICAL_MEASURES, *SPELLING_MEASURES, *SURFACE_MEASURES]
    if longest <= 1:
        kind, plain, english = "words", ["char3", "edit"], of_words
    elif longest <= _WORDS_IN_A_TERM:
        kind, plain, english = "short terms", of_sentences, [*of_words, *MEANING_MEASURES]
    else:
        kind, plain, english = "sentences or names", of_sentences, [*MEANING_MEASURES]
    if not any(text.words for text in texts):
        plain = [name for name in plain if name not in ("jaccard", "tfidf")]

    left_out = f"auto left out {', '.join(english)}"
    if wordnet is None and not has_lexicon(None):
        why = f"{left_out} for want of WordNet; install Debian's wordnet-base, or set WNSEARCHDIR"
        warnings.warn(why, stacklevel=4)
        return Choice(plain, f"The texts are {kind}; {why}.")
    lexicon = load_lexicon(wordnet)
    words = {word for text in texts for word in text.words if word.isalpha()} - FUNCTION_WORDS
    known = sum(bool(lexicon.nearest_senses(word)) for word in words) / max(1, len(words))
    if known < _LEAST_ENGLISH:
        why = f"{left_out}, as WordNet knows only {known:.0%} of their words"
        return Choice(plain, f"The texts are {kind}; {why}.")
    return Choice(
        english + plain, f"The texts are {kind}, and WordNet knows {known:.0%} of their words."
    )
