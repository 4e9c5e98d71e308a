"""The compiled interpreter.

A program is planned once: each result gets an address, and the operators are listed. Then the
list runs over one block of rows after another. Variables and constants cost no dispatch, and a
result that depends on no variable is computed for one vector only.

Numba's cache does not notice a change to the table, the lanes or the elementary functions: run
`make clean` after one.
"""

import numpy as np

from ..kernels import FloatArray, IntArray, helper, kernel
from .columns import VECTOR_BYTES
from .instructions import ARITY, Code, longest, operand
from .table import Op
from .vectors import apply, broadcast, copy

# A dozen blocks of this size fit the first-level cache.
_BLOCK_BYTES = 2048
# Up to here, a register for each operator is cheaper than finding out which can be shared.
_SHORT_BLOCK_BYTES = 512

# A result's mask is 0 if it is the same on every row, and has all bits set if not.
_RESULT = np.dtype([("address", "i8"), ("mask", "i8"), ("register", "i8")])
_STEP = np.dtype([("op", "i4"), ("result", "i4"), ("a", "i4"), ("b", "i4"), ("c", "i4")])


@kernel
def interpret(out: FloatArray, code: Code, offsets: IntArray, inputs: FloatArray) -> IntArray:
    """Fill `out[program, output, row]`, with NaN for an invalid program.

    Returns the programs that are left: they call a user's function, or do not fit the arrays.
    """
    length = longest(offsets)
    block = min(_BLOCK_BYTES, inputs.shape[1] * inputs.itemsize)
    scratch = np.empty((length * (VECTOR_BYTES + block) + VECTOR_BYTES) // out.itemsize, out.dtype)
    results, steps = np.empty(length, _RESULT), np.empty(length, _STEP)
    free = np.empty(length + 1, np.int64)
    left, skipped = np.empty(len(out), np.int64), 0
    for row in range(len(out)):
        program = code[offsets[row] : offsets[row + 1]]
        count = _plan(program, inputs, scratch, block, results, steps)
        if count < 0 or _count_outputs(program) != out.shape[1]:
            left[skipped] = row
            skipped += len(program) > 0
            _fill_with_nan(out, row)
            continue
        if block > _SHORT_BLOCK_BYTES:
            _share_registers(program, scratch, block, results, free)
        _run(out, row, program, scratch, block, results, steps, count)
    return left[:skipped]


@helper
def _plan(
    program: Code, inputs: FloatArray, scratch: FloatArray, block: int, results: Code, steps: Code
) -> int:
    """Give each result an address, and list the operators. Returns their number, or −1.

    Scratch memory holds a vector for each instruction, then the registers. No branch here
    depends on the kind of instruction, since a processor could not predict it.
    """
    vectors = _first_vector(scratch)
    registers = vectors + len(program) * VECTOR_BYTES
    count = 0
    for i in range(np.uint64(len(program))):
        instruction, here = program[i], np.int64(i)
        op = np.uint32(instruction["op"])
        if op >= len(ARITY):
            return -1
        is_input, arity = op == Op.INPUT, ARITY[op]
        a, b, c = (
            np.uint32(instruction["a"]),
            np.uint32(instruction["b"]),
            np.uint32(instruction["c"]),
        )
        sound = (a < here) | (arity < 1)
        sound &= ((b < here) | (arity < 2)) & ((c < here) | (arity < 3))
        sound &= ((a < len(inputs)) | (not is_input)) & ((op < Op.CALL1) | (op > Op.CALL3))
        if not sound:
            return -1
        column = np.int64(inputs.ctypes.data) + np.int64(a) * inputs.strides[0]
        a = np.uint32(_either(arity > 0, a, here))
        b, c = np.uint32(_either(arity > 1, b, a)), np.uint32(_either(arity > 2, c, a))
        results[i]["mask"] = -np.int64(is_input)
        mask = results[a]["mask"] | results[b]["mask"] | results[c]["mask"]
        vector = vectors + here * VECTOR_BYTES
        broadcast(scratch, vector, instruction["value"])
        address = _either(is_input, column, _either(mask != 0, registers + count * block, vector))
        results[i]["address"], results[i]["mask"] = address, mask
        step = steps[np.uint64(count)]
        step["op"], step["result"], step["a"], step["b"], step["c"] = op, here, a, b, c
        count += op > Op.OUTPUT
    return count if len(program) else -1


@helper
def _share_registers(
    program: Code, scratch: FloatArray, block: int, results: Code, free: IntArray
) -> None:
    """Going backwards, a result holds a register from its last reader until it is computed."""
    registers = _first_vector(scratch) + len(program) * VECTOR_BYTES
    for i in range(len(program)):
        results[i]["register"] = -1
        free[i] = len(program) - 1 - i
    spare = len(program)
    for i in range(len(program) - 1, -1, -1):
        if results[i]["register"] >= 0:
            free[spare] = results[i]["register"]
            spare += 1
        elif program[i]["op"] > Op.OUTPUT and results[i]["mask"]:  # nothing reads it
            results[i]["address"] = registers + free[spare - 1] * block
        for which in range(ARITY[program[i]["op"]]):
            place = operand(program[i], which)
            result = results[place]
            if program[place]["op"] > Op.OUTPUT and result["mask"] and result["register"] < 0:
                spare -= 1
                result["register"] = free[spare]
                result["address"] = registers + free[spare] * block


@helper
def _run(
    out: FloatArray,
    row: int,
    program: Code,
    scratch: FloatArray,
    block: int,
    results: Code,
    steps: Code,
    count: int,
) -> None:
    start, rows = 0, out.shape[2]
    while start < rows:
        if start:
            for i in range(len(program)):
                results[i]["address"] += block * (program[i]["op"] == Op.INPUT)
        taken = min(block // out.itemsize, rows - start)
        for i in range(np.uint64(count)):
            step = steps[i]
            result, a = results[np.uint32(step["result"])], results[np.uint32(step["a"])]
            b, c = results[np.uint32(step["b"])], results[np.uint32(step["c"])]
            length = _either(result["mask"] != 0, taken * out.itemsize, 1)
            sources = a["address"], b["address"], c["address"]
            masks = a["mask"], b["mask"], c["mask"]
            apply(scratch, step["op"], result["address"], length, sources, masks)
        for output in range(out.shape[1]):
            place = len(program) - out.shape[1] + output
            result = results[program[place]["a"] if program[place]["op"] == Op.OUTPUT else place]
            first = (row * out.shape[1] + output) * rows + start
            target = np.int64(out.ctypes.data) + first * out.itemsize
            if result["mask"]:
                copy(out, target, result["address"], taken)
            else:
                for i in range(taken):
                    copy(out, target + i * out.itemsize, result["address"], 1)
        start += taken


@helper
def _count_outputs(program: Code) -> int:
    count = 0
    while count < len(program) and program[len(program) - 1 - count]["op"] == Op.OUTPUT:
        count += 1
    return max(count, 1)


@helper
def _fill_with_nan(out: FloatArray, row: int) -> None:
    for output in range(out.shape[1]):
        for i in range(out.shape[2]):
            out[row, output, i] = np.nan


@helper
def _first_vector(scratch: FloatArray) -> int:
    return int((np.int64(scratch.ctypes.data) + VECTOR_BYTES - 1) & -VECTOR_BYTES)


@helper
def _either(condition: bool, chosen: int, otherwise: int) -> int:
    return int(otherwise ^ ((chosen ^ otherwise) & -np.int64(condition)))
