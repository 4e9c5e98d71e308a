"""`gp-stack search`: the lines of a file that a model rates highest against a query."""

import io
from pathlib import Path
from typing import Annotated

import typer

from deap_ge.cli import ModelFile, Out, check_out
from deap_ge.errors import InputError
from deap_ge.files import HALF_PAIRS, recoded

from . import options


def search_command(
    model: ModelFile,
    texts: Annotated[Path, typer.Argument(help="A file with a text on each line.")],
    queries: Annotated[list[str], typer.Argument(help="What to look for: one text or several.")],
    top: Annotated[int, typer.Option("--top", "-k", min=1, help="Texts for each query.")] = 10,
    shortlist: Annotated[
        int | None, typer.Option(help="How many texts the whole formula scores.")
    ] = None,
    measures: options.OwnMeasures = None,
    wordnet: options.WordNet = None,
    encoding: Annotated[str, typer.Option(help="The file's encoding, such as cp1252.")] = "utf-8",
    out: Out = None,
) -> None:
    """Rank the texts against each query, and write the best with their lines and scores."""
    import pandas as pd

    from deap_ge.tables import write_table

    from ..raters.format import read_outline
    from .measures import load_rater, measure_files

    if (rater := load_rater(model, read_outline(model), measures, wordnet)) is None:
        raise InputError(f"{model} holds a formula without its measures; fit one with --measures")
    check_out(out, model, texts, wordnet, *measure_files(measures))
    index = rater.index(pd.Series(_lines(texts, encoding)))
    found = {query: index.search(query, top, shortlist) for query in queries}
    table = pd.concat(found, names=["query", "line"]).reset_index()
    write_table(table if len(queries) > 1 else table.drop(columns="query"), out)


def _lines(path: Path, encoding: str) -> dict[int, str]:
    """Those that are not blank, by their numbers."""
    try:
        text = recoded(path.read_bytes(), encoding).decode(errors=HALF_PAIRS)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None
    stripped = map(str.strip, io.StringIO(text, newline=None))
    lines = {number: line for number, line in enumerate(stripped, 1) if line}
    if not lines:
        raise InputError(f"{path} has no texts")
    return lines
