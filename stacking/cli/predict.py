"""`gp-stack predict`: a saved model's ratings for a table or a data set."""

from deap_ge.cli import ModelFile, Out, ReadTable, check_out, reads_tables, with_columns

from .options import Data, DataDir


@reads_tables
def predict_command(
    read: ReadTable, model: ModelFile, data: Data, out: Out = None, data_dir: DataDir = None
) -> None:
    """Add a column `prediction` to a table of scores, whose columns are matched by name."""
    import pandas as pd

    from deap_ge.estimators import Model
    from deap_ge.tables import write_table

    from .inputs import open_data

    check_out(out, model, data)
    loaded = Model.load(model)
    # A constant formula reads no column, but its rows must still be counted.
    needed = [loaded.columns[i] for i in loaded.program.inputs] or loaded.columns
    source = open_data(data, read, data_dir, needed)
    scores = source.scores(needed)
    predictions = pd.DataFrame({"prediction": loaded.predict(scores)}, index=scores.index)
    write_table(with_columns(source.rows(), predictions), out)
