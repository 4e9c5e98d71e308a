"""`deap-ge fit`: evolve a formula that predicts one column of a table."""

import warnings
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..errors import require_choice
from .grammar import DialectOption, RangesOption, refuse_file_options
from .mapper_options import MapperOption, SettingsOption, mapper_settings, read_grammar
from .models import TableFile
from .output import check_out, listed
from .table_options import ReadTable, reads_tables
from .worker_options import MAX_THREADS

_SCALINGS: dict[str, bool | str] = {"terms": "terms", "whole": True, "none": False}


@reads_tables
def fit_command(
    read: ReadTable,
    data: TableFile,
    target: Annotated[str, typer.Option(help="The column to predict, by name or place.")],
    columns: Annotated[
        str | None, typer.Option(help="The inputs, with commas between.  [default: all numbers]")
    ] = None,
    classify: Annotated[
        bool | None,
        typer.Option("--classify/--regress", help="[default: classify if the target holds words]"),
    ] = None,
    grammar: Annotated[
        Path | None, typer.Option(help="A BNF file.  [default: built from the columns]")
    ] = None,
    test: Annotated[Path | None, typer.Option(help="A held-out table to score on.")] = None,
    out: Annotated[Path | None, typer.Option(help="Where to save the model, as JSON.")] = None,
    mapper: MapperOption = "cfggp",
    settings: SettingsOption = None,
    scaling: Annotated[
        str, typer.Option(help="Fit weights to the sum's terms, to the whole, or none.")
    ] = "terms",
    parsimony: Annotated[
        float | None, typer.Option(help="The price of length: more gives shorter formulas.")
    ] = None,
    max_size: Annotated[int | None, typer.Option(help="The most items, before weights.")] = None,
    evaluations: Annotated[int | None, typer.Option(help="Formulas to try.")] = None,
    population: Annotated[int | None, typer.Option(help="Its size.")] = None,
    seconds: Annotated[float | None, typer.Option(help="Stop sooner, after so many.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")] = 0,
    threads: Annotated[
        int, typer.Option(min=1, max=MAX_THREADS, help="Threads that share the search.")
    ] = 1,
    dialect: DialectOption = "default",
    ranges: RangesOption = None,
) -> None:
    """Find a formula that predicts a column of numbers or of classes from the other columns."""
    from ..estimators import GEClassifier, GERegressor
    from ..mappers import mapper_named

    check_out(out, data, test, grammar)
    require_choice("scaling", scaling, _SCALINGS)
    if grammar is None:
        refuse_file_options(dialect, ranges)
    table = read(data, expect=[target, *listed(columns)])
    labels = table.find(target) in table.text_names if classify is None else classify
    X, y = table.examples(target, listed(columns) or None, labels=labels)
    for name in [] if columns else table.text_names:
        if name != y.name:
            warnings.warn(f"{data}: column {name!r} holds words, so is left out", stacklevel=1)
    if labels and 0 < len(lone := y[~y.duplicated(keep=False)]) < len(y) / 2:
        where = f"{data}: only row {lone.index[0]} has the class {lone.tolist()[0]!r}"
        warnings.warn(f"{where}; is it mistyped?", stacklevel=1)
    sets = {"training": (X, y)}
    if test is not None:
        held_out = read(test, expect=[target, *X]).examples(target, list(X), labels=labels)
        sets["test"] = held_out[0].set_axis(X.columns, axis=1), held_out[1]
    if grammar is not None and grammar.exists():
        ranges = [f"dataset_n_vars={X.shape[1]}", *(ranges or [])]
    given = {"parsimony": parsimony, "max_size": max_size}
    given |= {"evaluations": evaluations, "population": population}
    estimator = (GEClassifier if labels else GERegressor)(
        None if grammar is None else read_grammar(grammar, dialect, ranges),
        mapper=partial(mapper_named, mapper, **mapper_settings(mapper, settings)),
        scaling=_SCALINGS[scaling],
        seconds=seconds,
        random_state=seed,
        n_jobs=threads,
        progress=None,
    )
    estimator.set_params(**{name: value for name, value in given.items() if value is not None})
    estimator.fit(X, y)
    if out is not None:
        estimator.save(out)
    print(f"inputs    {', '.join(X)}")
    if labels:
        print(f"classes   {', '.join(map(str, estimator.classes_))}")
    print(f"formula   {estimator.model_}")
    print(f"size      {estimator.size_}")
    for name, examples in sets.items():
        score = f"{'accuracy' if labels else 'R²'} {estimator.score(*examples):.4f}"
        print(f"{name:<9} {score} on {len(examples[1]):,} rows")
    guess = y.value_counts(normalize=True).max() if labels else 0.0
    if y.nunique() > 1 and estimator.score(X, y) <= guess + 1e-9:
        advice = "--evaluations allows a longer search"
        if estimator.parsimony:
            advice = "if the data are exact, as a truth table is, pass --parsimony 0"
        warnings.warn(f"the formula does no better than a constant; {advice}", stacklevel=1)
