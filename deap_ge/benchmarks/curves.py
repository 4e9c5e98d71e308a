"""The WHGE paper's four symbolic regression problems."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..grammar import Grammar
from ..kernels import FloatArray
from ..regression.regression import Regression
from .base import Benchmark, paper_grammar
from .java_random import java_doubles


class Curve(Regression, Benchmark):
    """The sum of a prefix formula's absolute errors, at some points of a known function."""

    def __init__(
        self,
        name: str,
        grammar: Grammar,
        variables: Sequence[str],
        target: Callable[[FloatArray], FloatArray],
        points: FloatArray,
        test_points: FloatArray | None = None,
    ) -> None:
        test = None if test_points is None else (test_points, target(test_points))
        super().__init__(
            points, target(points), loss="sae", columns=variables, notation="prefix", test=test
        )
        self.name, self.grammar = name, grammar

    @property
    def identity(self) -> str:
        return self.name

    def _settings(self) -> dict[str, Any]:
        return {"name": self.name, "grammar": self.grammar}


def keijzer6(as_run: bool) -> Curve:
    """The harmonic numbers. As run, the ranges and the sums stop one short."""
    train, test = (np.arange(1.0, last + 1 - as_run)[:, None] for last in (50, 120))
    target = _harmonic_before if as_run else _harmonic
    return _curve("keijzer6", as_run, ["x"], target, train, test)


def nguyen7(as_run: bool) -> Curve:
    """ln(x + 1) + ln(x² + 1) at 20 random points."""
    return _curve("nguyen7", False, ["x"], _two_logarithms, 2 * java_doubles(20)[:, None])


def pagie1(as_run: bool) -> Curve:
    """1 / (1 + x⁻⁴) + 1 / (1 + y⁻⁴) on a grid. As run, only on its diagonal."""
    train, test = -5 + 0.4 * np.arange(25 if as_run else 26), -5 + 0.1 * np.arange(100)
    points = [
        np.column_stack(
            [axis, axis] if as_run else [axis.repeat(len(axis)), np.tile(axis, len(axis))]
        )
        for axis in (train, test)
    ]
    return _curve("pagie1", as_run, ["x", "y"], _two_wells, *points)


def vladislavleva4(as_run: bool) -> Curve:
    """10 / (5 + Σ (xᵢ − 3)²) at random points in five dimensions."""
    points = [
        low + java_doubles(5 * count).reshape(5, count).T * (high - low)
        for count, low, high in ((1024, 0.05, 6.05), (5000, -0.25, 6.35))
    ]
    return _curve("vladislavleva4", False, ["x1", "x2", "x3", "x4", "x5"], _ball, *points)


def _curve(name: str, as_run: bool, *data: Any) -> Curve:
    return Curve(f"{name} as run" if as_run else name, paper_grammar(name), *data)


def _harmonic(points: FloatArray) -> FloatArray:
    return np.cumsum(1 / points[:, 0])  # the points are 1, 2, 3, ...


def _harmonic_before(points: FloatArray) -> FloatArray:
    return np.concatenate([[0.0], _harmonic(points)[:-1]])


def _two_logarithms(points: FloatArray) -> FloatArray:
    return np.asarray(np.log(points[:, 0] + 1) + np.log(points[:, 0] ** 2 + 1))


def _two_wells(points: FloatArray) -> FloatArray:
    with np.errstate(divide="ignore"):
        return np.asarray((1 / (1 + points**-4.0)).sum(axis=1))


def _ball(points: FloatArray) -> FloatArray:
    return np.asarray(10 / (5 + ((points - 3) ** 2).sum(axis=1)))
