"""What a step can reach while it runs."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..evolution.wrapped import WRAPPERS, built_in, unwrap
from ..global_random import map_seeded
from ..kernels import derive_seed
from .phenotypes import Phenotypes
from .population import Population
from .representation import Toolbox
from .setup import Setup
from .steps import Evaluation, Expression, Step

Kind = TypeVar("Kind", bound=Step)
Part = TypeVar("Part")

_PARTS_A_THREAD = 4  # phenotypes differ in cost, so even parts would leave a thread idle


def batch_map(function: Callable[..., Any], *iterables: Iterable[Any]) -> Iterable[Any]:
    """Python's `map`, but a built-in `evaluate` gets all the individuals in one batch."""
    step = built_in(function)
    if isinstance(step, Evaluation) and len(iterables) == 1:
        individuals = list(iterables[0])
        return iter(step.many(individuals) if individuals else ())
    return map(function, *iterables)


class Run:
    """A toolbox at work.

    Attributes:
        seed: The run's seed; None when DEAP calls a step, outside `evolve`.
        generation: The generation being made, 0 for the first population.
        memory: Whatever steps carry from one generation to the next, by name. Checkpoints save
            it. Replace an array here; never change one in place.
        caches: What steps keep only for speed. It is lost at a checkpoint.
    """

    def __init__(
        self,
        toolbox: Toolbox,
        seed: int | None = None,
        threads: int = 1,
        pool: Executor | None = None,
    ) -> None:
        self.toolbox = toolbox
        self.setup = Setup.of(toolbox)
        self.seed = seed
        self.generation = 0
        self.memory: dict[str, NDArray[Any]] = {}
        self.caches: dict[str, Any] = {}
        self._threads, self._pool = threads, pool
        self._steps: dict[str, tuple[object, Any]] = {}

    def step(self, name: str, kind: Callable[..., Kind]) -> Kind:
        """The batch form of whatever the toolbox holds under a name now."""
        alias = getattr(self.toolbox, name, None)
        if alias is None:
            raise InputError(f"the toolbox has no `{name}`; register one")
        if self._steps.get(name, (None,))[0] is not alias:
            step = built_in(alias)
            if not isinstance(step, cast(type, kind)):
                step = WRAPPERS[cast(type, kind)](name, alias, self.setup)
            self._steps[name] = alias, step
        return cast(Kind, self._steps[name][1])

    def is_built_in(self, name: str) -> bool:
        """Whether an alias has a batch form of its own."""
        return built_in(getattr(self.toolbox, name)) is not None

    def seed_for(self, *parts: int | str) -> int:
        """The seed of one step in this generation."""
        return derive_seed(self.seed or 0, self.generation, *parts)

    def express(self, genotypes: Any) -> Phenotypes:
        """The phenotypes of a batch, by the toolbox's `express`."""
        return self.step("express", Expression).batch(self, genotypes)

    def evaluate(self, genotypes: Any, phenotypes: Phenotypes | None = None) -> Population:
        """A batch with its phenotypes and its fitness, by the toolbox's `evaluate`."""
        if phenotypes is None:
            phenotypes = self.express(genotypes)
        fitness = self.step("evaluate", Evaluation).batch(self, genotypes, phenotypes)
        return Population(self.setup, genotypes, phenotypes, self.setup.comparable(fitness))

    def in_parts(self, work: Callable[[Any], Part], batch: Any) -> list[Part]:
        """Share compiled work on a batch among the run's threads. Gives the parts in order."""
        if self._pool is None or len(batch) < 2:
            return [work(batch)]
        parts = min(len(batch), _PARTS_A_THREAD * self._threads)
        shares = np.array_split(np.arange(len(batch)), parts)
        return list(self._pool.map(lambda rows: work(batch.take(rows)), shares))

    def call_each(
        self,
        function: Callable[[Any], Any],
        items: Sequence[Any],
        name: str,
        seeds: Iterable[int] | None = None,
    ) -> list[Any]:
        """Call a plain function on each item under a seed; for `evaluate`, by `toolbox.map`."""
        if self.seed is None:  # DEAP is calling, so it does the sharing and the seeding
            return [function(item) for item in items]
        if seeds is None:
            seeds = (self.seed_for(name, row) for row in range(len(items)))
        shared = name == "evaluate" and unwrap(self.toolbox.map)[0] not in (map, batch_map)
        return map_seeded(self.toolbox.map if shared else None, function, items, seeds)
