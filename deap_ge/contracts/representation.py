"""How genotypes are made, varied and expressed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from deap import base
from numpy.typing import NDArray

from ..kernels import Matrix, Ragged
from .individuals import ListIndividual
from .phenotypes import Phenotypes

Toolbox: TypeAlias = base.Toolbox
Aliases: TypeAlias = dict[str, Callable[..., Any]]


class Defaults(NamedTuple):
    """What `evolve` uses when it is given no population size, limit or `restart`."""

    population: int = 500
    generations: int = 49
    restart: int = 0


class Representation(ABC):
    """A kind of genotype. Its batches are a `Matrix`, a `Ragged`, or any other `Batch`.

    A representation holds no state that changes, so threads can share it, and it pickles.
    """

    individual_type: type = ListIndividual
    """An importable class, called with the genes that `unpack` gives."""

    @abstractmethod
    def random(self, count: int, seed: int) -> Any:
        """A batch of random genotypes."""

    @abstractmethod
    def pack(self, individuals: Sequence[Any]) -> Any:
        """The batch of these genotypes. Any operator may have changed them, so check them."""

    @abstractmethod
    def express(self, genotypes: Any) -> Phenotypes:
        """The phenotypes of a batch."""

    @abstractmethod
    def aliases(self, toolbox: Toolbox, preset: str | None) -> Aliases:
        """The steps to register: `mate`, `mutate`, and any that differ from `register`'s own."""

    def defaults(self, preset: str | None) -> Defaults:
        """The population size and run length that go with a preset."""
        return Defaults()

    def unpack(self, genotypes: Any, row: int) -> Any:
        """The genes of one row of a batch, as an individual holds them."""
        return genotypes[row].tolist()

    def overwrite(self, individual: Any, genes: Any) -> None:
        """Replace an individual's genes in place."""
        individual[:] = genes

    @property
    def identity(self) -> str:
        """Text that changes with whatever changes a genotype's meaning. Checkpoints compare it."""
        return type(self).__name__

    def to_arrays(self, genotypes: Any) -> dict[str, NDArray[Any]]:
        """A batch as plain arrays, for a checkpoint."""
        return dict(vars(genotypes))

    def from_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Any:
        """The batch that `to_arrays` took apart."""
        return Ragged(**arrays) if "offsets" in arrays else Matrix(**arrays)
