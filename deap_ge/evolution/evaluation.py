"""The `evaluate` alias."""

import dataclasses
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ..contracts import Evaluation, ObjectPhenotypes, Phenotypes, Problem, Run, Toolbox
from ..errors import InputError, require_at_least, require_choice
from ..kernels import FloatArray, derive_seed

Cache: TypeAlias = OrderedDict[Any, tuple[float, ...]]

_SHOWN = 1000  # characters of a phenotype in a message


class FitnessError(InputError):
    """A fitness function raised, or returned something that is no fitness."""


@dataclass(frozen=True, slots=True)
class Evaluate(Evaluation):
    """Judge an individual's phenotype by the registered problem or function.

    Attributes:
        cache: How many phenotypes' results a Python function's cache holds; 0 turns it off.
        on_error: Whether its exception should `"raise"`, or make the individual `"invalid"`.
    """

    cache: int = 100_000
    on_error: str = "raise"
    # For calls from DEAP. A run of `evolve` has its own, so that its seed alone decides it.
    known: Cache = field(default_factory=OrderedDict, repr=False, compare=False)

    def __post_init__(self) -> None:
        require_at_least("cache", self.cache, 0)
        require_choice("on_error", self.on_error, ("raise", "invalid"))

    def batch(self, run: Run, genotypes: Any, phenotypes: Phenotypes) -> FloatArray:
        problem = run.setup.problem
        if problem is None:
            raise InputError("there is no fitness: give `register` one, or register `evaluate`")
        if isinstance(problem, Problem) and _can_judge(problem, run, phenotypes):
            fitness = np.concatenate(run.in_parts(problem.evaluate, phenotypes))
            return np.where(phenotypes.valid[:, None], fitness.reshape(len(fitness), -1), np.nan)

        objectives = len(run.setup.weights)
        judge = partial(_judge, problem, objectives, self.on_error)
        rows = np.flatnonzero(phenotypes.valid)
        items = list(phenotypes.take(rows))
        fitness = np.full((len(phenotypes), objectives), np.nan)
        if items and self.cache:
            fitness[rows] = self._cached(run, judge, items)
        elif items:
            fitness[rows] = run.call_each(judge, items, "evaluate")
        return fitness

    def _cached(self, run: Run, judge: Callable[[Any], Any], items: list[Any]) -> list[Any]:
        known = self.known if run.seed is None else run.caches.setdefault("fitness", OrderedDict())
        found = {item: known.pop(item, None) for item in dict.fromkeys(items)}
        new = [item for item, values in found.items() if values is None]
        # Seeded by the phenotype, a noisy function gives the same whether or not it was cached.
        seeds = (derive_seed(run.seed or 0, "fitness", str(item)) for item in new)
        found.update(zip(new, run.call_each(judge, new, "evaluate", seeds), strict=True))
        known.update(found)
        while len(known) > self.cache:
            known.popitem(last=False)
        return [found[item] for item in items]

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker needs no other alias, and `toolbox.map` is often a pool, which cannot travel.
        bare = Toolbox()
        bare.setup, bare.express = self.toolbox.setup, self.toolbox.express
        settings = {f.name: getattr(self, f.name) for f in dataclasses.fields(self)}
        settings.update(toolbox=bare, known=OrderedDict())
        return partial(type(self), **settings), ()


def _can_judge(problem: Problem, run: Run, phenotypes: Phenotypes) -> bool:
    """Whether the batch form applies: a replaced `express` gives its phenotypes one by one."""
    rewritten = type(problem).__call__ is not Problem.__call__
    from_alias = isinstance(phenotypes, ObjectPhenotypes) and not run.is_built_in("express")
    return not rewritten and not from_alias


def _judge(
    function: Callable[[Any], Any], objectives: int, on_error: str, phenotype: Any
) -> tuple[float, ...]:
    try:
        result = function(phenotype)
    except Exception as error:
        if on_error == "invalid":
            return (np.nan,) * objectives
        raise _error(f"raised {type(error).__name__} ({error})", phenotype) from error
    try:
        values = tuple(map(float, result if np.iterable(result) else (result,)))
    except (TypeError, ValueError, OverflowError):
        values = ()
    if len(values) != objectives or isinstance(result, str):
        wanted = f"{objectives} number(s), one for each weight"
        raise _error(f"returned {result!r:.100} and not {wanted},", phenotype)
    return values


def _error(what: str, phenotype: Any) -> FitnessError:
    text = str(phenotype)
    shown = text if len(text) <= _SHOWN else f"{text[:_SHOWN]}… ({len(text):,} characters)"
    return FitnessError(f"the fitness function {what} on the phenotype:\n{shown}")
