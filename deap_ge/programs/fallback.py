"""Evaluation through NumPy, for when the interpreter is not compiled."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..kernels import FloatArray
from .calls import called
from .instructions import ARITY, CALLS, Code, Function
from .table import OPERATORS, Op


def run_with_numpy(
    code: Code,
    functions: Sequence[Function],
    inputs: FloatArray,
    apply: Callable[..., Any] = operator.call,
) -> FloatArray:
    """A valid program's outputs, one a row, given its inputs, one a row.

    `apply` is called with each operator's NumPy meaning and its operands.
    """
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
                result = called(functions[int(value)], operands)
            else:
                result = apply(OPERATORS[op].numpy, *operands)
            result = np.asarray(result, inputs.dtype)
        # The view is read-only, so a user's function cannot change the data.
        results[i] = np.broadcast_to(result, inputs.shape[1:])
        for place in set(places):
            if last_reader[place] == i:
                del results[place]
    return np.array(list(results.values()))
