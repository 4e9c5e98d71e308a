"""`gp-stack fit`: evolve one formula and save it."""

from pathlib import Path
from typing import Annotated

import typer

from deap_ge.cli import ReadTable, check_out, listed, reads_tables
from deap_ge.errors import InputError

from . import options


@reads_tables
def fit_command(
    read: ReadTable,
    data: options.Data,
    target: options.Target = None,
    out: Annotated[Path | None, typer.Option(help="Where to save the model, as JSON.")] = None,
    columns: options.Columns = None,
    method: Annotated[
        str, typer.Option(help="stacker, tree, linear, cartesian, grammar, lr, best or mean.")
    ] = "stacker",
    metric: options.Metric = "pearson",
    preset: options.Preset = None,
    population: options.Population = None,
    generations: options.Generations = None,
    seed: options.Seed = 0,
    data_dir: options.DataDir = None,
) -> None:
    """Find a formula over the scores that follows the ratings."""
    from ..evaluation import correlation
    from ..evaluation.folds import FEWEST_ROWS
    from .inputs import input_files, open_data
    from .methods import make_methods

    check_out(out, *input_files(data_dir, data))
    settings = {"preset": preset, "population": population, "generations": generations}
    always = {"metric": metric, "random_state": seed, "progress": None}
    stacker = make_methods([method], always, **settings)[method]
    source = open_data(data, read, data_dir, [target, *listed(columns)])
    X, y = source.examples(target, listed(columns))
    if len(y) < FEWEST_ROWS:
        raise InputError(f"a correlation needs {FEWEST_ROWS} rows, and {data} has {len(y)}")
    stacker.fit(X, y)
    if out is not None:
        stacker.model_.save(out)
    fit = correlation(stacker.predict(X), y, metric)
    print(f"measures  {', '.join(X)}")
    print(f"formula   {stacker.model_}")
    print(f"size      {stacker.size_}")
    print(f"training  {metric} {fit:.3f} on {len(y):,} rows; `compare` gives the held-out figure")
