"""The kinds of built-in step. Each has a batch form, and gets DEAP's form from this file.

A step is a frozen dataclass whose fields are its keywords, so
`toolbox.register("mutate", toolbox.mutate, indpb=0.05)` gives the same step with one field changed.
"""

import dataclasses
import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from deap import base

from ..errors import InputError, require_at_least, require_choice
from ..kernels import FloatArray, IntArray
from .judgement import Judgement
from .listed import ListedPopulation
from .offspring import Offspring
from .overriding import is_current, is_ours
from .phenotypes import Phenotypes
from .population import Population
from .representation import Representation, Toolbox
from .run import Run
from .setup import Setup

_FIRST, _SECOND = np.array([0]), np.array([1])


def deap_seed() -> int:
    """A seed for a step that DEAP calls, which `random.seed` governs."""
    return random.getrandbits(63)


# With slots, DEAP finds no attributes to copy onto an alias, where they would be pickled.
@dataclass(frozen=True, slots=True)
class Step(ABC):  # noqa: B024
    """Anything in a toolbox that has a batch form. It can read the run in `Run.current()`."""

    needs: ClassVar[type | tuple[type, ...]] = object
    """The class, or the runtime-checkable protocol, of the representations that it works on."""

    def check_run(self, run: Run) -> None:
        """Raise `InputError` if this step cannot work in a run. It is called before the run."""
        self._require_suitable(run.setup.representation)

    def _suits(self, representation: Any) -> bool:
        return isinstance(representation, self.needs)

    def _require_suitable(self, representation: Any) -> None:
        if not self._suits(representation):
            kinds = self.needs if isinstance(self.needs, tuple) else (self.needs,)
            wanted = " or ".join(_described(kind) for kind in kinds)
            given = type(representation).__name__
            raise InputError(f"{type(self).__name__} needs {wanted}, not {given}")

    def _require_own(self, own: Any, other: Representation) -> None:
        if own is not other and own != other:
            made_for = own.identity if isinstance(own, Representation) else f"{own!r:.60}"
            raise InputError(
                f"this {type(self).__name__} was made for {made_for}, but the toolbox has "
                f"another representation, {other.identity}: make a new one for this toolbox"
            )

    def _require_toolbox(self, toolbox: object) -> None:
        if not isinstance(toolbox, base.Toolbox):
            raise InputError(
                f"{type(self).__name__} takes the toolbox first, and then settings by name; "
                f"not {toolbox!r:.60}"
            )

    def _first_edition(self) -> "Step":
        """The step that this one has replaced as a default, for stored work that began with it."""
        return self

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

    def check_run(self, run: Run) -> None:
        super().check_run(run)
        if self.toolbox is not None:
            self._require_toolbox(self.toolbox)
            self._require_own(Setup.of(self.toolbox).representation, run.setup.representation)

    def __call__(self, n: int | None = None, **keywords: Any) -> list[Any]:
        run = Run(self.toolbox)
        setup, step = run.setup, self.with_keywords(keywords)
        step.check_run(run)
        count = (self.n or setup.defaults.population) if n is None else n
        require_at_least("n", count, 0)
        with run._active():
            genotypes = step.batch(count, deap_seed())
        return setup.individuals(genotypes, None, run._attributes(genotypes))


@dataclass(frozen=True)
class Operator(Step):
    """What crossovers and mutations share. One that has `needs` serves its own representation."""

    representation: Any = field(repr=False)

    def __post_init__(self) -> None:
        self._require_suitable(self.representation)

    def check_run(self, run: Run) -> None:
        self._require_fit(run.setup.representation)

    def _require_fit(self, representation: Representation) -> None:
        self._require_suitable(representation)
        if self.needs is not object:
            self._require_own(self.representation, representation)

    def _genotypes(self, parents: Population) -> Any:
        """The parents' genotypes, for a kernel. Anyone may call `batch`, on any population."""
        own, theirs = self.representation, parents._representation
        if theirs is None and own is not None:
            return own.check_genotypes(parents.genotypes)
        if theirs is not own:
            self._require_fit(theirs)
        return parents.genotypes

    def _overwrite(self, individuals: Sequence[Any], children: Any) -> None:
        representation: Representation = self.representation
        if not is_ours(type(self)):
            children = representation.check_genotypes(children)
        if len(children) != len(individuals):
            name = type(self).__name__
            raise InputError(f"{name} gave {len(children)} children for {len(individuals)} parents")
        for row, individual in enumerate(individuals):
            representation.overwrite(individual, representation.unpack(children, row))


@dataclass(frozen=True)
class Crossover(Operator):
    """A `mate` alias: changes two individuals in place and returns both."""

    @abstractmethod
    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Any:
        """Cross each pair of rows. Gives the children of `first`, then those of `second`."""

    def __call__(self, one: Any, other: Any, **keywords: Any) -> tuple[Any, Any]:
        pair = one, other
        parents = ListedPopulation(pair, None, self.representation)
        children = self.with_keywords(keywords).batch(parents, _FIRST, _SECOND, deap_seed())
        self._overwrite(pair, children)
        return pair


@dataclass(frozen=True)
class Mutation(Operator):
    """A `mutate` alias: changes an individual in place and returns it in a tuple."""

    @abstractmethod
    def batch(self, parents: Population, rows: IntArray, seed: int) -> Any:
        """One child of each row."""

    def __call__(self, individual: Any, **keywords: Any) -> tuple[Any]:
        alone = (individual,)
        parents = ListedPopulation(alone, None, self.representation)
        self._overwrite(alone, self.with_keywords(keywords).batch(parents, _FIRST, deap_seed()))
        return alone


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

    def reads_cases(self, run: Run) -> bool:
        """Whether it will read `case_errors`, so that they are found along with the fitness."""
        return False

    def check_run(self, run: Run) -> None:
        super().check_run(run)
        if self.toolbox is not None:
            self._require_toolbox(self.toolbox)

    def __call__(self, individuals: Sequence[Any], k: int, **keywords: Any) -> list[Any]:
        require_at_least("k", k, 0)
        if k == 0:
            return []
        require_at_least("the number of individuals to choose from", len(individuals), 1)
        step = self.with_keywords(keywords)
        with _in_a_run(step.toolbox):
            rows = step.batch(ListedPopulation(individuals, step.toolbox), k, deap_seed())
        return [individuals[row] for row in rows.tolist()]


@dataclass(frozen=True)
class Variation(Step):
    """The `vary` alias: gives as many new children as it is given selected parents."""

    toolbox: Toolbox = field(repr=False)

    @abstractmethod
    def batch(self, run: Run, parents: Population, chosen: IntArray, seed: int) -> Offspring:
        """As many children as there are chosen rows."""

    def check_run(self, run: Run) -> None:
        super().check_run(run)
        if self.toolbox is not None:
            self._require_toolbox(self.toolbox)

    def __call__(self, individuals: Sequence[Any], **keywords: Any) -> list[Any]:
        if not individuals:
            return []
        run, parents = Run(self.toolbox), ListedPopulation(individuals, self.toolbox)
        chosen = np.arange(len(individuals))
        with run._active():
            children = self.with_keywords(keywords).batch(run, parents, chosen, deap_seed())
        return run.setup.individuals(children.genotypes, None, children.attributes)


@dataclass(frozen=True, slots=True)
class Expression(Step):
    """The `express` alias: gives an individual's phenotype, or None if it is invalid."""

    representation: Representation = field(repr=False)

    def batch(self, run: Run, genotypes: Any) -> Phenotypes:
        """The phenotypes of a batch."""
        own = self.representation
        is_checked = run._packed[0] is genotypes and is_current(
            type(own), "_express_checked", "express"
        )
        first, *rest = run.in_parts(own._express_checked if is_checked else own.express, genotypes)
        return first.join(*rest) if rest else first

    def check_run(self, run: Run) -> None:
        self._require_own(self.representation, run.setup.representation)

    def __call__(self, individual: Any) -> Any:
        return self.representation.express(self.representation.pack((individual,)))[0]


@dataclass(frozen=True, slots=True)
class Evaluation(Step):
    """The `evaluate` alias: gives an individual's fitness, as a tuple."""

    toolbox: Toolbox = field(repr=False)

    @abstractmethod
    def batch(self, run: Run, genotypes: Any, phenotypes: Phenotypes) -> FloatArray:
        """A row for each individual and a column for each objective; NaN where there is none."""

    def judge(self, run: Run, genotypes: Any, phenotypes: Phenotypes, cases: bool) -> Judgement:
        """The fitness, with whatever else the same call finds; `cases` asks for errors by case."""
        found = Judgement(self.batch(run, genotypes, phenotypes)).checked(len(phenotypes))
        return Judgement(run.setup.comparable(found.fitness))

    def many(self, individuals: Sequence[Any]) -> list[tuple[float, ...]]:
        """DEAP's form, for many individuals at once."""
        run = Run(self.toolbox)
        genotypes = run.setup.representation.pack(individuals)
        fitness = self.batch(run, genotypes, run.express(genotypes))
        return list(zip(*run.setup.comparable(fitness).T.tolist(), strict=True))

    def __call__(self, individual: Any, **keywords: Any) -> tuple[float, ...]:
        return self.with_keywords(keywords).many((individual,))[0]


def _in_a_run(toolbox: Toolbox | None) -> AbstractContextManager[None]:
    """Let a step that DEAP calls reach its toolbox's cache, unless a run is already under way."""
    setup, run = getattr(toolbox, "setup", None), Run.current()
    if setup is None or (run is not None and run.setup is setup):
        return nullcontext()
    return Run(toolbox)._active()


def _described(kind: type) -> str:
    """A class by its name, and a protocol of ours by its docstring."""
    is_protocol = is_ours(kind) and Protocol in kind.__bases__
    return str(kind.__doc__).rstrip(".") if is_protocol else f"a {kind.__name__}"
