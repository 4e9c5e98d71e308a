"""Search: the texts that a model rates highest against a query."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import expit

from deap_ge.errors import InputError, require_at_least
from deap_ge.kernels import FloatArray, IntArray

from ..measures.base import Family
from ..measures.lexical import LexicalMeasures
from .fitted import Fitted, canonical
from .scorer import score_pairs


class Index:
    """Texts that are ready to be searched. `Rater.index` and `Matcher.index` make one.

    Most measures score a query against all the texts at once. The costly ones are first taken to
    have their usual values, and are then computed for a shortlist.

    Attributes:
        texts: The texts, as they were given.
    """

    def __init__(self, fitted: Fitted, texts: Iterable[str]) -> None:
        if isinstance(texts, str | pd.DataFrame) or not isinstance(texts, Iterable):
            raise InputError(f"index takes a list of texts, not a {type(texts).__name__}")
        self.texts = list(texts)
        if not self.texts:
            raise InputError("there are no texts to index")
        for place, text in enumerate(self.texts):
            if not isinstance(text, str):
                raise InputError(f"text {place} (from 0) is {text!r:.40}, which is not a text")
        self._fitted = fitted
        self._labels = (
            texts.index if isinstance(texts, pd.Series) else pd.RangeIndex(len(self.texts))
        )
        self._places: dict[str, list[int]] = {}
        for place, text in enumerate(self.texts):
            self._places.setdefault(canonical(text), []).append(place)
        parts = fitted.scorer.parts
        self._quick = [*filter(None, (part._against(self.texts) for part in parts))]
        quick = {name for against in self._quick for name in against(self.texts[0])}
        self._costly = fitted.scorer.only(set(fitted.scorer.names) - quick)
        built_in = [part for part in self._costly.parts if isinstance(part, Family)]
        score_pairs(built_in, [(text, "") for text in self.texts])  # they keep what they work out
        # What a cross-encoder or a function will say cannot be guessed, so `char3` picks some.
        is_blind = not quick or len(built_in) < len(self._costly.parts)
        self._spelling = LexicalMeasures("char3")._against(self.texts) if is_blind else None

    def __len__(self) -> int:
        return len(self.texts)

    def search(self, query: str, k: int = 10, shortlist: int | None = None) -> pd.DataFrame:
        """The k best texts from the best down, as `text` and `score`, indexed by their places.

        A rater's scores are not kept within the scale, so that close matches do not tie. A
        matcher's are chances. The query itself, if it is among the texts, comes first.

        Args:
            query: The text to look for.
            k: How many to give, if there are that many.
            shortlist: How many texts the costly measures score. With `len(index)` the search is
                exact. By default it is 10 + 3k, or 100 + 10k for a cross-encoder or a function.
        """
        if not isinstance(query, str):
            raise InputError(f"the query must be a text, not {query!r:.40}")
        require_at_least("k", k, 1)
        if shortlist is None:
            shortlist = 100 + 10 * k if self._spelling else 10 + 3 * k
        require_at_least("shortlist", shortlist, k)
        fitted, table = self._fitted, self._rough_table(query)
        same = np.array(self._places.get(canonical(query), []), int)
        rows = np.union1d(self._shortlist(query, fitted.unclipped.scores(table), shortlist), same)
        table, costly = table[rows], self._costly
        exact = costly.filled(score_pairs(costly.parts, [(query, self.texts[row]) for row in rows]))
        table[:, fitted.places(costly.names)] = exact
        scores = fitted.unclipped.scores(table)
        is_same = np.isin(rows, same)
        scores[is_same] = max(self._fitted.top, scores.max())
        order = np.lexsort((-scores, ~is_same))[:k]
        scores = expit(scores[order]) if self._fitted.model.classes else scores[order]
        found = {"text": [self.texts[row] for row in rows[order]], "score": scores}
        return pd.DataFrame(found, self._labels[rows[order]])

    def _rough_table(self, query: str) -> FloatArray:
        """The model's columns for the query and every text, with fills for the costly measures."""
        fills = self._fitted.scorer.fills
        found = {name: column for quick in self._quick for name, column in quick(query).items()}
        table = np.zeros((len(self), len(self._fitted.model.columns)), order="F")
        for name, place in zip(fills, self._fitted.places(fills), strict=True):
            column = table[:, place]
            column[:] = found.get(name, fills[name])
            column[np.isnan(column)] = fills[name]
        return table

    def _shortlist(self, query: str, rough: FloatArray, count: int) -> IntArray:
        if not self._spelling:
            return _best(rough, count)
        alike = self._spelling(query)["char3"].astype(float)
        if np.ptp(rough):
            alike[_best(rough, count // 2)] = np.inf
        return _best(alike, count)


def _best(values: FloatArray, count: int) -> IntArray:
    return (
        np.arange(len(values)) if count >= len(values) else np.argpartition(-values, count)[:count]
    )
