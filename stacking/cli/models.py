"""`gp-stack predict` and `gp-stack export`: using a saved model."""

from pathlib import Path
from typing import Annotated

import typer

from deap_ge.cli import ReadTable, reads_tables

from .options import Data, DataDir, Out, check_out

ModelFile = Annotated[Path, typer.Argument(help="A model that `fit` saved.")]


@reads_tables
def predict_command(
    read: ReadTable, model: ModelFile, data: Data, out: Out = None, data_dir: DataDir = None
) -> None:
    """Add a column `prediction` to a table of scores, whose columns are matched by name."""
    import pandas as pd

    from deap_ge.estimators import Model
    from deap_ge.tables import write_table

    from .inputs import open_data, with_columns

    check_out(out, model, data)
    loaded = Model.load(model)
    # A constant formula reads no column, but its rows must still be counted.
    needed = [loaded.columns[i] for i in loaded.program.inputs] or loaded.columns
    source = open_data(data, read, data_dir, needed)
    scores = source.scores(needed)
    predictions = pd.DataFrame({"prediction": loaded.predict(scores)}, index=scores.index)
    write_table(with_columns(source.rows(), predictions), out)


def export_command(
    model: ModelFile,
    to: Annotated[str, typer.Option(help="python, c, java, latex or sympy.")] = "python",
    out: Out = None,
) -> None:
    """Write a model as source code or as mathematics."""
    from deap_ge.estimators import Model

    check_out(out, model)
    source = Model.load(model).export(to.lower()).rstrip("\n")
    if out is None:
        print(source)
    else:
        out.write_text(source + "\n", encoding="utf-8")
