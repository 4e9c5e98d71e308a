"""Cartesian GP. A genotype is a fixed list of integers that wires a grid of nodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from deap_ge import RedrawCodons
from deap_ge.contracts import Aliases, Toolbox
from deap_ge.errors import require_at_least, require_choice, require_probability
from deap_ge.kernels import IntArray, Matrix, below, kernel, new_stream
from deap_ge.operators import MuPlusLambda, Tournament, Vary
from deap_ge.programs import ARITY, OPERATORS, Op, Programs

from .cartesian_lowering import NODE_GENES, Grid, lower
from .cartesian_operators import NodeCrossover, PointMutation
from .formulas import GENE, MAX_PLACES, PAPER_CROSSOVER, PAPER_MUTATION, FormulaGP, checked_genes


class Node(NamedTuple):
    """An input or a node of a decoded genotype. Its sources are places in the same list."""

    label: str
    sources: tuple[int, ...]
    active: bool


@dataclass(frozen=True, kw_only=True)
class CartesianGP(FormulaGP):
    """Miller's graphs: a node reads inputs or nodes of earlier columns, and only active ones run.

    An individual is a list of four genes for each node, and then the output's. Gene i runs from 0
    to `codon_values[i]` − 1. A child that ties with a parent survives in its place.

    Attributes:
        rows: The nodes in a column.
        columns: The columns of nodes.
        levels_back: How many columns back a node can read; None for all.
        mutation: `"probabilistic"` draws each gene anew with probability `rate`; `"point"`
            changes exactly that share of the genes.
        rate: See `mutation`.
        strategy: `"population"` has tournaments and crossover, as in the stacking paper.
            `"1+lambda"` only mutates: run it as `evolve(toolbox, population=1, offspring=4)`.
    """

    rows: int = 1
    columns: int = 200
    levels_back: int | None = None
    mutation: str = "probabilistic"
    rate: float = 0.05
    strategy: str = "population"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("rows", self.rows, 1)
        require_at_least("columns", self.columns, 1)
        require_at_least("rows × columns", self.rows * self.columns, 1, MAX_PLACES)
        if self.levels_back is not None:
            require_at_least("levels_back", self.levels_back, 1)
        require_choice("mutation", self.mutation, ("probabilistic", "point"))
        require_probability("rate", self.rate)
        require_choice("strategy", self.strategy, ("population", "1+lambda"))

    @cached_property
    def codon_values(self) -> IntArray:
        """How many values each gene can take."""
        grid, nodes = self._grid, np.arange(self.rows * self.columns)
        sources = self.inputs + nodes - nodes % self.rows - grid.out_of_reach
        counts = np.broadcast_arrays(len(grid.opcodes), sources, sources, len(grid.constants) or 1)
        return np.append(np.column_stack(counts), self.inputs + len(nodes))

    def random(self, count: int, seed: int) -> Matrix:
        genes: IntArray = np.empty((count, len(self.codon_values)), self._gene_type)
        _draw_genes(genes, self.codon_values, seed)
        return Matrix(genes)

    def pack(self, individuals: Sequence[Any]) -> Matrix:
        genes = checked_genes(individuals, self.codon_values, "a Cartesian genotype")
        return Matrix(genes.astype(self._gene_type))

    def check_genotypes(self, genotypes: Any) -> Matrix:
        what = "this CartesianGP's genotypes"
        return Matrix.checked(genotypes, self.codon_values, self._gene_type, what)

    def express(self, genotypes: Matrix) -> Programs:
        return self._express_checked(self.check_genotypes(genotypes))

    def _express_checked(self, genotypes: Matrix) -> Programs:
        return lower(self._grid, genotypes.values)

    def aliases(self, toolbox: Toolbox, preset: str | None) -> Aliases:
        points = max(1, round(self.rate * len(self.codon_values)))
        by_point = self.mutation == "point"
        cxpb, mutpb = (PAPER_CROSSOVER, PAPER_MUTATION) if preset == "paper" else (0.2, 0.8)
        if self.strategy == "1+lambda":
            cxpb, mutpb = 0.0, 1.0
        return {
            "mate": NodeCrossover(self),
            "mutate": PointMutation(self, points) if by_point else RedrawCodons(self, self.rate),
            "vary": Vary(toolbox, cxpb, mutpb, per="child"),
            "select": Tournament(toolbox, tournsize=4),
            "survive": MuPlusLambda(toolbox, ties="children"),
        }

    def graph(self, individual: Sequence[int], names: Sequence[str] | None = None) -> list[Node]:
        """The inputs, then the nodes down each column in turn, then the output."""
        grid, genes = self._grid, self.pack([individual]).values
        parts: list[tuple[str, tuple[int, ...]]] = [(name, ()) for name in self.input_names(names)]
        for node, row in enumerate(genes[0, :-1].reshape(-1, NODE_GENES).tolist()):
            function, *connections, constant = row
            op, skipped = Op(grid.opcodes[function]), int(grid.out_of_reach[node])
            sources = [gene + skipped * (gene >= self.inputs) for gene in connections[: ARITY[op]]]
            if op == Op.CONSTANT:
                parts.append((f"{grid.constants[constant]:g}", ()))
            else:
                parts.append((OPERATORS[op].symbol or OPERATORS[op].name, tuple(sources)))
        parts.append(("output", (int(genes[0, -1]),)))
        active = {len(parts) - 1}
        for address in reversed(range(len(parts))):
            active.update(parts[address][1] if address in active else ())
        return [Node(*part, address in active) for address, part in enumerate(parts)]

    @cached_property
    def _gene_type(self) -> type:
        # A generation is mostly copying, and the paper's genes fit in bytes.
        return np.uint8 if self.codon_values.max() <= 256 else GENE

    @cached_property
    def _grid(self) -> Grid:
        opcodes = np.append(self.opcodes, Op.CONSTANT) if self.constants else self.opcodes
        column = np.arange(self.rows * self.columns) // self.rows
        out_of_reach = self.rows * np.maximum(0, column - (self.levels_back or self.columns))
        return Grid(opcodes, int(self.inputs), out_of_reach, self.constant_values)


@kernel
def _draw_genes(genes: IntArray, counts: IntArray, seed: int) -> None:
    stream = new_stream(seed)
    for row in range(len(genes)):
        for gene in range(len(counts)):
            genes[row, gene] = below(stream, counts[gene])
