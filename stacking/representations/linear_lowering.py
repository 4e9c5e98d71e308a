"""Find a register program's introns, and turn the rest into a `Program`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from deap_ge.kernels import BoolArray, IntArray, Ragged, helper, kernel
from deap_ge.programs import ARITY, INSTRUCTION, Op, Programs, emit

from .linear_statements import Machine

_MAX_INSTRUCTIONS = 5  # of a statement: two leaves, itself, a select and the value that it keeps
_NOWHERE = -1


def lower(machine: Machine, programs: Ragged) -> Programs:
    """The formula that each program leaves in r0."""
    effective = effective_statements(machine, programs.values, programs.offsets)
    room = _MAX_INSTRUCTIONS * int(np.count_nonzero(effective)) + len(programs)
    return Programs(Ragged(*_lower(machine, programs.values, programs.offsets, effective, room)))


@kernel
def effective_statements(
    machine: Machine, statements: NDArray[Any], offsets: IntArray
) -> BoolArray:
    """Whether each statement can change the result: Brameier and Banzhaf's backward pass."""
    effective = np.empty(len(statements), np.bool_)
    # Sets of registers are bits, and a truth is all bits or none. Then nothing branches on a
    # statement, which a processor could not predict.
    bits = np.zeros(machine.registers + machine.inputs + len(machine.constants), np.int64)
    for register in range(machine.registers):
        bits[register] = 1 << register
    binary = np.empty(len(machine.opcodes), np.int64)
    for operator in range(len(binary)):
        binary[operator] = -np.int64(ARITY[machine.opcodes[operator]] == 2)

    for row in range(len(offsets) - 1):
        needed, matters, overwritten = np.int64(1), np.int64(0), np.int64(0)
        for i in range(offsets[row + 1] - 1, offsets[row] - 1, -1):
            statement = statements[np.uint64(i)]
            operator = statement["operator"]
            assigns = -np.int64(operator != machine.condition)
            # The next statement's old value is dead, unless this one guards it.
            needed &= ~(overwritten & assigns)
            target = bits[statement["target"]] & assigns
            matters = -np.int64(needed & target != 0) | matters & ~assigns
            read = bits[statement["first"]] | bits[statement["second"]] & binary[operator]
            needed |= read & matters
            overwritten = target & ~read
            effective[np.uint64(i)] = matters != 0
    return effective


@kernel
def _lower(
    machine: Machine, statements: NDArray[Any], offsets: IntArray, effective: BoolArray, room: int
) -> tuple[NDArray[Any], IntArray]:
    code, new_offsets = np.empty(room, INSTRUCTION), np.zeros(len(offsets), np.int64)
    places = np.empty(machine.registers + machine.inputs, np.int64)
    for row in range(len(offsets) - 1):
        for address in range(len(places)):
            places[address] = _NOWHERE
        program, size, guard = code[new_offsets[row] :], 0, _NOWHERE
        for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            if effective[i]:
                size, guard = _translate(machine, statements[i], places, program, size, guard)
        if size == 0:
            _, size = _read(machine, 0, places, program, size)
        new_offsets[row + 1] = new_offsets[row] + size
    return code[: new_offsets[-1]], new_offsets


@helper
def _translate(
    machine: Machine, statement: Any, places: IntArray, code: NDArray[Any], size: int, guard: int
) -> tuple[int, int]:
    """Append a statement. `guard` is the place of the conditions that stand just before it."""
    is_condition = statement["operator"] == machine.condition
    op = machine.opcodes[statement["operator"]]
    first, size = _read(machine, statement["first"], places, code, size)
    second = 0
    if ARITY[op] == 2:
        second, size = _read(machine, statement["second"], places, code, size)
    result = size
    emit(code, result, op, first, second, 0, 0.0)
    size += 1

    if guard != _NOWHERE:
        if is_condition:
            emit(code, size, Op.AND.value, guard, result, 0, 0.0)
        else:
            kept, size = _read(machine, statement["target"], places, code, size)
            emit(code, size, Op.SELECT.value, guard, result, kept, 0.0)
        result, size = size, size + 1
    if is_condition:
        return size, result
    places[statement["target"]] = result
    return size, _NOWHERE


@helper
def _read(
    machine: Machine, address: int, places: IntArray, code: NDArray[Any], size: int
) -> tuple[int, int]:
    """The place of an operand's value, and the program's size once it has one."""
    if address >= len(places):
        emit(code, size, Op.CONSTANT.value, 0, 0, 0, machine.constants[address - len(places)])
        return size, size + 1
    if places[address] != _NOWHERE:
        return places[address], size
    is_register = address < machine.registers
    column = address % machine.inputs if is_register else address - machine.registers
    emit(code, size, Op.INPUT.value, column, 0, 0, 0.0)
    places[address] = size
    return size, size + 1
