"""`gp-stack predict`: a saved model's ratings for a table or a data set."""

from typing import Annotated, Any

import typer

from deap_ge.cli import (
    ModelFile,
    Out,
    ReadTable,
    check_out,
    listed,
    reads_tables,
    with_columns,
    write_predictions,
)

from . import options


@reads_tables
def predict_command(
    read: ReadTable,
    context: typer.Context,
    model: ModelFile,
    data: options.Data,
    out: Out = None,
    data_dir: options.DataDir = None,
    texts: options.Texts = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add a column for each term's part in the answer.")
    ] = False,
    measures: options.OwnMeasures = None,
    wordnet: options.WordNet = None,
) -> None:
    """Add a column `prediction` to a table of pairs, or to one of scores.

    A model that was fitted with --measures reads the texts. Any other finds its columns by name.
    """
    import pandas as pd

    from deap_ge.kernels import without_compiling

    from ..raters.format import read_outline
    from .inputs import input_files, open_data, require_texts_unfilled

    def rows_and_scores(columns: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
        source = open_data(data, read, data_dir, columns)
        return source.rows(), source.scores(columns)

    outline = read_outline(model)
    if outline[1] is None:
        check_out(out, model, *input_files(data_dir, data))
        given = {"texts": texts, "explain": explain, "measures": measures, "wordnet": wordnet}
        options.refuse_options("is only for a model that was fitted with --measures", **given)
        write_predictions(model, rows_and_scores, out)
        return

    from scipy.special import expit

    from deap_ge.tables import write_table

    from ..raters import Matcher
    from .measures import load_rater, measure_files

    with without_compiling():
        rater: Any = load_rater(model, outline, measures, wordnet)
        check_out(out, model, *input_files(data_dir, data), wordnet, *measure_files(measures))
        require_texts_unfilled(context.params["missing"])
        source = open_data(data, read, data_dir, listed(texts))
        pairs, rows = source.pairs(listed(texts), rater._learned.texts or ()), source.rows()
        scores = rater._scores(pairs)
        answers = pd.DataFrame({"prediction": scores}, pairs.index)
        if isinstance(rater, Matcher):
            answers = answers.assign(prediction=rater._labelled(scores), probability=expit(scores))
        if explain:
            answers = answers.join(rater.explain(pairs).add_prefix("part: "))
    write_table(with_columns(rows, answers), out)
