"""One fit of one method to one problem, as a record."""

import time
from typing import Any

from sklearn.linear_model import LinearRegression

import deap_ge as ge

from .problems import Law, Split, Table
from .solutions import is_solution

GRAMMAR = """
<e> ::= (<e>+<e>) | (<e>-<e>) | (<e>*<e>) | (<e>/<e>)
      | sqrt(<e>) | sin(<e>) | cos(<e>) | exp(<e>) | log(<e>) | x[<i>] | <number>
<i> ::= GE_RANGE:dataset_n_vars
<number> ::= GE_RANGE:0.0:10.0
"""


def _timed(model: Any, split: Split) -> dict[str, Any]:
    start = time.process_time()
    model.fit(split.X, split.y)
    seconds = time.process_time() - start
    return {"seconds": seconds, "r2": model.score(split.X_test, split.y_test)}


def _ours(split: Split, seed: int, **settings: Any) -> dict[str, Any]:
    record = _timed(model := ge.GERegressor(random_state=seed, **settings), split)
    return record | {"size": model.size_, "formula": model.formula_}


def on_table(table: Table, seed: int) -> dict[str, Any]:
    split = table.split(seed)
    return _ours(split, seed) | {"linear": _timed(LinearRegression(), split)["r2"]}


def on_law(law: Law, seed: int, noise: float, **settings: Any) -> dict[str, Any]:
    record = _ours(split := law.split(seed, noise), seed, **settings)
    is_found = record["r2"] > 0.5 and is_solution(law, record["formula"], split.X_test)
    return record | {"found": is_found}


def operon_on_table(table: Table, seed: int, seconds: float) -> dict[str, Any]:
    from . import operon

    split, model = table.split(seed), operon.regressor(seed)
    with operon.time_limit(seconds):
        return _timed(model, split) | {"size": operon.size(model)}
