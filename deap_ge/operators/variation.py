"""The `vary` alias: which operator makes each child."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..contracts import Crossover, Mutation, Offspring, Population, Run, Variation
from ..contracts.individuals import joined_attributes
from ..errors import InputError, require_choice, require_probability
from ..kernels import FloatArray, IntArray, derive_seed, kernel, new_stream, uniform

COPY = "copy"

Apply: TypeAlias = Callable[[Run, str, Population, IntArray, int], Any]


def operator_of(run: Run, name: str) -> Any:
    """The batch form of the alias `mate`, or of a mutation."""
    return run.step(name, Crossover if name == "mate" else Mutation)


def operands(name: str, rows: IntArray) -> tuple[IntArray, ...]:
    """The rows as an operator takes them: crossover pairs the first half with the second."""
    return (rows[: len(rows) // 2], rows[len(rows) // 2 :]) if name == "mate" else (rows,)


def breed(run: Run, name: str, parents: Population, rows: IntArray, seed: int) -> Any:
    """The genotypes of an operator's children."""
    if name == COPY:
        return parents.genotypes.take(rows)
    return operator_of(run, name).batch(parents, *operands(name, rows), seed)


@dataclass(frozen=True)
class Vary(Variation):
    """Apply crossover, or a mutation, or neither, until there are enough children.

    Crossover takes the next two selected parents and gives two children; the rest take one.

    Attributes:
        cxpb: The probability of `toolbox.mate`.
        mutpb: The probability of `toolbox.mutate`.
        mutations: Further mutations, as alias → probability. What is left over copies a parent.
        per: Whether those are probabilities of each `"application"`, or of each `"child"`.
    """

    cxpb: float = 0.8
    mutpb: float = 0.2
    mutations: Mapping[str, float] = field(default_factory=dict)
    per: str = "application"

    def __post_init__(self) -> None:
        require_choice("per", self.per, ("application", "child"))
        if not isinstance(self.mutations, Mapping) or {"mate", "mutate", COPY} & {*self.mutations}:
            raise InputError(f"mutations must map further aliases to rates: {self.mutations!r}")
        rates = {"cxpb": self.cxpb, "mutpb": self.mutpb, **self.mutations}
        for name, rate in rates.items():
            require_probability(name, rate)
        if sum(rates.values()) > 1 + 1e-9:
            raise InputError(f"a child has one operator, so these cannot sum past 1: {rates}")

    def check_run(self, run: Run) -> None:
        super().check_run(run)
        for name, rate in self._rates().items():
            if rate:
                operator_of(run, name)

    def _rates(self) -> dict[str, float]:
        return {"mate": self.cxpb, "mutate": self.mutpb, **self.mutations}

    def batch(self, run: Run, parents: Population, chosen: IntArray, seed: int) -> Offspring:
        children = self._apply_all(run, parents, chosen, seed)
        if len(children) > len(chosen):  # the last crossover's second child has no place
            rows = np.arange(len(chosen))
            rows[np.count_nonzero(children.parents[:, 1] >= 0) - 1 :] += 1
            return children.take(rows)
        return children

    def _apply_all(
        self, run: Run, parents: Population, chosen: IntArray, seed: int, apply: Apply = breed
    ) -> Offspring:
        """A child for each chosen row, and one more if the last application is a crossover."""
        names, cumulative = _wheel(self.per, *self._rates().items())
        operators, sources, applications, counts = _plan(chosen, cumulative, seed)
        batches, attributes, start = [], [], 0
        for name, count in zip(names.tolist(), counts.tolist(), strict=True):
            if count:
                rows = sources[start : start + count, 0].copy()
                batches.append(apply(run, name, parents, rows, derive_seed(seed, name)))
                attributes.append((run._attributes(batches[-1], parents, rows), count))
            start += count
        genotypes = batches[0].join(*batches[1:]) if len(batches) > 1 else batches[0]
        joined = joined_attributes(attributes)
        return Offspring(genotypes, sources, names[operators], applications, attributes=joined)


@lru_cache(maxsize=64)
def _wheel(per: str, *named_rates: tuple[str, float]) -> tuple[NDArray[np.str_], FloatArray]:
    """The operators' names, and the running sum of their shares of the applications."""
    rates = dict(named_rates)
    rates[COPY] = max(0.0, round(1 - sum(rates.values()), 9))
    if per == "child":
        rates["mate"] /= 2
    return np.array(list(rates)), np.array(list(rates.values()), np.float64).cumsum()


@kernel
def _plan(
    chosen: IntArray, cumulative: FloatArray, seed: int
) -> tuple[IntArray, IntArray, IntArray, IntArray]:
    """Each child's operator, parents and application, grouped by operator; and the groups' sizes.

    Operator 0 is crossover, and its first children come before its second ones.
    """
    stream = new_stream(seed)
    drawn = np.empty(len(chosen), np.int64)
    counts = np.zeros(len(cumulative), np.int64)
    n_children = n_applications = 0
    while n_children < len(chosen):
        operator, point = 0, uniform(stream) * cumulative[-1]
        while point >= cumulative[operator]:
            operator += 1
        drawn[n_applications] = operator
        n_applications += 1
        counts[operator] += 2 if operator == 0 else 1
        n_children += 2 if operator == 0 else 1

    place = np.zeros(len(counts), np.int64)
    for operator in range(1, len(counts)):
        place[operator] = place[operator - 1] + counts[operator - 1]
    operators, applications = np.empty(n_children, np.int64), np.empty(n_children, np.int64)
    sources = np.empty((n_children, 2), np.int64)
    used = 0
    for application in range(n_applications):
        operator = drawn[application]
        child = place[operator]
        place[operator] += 1
        operators[child], applications[child] = operator, application
        sources[child, 0], sources[child, 1] = chosen[used], -1
        used += 1
        if operator == 0:
            sibling, partner = child + counts[0] // 2, chosen[used % len(chosen)]
            operators[sibling], applications[sibling] = operator, application
            sources[sibling, 0], sources[sibling, 1] = partner, sources[child, 0]
            sources[child, 1] = partner
            used += 1
    return operators, sources, applications, counts
