"""The `evaluate` alias: the cache, the workers and `on_error`, around the one call that judges."""

import dataclasses
import secrets
import warnings
from collections import Counter, OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from ..contracts import Evaluation, Judgement, ObjectPhenotypes, Phenotypes, Problem, Run, Toolbox
from ..contracts.problem import defines, is_compiled
from ..errors import InputError, require_at_least, require_choice
from ..grammar import Derivations
from ..kernels import FloatArray, IntArray, derive_seed
from .judging import (
    ERROR,
    FitnessError,
    Judge,
    Outcome,
    gathered,
    may_read_trees,
    require_cases,
    shown,
)

__all__ = ["UNFINISHED", "Evaluate", "FitnessError"]

Cache: TypeAlias = OrderedDict[Hashable, Outcome]

UNFINISHED = "unfinished"  # in `run.caches`, after Ctrl-C: the rows judged so far, and what of

_CACHED_ERRORS = 2**25  # errors by case, which take 256 MB
_COMPILED_PARTS = 8  # of a batch that goes to workers
_CALLS_BEFORE_A_WARNING = 20


@dataclass(frozen=True, slots=True)
class Evaluate(Evaluation):
    """Judge an individual's phenotype by the registered problem or function.

    Attributes:
        cache: How many phenotypes' results are kept, unless the problem is compiled; 0 for none.
        on_error: Whether its exception should `"raise"`, or make the individual `"invalid"`.
    """

    cache: int = 100_000
    on_error: str = "raise"
    # For calls from DEAP. A run of `evolve` has its own, so that its seed alone decides it.
    known: Cache = field(default_factory=OrderedDict, repr=False, compare=False)
    _calls: Counter[str] = field(default_factory=Counter, repr=False, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        require_at_least("cache", self.cache, 0)
        require_choice("on_error", self.on_error, ("raise", "invalid"))

    def check_run(self, run: Run) -> None:
        self._require_toolbox(self.toolbox)

    def batch(self, run: Run, genotypes: Any, phenotypes: Phenotypes) -> FloatArray:
        # DEAP selects in a call of its own, which finds the errors by case in the cache.
        problem = run.setup.problem
        is_cached = self.cache and isinstance(problem, Problem) and not is_compiled(problem)
        return self.judge(
            run, genotypes, phenotypes, bool(is_cached) and run._reads_cases()
        ).fitness

    def judge(self, run: Run, genotypes: Any, phenotypes: Phenotypes, cases: bool) -> Judgement:
        setup, problem = run.setup, run.setup.problem
        if cases:
            require_cases(problem)
        if problem is None:
            raise InputError("there is no fitness: give `register` one, or register `evaluate`")
        takes_batches = _takes_batches(problem, run, phenotypes)
        judge = Judge(problem, len(setup.weights), self.on_error, cases, takes_batches)
        if takes_batches and is_compiled(problem) and not run._has_workers():
            try:
                return setup.settled(_judge_whole(run, judge, phenotypes), phenotypes)
            except Exception:
                if self.on_error == "raise":
                    raise
        return self._judge_valid_rows(run, judge, phenotypes)

    def _judge_valid_rows(self, run: Run, judge: Judge, phenotypes: Phenotypes) -> Judgement:
        rows = np.flatnonzero(phenotypes.valid)
        valid = phenotypes.take(rows)
        known = self.known if run.seed is None else run.caches.setdefault("fitness", OrderedDict())
        keys: list[Hashable] = _keys(judge, valid) if self.cache else list(range(len(valid)))
        found = _recalled(known, keys, judge.cases) if self.cache else {}
        new = {key: row for row, key in reversed(list(enumerate(keys))) if key not in found}
        order = np.array(sorted(new.values()), np.int64)

        def judgement(places: IntArray, batch: Phenotypes, at: IntArray) -> Judgement:
            outcomes = [found[keys[place]] for place in places.tolist()]
            n_cases = judge.problem.n_cases if judge.cases else None
            whole = gathered(outcomes, at, len(batch), judge.objectives, n_cases)
            return run.setup.settled(whole, batch)

        try:
            outcomes = self._call(run, judge, valid.take(order)) if len(order) else []
        except KeyboardInterrupt:
            found.update(zip((keys[row] for row in order), chain(*run._finished), strict=False))
            done = np.flatnonzero([key in found for key in keys])
            so_far = judgement(done, valid.take(done), np.arange(len(done)))
            run.caches[UNFINISHED] = rows[done], so_far
            raise
        found.update(zip((keys[row] for row in order.tolist()), outcomes, strict=True))
        if self.cache:
            _remember(known, found, self.cache)
        if run.seed is None:
            self._warn_if_all_fail(outcomes, valid, order)
        return judgement(np.arange(len(rows)), phenotypes, rows)

    def _call(self, run: Run, judge: Judge, batch: Phenotypes) -> list[Outcome]:
        """An outcome for each phenotype. A part is what one call, perhaps a worker's, is given."""
        run._finished = []
        each = np.arange(len(batch))
        if not judge.takes_batches:
            parts: list[Any] = list(batch)
        elif is_compiled(judge.problem):
            shares = np.array_split(each, min(len(batch), _COMPILED_PARTS))
            return list(chain(*run.call_each(judge, list(map(batch.take, shares)), "evaluate")))
        elif run._has_workers() or self.on_error == "invalid":
            parts = [batch.take(row) for row in each[:, None]]
        elif run._pool is not None:
            return list(chain(*run.in_parts(judge, batch)))
        else:
            return list(chain(*run.call_each(judge, [batch], "evaluate")))
        # Seeded by the phenotype, a noisy function gives the same whether or not it was cached.
        texts = (str(part[0] if judge.takes_batches else part) for part in parts)
        seeds = (derive_seed(run.seed or 0, "fitness", text) for text in texts)
        return list(chain(*run.call_each(judge, parts, "evaluate", seeds if self.cache else None)))

    def _warn_if_all_fail(self, outcomes: list[Outcome], batch: Phenotypes, rows: IntArray) -> None:
        """DEAP's algorithms have no end at which to count, so a start with no success is enough."""
        calls = self._calls
        was_known = calls["made"] >= _CALLS_BEFORE_A_WARNING
        calls.update(made=len(outcomes), failed=sum(outcome.failed for outcome in outcomes))
        if not was_known and calls["failed"] == calls["made"] >= _CALLS_BEFORE_A_WARNING:
            cause = (outcomes[0].extras or {})[ERROR]
            warnings.warn(
                f"all {calls['made']:,} calls of the fitness so far have raised, such as "
                f"{cause} on the phenotype:\n{shown(batch[int(rows[0])])}",
                stacklevel=1,
            )

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker needs no other alias, and `toolbox.map` is often a pool, which cannot travel.
        bare = Toolbox()
        bare.setup, bare.express = self.toolbox.setup, self.toolbox.express
        settings = {f.name: getattr(self, f.name) for f in dataclasses.fields(self) if f.compare}
        return partial(type(self), **settings | {"toolbox": bare}), ()

    def __dask_tokenize__(self) -> str:
        # Dask would hash its pickle, and then keep one result for all tasks that hash alike.
        return secrets.token_hex()


def _takes_batches(problem: Any, run: Run, phenotypes: Phenotypes) -> bool:
    """Whether the batch form applies: a replaced `express` gives its phenotypes one by one."""
    if not isinstance(problem, Problem) or defines(problem, "__call__"):
        return False
    return not isinstance(phenotypes, ObjectPhenotypes) or run.is_built_in("express")


def _judge_whole(run: Run, judge: Judge, phenotypes: Phenotypes) -> Judgement:
    if run._pool is None:
        return judge.call(phenotypes)
    first, *rest = run.in_parts(lambda part: judge.call(part).checked(len(part)), phenotypes)
    return first.join(*rest)


def _keys(judge: Judge, batch: Phenotypes) -> list[Hashable]:
    if judge.takes_batches and isinstance(batch, Derivations) and may_read_trees(judge.problem):
        return [batch.nodes[row].tobytes() for row in range(len(batch))]
    return batch._cache_keys()


def _recalled(known: Cache, keys: list[Hashable], cases: bool) -> dict[Hashable, Outcome]:
    found = ((key, known.get(key)) for key in keys)
    return {
        key: outcome
        for key, outcome in found
        if outcome and (not cases or outcome.case_errors is not None or outcome.failed)
    }


def _remember(known: Cache, found: dict[Hashable, Outcome], most: int) -> None:
    for key, outcome in found.items():
        known[key] = outcome
        known.move_to_end(key)
        if outcome.case_errors is not None:
            most = min(most, _CACHED_ERRORS // len(outcome.case_errors) + 1)
    while len(known) > most:
        known.popitem(last=False)
