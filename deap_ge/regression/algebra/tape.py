"""A normal form as a tape of steps, and the kernel that fits its numbers with exact derivatives.

A term starts with its weight, and each later step multiplies the one before by a power. So one
pass backwards gives the derivative by every number, and by every sum.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numba
import numpy as np

from ...kernels import FloatArray, helper, kernel
from ...kernels.jit import subroutine
from ...programs import OPERATORS, Op
from ...programs.simd.steps import apply
from ..weights import dot
from .form import BRACKETS, Call, Number, Sum, Term

BLOCK = 128  # rows at a time, so that the work stays in a processor's cache

# A step is (kind, its column or opcode, the earlier step that it joins, its number, its freedom).
WEIGHT, COLUMN, CALL, ADD = range(4)
KIND, DETAIL, LINK, NUMBER, FREEDOM = range(5)
EXACT, FREE, LINEAR = range(3)  # the formula is linear in the weights of its outermost sum

_FIRST_DAMPING, _LEAST_DAMPING, _MAX_DAMPING = 1e-4, 1e-13, 1e4
_NUDGE = 1e-7


def tape_of(formula: Sum) -> FloatArray:
    """A row for each step."""
    steps: list[Any] = []
    _record(formula, steps, LINEAR)
    return np.array(steps, np.float64).reshape(-1, 5)


def _record(terms: Sum, steps: list[Any], freedom: int) -> None:
    last = -1
    for weight, factors in terms:
        steps += (WEIGHT, 0, 0, weight, freedom * isinstance(weight, float))
        for base, power in factors:
            if isinstance(base, Call):
                link = len(steps) // 5 - 1
                _record(base.inner, steps, FREE)
                steps += (CALL, base.op, link, power, isinstance(power, float))
            else:
                steps += (COLUMN, base, 0, power, isinstance(power, float))
        if last >= 0:
            steps += (ADD, 0, last, 0, EXACT)
        last = len(steps) // 5 - 1


def with_numbers(formula: Sum, numbers: Sequence[Number]) -> Sum:
    """A formula with others in the place of its free numbers, in the order of its tape."""
    return _filled(formula, iter(numbers))


def _filled(terms: Sum, numbers: Iterator[Number]) -> Sum:
    filled = []
    for weight, factors in terms:
        weight, new = next(numbers) if isinstance(weight, float) else weight, []
        for base, power in factors:
            if isinstance(base, Call):
                base = Call(base.op, _filled(base.inner, numbers))
            new.append((base, next(numbers) if isinstance(power, float) else power))
        filled.append(Term(weight, tuple(new)))
    return tuple(filled)


class Blocks(NamedTuple):
    """Examples by (block, row), filled up with rows of no weight.

    Attributes:
        columns: By (block, column, row).
        logs: Their logarithms.
        y: The targets.
        shares: The rows' weights.
        corner: Where the loss of an error turns from its square to its size; infinite for never.
        tilt: The share of that loss for an error above the formula, and not below.
        is_wary: Whether a formula fails if it divides by something that changes its sign.
    """

    columns: FloatArray
    logs: FloatArray
    y: FloatArray
    shares: FloatArray
    corner: float
    tilt: float
    is_wary: bool


@kernel
def descend(
    tape: FloatArray,
    data: Blocks,
    steps: int,
    tolerance: float,
    floor: float,
    is_rough: bool,
    trace: FloatArray,
) -> tuple[float, FloatArray, int]:
    """Levenberg and Marquardt's method, on reweighted squares where the loss is another.

    If the start `is_rough`, the first step moves only the linear weights. With no steps, a `trace`
    by (step, row) is given the derivative by each step's result; its last rows get the derivative
    by each free number, and then the formula's values.

    Returns the loss, the free numbers, and the passes over the data that it took.
    """
    places, count = np.empty(len(tape), np.int64), 0
    for i in range(len(tape)):
        places[count] = i
        count += tape[i, FREEDOM] != EXACT
    work, slopes = np.empty((4 * len(tape) + 1, BLOCK)), np.empty((count + 1, BLOCK))
    best, trial = np.empty(count), np.empty(count)
    normal, found = np.zeros((count + 1, count + 1)), np.zeros((count + 1, count + 1))
    factor, units = np.empty((count, count)), np.empty(count)
    for i in range(count):
        best[i] = trial[i] = tape[places[i], NUMBER]
    least, damping, passes = np.inf, _FIRST_DAMPING, 0
    while True:
        for i in range(count):
            tape[places[i], NUMBER] = trial[i]
        loss = _measure(tape, data, work, slopes, found, trace, passes < steps)
        passes += 1
        is_settled = abs(least - loss) <= tolerance * loss and not (is_rough and passes == 2)
        if loss < least:
            least, damping = loss, max(damping / 10, _LEAST_DAMPING)
            normal, found = found, normal
            for i in range(count):
                best[i] = trial[i]
        else:
            damping = max(damping * 30, _FIRST_DAMPING)
        is_over = passes > steps or damping > _MAX_DAMPING or not count
        if is_over or is_settled or not floor < least < np.inf:
            return least, best, passes
        for i in range(count):
            moves = not (is_rough and passes == 1) or tape[places[i], FREEDOM] == LINEAR
            units[i] = 1 / math.sqrt(normal[i, i]) if moves and 0 < normal[i, i] < np.inf else 0
        _solve(normal, units, damping, factor, trial)
        for i in range(count):
            trial[i] = best[i] + trial[i] * units[i]


@helper
def _solve(
    normal: FloatArray, units: FloatArray, damping: float, factor: FloatArray, move: FloatArray
) -> None:
    """The damped step in these units, by Cholesky's method. The last row of `normal` is Jᵀr."""
    count = len(units)
    for i in range(count):
        for j in range(i + 1):
            rest = normal[i, j] * units[i] * units[j] if units[i] and units[j] else 0.0
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            factor[i, j] = rest * factor[j, j] if j < i else 1 / math.sqrt(max(rest, 0) + damping)
        rest = normal[count, i] * units[i] if units[i] else 0.0
        for k in range(i):
            rest -= factor[i, k] * move[k]
        move[i] = rest * factor[i, i]
    for i in range(count - 1, -1, -1):
        for k in range(i + 1, count):
            move[i] -= factor[k, i] * move[k]
        move[i] *= factor[i, i]


@helper
def _measure(
    tape: FloatArray,
    data: Blocks,
    work: FloatArray,
    slopes: FloatArray,
    normal: FloatArray,
    trace: FloatArray,
    needs_normal: bool,
) -> float:
    """The loss, and the lower half of the normal equations."""
    length, count, loss = len(tape), len(slopes) - 1, 0.0
    values, adjoints, spare = work[:length], work[length : 2 * length], work[4 * length]
    bases, powers = work[2 * length : 3 * length], work[3 * length : 4 * length]
    for i in range(count + 1):
        _fill(normal[i], 0.0)
    for block in range(len(data.y)):
        columns, logs = data.columns[block], data.logs[block]
        _forward(tape, columns, logs, values, bases, powers, spare)
        errors, roots = slopes[count], adjoints[length - 1]
        loss += _weigh(values[length - 1], data, block, errors, roots, spare)
        if not loss < np.inf or (data.is_wary and _has_pole(tape, columns, bases)):
            return np.inf
        if len(trace):
            _fill(roots, 1.0)
        elif not needs_normal:
            continue
        _backward(tape, logs, values, bases, powers, adjoints, slopes, spare)
        for i in range(len(trace)):
            source = adjoints[i] if i < length else slopes[i - length]
            _copy(trace[i, block * BLOCK :], values[length - 1] if i == len(trace) - 1 else source)
        for i in range((count + 1) * needs_normal):
            for j in range(i + 1):
                normal[i, j] += dot(slopes[i], slopes[j])
    return loss


@helper
def _has_pole(tape: FloatArray, columns: FloatArray, bases: FloatArray) -> bool:
    for i in range(len(tape)):
        if tape[i, KIND] != WEIGHT and tape[i, NUMBER] < 0:
            base, below = bases[i] if tape[i, KIND] == CALL else columns[int(tape[i, DETAIL])], 0
            for row in range(BLOCK):
                below += base[row] < 0
            if 0 < below < BLOCK:
                return True
    return False


@helper
def _weigh(
    values: FloatArray,
    data: Blocks,
    block: int,
    errors: FloatArray,
    roots: FloatArray,
    spare: FloatArray,
) -> float:
    """A block's loss. It fills in the roots of the rows' weights, and the errors times those."""
    y, shares, corner = data.y[block], data.shares[block], data.corner
    for row in range(BLOCK):
        error = y[row] - values[row]
        size, share = abs(error), 2 * shares[row] * (data.tilt if error > 0 else 1 - data.tilt)
        is_far = size > corner
        roots[row] = math.sqrt(share * (corner / size if is_far else 1.0))
        errors[row] = roots[row] * error
        spare[row] = 2 - corner / size if is_far else 1.0
    _multiply(spare, errors)
    return dot(spare, errors)


@helper
def _forward(
    tape: FloatArray,
    columns: FloatArray,
    logs: FloatArray,
    values: FloatArray,
    bases: FloatArray,
    powers: FloatArray,
    spare: FloatArray,
) -> None:
    for i in range(len(tape)):
        kind, detail, link = tape[i, KIND], int(tape[i, DETAIL]), int(tape[i, LINK])
        number, result = tape[i, NUMBER], values[i]
        if kind == WEIGHT:
            _fill(result, number)
        elif kind == ADD:
            first, second = values[link], values[i - 1]
            for row in range(BLOCK):
                result[row] = first[row] + second[row]
        else:
            if kind == CALL:
                _function(detail, bases[i], values[i - 1])
            base = bases[i] if kind == CALL else columns[detail]
            if not _raise_simply(powers[i], base, number):
                if kind == CALL:
                    _apply(np.int64(Op.LOG.value), result, base)
                _scale(spare, result if kind == CALL else logs[detail], number)
                _apply(np.int64(Op.EXP.value), powers[i], spare)
            _times(result, values[link if kind == CALL else i - 1], powers[i])


@helper
def _backward(
    tape: FloatArray,
    logs: FloatArray,
    values: FloatArray,
    bases: FloatArray,
    powers: FloatArray,
    adjoints: FloatArray,
    slopes: FloatArray,
    spare: FloatArray,
) -> None:
    free = len(slopes) - 1
    for i in range(len(tape) - 1, -1, -1):
        kind, detail, link = tape[i, KIND], int(tape[i, DETAIL]), int(tape[i, LINK])
        adjoint = adjoints[i]
        if tape[i, FREEDOM]:
            free -= 1
            _copy(slopes[free], adjoint)
            if kind == CALL:
                _apply(np.int64(Op.LOG.value), spare, bases[i])
            if kind != WEIGHT:
                slope, value, log = slopes[free], values[i], spare if kind == CALL else logs[detail]
                for row in range(BLOCK):
                    slope[row] *= value[row] * log[row] if value[row] else 0.0
        if kind == ADD:
            _copy(adjoints[link], adjoint)
            _copy(adjoints[i - 1], adjoint)
        elif kind != WEIGHT:
            _times(adjoints[link if kind == CALL else i - 1], adjoint, powers[i])
        if kind == CALL:
            inner, base, value, power = adjoints[i - 1], bases[i], values[i], tape[i, NUMBER]
            _derivative(detail, inner, values[i - 1], base, spare)
            if power == 1:
                _times(spare, adjoint, values[link])
            else:
                for row in range(BLOCK):
                    spare[row] = power * adjoint[row] * value[row] / base[row] if base[row] else 0.0
            _multiply(inner, spare)


@helper
def _raise_simply(result: FloatArray, base: FloatArray, power: float) -> bool:
    """Raise to a small whole power or a half, if it is one."""
    halves = 2 * abs(power)
    if halves != math.floor(halves) or halves > 24:
        return False
    if power == 1:
        _copy(result, base)
        return True
    _fill(result, 1.0)
    if int(halves) % 2:
        for row in range(BLOCK):
            result[row] = np.sqrt(base[row])
    for _ in range(int(halves) // 2):
        _multiply(result, base)
    if power < 0:
        for row in range(BLOCK):
            result[row] = 1 / result[row]
    return True


@helper
def _function(op: int, result: FloatArray, operand: FloatArray) -> None:
    if op == BRACKETS:
        _copy(result, operand)
    elif op == Op.TANH:  # by the sigmoid, which has vector code
        _scale(result, operand, 2.0)
        _apply(np.int64(Op.SIGMOID.value), result, result)
        for row in range(BLOCK):
            result[row] = 2 * result[row] - 1
    else:
        _apply(op, result, operand)


@helper
def _derivative(
    op: int, slope: FloatArray, operand: FloatArray, value: FloatArray, spare: FloatArray
) -> None:
    if op == BRACKETS:
        _fill(slope, 1.0)
    elif op == Op.EXP:
        _copy(slope, value)
    elif op == Op.SIN:
        _apply(np.int64(Op.COS.value), slope, operand)
    elif op == Op.COS:
        _apply(np.int64(Op.SIN.value), spare, operand)
        _scale(slope, spare, -1.0)
    elif op == Op.LOG:
        _apply(np.int64(Op.INV.value), slope, operand)
    elif op == Op.TANH:
        for row in range(BLOCK):
            slope[row] = 1 - value[row] * value[row]
    else:
        for row in range(BLOCK):
            spare[row] = operand[row] + _NUDGE * (abs(operand[row]) + _NUDGE)
        _apply(op, slope, spare)
        for row in range(BLOCK):
            slope[row] = (slope[row] - value[row]) / (spare[row] - operand[row])


def _apply_with_numpy(op: int, result: FloatArray, operand: FloatArray) -> None:
    result[:] = OPERATORS[Op(op)].numpy(operand)


@subroutine  # it holds the code of every function
def _apply_in_vectors(op: int, result: FloatArray, operand: FloatArray) -> None:
    source, length = np.int64(operand.ctypes.data), BLOCK * result.itemsize
    apply(result, op, np.int64(result.ctypes.data), length, (source,), (-1,))


_apply: Any = _apply_with_numpy if numba.config.DISABLE_JIT else _apply_in_vectors


@helper
def _fill(result: FloatArray, value: float) -> None:
    for row in range(len(result)):
        result[row] = value


@subroutine
def _copy(result: FloatArray, source: FloatArray) -> None:
    for row in range(BLOCK):
        result[row] = source[row]


@subroutine
def _scale(result: FloatArray, source: FloatArray, scale: float) -> None:
    for row in range(BLOCK):
        result[row] = scale * source[row]


@helper
def _times(result: FloatArray, first: FloatArray, second: FloatArray) -> None:
    for row in range(BLOCK):
        result[row] = first[row] * second[row]


@helper
def _multiply(result: FloatArray, other: FloatArray) -> None:
    """In place. `_times` would find that its arrays overlap, and do without vectors."""
    for row in range(BLOCK):
        result[row] *= other[row]
