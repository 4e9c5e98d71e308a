"""The stackers that evolve trees, register programs, graphs and a grammar's sentences."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from deap_ge import mappers
from deap_ge.contracts import Representation
from deap_ge.errors import InputError

from .. import representations
from .defaults import SEARCHES, Search
from .evolved import EvolvedStacker, given


@dataclass(eq=False, repr=False, kw_only=True)
class TreeGPStacker(EvolvedStacker):
    """Stack measures by tree GP. See `EvolvedStacker` for the settings that all share.

    Attributes:
        max_size: The most nodes in a tree.

    Example:
        >>> import numpy as np
        >>> X = np.random.default_rng(0).random((100, 3))
        >>> stacker = TreeGPStacker(random_state=0).fit(X, X[:, 0] * X[:, 2])
        >>> stacker.model_.program.inputs
        [0, 2]
    """

    max_size: int | None = None

    @property
    def _default(self) -> Search:
        return SEARCHES["tree"]

    def _representation(self, inputs: int, **shape: Any) -> Representation:
        return representations.TreeGP(inputs, **shape | _chosen(self, "max_size"))


@dataclass(eq=False, repr=False, kw_only=True)
class LinearGPStacker(EvolvedStacker):
    """Stack measures by linear GP. See `EvolvedStacker` for the settings that all share.

    Attributes:
        registers: How many registers statements can write.
        conditions: Whether there are `if` statements.
        max_length: The most statements in a program.
    """

    registers: int | None = None
    conditions: bool | None = None
    max_length: int | None = None

    @property
    def _default(self) -> Search:
        return SEARCHES["linear"]

    def _representation(self, inputs: int, **shape: Any) -> Representation:
        own = _chosen(self, "registers", "conditions", "max_length")
        return representations.LinearGP(inputs, **shape | own)


@dataclass(eq=False, repr=False, kw_only=True)
class CartesianGPStacker(EvolvedStacker):
    """Stack measures by Cartesian GP. See `EvolvedStacker` for the settings that all share.

    Attributes:
        rows: The nodes in a column.
        columns: The columns of nodes.
        levels_back: How many columns back a node can read; None for all.
        mutation: `"probabilistic"` or `"point"`.
        rate: The share of the genes that a mutation touches.
        strategy: `"population"`, or the classic `"1+lambda"`, in which `population` is λ (4).
    """

    rows: int | None = None
    columns: int | None = None
    levels_back: int | None = None
    mutation: str | None = None
    rate: float | None = None
    strategy: str = "population"

    @property
    def _default(self) -> Search:
        return SEARCHES["1+lambda" if self.strategy == "1+lambda" else "cartesian"]

    def _representation(self, inputs: int, **shape: Any) -> Representation:
        own = _chosen(self, "rows", "columns", "levels_back", "mutation", "rate", "strategy")
        return representations.CartesianGP(inputs, **shape | own)

    def _sizes(self, usual: int) -> dict[str, Any]:
        if self.strategy == "1+lambda":
            return {"population": 1, "offspring": given(self.population, self._default.population)}
        return super()._sizes(usual)


@dataclass(eq=False, repr=False, kw_only=True)
class GrammarStacker(EvolvedStacker):
    """Stack measures by grammatical evolution. See `EvolvedStacker` for the shared settings.

    With `preset="paper"`, the operators and the run's length are the stacking paper's, and
    variation and selection the WHGE paper's.

    Attributes:
        mapper: A mapper's name, or a function from the grammar of formulas to a mapper, such as
            `functools.partial(WHGE, bits=256)`.
    """

    mapper: str | Callable[[Any], Representation] = "whge"

    @property
    def _default(self) -> Search:
        return SEARCHES["grammar"]

    def _representation(self, inputs: int, **shape: Any) -> Representation:
        grammar = representations.formula_grammar(inputs, **shape)
        if isinstance(self.mapper, str):
            return mappers.mapper_named(self.mapper, grammar)
        if not callable(self.mapper):
            kind = type(self.mapper).__name__
            raise InputError(f"mapper must be a name or a function of a grammar, not a {kind}")
        return self.mapper(grammar)


def _chosen(stacker: EvolvedStacker, *names: str) -> dict[str, Any]:
    """Those of these settings that the user gave."""
    return {name: value for name in names if (value := getattr(stacker, name)) is not None}
