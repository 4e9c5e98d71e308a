"""`python -m benchmarks.rater FOLDER`: the raters' figures in docs/evaluation.md."""

import csv
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import stacking
from stacking.evaluation import Fold, random_folds
from stacking.measures import glosses, meanings, senses, text
from stacking.measures.embeddings import MODELS, cache_of, load_encoder
from stacking.measures.lexicon import load_lexicon

from .stacker import Case, show

MEASURES = {'`"auto"`': ["auto"], '`["auto", "minilm"]`': ["auto", "minilm"]}
INDEXED, QUERIES = 10_000, 20


def find(folder: Path, name: str) -> Path:
    """The file of this name, at any depth."""
    for path in sorted(folder.rglob(name)):
        return path
    raise typer.BadParameter(f"{folder} has no {name}")


def rated(path: Path, columns: list[int], header: int | None = 0) -> tuple[Any, Any]:
    table = pd.read_csv(path, sep="\t", header=header, quoting=csv.QUOTE_NONE, na_filter=False)
    return table.iloc[:, columns[:2]], table.iloc[:, columns[2]]


def stsb(folder: Path, split: str) -> tuple[Any, Any]:
    data = stacking.load_dataset(split, find(folder, "sts-train.csv").parent)
    return data.pairs, data.ratings


def rating_cases(folder: Path) -> Iterator[Case]:
    for name, (X, y) in {
        "SimLex-999": rated(find(folder, "SimLex-999.txt"), [0, 1, 3]),
        "MEN": rated(find(folder, "EN-MEN-TR-3k.txt"), [0, 1, 2], header=None),
    }.items():
        yield Case(name, X, y, {"folds": random_folds(len(y), repeats=1)}, "spearman")
    train, test = (find(folder, f"SICK_{split}.txt") for split in ("train", "test_annotated"))
    yield Case("SICK", *rated(train, [1, 2, 3]), {"test": rated(test, [1, 2, 3])})
    yield Case("STS-B", *stsb(folder, "stsb"), {"test": stsb(folder, "stsb-test")})


def ratings(folder: Path) -> pd.DataFrame:
    """`Rater`'s defaults beside other models of the same columns."""
    rows = {}
    for name, X, y, held_out, metric in rating_cases(folder):
        for label, measures in MEASURES.items():
            print(f"Comparing on {name} with {measures}", file=sys.stderr)
            methods = {
                "ridge": make_pipeline(StandardScaler(), RidgeCV(np.logspace(-2, 3, 11))),
                "boosting": HistGradientBoostingRegressor(
                    learning_rate=0.05, max_iter=200, max_depth=4
                ),
                "`runs=0`": stacking.Rater(measures, runs=0),
                "`Rater`": stacking.Rater(measures),
            }
            result = stacking.compare(methods, X, y, metric=metric, workers=1, **held_out)
            row = result.summary.loc[["best measure", *methods], "held_out"].map("{:.3f}".format)
            row["its size"] = f"{result.fits.groupby('method')['size'].max()['`Rater`']:.0f}"
            rows[f"{name}, {label}"] = row
    return pd.DataFrame(rows).T


def matching(folder: Path, splits: int) -> pd.DataFrame:
    """Every record of one guide with every record of the other, each as one text."""
    first, second = (
        pd.read_csv(find(folder, f"restaurant-{n}.csv"), skipinitialspace=True, na_filter=False)
        for n in (1, 2)
    )
    texts = [each.drop(columns="unique_id").agg(" ".join, axis=1) for each in (first, second)]
    pairs = [(a, b) for a in texts[0] for b in texts[1]]
    labels = [a == b for a in first["unique_id"] for b in second["unique_id"]]
    records, folds = np.arange(len(first)).repeat(len(second)), []
    for seed in range(splits):
        half = np.random.default_rng(seed).permutation(len(first))[: len(first) // 2]
        trains = np.isin(records, half)
        folds.append(Fold(seed, np.flatnonzero(trains), np.flatnonzero(~trains)))
    methods = {
        "the same, on raw scores": LogisticRegression(max_iter=1_000),
        "`Matcher`": stacking.Matcher(),
    }
    summary = stacking.compare(methods, pairs, labels, folds=folds, metric="f1", workers=1).summary
    table = summary[["auc", "average_precision", "f1"]].map("{:.3f}".format)
    table["log loss"] = summary["log_loss"].map("{:.5f}".format).replace("nan", "")
    leads = summary[["lead", "lead_low", "lead_high"]].to_numpy()
    table["lead in F1 [95%]"] = ["{:+.3f} [{:+.3f}, {:+.3f}]".format(*lead) for lead in leads]
    return table


def forget_texts() -> None:
    """Empty what measures remember of texts. WordNet and the model stay loaded."""
    for cached in (text.analysed, senses.word_in, meanings.lemma_in, meanings.opposable):
        cached.cache_clear()
    caches = glosses.glosses_of(load_lexicon(None))._caches.values()
    for cache in (*caches, cache_of(load_encoder(MODELS["minilm"]))):
        cache.clear()


def timed(function: Any, *arguments: Any) -> tuple[float, Any]:
    started = time.process_time()
    result = function(*arguments)
    return time.process_time() - started, result


def top_ten(rater: stacking.Rater, query: str, texts: list[str]) -> Any:
    """The places of the best texts when every pair is scored, before ratings are clipped."""
    scores = replace(rater.model_, clip=None).predict(rater.transform([(query, t) for t in texts]))
    return np.argsort(-scores, kind="stable")[:10]


def search(folder: Path) -> pd.DataFrame:
    """Sentences of STS-B's test split, looked for among those of its training split."""
    pairs, y = stsb(folder, "stsb")
    generator, rows = np.random.default_rng(0), {}
    known = pd.unique(pairs.to_numpy().ravel())
    texts = generator.permutation(known)[:INDEXED].tolist()
    new = sorted(set(stsb(folder, "stsb-test")[0].to_numpy().ravel()) - set(known))
    first, *queries = generator.permutation(new)[: QUERIES + 1].tolist()
    for label, measures in MEASURES.items():
        print(f"Searching with {measures}", file=sys.stderr)
        rater = stacking.Rater(measures, random_state=0).fit(pairs, y)
        forget_texts()
        afresh = timed(rater.predict, [(first, each) for each in texts])[0]
        index = rater.index(texts)
        index.search(first)
        seconds, found = zip(*(timed(index.search, query) for query in queries), strict=True)
        best = [top_ten(rater, query, texts) for query in queries]
        both = [(each.index.to_numpy(), exact) for each, exact in zip(found, best, strict=True)]
        shared, in_place = [np.isin(a, b) for a, b in both], [a == b for a, b in both]
        rows[label] = {
            "afresh": f"{afresh:.1f} s",
            "a search": f"{1000 * np.mean(seconds):.1f} ms",
            "ratio": f"{afresh / np.mean(seconds):,.0f}×",
            "top ten found": f"{np.mean(shared):.1%}",
            "in the same place": f"{np.mean(in_place):.1%}",
        }
    return pd.DataFrame(rows).T


def main(
    folder: Annotated[Path, typer.Argument(help="The data sets' files, at any depth.")],
    only: Annotated[str | None, typer.Option(help="ratings, matching or search.")] = None,
    splits: Annotated[int, typer.Option(min=1, help="Halvings of the restaurants.")] = 5,
) -> None:
    """Measure Rater, Matcher and search on held-out rows."""
    tables = {"ratings": ratings, "matching": lambda data: matching(data, splits), "search": search}
    if only not in (None, *tables):
        raise typer.BadParameter(f"choose from {', '.join(tables)}", param_hint="--only")
    for name in [only] if only else tables:
        show(tables[name](folder))


if __name__ == "__main__":
    typer.run(main)
