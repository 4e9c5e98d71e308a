"""Evaluation through NumPy, for programs that call a user's function."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..kernels import FloatArray
from .instructions import ARITY, CALLS, Code, Function
from .table import OPERATORS, Op


def run_with_numpy(code: Code, functions: Sequence[Function], inputs: FloatArray) -> FloatArray:
    """A valid program's outputs, one a row, given its inputs, one a row."""
    steps = [(op, (a, b, c)[: ARITY[op]], a, value) for op, a, b, c, value in code.tolist()]
    last_reader = {place: i for i, step in enumerate(steps) for place in step[1]}
    results: dict[int, FloatArray] = {}
    for i, (op, places, column, value) in enumerate(steps):
        operands = [results[place] for place in places]
        with np.errstate(all="ignore"):
            if op == Op.INPUT:
                result = inputs[column]
            elif op == Op.CONSTANT:
                result = value
            elif op == Op.OUTPUT:
                result = operands[0]
            elif op in CALLS:
                result = _called(functions[int(value)], operands)
            else:
                result = OPERATORS[op].numpy(*operands)
            result = np.asarray(result, inputs.dtype)
        # The view is read-only, so a user's function cannot change the data.
        results[i] = np.broadcast_to(result, inputs.shape[1:])
        for place in set(places):
            if last_reader[place] == i:
                del results[place]
    return np.array(list(results.values()))


def _called(function: Function, operands: list[FloatArray]) -> FloatArray:
    name = function.name
    try:
        returned = function.numpy(*operands)
        if returned is None or np.iscomplexobj(returned):
            raise TypeError("it gave no real numbers")
        result = np.asarray(returned, operands[0].dtype)
    except Exception as error:
        raise InputError(
            f"the function {name} failed ({type(error).__name__}: {error}). It is given whole "
            "columns, so wrap one that takes single numbers in np.frompyfunc"
            f"({name}, {function.arity}, 1)"
        ) from error
    if result.shape not in [(), operands[0].shape]:
        raise InputError(f"{name} must give one number a row, not the shape {result.shape}")
    return result
