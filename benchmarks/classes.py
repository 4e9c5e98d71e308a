"""`GEClassifier` on fifty classes against two. The goal is a time in proportion to the classes."""

import time
from collections.abc import Iterator

import numpy as np

from deap_ge.estimators import GEClassifier

from .timing import Row, Work, race_all

ROWS, COLUMNS, EVALUATIONS = 2_000, 8, 10_000
MANY, FEW = 50, 2


def rows() -> Iterator[Row]:
    for classes in (MANY, FEW):
        _fit(classes, rows=200, evaluations=500)()  # loads the kernels
    sides = [_fit(classes, ROWS, EVALUATIONS) for classes in (MANY, FEW)]
    many, few = race_all(sides, 3, time.process_time, are_warm=True)
    note = f"whole fits of {EVALUATIONS:,} evaluations on {ROWS:,} rows, for each evaluation"
    yield Row(f"`GEClassifier` on {MANY} classes", f"{FEW} classes", FEW / MANY, many, few, note)


def _fit(classes: int, rows: int, evaluations: int) -> Work:
    """Each class is a normal cloud of points about a centre of its own."""
    draw, y = np.random.default_rng(0), np.arange(rows) % classes
    X = 1.5 * draw.normal(size=(classes, COLUMNS))[y] + draw.normal(size=(rows, COLUMNS))

    def work() -> int:
        GEClassifier(evaluations=evaluations, random_state=0).fit(X, y)
        return evaluations

    return work
