"""Operon, stopped after a given processor time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from pyoperon import sklearn as binding
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

_UNLIMITED = 10**9


def regressor(seed: int) -> Any:
    """It draws constants near 1, so it gets inputs and targets on that scale."""
    operon = binding.SymbolicRegressor(
        allowed_symbols="add,sub,mul,aq,sin,cos,exp,square,sqrtabs,logabs,constant,variable",
        population_size=200,
        generations=_UNLIMITED,
        max_evaluations=_UNLIMITED,
        optimizer_iterations=5,
        objectives=["r2", "length"],
        model_selection_criterion="bayesian_information_criterion",
        random_state=seed,
    )
    pipeline = make_pipeline(StandardScaler(), operon)
    return TransformedTargetRegressor(pipeline, transformer=StandardScaler())


def size(model: Any) -> int:
    return int(model.regressor_[-1].stats_["model_complexity"])


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """End a fit with the generation in which so much processor time has passed.

    Operon's own limit counts whole seconds of the wall clock, and its estimator takes no callback.
    """
    end, evaluators = time.process_time() + seconds, list[Any]()
    evaluator_type, algorithm_type = binding.op.MultiEvaluator, binding.op.NSGA2Algorithm

    def evaluator(*arguments: Any) -> Any:
        evaluators.append(evaluator_type(*arguments))
        return evaluators[-1]

    def after_a_generation() -> None:
        if time.process_time() >= end:
            evaluators[-1].Budget = 0

    class Algorithm(algorithm_type):  # type: ignore[misc, valid-type]
        def Run(self, rng: Any, _: None, *others: Any) -> None:
            super().Run(rng, after_a_generation, *others)

    with patch.multiple(binding.op, MultiEvaluator=evaluator, NSGA2Algorithm=Algorithm):
        yield
