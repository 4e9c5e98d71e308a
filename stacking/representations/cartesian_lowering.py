"""Find a Cartesian genotype's active nodes, and turn them into a `Program`.

Nodes are numbered down each column in turn. Each has four genes: its function, two connections,
and the constant that it gives if its function is the one after the last operator. A connection
counts through the inputs and then the nodes within reach, so every gene runs from 0 to a bound of
its own. The last gene is the output's address, where the inputs come first and then all nodes.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deap_ge.kernels import FloatArray, IntArray, grown, helper, kernel, natural
from deap_ge.programs import ARITY, INSTRUCTION, Op, Programs, emit

from .lowered import with_repeats

FUNCTION, FIRST, SECOND, CONSTANT, NODE_GENES = range(5)

_USUAL_SIZE = 32  # instructions; the array grows if programs have more
_PATIENCE = 8  # the votes that a new usual row starts with


class Grid(NamedTuple):
    """What genes can refer to."""

    opcodes: IntArray  # of each function, `Op.CONSTANT` included
    inputs: int
    out_of_reach: IntArray  # for each node, how many nodes lie too far back for it to read
    constants: FloatArray


def lower(grid: Grid, genes: IntArray) -> Programs:
    """The formula of each genotype."""
    return with_repeats(*_lower(grid, genes))


@kernel
def _lower(grid: Grid, genes: IntArray) -> tuple[NDArray[Any], IntArray, IntArray]:
    """Most children have the active genes of one `usual` row, which a running vote finds."""
    addresses = grid.inputs + len(grid.out_of_reach)
    places, stack = np.full(addresses, -1, np.int64), np.empty(addresses, np.int64)
    code = np.empty(addresses + _USUAL_SIZE * len(genes), INSTRUCTION)
    offsets, sources = np.zeros(len(genes) + 1, np.int64), np.empty(len(genes), np.int64)
    active = np.empty(genes.shape[1], np.int64)
    written = usual = votes = n_active = natural(0)
    for row in range(len(genes)):
        if votes and _agree(genes, row, usual, active, n_active):
            sources[row], votes = sources[usual], votes + 1
            continue
        start = offsets[written]
        if start + addresses > len(code):
            code = grown(code, start + addresses)
        offsets[written + 1] = _walk(grid, genes[row], places, stack, code, start)
        sources[row], written, votes = written, written + 1, votes - 1
        if votes <= 0:
            usual, votes = row, _PATIENCE
            n_active = _list_active(grid, genes, row, places, start, active)
    return code[: offsets[written]], offsets[: written + 1], sources


@helper
def _agree(genes: IntArray, row: int, other: int, active: IntArray, n_active: int) -> bool:
    i, one, two = natural(0), genes[row], genes[other]
    while i < n_active and one[natural(active[i])] == two[natural(active[i])]:
        i = natural(i + 1)
    return i == n_active


@helper
def _list_active(
    grid: Grid, genes: IntArray, row: int, places: IntArray, start: int, active: IntArray
) -> int:
    """List the genes that the last walk depended on, and give their number."""
    active[0], count = genes.shape[1] - 1, 1
    for node in range(len(grid.out_of_reach)):
        if places[grid.inputs + node] >= start:
            arity = ARITY[grid.opcodes[genes[row, node * NODE_GENES + FUNCTION]]]
            for gene in range(NODE_GENES):
                if gene <= arity or (gene == CONSTANT and arity == 0):
                    active[count], count = node * NODE_GENES + gene, count + 1
    return count


@helper
def _walk(
    grid: Grid,
    genotype: IntArray,
    places: IntArray,
    stack: IntArray,
    code: NDArray[Any],
    start: int,
) -> int:
    """Write what the output depends on, sources first, from `start` on. Gives the end.

    `places` says where each address was written; before `start` means for another genotype.
    """
    end, top, stack[0] = start, 0, genotype[-1]
    while top >= 0:
        address = natural(stack[natural(top)])
        if address < grid.inputs:
            emit(code, np.uint64(end), Op.INPUT.value, address, 0, 0, 0.0)
        else:
            node = natural(address - grid.inputs)
            op = natural(grid.opcodes[natural(genotype[node * NODE_GENES + FUNCTION])])
            first, second = (
                _source(grid, genotype, node, FIRST),
                _source(grid, genotype, node, SECOND),
            )
            a = (places[first] - start) * (ARITY[op] > 0)
            b = (places[second] - start) * (ARITY[op] > 1)
            if a < 0 or b < 0:
                top += 1
                stack[natural(top)] = first if a < 0 else second
                continue
            value = 0.0 if ARITY[op] else grid.constants[genotype[node * NODE_GENES + CONSTANT]]
            emit(code, np.uint64(end), op, a, b, 0, value)
        places[address] = end
        end, top = end + 1, top - 1
    return end


@helper
def _source(grid: Grid, genotype: IntArray, node: int, connection: int) -> int:
    """The address that one of a node's connections reads."""
    gene = np.int64(genotype[node * NODE_GENES + connection])
    return natural(gene + (gene >= grid.inputs) * grid.out_of_reach[node])
