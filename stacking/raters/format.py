"""The outline of a saved rater. Reading this much loads no measure, nor scikit-learn."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from deap_ge.errors import InputError
from deap_ge.estimators import Model
from deap_ge.files import read_json

FORMAT, VERSION = "deap-ge rater", 1

FIELDS = (
    "format",
    "version",
    "texts",
    "choice",
    "model",
    "term_means",
    "missing",
    "measures",
    "word_weights",
)
MAX_BYTES = 256 * 2**20

Outline: TypeAlias = tuple[Model, dict[str, Any] | None]


def read_outline(path: str | os.PathLike[str]) -> Outline:
    """A file's formula, and all its fields. Those are None if it holds a formula alone."""
    with loading(path):
        content = read_json(path, MAX_BYTES)
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            return Model.from_dict(content), None
        if (version := content.get("version")) != VERSION:
            raise InputError(
                f"its format has version {version!r}, and this deap-ge reads {VERSION}"
            )
        if odd := sorted(content.keys() ^ set(FIELDS)):
            raise InputError(
                f"the field {odd[0]!r} is {'missing' if odd[0] in FIELDS else 'unknown'}"
            )
        return Model.from_dict(content["model"]), content


@contextmanager
def loading(path: str | os.PathLike[str]) -> Iterator[None]:
    """Name the file in any complaint about its content."""
    try:
        yield
    except InputError as error:
        raise InputError(f"cannot load the model {path}: {error}") from None
