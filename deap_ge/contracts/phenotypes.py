"""Phenotypes in batches."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from ..cached import cached_property
from ..kernels import BoolArray, IntArray, KeyArray, derive_seed


class Phenotypes(ABC):
    """What a batch of genotypes expresses. Python objects are made only on demand.

    A single phenotype is hashable and picklable, and its `str` is its text. If it has a method
    `as_batch()`, which returns a batch of just itself, compiled problems can be called on it.
    """

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, row: int) -> Any:
        """One phenotype, or None if it is invalid."""

    @abstractmethod
    def take(self, rows: IntArray) -> Self:
        """The given rows, in order, with any repeats."""

    @abstractmethod
    def join(self, *others: Self) -> Self:
        """These rows, then those of the others."""

    @property
    @abstractmethod
    def valid(self) -> BoolArray:
        """Whether each genotype has a phenotype."""

    @property
    @abstractmethod
    def sizes(self) -> IntArray:
        """The number of tokens or items in each phenotype; 0 if it is invalid."""

    @property
    @abstractmethod
    def keys(self) -> KeyArray:
        """A 64-bit hash of each phenotype, the same in every process."""

    def _cache_keys(self) -> list[Hashable]:
        """What a fitness cache knows each phenotype by."""
        return [item if _is_hashable(item) else object() for item in self]

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))


def _is_hashable(item: object) -> bool:
    try:
        hash(item)
    except TypeError:
        return False
    return True


class ObjectPhenotypes(Phenotypes):
    """Any Python objects as phenotypes, told apart by their text. None is invalid."""

    def __init__(self, objects: Sequence[Any]) -> None:
        self._objects = list(objects)

    def __len__(self) -> int:
        return len(self._objects)

    def __getitem__(self, row: int) -> Any:
        return self._objects[row]

    def take(self, rows: IntArray) -> Self:
        return type(self)([self._objects[row] for row in rows])

    def join(self, *others: Self) -> Self:
        return type(self)([item for batch in (self, *others) for item in batch])

    @cached_property
    def valid(self) -> BoolArray:
        return np.array([item is not None for item in self._objects], np.bool_)

    @cached_property
    def sizes(self) -> IntArray:
        sizes = [len(item) if hasattr(item, "__len__") else item is not None for item in self]
        return np.array(sizes, np.int64)

    @cached_property
    def keys(self) -> KeyArray:
        return np.array([derive_seed(str(item)) for item in self._objects], np.uint64)
