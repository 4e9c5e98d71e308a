"""`predict` and `export`: using a saved model."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..files import write_output
from .output import Out, check_out, with_columns
from .table_options import ReadTable, reads_tables

if TYPE_CHECKING:
    import pandas as pd

ModelFile = Annotated[Path, typer.Argument(help="A model that `fit` saved.")]
TableFile = Annotated[Path, typer.Argument(help="A table, as CSV or .xlsx.")]


@reads_tables
def predict_command(read: ReadTable, model: ModelFile, data: TableFile, out: Out = None) -> None:
    """Add a column `prediction` to a table, whose columns are matched by name."""

    def rows_and_inputs(columns: list[str]) -> tuple["pd.DataFrame", "pd.DataFrame"]:
        table = read(data, expect=columns)
        numbers = [name for name in columns if name not in categories]
        return table.tidy(), table.select(numbers, [name for name in columns if name in categories])

    from ..estimators import Model

    check_out(out, model, data)
    categories = Model.load(model).categories or {}
    write_predictions(model, rows_and_inputs, out)


def write_predictions(
    model: Path,
    read: Callable[[list[str]], tuple["pd.DataFrame", "pd.DataFrame"]],
    out: Path | None,
) -> None:
    """Write rows as CSV, with a saved model's answers in a column `prediction`.

    Args:
        model: The model's file.
        read: Given the columns that the model needs, it returns the rows to pass through and
            those columns as numbers. Rows that the second frame lacks are left out.
        out: The file to write, or None for standard output.
    """
    import pandas as pd

    from ..estimators import Model
    from ..estimators.categories import sources
    from ..kernels import without_compiling
    from ..tables import write_table

    loaded = Model.load(model)
    # A constant formula reads no column, but its rows must still be counted.
    needed = [loaded.columns[i] for i in loaded.program.inputs] or list(loaded.columns)
    indicators = sources(loaded.categories)
    rows, X = read(list(dict.fromkeys(indicators.get(name, [name])[0] for name in needed)))
    with without_compiling():
        predictions = pd.DataFrame({"prediction": loaded.predict(X)}, index=X.index)
    write_table(with_columns(rows, predictions), out)


def export_command(
    model: ModelFile,
    to: Annotated[str, typer.Option(help="python, c, java, latex or sympy.")] = "python",
    out: Out = None,
) -> None:
    """Write a model as source code or as mathematics."""
    from ..estimators import Model
    from ..kernels import without_compiling

    check_out(out, model)
    with without_compiling():
        source = Model.load(model).export(to.lower()).rstrip("\n")
    write_output(out, f"{source}\n")
