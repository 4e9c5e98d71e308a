"""The JSON file that holds a rater or a matcher."""

import os
import sys
from collections.abc import Collection, Sequence
from typing import Any

from deap_ge.errors import InputError
from deap_ge.estimators import Model
from deap_ge.files import write_json

from ..measures.alignment import IdfMeasure
from ..measures.base import Measure, Pairs
from ..measures.database import Folder
from ..measures.embeddings import MODELS, EmbeddingMeasure
from ..measures.lexical import LexicalMeasures
from ..measures.named import FAMILY_OF, USING_WORDNET, as_list, measures_named, names_of
from ..measures.sentences import ModelAlignment
from ..measures.text import Rarity
from ..measures.word_vectors import WordVectors
from .fitted import Fitted
from .format import FIELDS, FORMAT, MAX_BYTES, VERSION, Outline, loading
from .parts import weighted_terms
from .scorer import Scorer


class AbsentMeasure(Measure):
    """A user's own measure, which a file names and which has not been handed over."""

    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = columns

    def names(self) -> list[str]:
        return list(self.columns)

    def scores(self, pairs: Pairs) -> Any:
        name = self.columns[0]
        raise InputError(
            f"the formula reads your own measure {name}, which a file only names; hand it over "
            f"with load(path, measures=[{name}]), or with --measures FILE.py:{name}"
        )


def write_fitted(path: str | os.PathLike[str], fitted: Fitted) -> None:
    """Save it, a field a line."""
    weights: list[Any] = []
    measures = [_described(part, weights) for part in fitted.scorer.parts]
    model, fills = fitted.model.to_dict(), fitted.scorer.fills
    values = (
        FORMAT,
        VERSION,
        fitted.texts,
        fitted.choice,
        model,
        fitted.term_means,
        fills,
        measures,
        weights,
    )
    write_json(path, dict(zip(FIELDS, values, strict=True)), MAX_BYTES)


def fitted_from(
    path: str | os.PathLike[str], outline: Outline, measures: Any, wordnet: Folder
) -> Fitted | None:
    """What a file holds, with these measures in the place of those of the same names.

    It is None if the file is a `Model`'s, which holds a formula alone.
    """
    model, content = outline
    if content is None:
        return None
    with loading(path):
        fitted = _checked(model, content)
    given = measures_named(measures, wordnet) if as_list(measures) else []
    for name in names_of(given):
        if name not in fitted.model.columns or name in _built_in_names(fitted):
            raise InputError(f"{path} has no function, model or file of vectors called {name}")
    fitted.scorer.parts[:] = [_replaced(part, given, wordnet) for part in fitted.scorer.parts]
    return fitted


def _described(part: Measure, weights: list[Any]) -> dict[str, Any]:
    """A measure's entry. Its words' weights join the list, unless equal ones are there."""
    entry: dict[str, Any] = {"kind": "own", "names": part.names()}
    model = part.model if type(part) is ModelAlignment else part
    if type(part) in FAMILY_OF.values():
        entry["kind"] = "built in"
    elif type(model) is EmbeddingMeasure:
        name = os.fspath(model.model)
        is_folder = name not in MODELS and os.path.isdir(name)
        entry |= {"kind": "model", "source": os.path.abspath(name) if is_folder else name}
    elif type(model) is WordVectors:
        entry |= {"kind": "vectors", "source": os.path.abspath(model.path)}
    if entry["kind"] != "own" and _weighs_words(part):
        if (own := part._rarity.weights) not in weights:
            weights.append(own)
        entry["word_weights"] = weights.index(own)
    return entry


def _weighs_words(part: Measure) -> bool:
    return isinstance(part, IdfMeasure) or (
        type(part) is LexicalMeasures and "tfidf" in part.names()
    )


def _checked(model: Model, content: dict[str, Any]) -> Fitted:
    texts, choice, means, fills, entries, weights = (
        content[name]
        for name in ("texts", "choice", "term_means", "missing", "measures", "word_weights")
    )
    _require("model", model.clip is not None and model.program.outputs == 1)
    _require("texts", texts is None or (_are_texts(texts) and len(texts) == 2))
    _require("choice", isinstance(choice, str))
    _require(
        "term_means",
        isinstance(means, list)
        and _are_numbers(means)
        and len(means) == len(weighted_terms(model)),
    )
    _require("word_weights", isinstance(weights, list) and all(map(_are_weights, weights)))
    _require("measures", isinstance(entries, list))
    parts = [_restored(entry, weights) for entry in entries]
    names, read = names_of(parts), {model.columns[column] for column in model.program.inputs}
    _require("measures", read <= set(names) <= set(model.columns) and len(set(names)) == len(names))
    _require(
        "missing",
        isinstance(fills, dict) and fills.keys() == set(names) and _are_numbers(fills.values()),
    )
    return Fitted(Scorer(parts, fills), model, means, choice, texts)


def _restored(entry: Any, weights: list[dict[str, float]]) -> Measure:
    part: Measure
    match entry:
        case {"kind": "own", "names": [str(), *_] as names} if _are_texts(names):
            return AbsentMeasure(names)
        case {"kind": "built in", "names": [str(first), *_] as names} if (
            first in FAMILY_OF and _are_texts(names)
        ):
            part = FAMILY_OF[first](tuple(names))
        case {"kind": "model" | "vectors" as kind, "names": [str(name)], "source": str(source)}:
            make = EmbeddingMeasure if kind == "model" else WordVectors
            is_aligned = "word_weights" in entry
            part = (
                ModelAlignment(make(source, name.removesuffix("_align")))
                if is_aligned
                else make(source, name)
            )
        case _:
            raise InputError(f"it has a measure that this deap-ge does not know: {entry!r:.80}")
    if _weighs_words(part):
        place = entry.get("word_weights")
        _require("measures", isinstance(place, int) and 0 <= place < len(weights))
        part._rarity = Rarity.of(weights[place])
    return part


def _built_in_names(fitted: Fitted) -> list[str]:
    return names_of([part for part in fitted.scorer.parts if type(part) in FAMILY_OF.values()])


def _replaced(part: Measure, given: list[Measure], wordnet: Folder) -> Measure:
    if isinstance(part, USING_WORDNET):
        part.folder = wordnet
    elif isinstance(part, ModelAlignment):
        part.model = _replaced(
            part.model,
            [g.model if isinstance(g, ModelAlignment) else g for g in given],
            wordnet,
        )
        return part
    return next((each for each in given if each.names() == part.names()), part)


def _require(field: str, holds: bool) -> None:
    if not holds:
        raise InputError(f"its field {field!r} is damaged")


def _are_texts(values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)


def _are_numbers(values: Collection[Any]) -> bool:
    return all(type(value) in (int, float) and abs(value) <= sys.float_info.max for value in values)


def _are_weights(weights: Any) -> bool:
    return (
        isinstance(weights, dict)
        and _are_numbers(weights.values())
        and min(weights.values(), default=1) > 0
    )
