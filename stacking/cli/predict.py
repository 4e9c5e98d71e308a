"""`gp-stack predict`: a saved model's ratings for a table or a data set."""

from typing import TYPE_CHECKING

from deap_ge.cli import ModelFile, Out, ReadTable, check_out, reads_tables, write_predictions

from .options import Data, DataDir

if TYPE_CHECKING:
    import pandas as pd


@reads_tables
def predict_command(
    read: ReadTable, model: ModelFile, data: Data, out: Out = None, data_dir: DataDir = None
) -> None:
    """Add a column `prediction` to a table of scores, whose columns are matched by name."""
    from .inputs import input_files, open_data

    def rows_and_scores(columns: list[str]) -> tuple["pd.DataFrame", "pd.DataFrame"]:
        source = open_data(data, read, data_dir, columns)
        return source.rows(), source.scores(columns)

    check_out(out, model, *input_files(data_dir, data))
    write_predictions(model, rows_and_scores, out)
