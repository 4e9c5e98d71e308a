"""The options that name a grammar and a mapper."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError
from .grammar import parse_ranges

if TYPE_CHECKING:
    from ..grammar import Grammar

MapperOption = Annotated[
    str, typer.Option(help="whge, hge, ge, pige, sge, codon-ge, codon-pige, dsge or cfggp.")
]
SettingsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="A keyword of the mapper, such as wraps=3 or depth=2."
    ),
]
VariantOption = Annotated[
    str | None, typer.Option(help="WHGE's form: released (the default), experiments or printed.")
]


def read_grammar(file: Path, dialect: str, ranges: list[str] | None) -> "Grammar":
    """The grammar in a file, or else the one that ships under that name."""
    from ..benchmarks.base import paper_grammar, paper_grammar_names
    from ..grammar import Grammar

    if not file.exists() and str(file) in paper_grammar_names():
        return paper_grammar(str(file))
    return Grammar.from_file(file, dialect=dialect, ranges=parse_ranges(ranges))


def mapper_settings(settings: list[str] | None, **named: Any) -> dict[str, Any]:
    """The keywords that `--set` gives, with those of the named options that were given."""
    keywords = {name: value for name, value in named.items() if value is not None}
    for setting in settings or []:
        name, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, such as wraps=3, not {setting!r}")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = text  # a word needs no quotes
        keywords[name.replace("-", "_")] = value
    return keywords
