"""`gp-stack score`: from pairs of texts to columns of scores."""

import functools
from pathlib import Path
from typing import Annotated, Any

import typer

from deap_ge.cli import Out, ReadTable, check_out, listed, reads_tables, with_columns
from deap_ge.errors import InputError

from .options import Data, DataDir, Texts

_DECIMALS = 6  # all that an embedding's single precision holds


@reads_tables
def score_command(
    read: ReadTable,
    context: typer.Context,
    data: Data,
    measures: Annotated[
        str | None,
        typer.Option(
            help="With commas between: jcn, lch, lin, res, jaccard, tfidf, char3, minilm, "
            "bert_nli, bert_raw, distiluse, a model as OWNER/NAME or ./FOLDER, or MODULE:FUNCTION."
            "  [default: a data set's own, or jaccard,tfidf,char3]"
        ),
    ] = None,
    out: Out = None,
    texts: Texts = None,
    fit_on: Annotated[
        str | None,
        typer.Option(help="The training pairs, so that tfidf weighs words as it did for them."),
    ] = None,
    scores_only: Annotated[
        bool, typer.Option("--scores-only", help="Leave the input's columns out.")
    ] = False,
    wordnet: Annotated[Path | None, typer.Option(help="WordNet 3.0's dict folder.")] = None,
    data_dir: DataDir = None,
) -> None:
    """Score pairs of texts, adding a column for each measure."""
    import pandas as pd
    from sklearn.utils import get_tags

    from deap_ge.tables import write_table

    from ..measures import WordNetMeasures, make_measures
    from .inputs import input_files, open_data

    inputs = input_files(data_dir, data, fit_on)
    if context.params["missing"] not in ("refuse", "drop"):
        raise InputError("a text is never filled, so here --missing is refuse or drop")
    source = open_data(data, read, data_dir, listed(texts))
    chosen = listed(measures) or source.measures
    scorer = make_measures([*map(_resolve, chosen)], wordnet)
    parts = [part for _, part in scorer.transformer_list]
    if wordnet is not None and not any(isinstance(part, WordNetMeasures) for part in parts):
        raise InputError("--wordnet is only for the measures jcn, lch, lin and res")
    if fit_on is not None and not any(get_tags(part).requires_fit for part in parts):
        raise InputError("--fit-on is only for a measure that learns from texts, such as tfidf")
    # Only now are the measures' own modules imported, and so among the inputs.
    check_out(out, *inputs, wordnet, *(name for name in chosen if "/" in name))
    pairs = training = source.pairs(listed(texts))
    if (fit_on or source.training_set) != data:
        other = open_data(fit_on or source.training_set, read, data_dir, listed(texts))
        training = other.pairs(listed(texts))
    names = scorer.fit(training).get_feature_names_out()
    rows = pd.DataFrame(index=pairs.index) if scores_only else source.rows()
    with_columns(rows, pd.DataFrame(columns=names))  # a clash is refused before the long work
    write_table(with_columns(rows, scorer.transform(pairs).round(_DECIMALS)), out)


def _resolve(measure: str) -> Any:
    """The function that `MODULE:FUNCTION` names. Any other name stays as it is."""
    from deap_ge.study import import_named

    if ":" not in measure or Path(measure).is_dir():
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
