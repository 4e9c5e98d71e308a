"""`deap-ge fit`: evolve a formula that predicts one column of a table."""

import io
import warnings
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError, require_choice
from ..files import write_whole
from .grammar import DialectOption, RangesOption, refuse_file_options
from .mapper_options import MapperOption, SettingsOption, mapper_settings, read_grammar
from .models import TableFile
from .output import check_out, listed
from .table_options import ReadTable, reads_tables
from .worker_options import MAX_THREADS

if TYPE_CHECKING:
    import pandas as pd

_SCALINGS: dict[str, bool | str] = {"terms": "terms", "whole": True, "none": False}
_PICTURES = (".png", ".svg", ".pdf")


@reads_tables
def fit_command(
    read: ReadTable,
    data: TableFile,
    target: Annotated[str, typer.Option(help="The column to predict, by name or place.")],
    columns: Annotated[
        str | None, typer.Option(help="The inputs, with commas between.  [default: all numbers]")
    ] = None,
    categorical: Annotated[
        str | None, typer.Option(help="Inputs that hold categories, with commas between.")
    ] = None,
    weights: Annotated[str | None, typer.Option(help="A column with each row's weight.")] = None,
    classify: Annotated[
        bool | None,
        typer.Option("--classify/--regress", help="[default: classify if the target holds words]"),
    ] = None,
    grammar: Annotated[
        Path | None, typer.Option(help="A BNF file.  [default: built from the columns]")
    ] = None,
    test: Annotated[Path | None, typer.Option(help="A held-out table to score on.")] = None,
    out: Annotated[Path | None, typer.Option(help="Where to save the model, as JSON.")] = None,
    front: Annotated[bool, typer.Option("--front", help="List the best of each size.")] = False,
    plot: Annotated[Path | None, typer.Option(help="Draw those to a .png, .svg or .pdf.")] = None,
    select: Annotated[
        int | None, typer.Option(help="Take the best of those with at most this size.")
    ] = None,
    loss: Annotated[
        str | None, typer.Option(help="mse, mae, huber, quantile or relative.  [default: mse]")
    ] = None,
    quantile: Annotated[float | None, typer.Option(help="The one for --loss quantile.")] = None,
    balanced: Annotated[bool, typer.Option("--balanced", help="Weigh all classes alike.")] = False,
    operators: Annotated[
        str | None, typer.Option(help="Those to use, with any prices, as in div,sqrt,sin:3.")
    ] = None,
    nesting: Annotated[
        str | None, typer.Option(help="How deep one may be in another, as in sin:sin:0,sin:exp:1.")
    ] = None,
    start: Annotated[
        list[str] | None, typer.Option(help="A formula to start from. It can be repeated.")
    ] = None,
    mapper: MapperOption = "cfggp",
    settings: SettingsOption = None,
    local_search: Annotated[
        bool | None,
        typer.Option("--local-search/--no-local-search", help="[default: on, for numbers]"),
    ] = None,
    scaling: Annotated[
        str, typer.Option(help="Fit weights to the sum's terms, to the whole, or none.")
    ] = "terms",
    parsimony: Annotated[
        float | None, typer.Option(help="The price of length: more gives shorter formulas.")
    ] = None,
    max_size: Annotated[int | None, typer.Option(help="The most items, before weights.")] = None,
    evaluations: Annotated[int | None, typer.Option(help="Formulas to try.")] = None,
    population: Annotated[int | None, typer.Option(help="Its size.")] = None,
    seconds: Annotated[float | None, typer.Option(help="A budget of time.")] = None,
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
    if plot is not None:
        require_choice("kind of picture", plot.suffix.lower(), _PICTURES)
        check_out(plot, data, test, grammar)
    require_choice("scaling", scaling, _SCALINGS)
    if grammar is None:
        refuse_file_options(dialect, ranges)
    words, weighing = listed(categorical), [] if weights is None else [weights]
    table = read(data, expect=[target, *listed(columns), *words, *weighing])
    labels = table.find(target) in table.text_names if classify is None else classify
    words, weighing = ([table.find(name) for name in names] for names in (words, weighing))
    inputs = [*listed(columns), *weighing] if columns else None
    X, y = table.examples(target, inputs, labels=labels, categories=words)
    if weighing and weighing[0] not in set(X) - set(words):
        raise InputError(f"--weights needs a column of numbers, and {weighing[0]!r} is not one")
    sample_weight = X.pop(weighing[0]) if weighing else None
    for name in [] if columns else table.text_names:
        if name != y.name and name not in words:
            warnings.warn(f"{data}: column {name!r} holds words, so is left out", stacklevel=1)
    del table  # it holds the whole file
    if labels and 0 < len(lone := y[~y.duplicated(keep=False)]) < len(y) / 2:
        where = f"{data}: only row {lone.index[0]} has the class {lone.tolist()[0]!r}"
        warnings.warn(f"{where}; is it mistyped?", stacklevel=1)
    sets = {"training": (X, y)}
    if test is not None:
        other = read(test, expect=[target, *X])
        held_out = other.examples(target, list(X), labels=labels, categories=words)
        sets["test"] = held_out[0].set_axis(X.columns, axis=1), held_out[1]
    if grammar is not None and grammar.exists():
        ranges = [f"dataset_n_vars={X.shape[1]}", *(ranges or [])]
    if labels and (loss or quantile is not None):
        raise InputError("--loss and --quantile are for a target of numbers, not of classes")
    if labels and local_search:
        raise InputError("--local-search is for a target of numbers, not of classes")
    if balanced and not labels:
        raise InputError("--balanced is for a target of classes; add --classify if it is one")
    given: dict[str, Any] = {"parsimony": parsimony, "max_size": max_size, "start": start or None}
    given |= {"loss": loss, "quantile": quantile, "class_weight": "balanced" if balanced else None}
    given |= {"operators": None if operators is None else _prices(operators)}
    given |= {"nesting": None if nesting is None else _depths(nesting)}
    given |= {"local_search": None if labels else local_search}
    given |= {"evaluations": evaluations, "population": population}
    changes = mapper_settings(mapper, settings)
    estimator = (GEClassifier if labels else GERegressor)(
        None if grammar is None else read_grammar(grammar, dialect, ranges),
        mapper=partial(mapper_named, mapper, **changes) if changes else mapper,
        scaling=_SCALINGS[scaling],
        seconds=seconds,
        random_state=seed,
        n_jobs=threads,
        progress=None,
    )
    estimator.set_params(**{name: value for name, value in given.items() if value is not None})
    estimator.fit(X, y, sample_weight)
    if select is not None:
        estimator = estimator.select(max_size=select)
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
    if front:
        print(f"\n{_front_text(estimator.front_, estimator.size_)}")
    if plot is not None:
        _draw(estimator, plot)
    guess = y.value_counts(normalize=True).max() if labels else 0.0
    is_plain = not (loss or balanced or weighing or select)  # or the score is not what it aimed at
    if is_plain and y.nunique() > 1 and estimator.score(X, y) <= guess + 1e-9:
        advice = "--evaluations allows a longer search"
        if estimator.parsimony:
            advice = "if the data are exact, as a truth table is, pass --parsimony 0"
        warnings.warn(f"the formula does no better than a constant; {advice}", stacklevel=1)


def _prices(operators: str) -> dict[str, float]:
    prices = {}
    for item in listed(operators):
        name, _, price = item.partition(":")
        try:
            prices[name] = float(price or 1)
        except ValueError:
            raise InputError(f"--operators needs a number as the price in {item!r}") from None
    return prices


def _depths(nesting: str) -> dict[str, dict[str, int]]:
    depths: dict[str, dict[str, int]] = {}
    for item in listed(nesting):
        try:
            outer, inner, most = item.split(":")
            depths.setdefault(outer, {})[inner] = int(most)
        except ValueError:
            raise InputError(f"--nesting needs OUTER:INNER:TIMES, not {item!r}") from None
    return depths


def _front_text(front: "pd.DataFrame", chosen: int) -> str:
    rows = (
        f"{'*' if size == chosen else ' '}{size:>4}  {loss:<10.4g}  {formula}"
        for size, loss, formula in front.itertuples(index=False)
    )
    return "\n".join([f" size  {'loss':<10}  formula", *rows])


def _draw(estimator: Any, path: Path) -> None:
    from matplotlib.figure import Figure

    from ..plots import plot_front

    figure, picture = Figure((6, 4), layout="constrained"), io.BytesIO()
    plot_front(estimator, figure.subplots())
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=150)
    write_whole(path, picture.getvalue())
