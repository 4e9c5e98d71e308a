"""What `Rater` and `Matcher` share."""

import math
import os
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from deap_ge.errors import InputError
from deap_ge.estimators import Model
from deap_ge.kernels import FloatArray

from ..estimators.sums.shapes import rows_for_a_bend
from ..measures.base import Pairs, as_pairs, distinct_texts
from ..measures.database import Folder
from .file import fitted_from, write_fitted
from .fitted import Fitted
from .format import read_outline
from .scorer import Scorer, chosen_parts, fitted_parts, is_similarity, score_pairs, similarities
from .search import Index

MAX_SIZE = 60

_NEAR_THE_TOP = 0.95


class PairEstimator(BaseEstimator, ABC):  # type: ignore[misc]
    """An estimator from pairs of texts: measures, and a formula over their scores."""

    measures: Any
    wordnet: Folder

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the measures to the pairs, and then a formula to their scores.

        Args:
            X: Pairs of texts: a list of them, or a data frame with two columns.
            y: The rating or the label of each.
        """
        self.__dict__.pop("_fitted", None)  # a failed fit must not leave the last one's model
        pairs, stacker = as_pairs(X), self._stacker()
        if (answers := np.asarray(y)).shape != (len(pairs),):
            raise InputError(f"there are {len(pairs):,} pairs, but y has the shape {answers.shape}")
        answers = self._checked(answers)
        parts, choice = chosen_parts(self.measures, pairs, self.wordnet)
        parts = fitted_parts(parts, pairs, answers)
        scores = score_pairs(parts, pairs)
        numbers, classes = self._numbers(answers, similarities(parts, scores, pairs))
        scorer = Scorer.learned(parts, scores, numbers)
        table = pd.DataFrame(scorer.filled(scores), columns=scorer.names)
        model = stacker.fit(
            table, target := pd.Series(numbers, name=getattr(y, "name", None))
        ).model_
        if (anchors := _anchors(scorer, pairs, model, table)) is not None:
            tops = pd.Series([numbers.max()] * len(anchors), name=target.name)
            model = stacker.fit(pd.concat([table, anchors]), pd.concat([target, tops])).model_
        if classes:
            model = replace(model, classes=classes).rounded_on(table)
        names = list(getattr(X, "columns", [None]))
        texts = names if all(isinstance(name, str) for name in names) else None
        self._fitted = Fitted.of(scorer, model, table.to_numpy(), choice, texts)
        return self

    @property
    def model_(self) -> Model:
        """The formula over the measures' scores, which exports itself as source code."""
        return self._learned.model

    @property
    def formula_(self) -> str:
        """The formula, in the measures' names."""
        return self.model_.formula

    @property
    def size_(self) -> int:
        """The formula's operators, variables and constants."""
        return self.model_.size

    @property
    def measures_(self) -> list[str]:
        """The names of all the measures that the formula was offered."""
        return list(self.model_.columns)

    @property
    def choice_(self) -> str:
        """Why `"auto"` chose its measures, and which it left out; empty if it was not asked."""
        return self._learned.choice

    def transform(self, X: ArrayLike) -> pd.DataFrame:
        """The scores that the formula reads, with the missing ones filled in."""
        table, read = self._learned.table(as_pairs(X)), self.model_.program.inputs
        return pd.DataFrame(table, _index(X), self.measures_).iloc[:, read]

    def explain(self, X: ArrayLike) -> pd.DataFrame:
        """Each term's part in each pair's rating, or in its log-odds. A row sums to that.

        `average` is the formula's mean on the training pairs, and a term's column is how far it
        takes this pair from there. `limits` is what keeping within the scale adds.
        """
        parts = self._learned.explained(as_pairs(X))
        return parts if (index := _index(X)) is None else parts.set_axis(index)

    def index(self, texts: Any) -> Index:
        """Prepare texts once, for any number of searches among them."""
        return Index(self._learned, texts)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as JSON. If that fails, a file that was there is left whole."""
        write_fitted(path, self._learned)

    @classmethod
    def load(cls, path: str | os.PathLike[str], measures: Any = (), wordnet: Folder = None) -> Self:
        """Read a saved one. Nothing in the file is run, and all of it is checked.

        Args:
            path: The file.
            measures: Your own functions and `Measure`s, which a file only names. A model or a file
                of vectors that is given here takes the place of the one of its name.
            wordnet: WordNet's folder, if it is not in the usual place.
        """
        if (fitted := fitted_from(path, read_outline(path), measures, wordnet)) is None:
            raise InputError(
                f"{path} holds a formula without its measures; deap_ge.Model.load reads it"
            )
        return cls._holding(fitted, path)

    @classmethod
    def _holding(cls, fitted: Fitted, path: object) -> Self:
        kind = "Matcher" if fitted.model.classes else "Rater"
        if kind not in (base.__name__ for base in cls.__mro__):
            raise InputError(f"{path} holds a {kind}; {kind}.load reads it")
        loaded = cls(measures=list(fitted.scorer.parts))
        loaded._fitted = fitted
        return loaded

    @property
    def _learned(self) -> Fitted:
        check_is_fitted(self)
        return self._fitted

    def _scores(self, X: ArrayLike) -> FloatArray:
        fitted = self._learned
        return fitted.scores(as_pairs(X)) if len(X) else np.empty(0)  # type: ignore[arg-type]

    @abstractmethod
    def _stacker(self) -> Any:
        """What fits the formula. Bad settings are refused here, before any pair is scored."""

    @abstractmethod
    def _checked(self, y: NDArray[Any]) -> NDArray[Any]:
        """The ratings or labels, if they can be learned."""

    @abstractmethod
    def _numbers(self, y: NDArray[Any], alike: FloatArray) -> tuple[FloatArray, list[Any]]:
        """Numbers that rise as the texts grow alike, and any labels that 0 and 1 stand for."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags


def _anchors(
    scorer: Scorer, pairs: Pairs, model: Model, table: pd.DataFrame
) -> pd.DataFrame | None:
    """The scores of some texts against themselves, if the formula rates such pairs too low.

    Training pairs are seldom nearly the same, so a formula can fall again beyond them.
    """
    if not all(map(is_similarity, scorer.parts)):
        return None
    texts = sorted(distinct_texts(pairs)[0])
    some = texts[:: math.ceil(len(texts) / rows_for_a_bend(len(pairs)))]
    scores = scorer.filled(score_pairs(scorer.parts, [(text, text) for text in some]))
    if np.median(model.scores(scores)) >= np.quantile(model.scores(table), _NEAR_THE_TOP):
        return None
    return pd.DataFrame(scores, columns=scorer.names)


def _index(X: Any) -> Any:
    return X.index if isinstance(X, pd.DataFrame) else None
