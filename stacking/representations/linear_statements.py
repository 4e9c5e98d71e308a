"""The statements of a register machine, and random ones.

A statement is `r[target] = first <operator> second`, or the condition `if first > second`. Its
operator is a place in the machine's list. An operand is an address: the registers come first,
then the inputs, then the constants.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deap_ge.kernels import FloatArray, IntArray, Stream, below, helper, kernel, new_stream, uniform

from .formulas import GENE

STATEMENT = np.dtype([(field, GENE) for field in ("operator", "target", "first", "second")])

_REGISTER_SHARE = 0.5  # of the operands that are not constants
_CONSTANT_SHARE = 0.25  # of second operands; a first never is, or there would be constant results


class Machine(NamedTuple):
    """What statements can refer to."""

    opcodes: IntArray  # of each operator, then the condition's if there are conditions
    condition: int  # its number
    registers: int
    inputs: int
    constants: FloatArray


@kernel
def random_statements(machine: Machine, count: int, seed: int) -> NDArray[Any]:
    """So many statements, each drawn on its own."""
    stream = new_stream(seed)
    statements = np.empty(count, STATEMENT)
    for i in range(count):
        statement = statements[i]
        statement["operator"] = below(stream, len(machine.opcodes))
        statement["target"] = below(stream, machine.registers)
        statement["first"] = _variable(machine, stream)
        if len(machine.constants) and uniform(stream) < _CONSTANT_SHARE:
            constant = below(stream, len(machine.constants))
            statement["second"] = machine.registers + machine.inputs + constant
        else:
            statement["second"] = _variable(machine, stream)
    return statements


@helper
def _variable(machine: Machine, stream: Stream) -> int:
    if uniform(stream) < _REGISTER_SHARE:
        return below(stream, machine.registers)
    return machine.registers + below(stream, machine.inputs)
