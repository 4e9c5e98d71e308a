"""Find a Cartesian genotype's active nodes, and turn them into a `Program`.

Nodes are numbered down each column in turn. Each has four genes: its function, two connections,
and the constant that it gives if its function is the one after the last operator. A connection
counts through the inputs and then the nodes within reach, so every gene runs from 0 to a bound of
its own. The last gene is the output's address, where the inputs come first and then all nodes.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deap_ge.kernels import BoolArray, FloatArray, IntArray, Ragged, helper, kernel
from deap_ge.programs import ARITY, INSTRUCTION, Op, Programs, emit

FUNCTION, FIRST, SECOND, CONSTANT, NODE_GENES = range(5)


class Grid(NamedTuple):
    """What genes can refer to."""

    opcodes: IntArray  # of each function, `Op.CONSTANT` included
    inputs: int
    out_of_reach: IntArray  # for each node, how many nodes lie too far back for it to read
    constants: FloatArray


def lower(grid: Grid, genes: IntArray) -> Programs:
    """The formula of each genotype."""
    active = active_addresses(grid, genes)
    return Programs(Ragged(*_lower(grid, genes, active, int(np.count_nonzero(active)))))


@helper
def _source(grid: Grid, genotype: IntArray, node: int, which: int) -> int:
    """The address that one of a node's connections reads."""
    gene = genotype[node * NODE_GENES + FIRST + which]
    return int(gene + (gene >= grid.inputs) * grid.out_of_reach[node])


@kernel
def active_addresses(grid: Grid, genes: IntArray) -> BoolArray:
    """For each genotype, whether the output depends on each input and node."""
    active = np.zeros((len(genes), grid.inputs + len(grid.out_of_reach)), np.bool_)
    for row in range(len(genes)):
        genotype, marks = genes[row], active[row]
        marks[genotype[-1]] = True
        for node in range(genotype[-1] - grid.inputs, -1, -1):
            if marks[grid.inputs + node]:
                arity = ARITY[grid.opcodes[genotype[node * NODE_GENES + FUNCTION]]]
                marks[_source(grid, genotype, node, 0)] |= arity > 0
                marks[_source(grid, genotype, node, 1)] |= arity > 1
    return active


@kernel
def _lower(
    grid: Grid, genes: IntArray, active: BoolArray, room: int
) -> tuple[NDArray[Any], IntArray]:
    code, offsets = np.empty(room, INSTRUCTION), np.zeros(len(genes) + 1, np.int64)
    places = np.zeros(active.shape[1], np.int64)
    for row in range(len(genes)):
        genotype, start, size = genes[row], offsets[row], 0
        for address in range(genotype[-1] + 1):
            if not active[row, address]:
                continue
            node = address - grid.inputs
            if node < 0:
                emit(code, start + size, Op.INPUT.value, address, 0, 0, 0.0)
            else:
                op = grid.opcodes[genotype[node * NODE_GENES + FUNCTION]]
                first = places[_source(grid, genotype, node, 0)] * (ARITY[op] > 0)
                second = places[_source(grid, genotype, node, 1)] * (ARITY[op] > 1)
                value = 0.0 if ARITY[op] else grid.constants[genotype[node * NODE_GENES + CONSTANT]]
                emit(code, start + size, op, first, second, 0, value)
            places[address] = size
            size += 1
        offsets[row + 1] = start + size
    return code, offsets
