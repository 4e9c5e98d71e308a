"""Ways to make the first population. Register one as the toolbox's `population`."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...contracts import Initialiser, Run, Setup
from ...errors import InputError, require_at_least
from ...grammar.growth import FULL, GROW, ONE_FULL_BRANCH, extremes, grow_trees
from ...kernels import IntArray, derive_seed
from ...operators import RandomPopulation
from ..base import Mapper, require_inverse

_DEFAULT_RAMP = 4
_DEFAULT_NODES = 10_000
_ROUNDS = 100


def ramped_genotypes(
    mapper: Mapper,
    methods: tuple[int, ...],
    count: int,
    seed: int,
    min_depth: int | None = None,
    max_depth: int | None = None,
    max_nodes: int | None = None,
) -> Any:
    """Genotypes of random trees. Rows take the methods in turn, and then the depths in turn."""
    depths = _ramp(require_inverse(mapper), min_depth, max_depth)
    max_nodes = _node_limit(mapper, depths[0], max_nodes)
    rows = np.arange(count)
    heights = depths[0] - 1 + rows // len(methods) % len(depths)
    kinds = np.array(methods)[rows % len(methods)]
    batches, made = [], []
    for turn in range(_ROUNDS):
        orders = np.zeros_like(rows), heights[rows], kinds[rows]
        trees = grow_trees(mapper.grammar, *orders, max_nodes, derive_seed(seed, turn, "trees"))
        genotypes, fits = mapper.encode(trees, derive_seed(seed, turn))
        batches.append(genotypes.take(np.flatnonzero(fits)))
        made.append(rows[fits])
        rows = rows[~fits]
        if len(rows) == 0:
            return batches[0].join(*batches[1:]).take(np.concatenate(made).argsort())
        if max_depth is None:  # no depth was asked for, so it gives way to the genotype
            heights[rows] = np.maximum(heights[rows] - 1, depths[0] - 1)
    raise InputError(
        f"trees of depth {heights[rows].min() + 1} do not fit {type(mapper).__name__}'s genotypes: "
        "ask for a lower max_depth or max_nodes, or give the mapper more room"
    )


def _ramp(mapper: Mapper, min_depth: int | None, max_depth: int | None) -> range:
    least, most = mapper.grammar.heights[0] + 1, mapper.depth_limit
    low = least if min_depth is None else min_depth
    require_at_least("for this grammar and mapper, min_depth", low, least, most)
    high = min(low + _DEFAULT_RAMP, most) if max_depth is None else max_depth
    require_at_least("for this grammar and mapper, max_depth", high, low, most)
    return range(low, high + 1)


def _node_limit(mapper: Mapper, depth: int, max_nodes: int | None) -> int:
    if max_nodes is not None:
        require_at_least("max_nodes", max_nodes, 2)
    fewest = int(extremes(mapper.grammar, depth - 1).fewest[depth - 1, 0])
    limit = min(mapper.node_cap(), int(max_nodes or max(_DEFAULT_NODES, 2 * fewest)))
    if fewest > limit:
        raise InputError(
            f"every tree of {mapper.grammar.names[0]} up to depth {depth} "
            f"has more than max_nodes={limit:,} nodes"
        )
    return limit


@dataclass(frozen=True, kw_only=True)
class _Ramped(Initialiser):
    min_depth: int | None = None
    max_depth: int | None = None
    max_nodes: int | None = None

    @property
    @abstractmethod
    def _methods(self) -> tuple[int, ...]: ...

    def check_run(self, run: Run) -> None:
        super().check_run(run)
        require_inverse(run.setup.representation)

    def batch(self, count: int, seed: int) -> Any:
        mapper = require_inverse(Setup.of(self.toolbox).representation)
        limits = self.min_depth, self.max_depth, self.max_nodes
        return ramped_genotypes(mapper, self._methods, count, seed, *limits)


@dataclass(frozen=True, kw_only=True)
class RampedHalfAndHalf(_Ramped):
    """Sensible initialisation: at each depth in turn, one full tree and one grown freely.

    In a full tree every node takes an option that can go deepest.

    Attributes:
        min_depth: Where the ramp starts; by default, at the depth of the grammar's lowest tree.
            The root is at depth 1 and terminals count.
        max_depth: Where it ends; by default 4 levels on, or sooner if the genotype has no room.
        max_nodes: No tree has more nodes, even if it then falls short of its depth. By default
            10,000, or twice the smallest tree if that is more.
    """

    _methods = (FULL, GROW)


@dataclass(frozen=True, kw_only=True)
class PIGrow(_Ramped):
    """Position-independent grow: nodes expand in random order, and one branch reaches the depth.

    It ramps over `min_depth` to `max_depth` within `max_nodes`, as `RampedHalfAndHalf` does.
    """

    _methods = (ONE_FULL_BRANCH,)


@dataclass(frozen=True, kw_only=True)
class ValidDistinct(Initialiser):
    """Draw until every individual is valid and has a phenotype of its own. Any representation.

    Attributes:
        source: The initialiser to draw from; by default, random genotypes.
        patience: Refuse to go on after this many draws in a row that bring nothing new.
    """

    source: Initialiser | None = None
    patience: int = 2000

    def __post_init__(self) -> None:
        require_at_least("patience", self.patience, 1)
        require_initialiser("source", self.source)

    def check_run(self, run: Run) -> None:
        super().check_run(run)
        if self.source is not None:
            self.source.check_run(run)

    def batch(self, count: int, seed: int) -> Any:
        source, run = self.source or RandomPopulation(self.toolbox), Run(self.toolbox)
        batches, keys = [source.batch(0, seed)], np.empty(0, np.uint64)
        fruitless = 0
        while len(keys) < count:
            if fruitless >= self.patience:
                raise InputError(
                    f"found only {len(keys):,} of {count:,} valid and distinct phenotypes, and "
                    f"none in the last {fruitless:,} draws: ask for fewer, or allow larger ones"
                )
            drawn = source.batch(max(count, 100), derive_seed(seed, len(batches)))
            phenotypes = run.express(drawn)
            rows = _first_of_each(
                phenotypes.keys, phenotypes.valid & ~np.isin(phenotypes.keys, keys)
            )
            batches.append(drawn.take(rows[: count - len(keys)]))
            keys = np.append(keys, phenotypes.keys[rows])
            fruitless = 0 if len(rows) else fruitless + len(drawn)
        return batches[0].join(*batches[1:])


def _first_of_each(keys: Any, wanted: Any) -> IntArray:
    rows = np.flatnonzero(wanted)
    return np.sort(rows[np.unique(keys[rows], return_index=True)[1]])


def require_initialiser(what: str, given: object) -> None:
    """Refuse anything but None or an initialiser that has been made for a toolbox."""
    if given is not None and not isinstance(given, Initialiser):
        raise InputError(f"{what} must be an initialiser, such as PIGrow(toolbox), not {given!r}")
