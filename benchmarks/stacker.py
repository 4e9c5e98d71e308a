"""`python -m benchmarks.stacker`: the held-out correlations in docs/evaluation.md."""

import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
import typer

import stacking
from deap_ge.tables import read_table
from stacking.estimators.sums.weights import WeightedSum
from stacking.evaluation import Fold, random_folds, text_folds

PLANTED: dict[str, Callable[..., Any]] = {
    "max(a, b) × c": lambda a, b, c, d: np.maximum(a, b) * c,
    "min(a, b × c) + d²": lambda a, b, c, d: np.minimum(a, b * c) + d**2,
    "a / (b + 0.5) − c × d": lambda a, b, c, d: a / (b + 0.5) - c * d,
    "exp(2a) × cos(3b)": lambda a, b, c, d: np.exp(2 * a) * np.cos(3 * b),
}


class Case(NamedTuple):
    """A table, and the keywords that tell `compare` how to hold rows out."""

    name: str
    X: Any
    y: Any
    held_out: Mapping[str, Any]
    metric: str = "pearson"


class WeightsOnly(stacking.Stacker):
    """`Stacker` without its fallback to one measure."""

    def _simplest(self, problem: Any, singles: Any, best: WeightedSum) -> WeightedSum:
        return best


def methods(group: str, metric: str) -> dict[str, Any]:
    """The rows of a table, beside those that every comparison has."""
    if group == "others":
        return {"Stacker": stacking.Stacker(metric=metric)}
    if group == "gp":
        kinds = ("Tree", "Linear", "Cartesian")
        names = [*(f"{kind}GPStacker" for kind in kinds), "GrammarStacker"]
        return {name: getattr(stacking, name)() for name in names}
    return {
        "non-negative LR": stacking.RegressionStacker(positive=True),
        "shrunken weights": WeightsOnly(runs=0),
        "+ fallback": stacking.Stacker(runs=0),
        "+ first population": stacking.Stacker(generations=0),
        "Stacker": stacking.Stacker(),
    }


def main_cases(data_dir: Path | None, mc30_scores: Path | None, repeats: int) -> Iterator[Case]:
    """The six tables that are averaged, then ls200 with texts held out."""
    mc30 = stacking.load_dataset("mc30")
    X, y = mc30.scores, mc30.ratings
    if mc30_scores:
        X = read_table(mc30_scores).select(numbers=mc30.measures)
    yield Case("mc30", X, y, {"folds": random_folds(len(y), repeats=repeats)})
    for name in ("geresid", "ls200"):
        data = stacking.load_dataset(name, data_dir)
        folds = {"folds": random_folds(len(data.ratings), repeats=repeats)}
        for columns in (data.paper_measures, data.measures):
            yield Case(f"{name} {len(columns)}", data.scores[columns], data.ratings, folds)
    train, test = (stacking.load_dataset(name, data_dir) for name in ("stsb", "stsb-test"))
    yield Case("stsb", train.scores, train.ratings, {"test": (test.scores, test.ratings)})
    ls200 = stacking.load_dataset("ls200", data_dir)
    folds = {"folds": text_folds(ls200.pairs, repeats=repeats)}
    yield Case("ls200 7, texts held out", ls200.scores, ls200.ratings, folds)


def other_cases(data_dir: Path | None, repeats: int) -> Iterator[Case]:
    """Tables that played no part in choosing the settings, but for the first planted formula."""
    generator = np.random.default_rng(2)

    def samples(rows: int, of: int) -> dict[str, list[Fold]]:
        orders = (generator.permutation(of) for _ in range(repeats))
        return {"folds": [Fold(i, order[:rows], order[rows:]) for i, order in enumerate(orders)]}

    dev = stacking.load_dataset("stsb-dev", data_dir)
    X, y = dev.scores, dev.ratings
    for rows in (10, 30, 100, 500):
        yield Case(f"stsb-dev, {rows} rows", X, y, samples(rows, len(y)))
    yield Case("stsb-dev, 200 rows, lexical", X.drop(columns="minilm"), y, samples(200, len(y)))
    noisy = np.column_stack([-X, X, generator.random((len(y), 42))])
    yield Case("stsb-dev, 200 rows, 50 columns", noisy, y, samples(200, len(y)))
    for name in ("geresid", "ls200"):
        data = stacking.load_dataset(name, data_dir)
        folds = {"folds": random_folds(len(data.ratings), repeats=max(1, repeats // 2))}
        light = data.scores.drop(columns=data.paper_measures)
        yield Case(f"{name}, the other 4", light, data.ratings, folds)
        yield Case(f"{name} 7, Spearman", data.scores, data.ratings, folds, "spearman")
    for name, formula in PLANTED.items():
        X = generator.random((1200, 6))
        y = formula(*X.T[:4])
        yield Case(name, X, y + generator.normal(0, 0.2 * y.std(), len(y)), samples(200, len(y)))


def summaries(group: str, cases: Iterator[Case], workers: int | None) -> pd.DataFrame:
    """`compare`'s summary for each case, without the single measures."""
    found = {}
    for name, X, y, held_out, metric in cases:
        print(f"Comparing on {name}", file=sys.stderr)
        rivals = methods(group, metric)
        comparison = stacking.compare(rivals, X, y, metric=metric, workers=workers, **held_out)
        found[name] = comparison.summary.loc[["best measure", "mean", "LR", *rivals]]
    return pd.concat(found)


def show(table: pd.DataFrame) -> None:
    """Print a table of texts as Markdown."""
    print(f"| | {' | '.join(table.columns)} |\n|---|{'--:|' * table.shape[1]}")
    for label, cells in table.iterrows():
        print(f"| {label} | {' | '.join(cells)} |")
    print(flush=True)


def report(group: str, summary: pd.DataFrame) -> None:
    """Print the correlations, and for `Stacker` its median size and CPU seconds."""
    held_out = summary["held_out"].unstack(0, sort=False)
    table = held_out.map("{:.3f}".format)
    if group != "others":
        leads = (held_out - held_out.loc["LR"]).iloc[:, :6].mean(axis=1)
        table.insert(6, "lead over LR", leads.map("{:+.4f}".format))
    if group != "gp":
        own = summary.xs("Stacker", level=1)
        table.loc["its size"] = own["size"].map("{:.0f}".format)
        table.loc["its seconds"] = own["seconds"].map("{:.2f}".format)
    show(table.T if group == "others" else table.fillna(""))


def main(
    only: Annotated[str | None, typer.Option(help="One table: main, gp or others.")] = None,
    data_dir: Annotated[Path | None, typer.Option(help="The data sets' files.")] = None,
    mc30_scores: Annotated[
        Path | None, typer.Option(help="A table of jcn, lch, lin and res to use for MC30's pairs.")
    ] = None,
    repeats: Annotated[int, typer.Option(help="Repeats of five-fold cross-validation.")] = 10,
    workers: Annotated[int | None, typer.Option(help="Processes.")] = None,
) -> None:
    """Compare the stackers' defaults with the baselines, on held-out rows."""
    groups = {
        "main": main_cases(data_dir, mc30_scores, repeats),
        "gp": main_cases(data_dir, mc30_scores, repeats),
        "others": other_cases(data_dir, repeats),
    }
    if only not in (None, *groups):
        raise typer.BadParameter(f"choose from {', '.join(groups)}", param_hint="--only")
    for group in [only] if only else groups:
        report(group, summaries(group, groups[group], workers))


if __name__ == "__main__":
    typer.run(main)
