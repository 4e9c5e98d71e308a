"""Find a Cartesian genotype's active nodes, and turn them into a `Program`.

Nodes are numbered down each column in turn. Each has four genes: its function, two connections,
and the constant that it gives if its function is the one after the last operator. A connection
counts through the inputs and then the nodes within reach, so every gene runs from 0 to a bound of
its own. The last gene is the output's address, where the inputs come first and then all nodes.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deap_ge.kernels import FloatArray, IntArray, Ragged, grown, helper, kernel, natural
from deap_ge.programs import ARITY, INSTRUCTION, Op, Programs, emit

FUNCTION, FIRST, SECOND, CONSTANT, NODE_GENES = range(5)

_USUAL_SIZE = 32  # instructions; the array grows if programs have more


class Grid(NamedTuple):
    """What genes can refer to."""

    opcodes: IntArray  # of each function, `Op.CONSTANT` included
    inputs: int
    out_of_reach: IntArray  # for each node, how many nodes lie too far back for it to read
    constants: FloatArray


def lower(grid: Grid, genes: IntArray) -> Programs:
    """The formula of each genotype."""
    return Programs(Ragged(*_lower(grid, genes)))


@kernel
def _lower(grid: Grid, genes: IntArray) -> tuple[NDArray[Any], IntArray]:
    addresses = grid.inputs + len(grid.out_of_reach)
    places, stack = np.full(addresses, -1, np.int64), np.empty(addresses, np.int64)
    code = np.empty(addresses + _USUAL_SIZE * len(genes), INSTRUCTION)
    offsets = np.zeros(len(genes) + 1, np.int64)
    for row in range(len(genes)):
        if offsets[row] + addresses > len(code):
            code = grown(code, offsets[row] + addresses)
        offsets[row + 1] = _walk(grid, genes[row], places, stack, code, offsets[row])
    return code[: offsets[-1]], offsets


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
