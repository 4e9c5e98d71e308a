"""`gp-stack fit`: evolve one formula and save it."""

from pathlib import Path
from typing import Annotated, Any

import typer

from deap_ge.cli import ReadTable, check_out, listed, reads_tables
from deap_ge.errors import InputError

from . import options


@reads_tables
def fit_command(
    read: ReadTable,
    context: typer.Context,
    data: options.Data,
    target: options.Target = None,
    out: Annotated[Path | None, typer.Option(help="Where to save the model, as JSON.")] = None,
    measures: options.Measures = None,
    texts: options.Texts = None,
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
    labels: options.Labels = None,
    max_size: options.MaxSize = None,
    monotone: options.Monotone = False,
    wordnet: options.WordNet = None,
) -> None:
    """Find a formula over the scores that follows the ratings, or that tells matches apart.

    With --measures it scores the texts itself, and the model that it saves reads texts too.
    """
    from ..estimators.logistic import LogisticStacker
    from ..evaluation.folds import FEWEST_ROWS
    from ..raters import Matcher, Rater
    from .inputs import input_files, open_data, read_examples, require_texts_unfilled
    from .measures import measure_files, refuse_unused_wordnet, resolved
    from .methods import make_methods, matcher_settings

    chosen, from_texts = resolved(measures), measures is not None
    check_out(out, *input_files(data_dir, data), wordnet, *measure_files(measures))
    if from_texts:
        require_texts_unfilled(context.params["missing"])
        refuse_unused_wordnet(wordnet, chosen)
    else:
        options.refuse_options("is only for --measures", texts=texts, wordnet=wordnet)
    source = open_data(data, read, data_dir, [target, *listed(columns), *listed(texts)])
    X, y, labels = read_examples(source, target, listed(columns), listed(texts), from_texts, labels)
    if len(y) < FEWEST_ROWS:
        raise InputError(f"a correlation needs {FEWEST_ROWS} rows, and {data} has {len(y)}")

    search = {"preset": preset, "population": population, "generations": generations}
    always: dict[str, Any] = {"random_state": seed, "progress": None}
    estimator: Any
    if labels:
        odd = {"method": method != "stacker", "metric": metric != "pearson"}
        settings = always | matcher_settings(max_size, monotone, **odd, **search)
        estimator = (
            Matcher(chosen, wordnet=wordnet, **settings)
            if from_texts
            else LogisticStacker(**settings)
        )
    else:
        estimator = make_methods(
            [method],
            always | {"metric": metric},
            from_texts,
            max_size=max_size,
            monotone=monotone,
            **search,
        )[method]
        if from_texts:
            estimator = Rater(chosen, stacker=estimator, wordnet=wordnet)
    estimator.fit(X, y)
    if out is not None:
        estimator.save(out)
    _report(estimator, X, y, metric)


def _report(estimator: Any, X: Any, y: Any, metric: str) -> None:
    from scipy.special import expit
    from sklearn.metrics import f1_score

    from ..evaluation import correlation

    model, predicted = estimator.model_, estimator.predict(X)
    if choice := getattr(estimator, "choice_", ""):
        print(f"auto      {choice}")
    print(f"measures  {', '.join(model.columns)}")
    print(f"formula   {model}")
    print(f"size      {model.size}")
    if model.classes:
        match = model.classes[1]
        print(f"match     {match}, where its chance is above {expit(model.threshold):.3f}")
        fit = f"F1 {f1_score(y == match, predicted == match):.3f}"
    else:
        fit = f"{metric} {correlation(predicted, y, metric):.3f}"
    print(f"training  {fit} on {len(y):,} rows; `compare` gives the held-out figure")
