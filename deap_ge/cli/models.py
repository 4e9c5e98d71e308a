"""`predict` and `export`: using a saved model."""

from pathlib import Path
from typing import Annotated

import typer

from ..files import write_whole
from .output import Out, check_out, with_columns
from .table_options import ReadTable, reads_tables

ModelFile = Annotated[Path, typer.Argument(help="A model that `fit` saved.")]
TableFile = Annotated[Path, typer.Argument(help="A table, as CSV or .xlsx.")]


@reads_tables
def predict_command(read: ReadTable, model: ModelFile, data: TableFile, out: Out = None) -> None:
    """Add a column `prediction` to a table, whose columns are matched by name."""
    import pandas as pd

    from ..estimators import Model
    from ..tables import write_table

    check_out(out, model, data)
    loaded = Model.load(model)
    # A constant formula reads no column, but its rows must still be counted.
    needed = [loaded.columns[i] for i in loaded.program.inputs] or loaded.columns
    table = read(data, expect=needed)
    X = table.select(numbers=needed)
    predictions = pd.DataFrame({"prediction": loaded.predict(X)}, index=X.index)
    write_table(with_columns(table.tidy(), predictions), out)


def export_command(
    model: ModelFile,
    to: Annotated[str, typer.Option(help="python, c, java, latex or sympy.")] = "python",
    out: Out = None,
) -> None:
    """Write a model as source code or as mathematics."""
    from ..estimators import Model

    check_out(out, model)
    source = Model.load(model).export(to.lower()).rstrip("\n")
    if out is None:
        print(source)
    else:
        write_whole(out, f"{source}\n".encode())
