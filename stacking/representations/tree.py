"""Tree GP. A genotype is a row of nodes in prefix order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deap_ge.contracts import Aliases, Toolbox
from deap_ge.errors import InputError, require_at_least
from deap_ge.kernels import (
    IntArray,
    Ragged,
    Stream,
    below,
    grown,
    helper,
    kernel,
    natural,
    new_stream,
    uniform,
)
from deap_ge.operators import Generational, Tournament, Vary
from deap_ge.programs import ARITY, INSTRUCTION, OPERATORS, Op, Programs, emit, lower_prefix

from .formulas import PAPER_CROSSOVER, PAPER_MUTATION, FormulaGP
from .tree_nodes import TreeIndividual, primitive_set, to_node, to_record
from .tree_operators import HoistMutation, SubtreeCrossover, SubtreeMutation

PAPER_PARSIMONY = 0.01
_MAX_ARITY = 3
_DEEPEST = 20
_LARGEST = 100_000
_USUAL_SIZE = 24  # of a random tree, or a little more


class _Recipe(NamedTuple):
    """What random trees are made of, and how large they get."""

    opcodes: IntArray
    inputs: int
    leaves: int  # the inputs, and one more if there are constants
    low: float
    high: float
    shallowest: int
    deepest: int
    max_size: int


@dataclass(frozen=True, kw_only=True)
class TreeGP(FormulaGP):
    """Koza's trees, as gplearn runs them. Individuals are `deap.gp.PrimitiveTree`s.

    Beside `mate` and `mutate`, it registers `hoist`.

    Attributes:
        depths: The least and the greatest depth of ramped half-and-half.
        max_size: The most nodes in a tree. A child that would have more is a copy of its parent.
    """

    depths: tuple[int, int] = (2, 6)
    max_size: int = 255

    individual_type = TreeIndividual
    most_operands: ClassVar[int] = _MAX_ARITY

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("the least depth", self.depths[0], 0, _DEEPEST)
        require_at_least("the greatest depth", self.depths[1], self.depths[0], _DEEPEST)
        require_at_least("max_size", self.max_size, 1, _LARGEST)

    @property
    def pset(self) -> Any:
        """The `deap.gp.PrimitiveSet` for DEAP's own generators, mutations and `gp.compile`."""
        return primitive_set(self.inputs, self.operators, self.constants)

    def random(self, count: int, seed: int) -> Ragged:
        leaves = self.inputs + (self.constants is not None)
        recipe = _Recipe(
            self.opcodes,
            int(self.inputs),
            int(leaves),
            *(self.constants or (0.0, 0.0)),
            *map(int, (*self.depths, self.max_size)),
        )
        return Ragged(*_half_and_half(recipe, count, seed))

    def pack(self, individuals: Sequence[Any]) -> Ragged:
        records = [to_record(node, self.inputs) for tree in individuals for node in tree]
        offsets = np.cumsum([0, *map(len, individuals)], dtype=np.int64)
        trees = Ragged(np.array(records, INSTRUCTION), offsets)
        whole = self.express(trees).valid
        if not whole.all():
            names = [node.name for node in individuals[int(whole.argmin())]]
            raise InputError(f"these nodes are not one whole tree: {names!r:.200}")
        return trees

    def check_genotypes(self, genotypes: Any) -> Ragged:
        trees = Ragged.checked(genotypes, INSTRUCTION, "TreeGP's genotypes")
        ops, columns = trees.values["op"], trees.values["a"]
        known = np.isin(ops, [Op.INPUT, Op.CONSTANT, *OPERATORS])
        if not (known.all() and self.express(trees).valid.all()):
            raise InputError("each of TreeGP's genotypes must be one whole tree, in prefix order")
        if ((columns < 0) | (columns >= np.where(ops == Op.INPUT, self.inputs, 1))).any():
            raise InputError(f"a tree may read only the inputs x0 to x{self.inputs - 1}")
        return trees

    def unpack(self, genotypes: Ragged, row: int) -> list[Any]:
        return [to_node(record, self.constants) for record in genotypes[row].tolist()]

    def overwrite(self, individual: Any, genes: Any) -> None:
        individual[0:] = genes  # a PrimitiveTree refuses a slice with no start

    def express(self, genotypes: Ragged) -> Programs:
        return self._express_checked(Ragged.checked(genotypes, INSTRUCTION, "TreeGP's genotypes"))

    def _express_checked(self, genotypes: Ragged) -> Programs:
        # Each node is a token of its own, and the nodes are the table of their meanings.
        tokens = np.arange(len(genotypes.values), dtype=np.int32)
        return lower_prefix(Ragged(tokens, genotypes.offsets), genotypes.values)

    def aliases(self, toolbox: Toolbox, preset: str | None) -> Aliases:
        aliases: Aliases = {
            "mate": SubtreeCrossover(self),
            "mutate": SubtreeMutation(self),
            "hoist": HoistMutation(self),
        }
        if preset != "paper":
            return aliases | {"vary": Vary(toolbox, 0.6, 0.3, {"hoist": 0.1}, "child")}
        return aliases | {
            "vary": Vary(toolbox, PAPER_CROSSOVER, PAPER_MUTATION, {"hoist": 0.05}, "child"),
            "select": Tournament(toolbox, tournsize=20, parsimony=PAPER_PARSIMONY),
            "survive": Generational(toolbox, elites=0),
        }


@kernel
def _half_and_half(recipe: _Recipe, count: int, seed: int) -> tuple[NDArray[Any], IntArray]:
    stream, offsets = new_stream(seed), np.zeros(count + 1, np.int64)
    open_depths = np.empty(recipe.max_size + _MAX_ARITY, np.int64)
    nodes = np.empty(recipe.max_size + _USUAL_SIZE * count, INSTRUCTION)
    for row in range(count):
        end = offsets[row]
        if end + recipe.max_size > len(nodes):
            nodes = grown(nodes, end + recipe.max_size)
        offsets[row + 1] = end + _grow(recipe, stream, open_depths, nodes, end)
    return nodes[: offsets[count]], offsets


@helper
def _grow(
    recipe: _Recipe, stream: Stream, open_depths: IntArray, nodes: NDArray[Any], start: int
) -> int:
    """Write one tree, full or grown with even odds, and give its size."""
    operators = len(recipe.opcodes)
    branching = 1.0 if uniform(stream) < 0.5 else operators / (operators + recipe.leaves)
    limit = recipe.shallowest + below(stream, recipe.deepest - recipe.shallowest + 1)
    size, n_open, open_depths[0] = 0, 1, 0
    while n_open:
        depth = open_depths[natural(n_open - 1)]
        op = natural(recipe.opcodes[natural(below(stream, operators))])
        room = depth < limit and size + n_open + ARITY[op] <= recipe.max_size
        column, value = 0, 0.0
        if room and (depth == 0 or uniform(stream) < branching):
            for child in range(_MAX_ARITY):  # those that it lacks are not counted
                open_depths[natural(n_open - 1 + child)] = depth + 1
            n_open += ARITY[op]
        else:
            op, column = Op.INPUT.value, below(stream, recipe.leaves)
            if column == recipe.inputs:
                op, column = Op.CONSTANT.value, 0
                value = recipe.low + uniform(stream) * (recipe.high - recipe.low)
        emit(nodes, natural(start + size), op, column, 0, 0, value)
        size, n_open = size + 1, n_open - 1
    return size
