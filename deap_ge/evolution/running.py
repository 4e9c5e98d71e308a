"""The running of steps: which batch form an alias has, and where its calls are made."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from contextvars import copy_context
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
from ..kernels import FloatArray
from .checked import checked
from .evaluation import Evaluate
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

    def step(self, name: str, kind: Callable[..., Kind]) -> Kind:
        alias = getattr(self.toolbox, name, None)
        if alias is None:
            raise InputError(f"the toolbox has no `{name}`; register one")
        if self._steps.get(name, (None,))[0] is not alias:
            self._steps[name] = alias, self._batch_form(name, alias, kind)
        return cast(Kind, self._steps[name][1])

    def _batch_form(self, name: str, alias: Any, kind: Any) -> Any:
        step = built_in(alias)
        if step is None:
            return WRAPPERS[kind](name, alias, self)
        if not isinstance(step, kind):
            given = type(step).__name__
            raise InputError(
                f"toolbox.{name} must be a kind of {kind.__name__}, which {given} is not"
            )
        return checked(name, step, self)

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
        if self._cases_were_read:
            return True
        names = [name for name in ("select", "survive") if hasattr(self.toolbox, name)]
        return any(self.step(name, Selection).reads_cases(self) for name in names)

    def _case_errors(self, population: Population) -> FloatArray:
        self._cases_were_read = (
            True  # by a step that did not say so: from now on, find them at once
        )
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
        if self.seed is None:  # DEAP is calling, so it does the sharing and the seeding
            return [function(item) for item in items]
        if seeds is None:
            seeds = (self.seed_for(name, row) for row in range(len(items)))
        self._finished = []
        shared = name == "evaluate" and self._has_workers()
        map_seeded(self.toolbox.map if shared else None, function, items, seeds, self._finished)
        return self._finished

    def _has_workers(self) -> bool:
        return self.seed is not None and unwrap(self.toolbox.map)[0] not in (map, batch_map)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pool": None, "_steps": {}}
