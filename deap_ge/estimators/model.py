"""A fitted formula, which predicts, prints, exports and saves itself."""

import html
import math
import numbers
import os
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError, require_choice
from ..files import read_json, write_json
from ..kernels import FloatArray, IntArray
from ..programs import LANGUAGES, Builder, Columns, Program
from ..programs.export.formula import formula
from ..programs.export.latex import to_latex
from ..programs.export.predictor import Label, Predictor
from ..programs.reading.reader import Functions
from .categories import Categories, labels_of, sources
from .digits import digits_for, digits_for_any_rows
from .model_file import MAX_BYTES, model_content, model_fields

_LARGEST = sys.float_info.max


@dataclass(frozen=True)
class Model:
    """A program, with all else that it takes to predict.

    A score is `slope × output + intercept`, or `fallback` if that is not finite, kept within
    `clip`. A regressor predicts its score. A classifier with one output predicts its second class
    where the score is above `threshold`. With an output for each class, the first greatest score
    wins, and NaN counts as −∞.

    Attributes:
        program: The formula as it was evolved.
        columns: The names of its inputs, in order.
        slope: What each output is multiplied by.
        intercept: What is then added.
        clip: The least and the greatest score, if there are limits.
        fallback: The score of a row on which the formula is infinite or NaN, such as the mean of
            the training targets. With None, such a score stays as it is.
        classes: A classifier's labels: texts, numbers or truth values.
        threshold: The score that parts two classes.
        target: The name of what it predicts.
        categories: The labels of each column that holds categories. In its place, `columns` has
            one such as `colour=red` for each label, which is 1 on the rows with that label.
    """

    program: Program
    columns: Sequence[str]
    slope: float = 1.0
    intercept: float = 0.0
    clip: tuple[float, float] | None = None
    fallback: float | None = None
    classes: Sequence[Label] | None = None
    threshold: float = 0.0
    target: str | None = None
    categories: Categories | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        plain = {
            "columns": _columns(self.columns, self.program),
            "slope": _number("slope", self.slope),
            "intercept": _number("intercept", self.intercept),
            "clip": None if self.clip is None else _bounds(self.clip),
            "fallback": None if self.fallback is None else _number("fallback", self.fallback),
            "classes": _classes(self.classes, self.program.outputs),
            "threshold": _number("threshold", self.threshold),
        }
        plain["categories"] = _categories(self.categories, plain["columns"])
        if not isinstance(self.target, str | None):
            raise InputError(f"target must be a name, not {self.target!r}")
        for name, value in plain.items():
            object.__setattr__(self, name, value)

    @property
    def formula(self) -> str:
        """The scaled formula, with every digit. `str(model)` drops those that it can."""
        return formula(self._scaled, self.columns, None, wholes=True)

    @property
    def size(self) -> int:
        """The operators, variables and constants of the scaled formula."""
        return self._scaled.size

    def scores(self, X: ArrayLike) -> FloatArray:
        """The score of each row; with several outputs, a column for each.

        Args:
            X: A data frame, whose columns are found by name, or an array with all the model's
                columns in order. Those that the formula reads must hold finite numbers.
        """
        scores = self._scaled(self._inputs(X))
        if self.fallback is not None:
            scores = np.where(np.isfinite(scores), scores, self.fallback)
        return np.clip(scores, *self.clip) if self.clip else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """A number or a class for each row of X, which is as `scores` takes it."""
        scores = self.scores(X)
        if not self.classes:
            return scores
        if scores.ndim == 1:
            return np.array(self.classes).take(scores > self.threshold)
        winners: IntArray = np.where(np.isnan(scores), -np.inf, scores).argmax(axis=1)
        return np.array(self.classes)[winners]

    def rounded_on(self, X: ArrayLike) -> Self:
        """An equal model that prints just the digits which its scores on these rows need.

        Without rows to go by, as after `load`, a formula with a sum or a function prints them all.
        """
        model = replace(self)
        threshold = self.threshold if self.classes else 0.0
        vars(model)["_digits"] = digits_for(self._scaled, self._inputs(X), threshold)
        return model

    def export(self, language: str = "python") -> str:
        """Source that computes what `predict` does: python, c, java, latex or sympy."""
        require_choice("language", language, LANGUAGES)
        return LANGUAGES[language](self._predictor)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as JSON. If that fails, a file that was there is left whole."""
        write_json(path, self.to_dict(), MAX_BYTES)

    def to_dict(self) -> dict[str, Any]:
        """What `save` writes, for a file of your own to hold."""
        return model_content({each.name: getattr(self, each.name) for each in fields(self)})

    @classmethod
    def from_dict(cls, content: Any, functions: Functions | None = None) -> Self:
        """The model that gave this to `to_dict`. It is checked as `load` checks a file."""
        return cls(**model_fields(content, [each.name for each in fields(cls)], functions))

    @classmethod
    def load(cls, path: str | os.PathLike[str], functions: Functions | None = None) -> Self:
        """Read a saved model. Nothing in the file is run, and all of it is checked.

        Args:
            path: The file.
            functions: The `functions=` that it was fitted with. Only your own Python functions
                are needed, since the file holds just their names.
        """
        try:
            return cls.from_dict(read_json(path, MAX_BYTES), functions)
        except InputError as error:
            raise InputError(f"cannot load the model {path}: {error}") from None

    def __str__(self) -> str:
        return self._scaled.formula(self.columns, self._digits)

    def _repr_latex_(self) -> str:
        return f"$${to_latex(self._predictor, self._digits)}$$"

    def _repr_html_(self) -> str:
        facts = {
            "predicts": self.target,
            "formula": str(self),
            "size": self.size,
            "where not finite": None if self.fallback is None else self._shown(self.fallback),
            "kept within": self.clip and " to ".join(map(self._shown, self.clip)),
            "classes": self.classes and ", ".join(map(str, self.classes)),
        }
        cell = '<td style="text-align: left"><code>{}</code></td>'
        rows = (
            f"<tr><th>{name}</th>{cell.format(html.escape(str(value)))}</tr>"
            for name, value in facts.items()
            if value is not None
        )
        return f"<table>{''.join(rows)}</table>"

    def _shown(self, number: float) -> str:
        return repr(number) if self._digits is None else f"{number:.{self._digits}g}"

    @cached_property
    def _digits(self) -> int | None:
        return digits_for_any_rows(self._scaled)

    @cached_property
    def _scaled(self) -> Program:
        builder = Builder()
        outputs = builder.include(self.program)
        if self.slope != 1:
            outputs = [builder.apply("*", builder.constant(self.slope), y) for y in outputs]
        if self.intercept != 0:
            sign, amount = "+" if self.intercept > 0 else "-", abs(self.intercept)
            outputs = [builder.apply(sign, y, builder.constant(amount)) for y in outputs]
        return builder.build(*outputs)

    @property
    def _predictor(self) -> Predictor:
        return Predictor(
            self._scaled, self.columns, self.fallback, self.clip, self.classes, self.threshold
        )

    def _inputs(self, X: Any) -> Columns:
        if any(isinstance(name, str) for name in getattr(X, "columns", [])):
            X = self._by_name(X)
        inputs = Columns(X)
        if inputs.width != len(self.columns):
            raise InputError(f"the model has {len(self.columns)} columns, but X has {inputs.width}")
        for i in self.program.inputs:
            if len(bad := np.flatnonzero(~np.isfinite(inputs.values[i]))):
                where = f"row {bad[0] + 1} of column {self.columns[i]!r}"
                raise InputError(f"{where} is {inputs.values[i, bad[0]]}, not a finite number")
        return inputs

    def _by_name(self, frame: Any) -> FloatArray:
        table = np.zeros((len(frame), len(self.columns)), order="F")
        indicators, labels = sources(self.categories), dict[str, Any]()
        for i in self.program.inputs:
            name, label = indicators.get(self.columns[i], (self.columns[i], None))
            if (count := list(frame.columns).count(name)) != 1:
                raise InputError(f"the model needs one column named {name!r}, but X has {count}")
            if self.categories and label is not None and name not in labels:
                labels[name] = labels_of(name, frame[name], self.categories[name])
            try:
                table[:, i] = frame[name] if label is None else labels[name] == label
            except (TypeError, ValueError) as error:
                raise InputError(f"column {name!r} must hold numbers: {error}") from None
        return table


def _number(what: str, value: Any) -> float:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number or not -_LARGEST <= value <= _LARGEST:
        raise InputError(f"{what} must be a finite number, not {value!r}")
    return float(value)


def _items(what: str, values: Any) -> tuple[Any, ...]:
    if isinstance(values, str | dict) or not hasattr(values, "__len__"):
        raise InputError(f"{what} must be a list, not {values!r}")
    return tuple(value.item() if isinstance(value, np.generic) else value for value in values)


def _bounds(clip: Any) -> tuple[float, ...]:
    bounds = tuple(_number("a bound of clip", bound) for bound in _items("clip", clip))
    if len(bounds) != 2 or bounds[0] > bounds[1]:
        raise InputError(f"clip must be a least and a greatest value, not {clip!r}")
    return bounds


def _columns(columns: Any, program: Program) -> tuple[str, ...]:
    names = _items("columns", columns)
    if not names or not all(isinstance(name, str) for name in names):
        raise InputError("columns must be one or more names")
    if (last := max(program.inputs, default=0)) >= len(names):
        raise InputError(f"the formula reads x{last}, but there are {len(names)} columns")
    _require_distinct("column", names)
    return names


def _categories(categories: Any, columns: Any) -> Categories | None:
    if categories is None:
        return None
    if not isinstance(categories, Mapping):
        raise InputError(f"categories must map columns to their labels, not {categories!r}")
    plain = {name: _items("the labels of a column", labels) for name, labels in categories.items()}
    for name, (_, label) in sources(plain).items():
        if name not in columns or not isinstance(label, str):
            raise InputError(f"categories needs a column {name!r}, and a text as its label")
    return plain or None


def _classes(classes: Any, outputs: int) -> tuple[Label, ...] | None:
    if classes is None and outputs == 1:
        return None
    labels = () if classes is None else _items("classes", classes)
    if len(labels) != max(outputs, 2):
        needed = max(outputs, 2)
        raise InputError(
            f"with {outputs} outputs, there must be {needed} classes, not {len(labels)}"
        )
    for label in labels:
        if not isinstance(label, Label) or (isinstance(label, float) and not math.isfinite(label)):
            raise InputError(f"a class must be a text, a number or a truth value, not {label!r}")
    if len({isinstance(label, str) for label in labels}) > 1:
        raise InputError("classes must be all texts or all numbers")
    _require_distinct("class", labels)
    return labels


def _require_distinct(what: str, items: Sequence[Any]) -> None:
    item, count = Counter(items).most_common(1)[0]
    if count > 1:
        raise InputError(f"the {what} {item!r} appears {count} times")
