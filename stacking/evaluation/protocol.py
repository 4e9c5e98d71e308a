"""`compare`: fit every method on the same folds, beside the baselines."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from deap_ge.errors import InputError, require_at_least, require_choice
from deap_ge.progress import progress_bar
from deap_ge.study import Portable, open_executor

from ..estimators import BestMeasure, MeanMeasure, RegressionStacker
from ..fitness import METRICS
from .comparison import REFERENCE, Comparison, summarise, tabulate
from .fitting import Fit, SingleMeasure, fit_fold, seeded
from .folds import FEWEST_ROWS, Fold, random_folds
from .statistics import is_constant

Ratings = NDArray[np.float64]


def compare(
    methods: Mapping[str, Any],
    X: ArrayLike,
    y: ArrayLike,
    *,
    folds: Sequence[Fold] | None = None,
    test: tuple[ArrayLike, ArrayLike] | None = None,
    metric: str = "pearson",
    seed: int = 0,
    workers: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Measure methods on held-out rows, beside each measure, the best one, their mean and LR.

    Args:
        methods: Any scikit-learn regressors, by name. A `random_state` of None is replaced by one
            drawn from `seed` and the fold.
        X: A column of scores for each measure.
        y: The ratings.
        folds: From `random_folds` or `text_folds`. By default, 10 repeats of 5 random folds.
        test: Scores and ratings to test on, in place of folds.
        metric: "pearson" or "spearman". It judges; a method's own `metric` is what it optimises.
        seed: Governs the default folds, the methods and the resampling of a test set.
        workers: Processes; by default one for each core. The results do not depend on it.
        progress: Whether to show a bar. By default it shows on a terminal.
    """
    require_choice("metric", metric, METRICS)
    require_at_least("seed", seed, 0)
    scores, ratings = _checked(X, y, "")
    everything = np.arange(len(ratings))
    if test is None:
        folds = random_folds(len(ratings), seed=seed) if folds is None else folds
        _check_folds(folds, ratings)
    elif folds is None:
        scores, ratings = _with_test_rows(scores, ratings, test)
        folds = [Fold(0, everything, np.arange(len(everything), len(ratings)))]
    else:
        raise InputError("give folds or a test set, not both")

    baselines = _baselines(list(scores.columns), metric, methods)
    # Without a test set, one more fit on all the rows gives the model to keep.
    plan = list(folds) if test else [Fold(0, everything, everything), *folds]
    seeds = np.random.SeedSequence(seed).generate_state(len(plan)).tolist()
    run = partial(fit_fold, scores, ratings, metric)
    total = len(plan) * (len(baselines) + len(methods))
    with progress_bar("Comparing", total, progress) as update:
        finished = count(1)

        def done(name: str) -> None:
            update(next(finished), name)

        fitted = _fit_all(run, baselines, plan, seeds, 1, done)  # too quick to be worth sending
        fitted |= _fit_all(run, methods, plan, seeds, workers, done)

    fits = {name: each[-len(folds) :] for name, (_, each) in fitted.items()}
    summary = summarise(fits, folds, ratings, metric, seed)
    summary["formula"] = [each[0].formula for _, each in fitted.values()]
    models = {name: model for name, (model, _) in fitted.items()}
    return Comparison(summary, tabulate(fits, folds), models)


def _fit_all(
    run: Callable[[Any, Fold], tuple[Any, Fit]],
    methods: Mapping[str, Any],
    plan: list[Fold],
    seeds: list[int],
    workers: int | None,
    done: Callable[[str], None],
) -> dict[str, tuple[Any, list[Fit]]]:
    """For each method, its model on the plan's first fold and its fits on all of them."""

    def job(name: str, place: int) -> tuple[Any, Fit]:
        model, fit = run(seeded(methods[name], seeds[place]), plan[place])
        return model if place == 0 else None, fit

    names = [name for name in methods for _ in plan]
    places = [*range(len(plan))] * len(methods)
    results: dict[str, list[tuple[Any, Fit]]] = {name: [] for name in methods}
    # Workers have one BLAS thread, and sums must round here as they do there.
    with threadpool_limits(1), open_executor(workers) as executor:
        each = map if workers == 1 else executor.map
        for name, result in zip(names, each(Portable(job), names, places), strict=True):
            results[name].append(result)
            done(name)
    return {name: (made[0][0], [fit for _, fit in made]) for name, made in results.items()}


def _baselines(columns: list[str], metric: str, methods: Mapping[str, Any]) -> dict[str, Any]:
    combined = {
        "best measure": BestMeasure(metric=metric),
        "mean": MeanMeasure(),
        REFERENCE: RegressionStacker(),
    }
    clash = combined.keys() & methods.keys()
    if clash:
        raise InputError(f"{clash.pop()!r} is a baseline, which every comparison has; rename yours")
    taken = combined.keys() | methods.keys()
    singles = {f"{c} (measure)" if c in taken else c: SingleMeasure(c) for c in columns}
    return singles | combined


def _checked(X: ArrayLike, y: ArrayLike, which: str) -> tuple[pd.DataFrame, Ratings]:
    try:
        values, ratings = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"the {which}scores and ratings must be numbers: {error}") from error
    if values.ndim != 2 or not values.size or ratings.shape != values.shape[:1]:
        shapes = f"{values.shape} and {ratings.shape}"
        raise InputError(f"give a row of {which}scores for each rating, not the shapes {shapes}")
    names = [str(name) for name in getattr(X, "columns", [])]
    scores = pd.DataFrame(values, columns=names or [f"x{i}" for i in range(values.shape[1])])
    for row, column in np.argwhere(~np.isfinite(np.column_stack([values, ratings])))[:1]:
        name = [*scores.columns, "the ratings"][column]
        raise InputError(f"{which}row {row} (from 0) has no finite value for {name}")
    if len(ratings) < FEWEST_ROWS:
        raise InputError(f"a correlation needs {FEWEST_ROWS} {which}rows, not {len(ratings)}")
    if is_constant(ratings):
        raise InputError(f"every {which}rating is {ratings[0]:g}, so nothing can correlate with it")
    return scores, ratings


def _with_test_rows(
    scores: pd.DataFrame, ratings: Ratings, test: tuple[ArrayLike, ArrayLike]
) -> tuple[pd.DataFrame, Ratings]:
    more_scores, more_ratings = _checked(*test, "test ")
    if set(more_scores) != set(scores):
        raise InputError(f"the test set has the columns {[*more_scores]}, not {[*scores]}")
    return pd.concat([scores, more_scores], ignore_index=True), np.append(ratings, more_ratings)


def _check_folds(folds: Sequence[Fold], ratings: Ratings) -> None:
    if not isinstance(folds, Sequence) or not all(hasattr(fold, "train") for fold in folds):
        raise InputError(f"folds must come from random_folds or text_folds, not {folds!r:.40}")
    last = max((np.max([*fold.train, *fold.test]) for fold in folds), default=0)
    if last >= len(ratings):
        raise InputError(f"the folds are for {last + 1} rows, and there are {len(ratings)}")
    if folds and last < len(ratings) - 1:
        message = f"the folds use only the first {last + 1} of {len(ratings)} rows"
        warnings.warn(message, stacklevel=3)
    if any(np.intersect1d(fold.train, fold.test).size for fold in folds):
        raise InputError("a fold trains on rows that it holds out")
    if any(is_constant(ratings[fold.train]) for fold in folds):
        raise InputError("so few ratings differ that a fold would train on equal ones alone")
    blind = sum(is_constant(ratings[fold.test]) for fold in folds)
    if blind == len(folds):
        raise InputError("no fold holds out ratings that differ, so none has a correlation")
    if blind:
        message = f"{blind} of {len(folds)} folds hold out equal ratings; only `pooled` counts them"
        warnings.warn(message, stacklevel=3)
