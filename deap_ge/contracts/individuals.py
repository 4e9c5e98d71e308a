"""Individuals for DEAP: ordinary classes, so they pickle anywhere and clone quickly."""

import copy
from collections.abc import Sequence
from typing import Any, Self, TypeAlias

import numpy as np
from deap import base
from numpy.typing import NDArray

Attributes: TypeAlias = NDArray[np.object_] | None
"""A dict for each of some individuals, of what has been set on it; None if all would be empty."""

SOURCE_ROW = "source_row"  # where an individual that is lent to a plain step came from


class Fitness(base.Fitness):  # type: ignore[misc]
    """DEAP's fitness with its weights on the instance, so that no class is made at run time."""

    def __init__(self, weights: Sequence[float], values: Sequence[float] = ()) -> None:
        self.weights = tuple(weights)
        if len(values):
            self.values = values

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        clone = object.__new__(type(self))
        clone.weights, clone.wvalues = self.weights, self.wvalues
        return clone


class Individual:
    """A mix-in for a sequence of immutable genes. It adds a fitness and a fast clone."""

    fitness: Fitness

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        clone = memo[id(self)] = type(self)(self)  # type: ignore[call-arg]
        for name, value in self.__dict__.items():
            quick = type(value) is Fitness
            setattr(clone, name, value.__deepcopy__(memo) if quick else copy.deepcopy(value, memo))
        return clone


def clone(individual: Any) -> Any:
    """`copy.deepcopy`, without its search for a way to copy when the individual is one of ours."""
    kind = type(individual)
    if kind is not BitIndividual and kind is not ListIndividual:
        ours = isinstance(individual, Individual)
        return individual.__deepcopy__({}) if ours else copy.deepcopy(individual)
    own = individual.__dict__
    if len(own) != 1 or type(fitness := own.get("fitness")) is not Fitness:
        return individual.__deepcopy__({})
    twin = kind(individual)
    twin.fitness = copied = object.__new__(Fitness)
    copied.weights, copied.wvalues = fitness.weights, fitness.wvalues
    return twin


class BitIndividual(Individual, bytearray):
    """A genotype of bits, one to a byte."""

    def __repr__(self) -> str:
        return "".join(map(str, self))

    __str__ = __repr__


class ListIndividual(Individual, list[Any]):
    """A genotype of integers, or of any other immutable genes."""


def attributes_of(individuals: Sequence[Any]) -> Attributes:
    """What DEAP's tools or the user have hung on these individuals, beside their fitness."""
    found = [
        {name: value for name, value in vars(each).items() if name not in ("fitness", SOURCE_ROW)}
        if hasattr(each, "__dict__")
        else {}
        for each in individuals
    ]
    return np.array(found, object) if any(found) else None


def joined_attributes(parts: Sequence[tuple[Attributes, int]]) -> Attributes:
    """Those of several batches, each given with its length."""
    if all(part is None for part, _ in parts):
        return None
    return np.concatenate([np.full(count, {}) if part is None else part for part, count in parts])
