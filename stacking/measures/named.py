"""Measures by name, joined into one transformer."""

import os
from collections.abc import Callable, Sequence
from itertools import groupby

from sklearn.base import clone
from sklearn.pipeline import FeatureUnion, make_union

from deap_ge.errors import InputError, require_choice

from .base import Measure
from .embeddings import MODELS, EmbeddingMeasure
from .functions import FunctionMeasure
from .lexical import LEXICAL_MEASURES, LexicalMeasures
from .wordnet import WORDNET_MEASURES, WordNetMeasures

AnyMeasure = str | Measure | Callable[[str, str], float | None]


def make_measures(
    measures: Sequence[AnyMeasure], wordnet: str | os.PathLike[str] | None = None
) -> FeatureUnion:
    """One transformer from pairs of texts to a data frame of these measures, in this order.

    Args:
        measures: Each is a built-in measure's name, a sentence-transformers model (a hub name or a
            folder, with a `/` in it), a function of two texts, or a `Measure`.
        wordnet: WordNet's folder, for each WordNet measure that names none of its own.
    """
    parts: list[Measure] = []
    for in_wordnet, run in groupby(measures, key=lambda measure: measure in WORDNET_MEASURES):
        if in_wordnet:  # one walk of the taxonomy gives all four
            parts.append(WordNetMeasures(tuple(map(str, run)), wordnet))
        else:
            parts += (_as_measure(measure, wordnet) for measure in run)
    names = [name for part in parts for name in part.names()]
    if not names or len(set(names)) < len(names):
        raise InputError(f"name one or more measures, each once, not {names}")
    union = make_union(*parts).set_params(verbose_feature_names_out=False)
    return union.set_output(transform="pandas")


def _as_measure(measure: AnyMeasure, wordnet: str | os.PathLike[str] | None) -> Measure:
    if isinstance(measure, WordNetMeasures) and wordnet and not measure.folder:
        measure = clone(measure).set_params(folder=wordnet)
    if isinstance(measure, Measure):
        return measure
    if callable(measure):
        return FunctionMeasure(measure)
    if measure in LEXICAL_MEASURES:
        return LexicalMeasures(measure)
    if "/" not in measure:
        require_choice("measure", measure, [*WORDNET_MEASURES, *LEXICAL_MEASURES, *MODELS])
    return EmbeddingMeasure(measure)
