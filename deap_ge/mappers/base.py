"""What all mappers share."""

import dataclasses
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..contracts import Aliases, Defaults, Representation, Toolbox
from ..errors import InputError, require_at_least
from ..grammar import Derivations, Grammar, Phenotype
from ..kernels import IntArray, derive_seed
from ..operators import MixedSelection, MuPlusLambda, Tournament, VaryUntilNew

MAX_NODES = 100_000
NODE_LIMIT = 100_000_000


@dataclass(frozen=True)
class Mapper(Representation):
    """A representation whose phenotypes are the sentences of a grammar.

    Attributes:
        max_nodes: A genotype whose derivation tree would have more nodes is invalid. By default
            100,000, or 32 for each position of a genotype of fixed length if that is more.
    """

    grammar: Grammar
    max_nodes: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.grammar, Grammar):
            kind = type(self.grammar).__name__
            raise InputError(f"expected a Grammar, not a {kind}: see Grammar.from_file, from_text")
        if self.max_nodes is not None:
            require_at_least("max_nodes", self.max_nodes, 2, NODE_LIMIT)

    @abstractmethod
    def express(self, genotypes: Any) -> Derivations:
        """The phenotypes of a batch."""

    @abstractmethod
    def operators(self, preset: str | None) -> Aliases:
        """`mate` and `mutate`."""

    def aliases(self, toolbox: Toolbox, preset: str | None) -> Aliases:
        if preset == "paper":
            return {"select": Tournament(toolbox, distinct=True), **self.operators(preset)}
        return {
            "select": MixedSelection(toolbox, distinct=True),
            "vary": VaryUntilNew(toolbox, cxpb=0.5, mutpb=0.5),
            "survive": MuPlusLambda(toolbox, ties="children", unique="fitness", holders=5),
            **self.operators(preset),
        }

    def defaults(self, preset: str | None) -> Defaults:
        if preset == "paper":
            return Defaults(population=500, generations=49)
        return Defaults(population=100, generations=249, restart=40)

    def map(self, genotype: Any) -> Phenotype | None:
        """The phenotype of one genotype, or None if it is invalid."""
        return self.express(self.pack((genotype,)))[0]

    def map_many(self, genotypes: Sequence[Any] | Any) -> Derivations:
        """The phenotypes of the rows of a 2-D array, or of a list of genotypes.

        All tokens are derived now; `Phenotype` objects are made when they are asked for.
        """
        phenotypes = self.express(self.pack(genotypes))
        _ = phenotypes.tokens
        return phenotypes

    def usage(self, genotypes: Any) -> IntArray:
        """For each genotype of a batch, how often each position is read to choose an option."""
        raise InputError(f"{type(self).__name__} has no fixed positions whose use can be counted")

    def node_cap(self, positions: int = 0) -> int:
        """`max_nodes`, or its default for a genotype with this many positions."""
        return int(self.max_nodes or min(max(MAX_NODES, 32 * positions), NODE_LIMIT))

    @property
    def identity(self) -> str:
        settings = [f"{f.name}={getattr(self, f.name)}" for f in dataclasses.fields(self)[1:]]
        digest = derive_seed(self.grammar.to_bnf(), self.grammar.pybnf)
        return f"{type(self).__name__}(grammar {digest:016x}, {', '.join(settings)})"
