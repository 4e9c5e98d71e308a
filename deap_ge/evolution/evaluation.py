"""The `evaluate` alias: the cache, the workers and `on_error`, around the one call that judges."""

import dataclasses
import secrets
import warnings
from collections import Counter, OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, takewhile
from math import inf
from numbers import Real
from typing import Any

import numpy as np

from ..contracts import Evaluation, Judgement, ObjectPhenotypes, Phenotypes, Problem, Run, Toolbox
from ..contracts.problem import defines, is_compiled
from ..errors import InputError, require_at_least, require_choice
from ..grammar import Derivations
from ..kernels import FloatArray, IntArray
from ..kernels.randomness import derive_seeds
from ..problems.cases import Cases, is_by_function, sample_size
from ..workers.place import Guard
from ..workers.process import FORKS
from ..workers.wire import CallLimits, Lost
from .cache import Cache, cache_keys, recalled, remember
from .drawing import cannot_draw
from .judging import ERROR, FitnessError, Judge, Outcome, gathered, require_cases, shown

__all__ = ["UNFINISHED", "Evaluate", "FitnessError"]

UNFINISHED = "unfinished"  # in `run.caches`, after Ctrl-C: the rows judged so far, and what of

_COMPILED_PARTS = 8  # of a batch that goes to workers
_LEAST_MEMORY = 2**20
_CALLS_BEFORE_A_WARNING = 20


@dataclass(frozen=True, slots=True)
class Evaluate(Evaluation):
    """Judge an individual's phenotype by the registered problem or function.

    Attributes:
        cache: How many phenotypes' results are kept, unless the problem is compiled; 0 for none.
        on_error: Whether its exception should `"raise"`, or make the individual `"invalid"`.
        timeout: The most seconds that one call may take.
        memory: The most bytes that one call may allocate.
    """

    cache: int = 100_000
    on_error: str = "raise"
    # For calls from DEAP. A run of `evolve` has its own, so that its seed alone decides it.
    known: Cache = field(default_factory=OrderedDict, repr=False, compare=False)
    _calls: Counter[str] = field(default_factory=Counter, repr=False, compare=False, kw_only=True)
    timeout: float | None = field(default=None, kw_only=True)
    memory: int | None = field(default=None, kw_only=True)
    _guard: Guard = field(default_factory=Guard, repr=False, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        require_at_least("cache", self.cache, 0)
        require_choice("on_error", self.on_error, ("raise", "invalid"))
        timeout, memory = self.timeout, self.memory
        if timeout is not None and not (_is_number(timeout) and 0 < timeout < inf):
            raise InputError(f"timeout must be a number of seconds above 0, not {timeout!r}")
        if memory is not None and not (_is_number(memory) and _LEAST_MEMORY <= memory < 2**62):
            raise InputError(f"memory must be a number of bytes, 2**20 at least, not {memory!r}")
        if memory is not None and not FORKS:
            raise InputError("only Linux can hold a call to `memory`; `timeout` works everywhere")

    @property
    def _limits(self) -> CallLimits:
        return CallLimits(self.timeout and float(self.timeout), self.memory and int(self.memory))

    def check_run(self, run: Run) -> None:
        self._require_toolbox(self.toolbox)

    def batch(self, run: Run, genotypes: Any, phenotypes: Phenotypes) -> FloatArray:
        # DEAP selects in a call of its own, which finds the errors by case in the cache.
        problem = run.setup.problem
        if run.seed is None and len(phenotypes) > 1 and sample_size(problem):
            raise InputError(
                "DEAP's algorithms cannot draw a sample of the cases for each generation: "
                "use `evolve` or `Search`, or leave out `sample`"
            )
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
        kind = len(setup.weights), self.on_error, cases, takes_batches
        judge = Judge(problem, *kind, run._cases, self.memory is not None)
        is_whole = takes_batches and is_compiled(problem) and not run._has_workers()
        if is_whole and not self._goes_singly(run):
            try:
                found = setup.settled(_judge_whole(run, judge, phenotypes), phenotypes)
            except Exception:
                if self.on_error == "raise":
                    raise
            else:
                run._cases_run += judge.n_cases * int(np.count_nonzero(phenotypes.valid))
                return found
        return self._judge_valid_rows(run, judge, phenotypes)

    def _goes_singly(self, run: Run) -> bool:
        """Whether each phenotype needs a call of its own, for its limits or for its seed."""
        is_guarded = self.timeout is not None or self.memory is not None
        return is_guarded or run.setup.noisy or is_by_function(run.setup.problem)

    def _merges(self, run: Run) -> bool:
        """Whether one call stands for all that have its phenotype."""
        return bool(self.cache) and not run.setup.noisy

    def _judge_valid_rows(self, run: Run, judge: Judge, phenotypes: Phenotypes) -> Judgement:
        rows = np.flatnonzero(phenotypes.valid)
        valid = phenotypes.take(rows)
        known = self.known if run.seed is None else run.caches.setdefault("fitness", OrderedDict())
        merges = self._merges(run)
        keeps = merges and judge.sample is None
        keys: list[Hashable] = cache_keys(judge, valid) if merges else list(range(len(valid)))
        found = recalled(known, keys, judge.cases) if keeps else {}
        new: dict[Hashable, int] = {}  # the first row of each
        for row, key in enumerate(keys):
            if key not in found and key not in new:
                new[key] = row
        order = np.fromiter(new.values(), np.int64, len(new))

        def judgement(places: IntArray, batch: Phenotypes, at: IntArray) -> Judgement:
            outcomes = [found[keys[place]] for place in places.tolist()]
            n_cases = judge.n_cases if judge.cases else None
            whole = gathered(outcomes, at, len(batch), judge.objectives, n_cases)
            return run.setup.settled(whole, batch)

        try:
            outcomes = self._call(run, judge, valid.take(order)) if len(order) else []
        except KeyboardInterrupt:
            parts = takewhile(lambda part: not isinstance(part, Lost), run._finished)
            found.update(zip(new, chain(*parts), strict=False))
            done = np.flatnonzero([key in found for key in keys])
            so_far = judgement(done, valid.take(done), np.arange(len(done)))
            run.caches[UNFINISHED] = rows[done], so_far
            raise
        found.update(zip(new, outcomes, strict=True))
        run._cases_run += judge.n_cases * len(order)
        if keeps:
            remember(known, found, self.cache)
        if run.seed is None:
            self._warn_if_all_fail(outcomes, valid, order)
        return judgement(np.arange(len(rows)), phenotypes, rows)

    def _call(self, run: Run, judge: Judge, batch: Phenotypes) -> list[Outcome]:
        """An outcome for each phenotype. A part is what one call, perhaps a worker's, is given."""
        run._finished = []
        each, is_fast = np.arange(len(batch)), is_compiled(judge.problem)
        if not judge.takes_batches:
            if self._needs_no_seeds(run, judge, batch):
                run._finished.extend(map(judge, batch))
                return list(chain.from_iterable(run._finished))
            return self._call_singly(run, judge, list(batch))
        may_be_lost = run._has_workers() or self.on_error == "invalid"
        if self._goes_singly(run) or (may_be_lost and not is_fast):
            return self._call_singly(run, judge, list(map(batch.take, each[:, None])))
        if not is_fast and run._pool is not None:
            return list(chain(*run.in_parts(judge, batch)))
        count = min(len(batch), _COMPILED_PARTS) if is_fast else 1
        shares, outcomes = np.array_split(each, count), []
        parts = list(map(batch.take, shares))
        for part, found in zip(parts, run._call_fitness(judge, parts, None, self), strict=False):
            if isinstance(found, Lost):  # find whose fault it was
                singles = list(map(part.take, np.arange(len(part))[:, None]))
                found = self._call_singly(run, judge, singles)
            outcomes += found
        if len(outcomes) < len(batch):  # the loss was nobody's fault, and had stopped the work
            outcomes += self._call(run, judge, batch.take(each[len(outcomes) :]))
        return outcomes

    def _needs_no_seeds(self, run: Run, judge: Judge, batch: Phenotypes) -> bool:
        is_here = run.seed is not None and not any(self._limits) and not run._has_workers()
        return is_here and type(batch) is Derivations and cannot_draw(judge.problem)

    def _call_singly(self, run: Run, judge: Judge, parts: list[Any]) -> list[Outcome]:
        # A part keeps its text once it is spelled, so a worker that reads it needs no kernel.
        singles = [next(iter(part)) for part in parts] if judge.takes_batches else parts
        # Seeded by the phenotype, a random function gives the same whether or not it was cached.
        seeds = derive_seeds((run._judging_seed, "fitness"), singles)
        results = run._call_fitness(judge, parts, seeds if self._merges(run) else None, self)
        outcomes: list[Outcome] = []
        for part, found in zip(parts, results, strict=False):
            outcomes += judge.after_loss(found, part) if type(found) is Lost else found
        return outcomes

    def _warn_if_all_fail(self, outcomes: list[Outcome], batch: Phenotypes, rows: IntArray) -> None:
        """DEAP's algorithms have no end at which to count, so a start with no success is enough."""
        calls = self._calls
        was_known = calls["made"] >= _CALLS_BEFORE_A_WARNING
        calls.update(made=len(outcomes), failed=sum(outcome.failed for outcome in outcomes))
        if not was_known and calls["failed"] == calls["made"] >= _CALLS_BEFORE_A_WARNING:
            cause = (outcomes[0].extras or {})[ERROR]
            warnings.warn(
                f"all {calls['made']:,} calls of the fitness so far have failed, such as "
                f"{cause} on the phenotype:\n{shown(batch[int(rows[0])])}",
                stacklevel=1,
            )

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker needs no other alias, and `toolbox.map` is often a pool, which cannot travel.
        bare = Toolbox()
        bare.setup, bare.express = self.toolbox.setup, self.toolbox.express
        settings = {f.name: getattr(self, f.name) for f in dataclasses.fields(self) if f.compare}
        if any(self._limits):
            settings["_guard"] = self._guard
        return partial(type(self), **settings | {"toolbox": bare}), ()

    def __dask_tokenize__(self) -> str:
        # Dask would hash its pickle, and then keep one result for all tasks that hash alike.
        return secrets.token_hex()


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _takes_batches(problem: Any, run: Run, phenotypes: Phenotypes) -> bool:
    """Whether the batch form applies: a replaced `express` gives its phenotypes one by one."""
    if is_by_function(problem):
        return True
    inner = problem.problem if type(problem) is Cases else problem
    if not isinstance(inner, Problem) or (defines(inner, "__call__") and run._cases is None):
        return False
    return not isinstance(phenotypes, ObjectPhenotypes) or run.is_built_in("express")


def _judge_whole(run: Run, judge: Judge, phenotypes: Phenotypes) -> Judgement:
    if run._pool is None:
        return judge.call(phenotypes)
    first, *rest = run.in_parts(lambda part: judge.call(part).checked(len(part)), phenotypes)
    return first.join(*rest)
