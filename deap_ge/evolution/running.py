"""The running of steps: which batch form an alias has, and where its calls are made."""

import random
import secrets
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np

from ..contracts import (
    Evaluation,
    Expression,
    Phenotypes,
    Population,
    Run,
    Selection,
    Toolbox,
)
from ..contracts.aliases import built_in, unwrap
from ..contracts.overriding import is_current
from ..errors import InputError
from ..global_random import map_seeded
from ..kernels import FloatArray, derive_seed
from ..workers.place import Guard, Place
from ..workers.wire import CallLimits, Lost
from .checked import checked
from .editions import EDITION, FIRST_EDITION, in_first_edition
from .evaluation import Evaluate
from .judging import FitnessError
from .wrapped import WRAPPERS

Kind = TypeVar("Kind")
Part = TypeVar("Part")

_PARTS_A_THREAD = 4  # phenotypes differ in cost, so even parts would leave a thread idle


def batch_map(function: Callable[..., Any], *iterables: Iterable[Any]) -> Iterable[Any]:
    """Python's `map`, but a built-in `evaluate` gets all the individuals in one batch."""
    step = built_in(function)
    if isinstance(step, Evaluation) and len(iterables) == 1:
        individuals = list(iterables[0])
        return iter(step.many(individuals) if individuals else ())
    return map(function, *iterables)


class ToolboxRun(Run):
    """The one implementation of `Run`."""

    _edition = EDITION  # of the defaults

    def __init__(
        self,
        toolbox: Toolbox,
        seed: int | None = None,
        threads: int = 1,
        pool: Executor | None = None,
    ) -> None:
        super().__init__(toolbox, seed, threads, pool)
        self._steps: dict[str, tuple[object, Any]] = {}
        self._cases_were_read = False
        self._place = Place()
        self._isolates = False  # whether a fitness without limits gets a process of its own too

    def step(self, name: str, kind: Callable[..., Kind]) -> Kind:
        alias = getattr(self.toolbox, name, None)
        if alias is None:
            raise InputError(f"the toolbox has no `{name}`; register one")
        if self._steps.get(name, (None,))[0] is not alias:
            self._steps[name] = alias, self._batch_form(name, alias, kind)
        return cast(Kind, self._steps[name][1])

    def _batch_form(self, name: str, alias: Any, kind: Any) -> Any:
        step = built_in(in_first_edition(alias) if self._edition == FIRST_EDITION else alias)
        if step is None:
            return WRAPPERS[kind](name, alias, self)
        if not isinstance(step, kind):
            given = type(step).__name__
            raise InputError(
                f"toolbox.{name} must be a kind of {kind.__name__}, which {given} is not"
            )
        return checked(name, step, self)

    def _keep_to(self, edition: int) -> None:
        if edition != self._edition:
            self._edition, self._steps = edition, {}

    def is_built_in(self, name: str) -> bool:
        return built_in(getattr(self.toolbox, name)) is not None

    def express(self, genotypes: Any) -> Phenotypes:
        phenotypes = self.step("express", Expression).batch(self, genotypes)
        if not isinstance(phenotypes, Phenotypes) or len(phenotypes) != len(genotypes):
            raise InputError("`express` must give a batch of Phenotypes, one for each genotype")
        return phenotypes

    def evaluate(self, genotypes: Any, phenotypes: Phenotypes | None = None) -> Population:
        if phenotypes is None:
            phenotypes = self.express(genotypes)
        step = self.step("evaluate", Evaluation)
        # A subclass that rewrites only `batch` must not be bypassed.
        judge = type(step).judge if is_current(type(step), "judge", "batch") else Evaluation.judge
        found = judge(step, self, genotypes, phenotypes, self._reads_cases())
        return Population._of(self.setup, genotypes, phenotypes, found, self._attributes(genotypes))

    def _reads_cases(self) -> bool:
        if self._cases_were_read or self._cases is not None:
            return True
        names = [name for name in ("select", "survive") if hasattr(self.toolbox, name)]
        return any(self.step(name, Selection).reads_cases(self) for name in names)

    def _case_errors(self, population: Population) -> FloatArray:
        # A step reads them without having said so. From now on, they are found at once.
        self._cases_were_read = True
        step = built_in(self.toolbox.evaluate)
        evaluate = step if isinstance(step, Evaluate) else Evaluate(self.toolbox)
        return np.asarray(evaluate.judge(self, None, population.phenotypes, True).case_errors)

    def in_parts(self, work: Callable[[Any], Part], batch: Any) -> list[Part]:
        if self._pool is None or len(batch) < 2:
            return [work(batch)]
        parts = min(len(batch), _PARTS_A_THREAD * self._threads)
        context, shares = copy_context(), np.array_split(np.arange(len(batch)), parts)
        return list(self._pool.map(lambda rows: context.copy().run(work, batch.take(rows)), shares))

    def call_each(
        self,
        function: Callable[[Any], Any],
        items: Sequence[Any],
        name: str,
        seeds: Iterable[int] | None = None,
    ) -> list[Any]:
        if name != "evaluate":
            return self._call_by(None, function, items, name, seeds)
        results = self._call_by(self._fitness_map(None), function, items, name, seeds)
        if results and isinstance(lost := next(filter(_is_lost, results), None), Lost):
            raise FitnessError(f"toolbox.evaluate {lost.detail} in a worker")
        return results

    def _call_fitness(
        self, function: Any, items: Sequence[Any], seeds: Iterable[int] | None, step: Evaluate
    ) -> list[Any]:
        if self.seed is None and any(step._limits):
            # DEAP's seed governs the worker, but no number is drawn, so the guard changes no run.
            start = hash(random.getstate()[1]) % 2**63
            before = step._calls["guarded"] if step._calls["at"] == start else 0
            step._calls["at"], step._calls["guarded"] = start, before + len(items)
            seeds = (derive_seed(start, before + row) for row in range(len(items)))
        return self._call_by(self._fitness_map(step), function, items, "evaluate", seeds)

    def _call_by(
        self, map_: Any, function: Any, items: Sequence[Any], name: str, seeds: Iterable[int] | None
    ) -> list[Any]:
        if self.seed is None and map_ is None:  # DEAP is calling, so its `map` and its seed apply
            return [function(item) for item in items]
        if seeds is None:
            seeds = (self.seed_for(name, row, *self._round) for row in range(len(items)))
        self._finished = []
        map_seeded(map_, function, items, seeds, self._finished)
        return self._finished

    def _fitness_map(self, step: Evaluate | None) -> Any:
        """What shares out the calls of the fitness; None if they are made here."""
        limits = CallLimits() if step is None else step._limits
        stops = step is None or step.on_error == "raise"
        if step is not None and any(limits):
            if self.seed is None:
                return partial(step._guard.crew(self._shared(), limits).map, stops=stops)
            if self._has_own_map():
                guarded = partial(_Guarded, step._guard, self._shared(), limits)
                return lambda function, items: self.toolbox.map(guarded(function), items)
        if self._has_own_map():
            return self.toolbox.map
        if any(limits) or self._has_workers():
            shared = self._shared()
            if step is None:
                shared.append(self.toolbox.evaluate)
            return partial(self._place.crew(shared, limits).map, stops=stops)
        return None

    def _shared(self) -> list[Any]:
        """What a worker is sent once, and not with each call."""
        setup = self.setup
        grammar = getattr(setup.representation, "grammar", None)
        parts = setup, setup.representation, setup.problem, grammar
        return [part for part in parts if part is not None]

    def _has_own_map(self) -> bool:
        return self.seed is not None and unwrap(self.toolbox.map)[0] not in (map, batch_map)

    def _has_workers(self) -> bool:
        return self._place.is_elsewhere or self._isolates or self._has_own_map()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pool": None, "_steps": {}}


def _is_lost(result: Any) -> bool:
    return isinstance(result, Lost)


@dataclass(frozen=True)
class _Guarded:
    """A function that keeps to its limits wherever the user's `toolbox.map` calls it."""

    guard: Guard
    shared: list[Any]
    limits: CallLimits
    function: Any

    def __call__(self, item: Any) -> Any:
        [result] = self.guard.crew(self.shared, self.limits).map(self.function, [item])
        return result

    def __dask_tokenize__(self) -> str:
        return secrets.token_hex()
