"""How genotypes are made, varied and expressed."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from deap import base
from numpy.typing import NDArray

from ..errors import InputError
from ..fingerprint import uncached
from ..kernels import Matrix, Ragged
from .individuals import ListIndividual
from .phenotypes import Phenotypes

Toolbox: TypeAlias = base.Toolbox
Aliases: TypeAlias = dict[str, Callable[..., Any]]

_ARRAYS = array, np.ndarray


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

    def _express_checked(self, genotypes: Any) -> Phenotypes:
        """`express`, for a batch that a run has made or checked, where a second check is costly."""
        return self.express(genotypes)

    def defaults(self, preset: str | None) -> Defaults:
        """The population size and run length that go with a preset."""
        return Defaults()

    def unpack(self, genotypes: Any, row: int) -> Any:
        """The genes of one row of a batch, as an individual holds them."""
        return genotypes[row].tolist()

    def overwrite(self, individual: Any, genes: Any) -> None:
        """Replace an individual's genes in place."""
        if isinstance(individual, _ARRAYS):
            genes = _as_array(individual, list(genes))
        individual[:] = genes

    def check_genotypes(self, genotypes: Any) -> Any:
        """The batch as `express` and the operators take it, or an `InputError` that says why not.

        Whatever a user's batch step returns goes through this. By default each genotype is
        unpacked and packed again; define it to check a whole batch at once.
        """
        try:
            rows = [self.unpack(genotypes, row) for row in range(len(genotypes))]
            return self.pack([self.individual_type(genes) for genes in rows])
        except InputError:
            raise
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            name = type(self).__name__
            raise InputError(f"these are not {name}'s genotypes: {error}") from error

    @property
    def identity(self) -> str:
        """What messages call it. If you define it, stored work knows it by this alone."""
        return type(self).__name__

    def to_arrays(self, genotypes: Any) -> dict[str, NDArray[Any]]:
        """A batch as plain arrays, for a checkpoint."""
        return dict(vars(genotypes))

    def from_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Any:
        """The batch that `to_arrays` took apart."""
        return Ragged(**arrays) if "offsets" in arrays else Matrix(**arrays)

    def __getstate__(self) -> Any:
        # What is cached follows from the settings, in forms that another version may not have.
        state = super().__getstate__()
        return uncached(type(self), state) if isinstance(state, dict) else state

    def __setstate__(self, state: Any) -> None:
        own, slots = state if isinstance(state, tuple) else (state, {})
        for name, value in uncached(type(self), (own or {}) | slots).items():
            object.__setattr__(self, name, value)


def _as_array(individual: Any, genes: list[Any]) -> Any:
    if isinstance(individual, np.ndarray):
        if len(genes) != len(individual):
            raise InputError("a NumPy individual cannot change its length: base the class on list")
        return genes
    try:
        return array(individual.typecode, genes)
    except (TypeError, OverflowError) as error:
        kind = f"an array of typecode {individual.typecode!r}"
        raise InputError(f"{kind} cannot hold these genes ({error}): use a list") from None
