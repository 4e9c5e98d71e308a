"""`gp-stack compare`: held-out figures for stackers and baselines, on the same folds."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deap_ge.cli import ReadTable, WorkersOption, check_out, listed, reads_tables
from deap_ge.errors import InputError, require_choice

from . import options

if TYPE_CHECKING:
    import pandas as pd

_REPEATS = 2
_METHODS = "stacker,tree,linear,cartesian"


@reads_tables
def compare_command(
    read: ReadTable,
    context: typer.Context,
    data: options.Data,
    target: options.Target = None,
    measures: options.Measures = None,
    columns: options.Columns = None,
    methods: Annotated[
        str, typer.Option(help="Any of stacker, tree, linear, cartesian and grammar.")
    ] = _METHODS,
    metric: Annotated[
        str,
        typer.Option(
            help="pearson or spearman; for labels, average_precision (their default), auc or f1."
        ),
    ] = "pearson",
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
    labels: options.Labels = None,
    max_size: options.MaxSize = None,
    monotone: options.Monotone = False,
    wordnet: options.WordNet = None,
) -> None:
    """Measure stackers on held-out pairs, beside each measure, the best, their mean and LR.

    A data set that has its own test split is tested on it, unless an option asks for folds. With
    --measures it reads texts, and fits the measures anew in each fold.
    """
    from deap_ge.tables import write_table

    from ..estimators.logistic import LogisticStacker
    from ..evaluation import compare, random_folds, text_folds
    from ..evaluation.matching import LABEL_METRICS, LOGISTIC
    from .inputs import input_files, open_data, read_examples, require_texts_unfilled
    from .measures import measure_files, refuse_unused_wordnet, resolved
    from .methods import make_methods, matcher_settings

    chosen, from_texts = resolved(measures), measures is not None
    check_out(out, *input_files(data_dir, data, test), wordnet, *measure_files(measures))
    wants_folds = hold_out_texts or folds is not None or repeats is not None
    if test and wants_folds:
        raise InputError("--test takes the place of --folds, --repeats and --hold-out-texts")
    if from_texts:
        require_texts_unfilled(context.params["missing"])
        refuse_unused_wordnet(wordnet, chosen)
    else:
        options.refuse_options("is only for --measures", wordnet=wordnet)
        options.refuse_options(
            "is only for --hold-out-texts or --measures", texts=None if hold_out_texts else texts
        )
    expect = [target, *listed(columns), *listed(texts)]
    source = open_data(data, read, data_dir, expect)
    labels = True if labels is None and metric in LABEL_METRICS else labels
    X, y, labels = read_examples(source, target, listed(columns), listed(texts), from_texts, labels)
    search = {"preset": preset, "population": population, "generations": generations}
    if labels:
        metric = LABEL_METRICS[0] if metric == "pearson" else metric
        require_choice("metric for labels", metric, LABEL_METRICS)
        odd = methods not in (_METHODS, "stacker")
        stackers = {
            "matcher": LogisticStacker(
                **matcher_settings(max_size, monotone, methods=odd, **search)
            )
        }
    else:
        stackers = make_methods(
            listed(methods),
            {"metric": metric},
            from_texts,
            max_size=max_size,
            monotone=monotone,
            **search,
        )
    test = None if wants_folds else test or source.test_set
    splits = held_out = None
    if test:
        test_X, test_y = read_examples(
            open_data(test, read, data_dir, expect),
            target,
            [] if from_texts else list(X),
            listed(texts),
            from_texts,
            labels,
        )[:2]
        held_out = test_X.set_axis(X.columns, axis=1), test_y
        protocol = f"tested on the {len(test_y):,} of {test}"
    else:
        plan = (5 if folds is None else folds, _REPEATS if repeats is None else repeats, seed)
        protocol = f"{plan[1]} × {plan[0]} folds" + " that hold texts out" * hold_out_texts
        if hold_out_texts:
            pairs = X if from_texts else source.pairs(listed(texts))
            X, y = X[X.index.isin(pairs.index)], y[y.index.isin(pairs.index)]
            splits = text_folds(pairs.loc[X.index], *plan)
        else:
            splits = random_folds(len(y), *plan, labels=y if labels else None)
    summary = compare(
        stackers,
        X,
        y,
        folds=splits,
        test=held_out,
        metric=metric,
        seed=seed,
        workers=workers,
        measures=chosen if from_texts else None,
        wordnet=wordnet,
    ).summary
    if out is not None:
        write_table(summary.reset_index(), out)
    if labels:
        print(f"{data}: {len(y):,} pairs, {protocol}, leads in {metric.replace('_', ' ')}\n")
        figures = {"auc": "AUC", "average_precision": "average precision", "f1": "F1"}
        _print_summary(summary, figures | {"log_loss": "log loss"}, LOGISTIC)
    else:
        print(f"{data}: {len(y):,} pairs, {protocol}, {metric.title()}'s correlation\n")
        figures = {"held_out": "held out", "pooled": "pooled", "training": "training"}
        _print_summary(summary, figures, "LR")


def _print_summary(summary: "pd.DataFrame", figures: dict[str, str], reference: str) -> None:
    shown = summary[list(figures)].map("{:.3f}".format, na_action="ignore").rename(columns=figures)
    if "log_loss" in figures:  # it is tiny where matches are rare
        shown["log loss"] = summary["log_loss"].map("{:.3g}".format, na_action="ignore")
    shown["lead over LR [95%]"] = [
        ""
        if row.Index == reference
        else f"{row.lead:+.3f} [{row.lead_low:+.3f}, {row.lead_high:+.3f}]"
        for row in summary.itertuples()
    ]
    shown["size"] = summary["size"].map("{:g}".format, na_action="ignore")
    shown["seconds"] = summary["seconds"].map("{:.3f}".format)
    print(shown.to_string(index_names=False, na_rep=""))
    print("\nFormulas, fitted on all the pairs:")
    formulas = summary["formula"].loc["best measure":]
    formulas = formulas[formulas != ""]
    width = max(map(len, formulas.index))
    for method, formula in formulas.items():
        print(f"{method:{width}}  {formula}")
