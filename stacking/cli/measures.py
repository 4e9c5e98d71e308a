"""From `--measures` to measures, and from a model's file to what it holds."""

import functools
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from deap_ge.cli import listed
from deap_ge.errors import InputError
from deap_ge.study import import_named

from ..measures.embeddings import MODELS
from ..measures.named import FAMILY_OF, USING_WORDNET, AutoMeasures, is_model, measures_named
from ..raters import Matcher, Rater
from ..raters.file import fitted_from
from ..raters.format import Outline


def resolved(measures: str | None) -> list[Any]:
    """The names in `--measures`, with the function that each `MODULE:FUNCTION` names."""
    return [_resolve(measure) for measure in listed(measures)]


def measure_files(measures: str | None) -> list[str]:
    """The files and folders that `--measures` may read."""
    return [
        name.removesuffix("_align")
        for name in listed(measures)
        if is_model(name.removesuffix("_align"))
    ]


def load_rater(
    model: Path, outline: Outline, measures: str | None, wordnet: Path | None
) -> Rater | Matcher | None:
    """What a file holds, or None if that is a formula without its measures."""
    if (fitted := fitted_from(model, outline, resolved(measures), wordnet)) is None:
        return None
    refuse_unused_wordnet(wordnet, fitted.scorer.parts)
    return (
        Matcher._holding(fitted, model) if fitted.model.classes else Rater._holding(fitted, model)
    )


def refuse_unused_wordnet(wordnet: Path | None, measures: Any) -> None:
    """Refuse `--wordnet` if none of these measures would read it."""
    kinds = (*USING_WORDNET, AutoMeasures)
    if wordnet and not any(isinstance(each, kinds) for each in measures_named(measures, None)):
        raise InputError("--wordnet is only for auto and the measures that read WordNet")


def unknown_columns(columns: Iterable[str]) -> list[str]:
    """Those that no built-in measure would have written."""
    return [
        name for name in columns if name.lower().removesuffix("_align") not in (*FAMILY_OF, *MODELS)
    ]


def warn_of_strangers(source: str, columns: list[str], has_texts: bool) -> None:
    """A file of rated pairs often has other numbers, and people's other ratings are no measures."""
    strangers = unknown_columns(columns)
    if strangers and (has_texts or len(strangers) < len(columns)):
        warnings.warn(
            f"{source}: taking {', '.join(map(repr, strangers))} for measures, though no built-in "
            "one has such a name; choose columns with --columns, or score texts with --measures",
            stacklevel=2,
        )


def _resolve(measure: str) -> Any:
    """The function that `MODULE:FUNCTION` names. Any other name stays as it is."""
    if ":" not in measure or Path(measure).exists():
        return measure
    function = import_named(measure)
    if not callable(function):
        raise InputError(f"the measure {measure} is not a function")

    @functools.wraps(function)
    def guarded(first: str, second: str) -> Any:
        try:
            return function(first, second)
        except Exception as error:
            raise InputError(
                f"the measure {measure} raised {type(error).__name__} ({error!s:.300}) "
                f"on {first!r:.40} and {second!r:.40}"
            ) from error

    return guarded
