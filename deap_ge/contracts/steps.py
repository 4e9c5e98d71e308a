"""The kinds of built-in step. Each has a batch form, and gets DEAP's form from this file.

A step is a frozen dataclass whose fields are its keywords, so
`toolbox.register("mutate", toolbox.mutate, indpb=0.05)` gives the same step with one field changed.
"""

import dataclasses
import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..errors import require_at_least, require_choice
from ..kernels import FloatArray, IntArray
from .phenotypes import Phenotypes
from .population import ListedPopulation, Offspring, Population
from .representation import Representation, Toolbox
from .setup import Setup

if TYPE_CHECKING:
    from .run import Run

_FIRST, _SECOND = np.array([0]), np.array([1])


def deap_seed() -> int:
    """A seed for a step that DEAP calls, which `random.seed` governs."""
    return random.getrandbits(63)


# With slots, DEAP finds no attributes to copy onto an alias, where they would be pickled.
@dataclass(frozen=True, slots=True)
class Step(ABC):  # noqa: B024
    """Anything in a toolbox that has a batch form."""

    def with_keywords(self, keywords: dict[str, Any]) -> Self:
        """This step with some of its fields changed."""
        if not keywords:
            return self
        names = [field.name for field in dataclasses.fields(self) if field.init]
        for name in keywords:
            require_choice(f"keyword of {type(self).__name__}", name, names)
        return dataclasses.replace(self, **keywords)


@dataclass(frozen=True)
class Initialiser(Step):
    """The `population` alias: `population(n)` gives n new individuals."""

    toolbox: Toolbox = field(repr=False)
    n: int | None = field(default=None, kw_only=True)

    @abstractmethod
    def batch(self, count: int, seed: int) -> Any:
        """A batch of `count` new genotypes."""

    def __call__(self, n: int | None = None, **keywords: Any) -> list[Any]:
        setup = Setup.of(self.toolbox)
        count = (self.n or setup.defaults.population) if n is None else n
        require_at_least("n", count, 0)
        return setup.individuals(self.with_keywords(keywords).batch(count, deap_seed()))


@dataclass(frozen=True)
class Crossover(Step):
    """A `mate` alias: changes two individuals in place and returns both."""

    representation: Any = field(repr=False)

    @abstractmethod
    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Any:
        """Cross each pair of rows. Gives the children of `first`, then those of `second`."""

    def __call__(self, one: Any, other: Any, **keywords: Any) -> tuple[Any, Any]:
        representation: Representation = self.representation
        parents = ListedPopulation((one, other), None, representation)
        children = self.with_keywords(keywords).batch(parents, _FIRST, _SECOND, deap_seed())
        representation.overwrite(one, representation.unpack(children, 0))
        representation.overwrite(other, representation.unpack(children, 1))
        return one, other


@dataclass(frozen=True)
class Mutation(Step):
    """A `mutate` alias: changes an individual in place and returns it in a tuple."""

    representation: Any = field(repr=False)

    @abstractmethod
    def batch(self, parents: Population, rows: IntArray, seed: int) -> Any:
        """One child of each row."""

    def __call__(self, individual: Any, **keywords: Any) -> tuple[Any]:
        representation: Representation = self.representation
        parents = ListedPopulation((individual,), None, representation)
        children = self.with_keywords(keywords).batch(parents, _FIRST, deap_seed())
        representation.overwrite(individual, representation.unpack(children, 0))
        return (individual,)


@dataclass(frozen=True)
class Selection(Step):
    """A `select` or `survive` alias: `(individuals, k)` gives k of them.

    `survive` is given the k parents, then the children. The toolbox is needed only if DEAP
    calls a selection that reads more than fitness.
    """

    toolbox: Toolbox | None = field(default=None, repr=False)

    @abstractmethod
    def batch(self, population: Population, k: int, seed: int) -> IntArray:
        """The k rows chosen."""

    def __call__(self, individuals: Sequence[Any], k: int, **keywords: Any) -> list[Any]:
        require_at_least("k", k, 0)
        if k == 0:
            return []
        require_at_least("the number of individuals to choose from", len(individuals), 1)
        step = self.with_keywords(keywords)
        rows = step.batch(ListedPopulation(individuals, step.toolbox), k, deap_seed())
        return [individuals[row] for row in rows.tolist()]


@dataclass(frozen=True)
class Variation(Step):
    """The `vary` alias: gives as many new children as it is given selected parents."""

    toolbox: Toolbox = field(repr=False)

    @abstractmethod
    def batch(self, run: "Run", parents: Population, chosen: IntArray, seed: int) -> Offspring:
        """As many children as there are chosen rows."""

    def __call__(self, individuals: Sequence[Any], **keywords: Any) -> list[Any]:
        from .run import Run

        if not individuals:
            return []
        run, parents = Run(self.toolbox), ListedPopulation(individuals, self.toolbox)
        chosen = np.arange(len(individuals))
        children = self.with_keywords(keywords).batch(run, parents, chosen, deap_seed())
        return run.setup.individuals(children.genotypes)


@dataclass(frozen=True, slots=True)
class Expression(Step):
    """The `express` alias: gives an individual's phenotype, or None if it is invalid."""

    representation: Representation = field(repr=False)

    def batch(self, run: "Run", genotypes: Any) -> Phenotypes:
        """The phenotypes of a batch."""
        first, *rest = run.in_parts(self.representation.express, genotypes)
        return first.join(*rest) if rest else first

    def __call__(self, individual: Any) -> Any:
        return self.representation.express(self.representation.pack((individual,)))[0]


@dataclass(frozen=True, slots=True)
class Evaluation(Step):
    """The `evaluate` alias: gives an individual's fitness, as a tuple."""

    toolbox: Toolbox = field(repr=False)

    @abstractmethod
    def batch(self, run: "Run", genotypes: Any, phenotypes: Phenotypes) -> FloatArray:
        """A row for each individual and a column for each objective; NaN where there is none."""

    def many(self, individuals: Sequence[Any]) -> list[tuple[float, ...]]:
        """DEAP's form, for many individuals at once."""
        from .run import Run

        run = Run(self.toolbox)
        genotypes = run.setup.representation.pack(individuals)
        fitness = self.batch(run, genotypes, run.express(genotypes))
        return [tuple(values) for values in run.setup.comparable(fitness).tolist()]

    def __call__(self, individual: Any, **keywords: Any) -> tuple[float, ...]:
        return self.with_keywords(keywords).many((individual,))[0]
