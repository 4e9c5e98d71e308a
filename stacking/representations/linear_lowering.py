"""Find a register program's introns, and turn the rest into a `Program`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from deap_ge.kernels import BoolArray, IntArray, Ragged, helper, kernel, natural, scramble
from deap_ge.programs import ARITY, INSTRUCTION, Op, Programs, emit

from .linear_statements import Machine
from .lowered import with_repeats

_MAX_INSTRUCTIONS = 5  # of a statement: two leaves, itself, a select and the value that it keeps
_NOWHERE = -1
_ODD = np.uint64(0x9E3779B97F4A7C15)


def lower(machine: Machine, programs: Ragged) -> Programs:
    """The formula that each program leaves in r0."""
    effective = effective_statements(machine, programs.values, programs.offsets)
    room = _MAX_INSTRUCTIONS * int(np.count_nonzero(effective)) + len(programs) + 1
    return with_repeats(*_lower(machine, programs.values, programs.offsets, effective, room))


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
) -> tuple[NDArray[Any], IntArray, IntArray]:
    """A table has the `latest` program, from 1, for each hash of a row's effective statements."""
    code, starts = np.empty(room, INSTRUCTION), np.zeros(len(offsets), np.int64)
    sources, written = np.empty(len(offsets) - 1, np.int64), natural(0)
    leaves, chosen = _leaves(machine), np.empty(len(statements) + 1, np.int64)
    places = np.full(len(leaves), _NOWHERE)
    latest, hashes = np.zeros(4 * len(offsets), np.int64), np.empty(len(offsets), np.uint64)
    for row in range(len(offsets) - 1):
        count, key = natural(0), np.uint64(0)
        for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            chosen[count], count = i, natural(count + effective[i])
        for i in range(count):
            key += scramble(_bits(statements[natural(chosen[i])]) + np.uint64(i + 1) * _ODD)
        place = (key >> np.uint64(32)) * np.uint64(len(latest)) >> np.uint64(32)
        if latest[place] and hashes[latest[place] - 1] == key:
            sources[row] = latest[place] - 1
            continue
        sources[row], latest[place], hashes[written] = written, written + 1, key
        for address in range(machine.registers + machine.inputs):
            places[address] = _NOWHERE
        program, size, guard = code[starts[written] :], 0, _NOWHERE
        for i in range(count):
            statement = statements[natural(chosen[i])]
            size, guard = _translate(machine, statement, leaves, places, program, size, guard)
        if size == 0:
            _, size = _read(0, True, leaves, places, program, size)
        starts[written + 1], written = starts[written] + size, written + 1
    return code[: starts[written]], starts[: written + 1], sources


@kernel
def _leaves(machine: Machine) -> NDArray[Any]:
    """For each address, the instruction that gives its first value."""
    variables = machine.registers + machine.inputs
    leaves = np.empty(variables + len(machine.constants), INSTRUCTION)
    for address in range(variables):
        is_register = address < machine.registers
        column = address % machine.inputs if is_register else address - machine.registers
        emit(leaves, address, Op.INPUT.value, column, 0, 0, 0.0)
    for i in range(len(machine.constants)):
        emit(leaves, variables + i, Op.CONSTANT.value, 0, 0, 0, machine.constants[i])
    return leaves


@helper
def _bits(statement: Any) -> np.uint64:
    low = np.int64(statement["operator"]) | np.int64(statement["target"]) << 16
    return np.uint64(low | np.int64(statement["first"]) << 32 | np.int64(statement["second"]) << 48)


@helper
def _translate(
    machine: Machine,
    statement: Any,
    leaves: NDArray[Any],
    places: IntArray,
    code: NDArray[Any],
    size: int,
    guard: int,
) -> tuple[int, int]:
    """Append a statement. `guard` is the place of the conditions that stand just before it."""
    is_condition = statement["operator"] == machine.condition
    op = natural(machine.opcodes[statement["operator"]])
    first, size = _read(statement["first"], True, leaves, places, code, size)
    second, size = _read(statement["second"], ARITY[op] == 2, leaves, places, code, size)
    result = size
    emit(code, natural(result), op, first, second, 0, 0.0)
    size += 1

    if guard != _NOWHERE:
        if is_condition:
            emit(code, size, Op.AND.value, guard, result, 0, 0.0)
        else:
            kept, size = _read(statement["target"], True, leaves, places, code, size)
            emit(code, size, Op.SELECT.value, guard, result, kept, 0.0)
        result, size = size, size + 1
    if is_condition:
        return size, result
    places[statement["target"]] = result
    return size, _NOWHERE


@helper
def _read(
    address: int,
    is_read: bool,
    leaves: NDArray[Any],
    places: IntArray,
    code: NDArray[Any],
    size: int,
) -> tuple[int, int]:
    """The place of an operand's value, or 0 if it is not read; and the program's size with it.

    Its leaf is always written, and kept if it is needed, so that nothing branches.
    """
    leaf, place = leaves[address], places[address]
    emit(code, natural(size), leaf["op"], leaf["a"], 0, 0, leaf["value"])
    is_new = int(is_read & (place == _NOWHERE))
    places[address] = place + (size - place) * is_new * (leaf["op"] == Op.INPUT.value)
    return (place + (size - place) * is_new) * is_read, size + is_new
