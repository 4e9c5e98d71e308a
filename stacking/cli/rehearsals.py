"""Tiny jobs that between them call each kernel, with the types that real jobs pass."""

from itertools import combinations
from typing import Any

import numpy as np
from deap.base import Toolbox

from deap_ge import evolve, register

from .. import estimators, raters
from ..fitness import METRICS, Correlation
from ..representations import TreeGP


def evolving_trees() -> None:
    """The evolution in `Stacker`'s fit. Correlations come last, since the fit starts with some."""
    X = np.random.default_rng(0).random((30, 3))
    for fitness in (len, Correlation(X, X[:, 0] * X[:, 1])):
        evolve(register(Toolbox(), TreeGP(3), fitness), 20, generations=2, seed=0, progress=False)


def _stackers() -> None:
    X = np.random.default_rng(0).random((300, 3))
    y = X[:, 0] + X[:, 1] * X[:, 2]
    settings: dict[str, Any] = {"population": 100, "generations": 2, "runs": 1, "random_state": 0}
    for name in estimators.METHODS:
        for metric in METRICS:
            estimators.make_stacker(name, metric=metric, **settings).fit(X[:30], y[:30])
        estimators.make_stacker(name, preset="paper", **settings).fit(X[:30], y[:30])
    estimators.make_stacker("cartesian", mutation="point", **settings).fit(X, y)
    # Many rows are ranked by another kernel than few.
    estimators.make_stacker("tree", metric="spearman", **settings).fit(X, y)


def _raters() -> None:
    from ..measures.vectors import dots

    texts = ["red car", "red bus", "old red car", "big bus", "old van", "big old van"]
    pairs = list(combinations(texts, 2))
    shared = np.array([len(set(a.split()) & set(b.split())) for a, b in pairs])
    for measure in ("char3", "tfidf", "align"):
        raters.Rater([measure], runs=0).fit(pairs, shared).index(texts).search("car")
    raters.Matcher(["char3"], runs=0).fit(pairs, shared > 0)
    # Dense vectors otherwise come only from a model or a file.
    dots(np.ones((1, 2)), np.zeros(1, int), np.zeros(1, int))


REHEARSALS = {"stackers": _stackers, "raters": _raters}
