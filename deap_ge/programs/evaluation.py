"""Run programs in the interpreter, and say what is wrong with those that it leaves."""

from collections.abc import Sequence

import numba
import numpy as np

from ..errors import InputError
from ..kernels import FloatArray, IntArray, Ragged, or_plain
from .columns import Columns
from .fallback import run_with_numpy
from .instructions import ARITY, CALLS, Code, Function
from .interpreter import interpret
from .simd.emulation import as_in_vectors
from .table import Op


def fill(
    out: FloatArray, code: Ragged, first: int, functions: Sequence[Function], columns: Columns
) -> None:
    """Fill `out[program, output, row]` for the programs from `first` on."""
    offsets = code.offsets[first : first + len(out) + 1]
    # Vector instructions have no Python form.
    run = _leave_all if numba.config.DISABLE_JIT else _interpret
    for row in run(out, code.values, offsets, columns.padded, functions).tolist():
        program = code[first + row]
        _require_sound(program, functions)
        _require_fit(program, columns.width, out.shape[1])
        out[row] = run_with_numpy(program, functions, columns.values, as_in_vectors)


def _leave_all(out: FloatArray, code: Code, offsets: IntArray, *_: object) -> IntArray:
    out.fill(np.nan)
    return np.flatnonzero(np.diff(offsets))


_interpret = or_plain(interpret, _leave_all, most=np.inf)


def _require_sound(program: Code, functions: Sequence[Function]) -> None:
    for i, (op, a, b, c, value) in enumerate(program.tolist()):
        if not 0 <= op < len(ARITY):
            raise InputError(f"instruction {i} has the unknown opcode {op}")
        if not all(0 <= place < i for place in (a, b, c)[: ARITY[op]]):
            raise InputError(f"instruction {i} reads a result that does not come before it")
        if op in CALLS and not 0 <= value < len(functions):
            raise InputError(f"instruction {i} calls function {value:g}, which was not given")


def _require_fit(program: Code, width: int, outputs: int) -> None:
    for column in program["a"][program["op"] == Op.INPUT].tolist():
        if not 0 <= column < width:
            raise InputError(f"the formula reads x{column}, but X has {width} columns")
    found = max(1, int(np.count_nonzero(program["op"] == Op.OUTPUT)))
    if found != outputs:
        raise InputError(f"the formula has {found} outputs, not {outputs}")
