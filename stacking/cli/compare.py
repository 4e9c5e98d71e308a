"""`gp-stack compare`: held-out figures for stackers and baselines, on the same folds."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deap_ge.cli import ReadTable, WorkersOption, check_out, listed, reads_tables
from deap_ge.errors import InputError

from . import options

if TYPE_CHECKING:
    import pandas as pd

_REPEATS = 2


@reads_tables
def compare_command(
    read: ReadTable,
    data: options.Data,
    target: options.Target = None,
    columns: options.Columns = None,
    methods: Annotated[
        str, typer.Option(help="Any of stacker, tree, linear, cartesian and grammar.")
    ] = "stacker,tree,linear,cartesian",
    metric: options.Metric = "pearson",
    folds: Annotated[int | None, typer.Option(help="Folds in a repeat.  [default: 5]")] = None,
    repeats: Annotated[
        int | None, typer.Option(help=f"Times that folds are drawn.  [default: {_REPEATS}]")
    ] = None,
    hold_out_texts: Annotated[
        bool, typer.Option("--hold-out-texts", help="Test on pairs with a text unseen in training.")
    ] = False,
    texts: options.Texts = None,
    test: Annotated[
        str | None, typer.Option(help="A table or data set to test on, in place of folds.")
    ] = None,
    preset: options.Preset = None,
    population: options.Population = None,
    generations: options.Generations = None,
    seed: options.Seed = 0,
    workers: WorkersOption = None,
    out: Annotated[Path | None, typer.Option(help="Also save the table, as CSV.")] = None,
    data_dir: options.DataDir = None,
) -> None:
    """Measure stackers on held-out pairs, beside each measure, the best, their mean and LR.

    A data set that has its own test split is tested on it, unless an option asks for folds.
    """
    from deap_ge.tables import write_table

    from ..evaluation import compare, random_folds, text_folds
    from .inputs import input_files, open_data
    from .methods import make_methods

    check_out(out, *input_files(data_dir, data, test))
    wants_folds = hold_out_texts or folds is not None or repeats is not None
    if test and wants_folds:
        raise InputError("--test takes the place of --folds, --repeats and --hold-out-texts")
    if texts is not None and not hold_out_texts:
        raise InputError("--texts is only for --hold-out-texts")
    settings = {"preset": preset, "population": population, "generations": generations}
    stackers = make_methods(listed(methods), {"metric": metric}, **settings)
    expect = [target, *listed(columns)]
    source = open_data(data, read, data_dir, expect)
    X, y = source.examples(target, listed(columns))
    test = None if wants_folds else test or source.test_set
    splits = held_out = None
    if test:
        test_X, test_y = open_data(test, read, data_dir, expect).examples(target, list(X))
        held_out = test_X.set_axis(X.columns, axis=1), test_y
        protocol = f"tested on the {len(test_y):,} of {test}"
    else:
        plan = (5 if folds is None else folds, _REPEATS if repeats is None else repeats, seed)
        protocol = f"{plan[1]} × {plan[0]} folds" + " that hold texts out" * hold_out_texts
        if hold_out_texts:
            pairs = source.pairs(listed(texts))
            X, y = X[X.index.isin(pairs.index)], y[y.index.isin(pairs.index)]
            splits = text_folds(pairs.loc[X.index], *plan)
        else:
            splits = random_folds(len(y), *plan)
    summary = compare(
        stackers, X, y, folds=splits, test=held_out, metric=metric, seed=seed, workers=workers
    ).summary
    if out is not None:
        write_table(summary.reset_index(), out)
    print(f"{data}: {len(y):,} pairs, {protocol}, {metric.title()}'s correlation\n")
    _print_summary(summary, measures=X.shape[1])


def _print_summary(summary: "pd.DataFrame", measures: int) -> None:
    shown = summary[["held_out", "pooled", "training"]].map("{:.3f}".format)
    shown["lead over LR [95%]"] = [
        "" if row.Index == "LR" else f"{row.lead:+.3f} [{row.lead_low:+.3f}, {row.lead_high:+.3f}]"
        for row in summary.itertuples()
    ]
    shown["size"] = summary["size"].map("{:g}".format)
    shown["seconds"] = summary["seconds"].map("{:.3f}".format)
    print(shown.rename(columns={"held_out": "held out"}).to_string(index_names=False))
    print("\nFormulas, fitted on all the pairs:")
    formulas = summary["formula"].iloc[measures:]
    width = max(map(len, formulas.index))
    for method, formula in formulas.items():
        print(f"{method:{width}}  {formula}")
