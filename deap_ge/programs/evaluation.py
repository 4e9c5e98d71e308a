"""Send each program to the interpreter or to NumPy."""

import numpy as np

from .fallback import run_with_numpy


def fill(values, code, first, functions, columns):
    for i in range(len(values)):
        program = code[first + i]
        values[i] = run_with_numpy(program, functions, columns.values) if len(program) else np.nan
