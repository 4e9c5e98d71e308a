"""What all mappers share."""

import dataclasses
import warnings
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeGuard

import numpy as np

from .. import grammar as grammars  # whose parser loads on first use
from ..contracts import Aliases, Defaults, Population, Representation, Toolbox
from ..errors import InputError, require_at_least
from ..grammar import Derivations, Grammar, Phenotype
from ..grammar.analysis import lowest_expansions
from ..grammar.growth import GROW, grow_trees
from ..grammar.preorder import SubtreeStats, checked_trees, subtree_stats
from ..kernels import BoolArray, IntArray, Ragged, derive_seed
from ..operators import MixedSelection, MuPlusLambda, Tournament, VaryUntilNew
from .reading import NO_DEPTH_LIMIT
from .rows import either

MAX_NODES = 100_000
NODE_LIMIT = 100_000_000


@dataclass(frozen=True)
class Mapper(Representation):
    """A representation whose phenotypes are the sentences of a grammar.

    One that defines `inverse` gets the subtree operators, the initialisers that grow trees, and
    seeding by text. Trees are batches of nodes, as in `Derivations.nodes`.

    Attributes:
        max_nodes: A genotype whose derivation tree would have more nodes is invalid. By default
            100,000, or 32 for each position of a genotype of fixed length if that is more.
    """

    grammar: Grammar
    max_nodes: int | None = field(default=None, kw_only=True)

    honours_weights: ClassVar[bool] = False
    """Whether random genotypes choose options by their weights. If not, weights get a warning."""

    _draws_spares: ClassVar[bool] = False  # in the default search

    def __post_init__(self) -> None:
        if not isinstance(self.grammar, Grammar):
            kind = type(self.grammar).__name__
            raise InputError(f"expected a Grammar, not a {kind}: see Grammar.from_file, from_text")
        if self.max_nodes is not None:
            require_at_least("max_nodes", self.max_nodes, 2, NODE_LIMIT)
        if self.grammar.weights and not self.honours_weights:
            rule = next(rule for rule, weights in enumerate(self.grammar.weights) if weights)
            warnings.warn(
                f"{type(self).__name__}'s mapping cannot honour weights, such as those of "
                f"{self.grammar.names[rule]}: they count only where a tree is grown at random. "
                "Repeat an option to make it likelier, or use another mapper, such as CFGGP",
                stacklevel=1,
            )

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
            "vary": VaryUntilNew(toolbox, cxpb=0.5, mutpb=0.5, spares=self._draws_spares),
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

    @property
    def depth_limit(self) -> int:
        """The depth past which a tree is invalid. The root is at depth 1, and terminals count."""
        return NO_DEPTH_LIMIT

    def inverse(self, trees: Ragged, seed: int) -> Any:
        """A genotype for each tree, random wherever the tree leaves it free; any if none fits."""
        raise _no_inverse(self)

    @property
    def _holds_any_tree(self) -> bool:
        """Whether each tree within its limits has a genotype that takes no search to find."""
        return False

    def _inverse_near(self, trees: Ragged, seed: int, near: Any) -> Any:
        """`inverse`, given genotypes of similar trees, which a search for them can start from."""
        return self.inverse(trees, seed)

    def _parsed(self, phenotype: str | Phenotype) -> Phenotype:
        """A text, or a phenotype of any grammar, as a phenotype of this one."""
        if isinstance(phenotype, Phenotype) and phenotype.grammar == self.grammar:
            return phenotype
        if not isinstance(phenotype, str | Phenotype):
            raise InputError(f"expected a phenotype or its text, not {phenotype!r:.60}")
        return grammars.parse(self.grammar, str(phenotype))

    def _room_for(self, misfit: Phenotype) -> str:
        """How a message ends that says that a tree does not fit."""
        return "so give the mapper more depth, length or values to a codon"

    def encode(self, trees: Ragged, seed: int, otherwise: Any = None) -> tuple[Any, BoolArray]:
        """A genotype for each tree, and whether it maps to that tree within the mapper's limits.

        Where it does not, the same row of the batch `otherwise` takes its place, if that is given.
        """
        trees = checked_trees(self.grammar, trees, from_start=True)
        if otherwise is None:
            genotypes = self.inverse(trees, seed)
        else:
            genotypes = self._inverse_near(trees, seed, otherwise)
        if len(genotypes) != len(trees):
            raise InputError(f"{type(self).__name__}.inverse must give a genotype for each tree")
        mapped = self.express(genotypes).nodes
        fits = (mapped.lengths == trees.lengths) & (trees.lengths > 0)
        rows = np.flatnonzero(fits)
        given, found = trees.take(rows), mapped.take(rows)
        fits[rows] = np.logical_and.reduceat(given.values == found.values, given.offsets[:-1])
        return (genotypes if otherwise is None else either(fits, genotypes, otherwise)), fits

    def _encode_children(self, trees: Ragged, seed: int, parents: Any, rows: IntArray) -> Any:
        """Genotypes for sound trees within the depth limit; a parent's where there is none."""
        return self.encode(trees, derive_seed(seed, "encode"), parents.take(rows))[0]

    def _trees_of(self, parents: Population, genotypes: Any) -> Derivations:
        """Those of the parents, whose checked genotypes these are."""
        known = parents.phenotypes  # anything, if the toolbox has another `express`
        if (
            isinstance(known, Derivations)
            and known.grammar is self.grammar
            and len(known) == len(genotypes)
        ):
            return known
        return self.express(genotypes)

    def subtree_stats(self, trees: Ragged) -> SubtreeStats:
        """The `rules`, `depths`, `sizes` and `heights` of the subtrees at each of `trees.values`.

        A terminal's rule is −1, and a root's depth is 1. The subtree at i stops at i + sizes[i].
        """
        return subtree_stats(self.grammar, trees)

    def grow(self, rules: IntArray, heights: IntArray, seed: int) -> Ragged:
        """A random tree from each rule, of at most its height; an empty row if there is none."""
        rules = np.ravel(rules)
        if np.shape(heights) != rules.shape:
            rules, heights = np.broadcast_arrays(rules, heights)
        heights = np.asarray(heights)
        if len(rules):
            for rule in (rules.min(), rules.max()):
                require_at_least("a rule's index", rule, 0, len(self.grammar.rules) - 1)
            require_at_least("a height", heights.min(), 0)
        methods = np.full(len(rules), GROW)
        return grow_trees(self.grammar, rules, heights, methods, self.node_cap(), seed)

    def _warn_of_unreachable(self, reach: Any, remedy: Callable[[int], str]) -> None:
        """Warn of the widest rule that has more options than its `reach`, with what would do."""
        counts = np.diff(self.grammar.tables.first_option)
        if (short := counts > reach).any():
            rule = int(np.where(short, counts, 0).argmax())
            warnings.warn(
                f"{type(self).__name__} cannot reach all the {counts[rule]:,} options of "
                f"{self.grammar.names[rule]}: {remedy(rule)}, or write numbers as GE_RANGE:0:n",
                stacklevel=1,
            )

    def _warn_of_short_genotypes(self, setting: str, per_expansion: int) -> None:
        """Warn if a setting's length cannot hold even a lowest tree of a grammar with ranges."""
        if self.grammar.ranges:
            needed = per_expansion * lowest_expansions(self.grammar.rules, self.grammar.heights)
            self._warn_of_short_numbers(setting, needed)

    def _warn_of_short_numbers(self, setting: str, needed: int) -> None:
        if getattr(self, setting) < needed:
            warnings.warn(
                f"{type(self).__name__}'s genotypes are too short for all the digits of this "
                f"grammar's ranges: use {setting}={needed} or more, or give the ranges a step",
                stacklevel=1,
            )

    def node_cap(self, positions: int = 0) -> int:
        """`max_nodes`, or its default for a genotype with this many positions."""
        return int(self.max_nodes or min(max(MAX_NODES, 32 * positions), NODE_LIMIT))

    @property
    def identity(self) -> str:
        settings = [f"{f.name}={getattr(self, f.name)}" for f in dataclasses.fields(self)[1:]]
        digest = derive_seed(self.grammar.to_bnf(), self.grammar.pybnf)
        return f"{type(self).__name__}(grammar {digest:016x}, {', '.join(settings)})"


def has_inverse(mapper: Any) -> TypeGuard[Mapper]:
    """Whether trees can be encoded for it."""
    return isinstance(mapper, Mapper) and type(mapper).inverse is not Mapper.inverse


def require_inverse(mapper: Any) -> Mapper:
    """The mapper, if it has an inverse."""
    if not has_inverse(mapper):
        raise _no_inverse(mapper)
    return mapper


def _no_inverse(mapper: Any) -> InputError:
    return InputError(
        f"{type(mapper).__name__} has no inverse, so it cannot start from a text or a tree: "
        "seed it with genotypes, or draw them at random"
    )
