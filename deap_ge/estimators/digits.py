"""How many digits of its constants a printed formula needs, to predict as its model does."""

import numpy as np

from ..kernels import FloatArray
from ..programs import Columns, Op, Program

FEWEST_DIGITS = 4

_MAX_DIGITS = 15
# Rounding may move a score by these shares: of the scores' spread, and of its own size. The last
# share of the spread is allowed in any case, since a score may be 0.
_OF_SPREAD, _OF_SIZE, _NEGLIGIBLE = 1e-3, 1e-2, 1e-7
# These pass on a constant's relative error. A sum may cancel all else, and a function magnify it.
_PROPORTIONAL = [Op.INPUT, Op.CONSTANT, Op.OUTPUT, Op.MUL, Op.DIV, Op.NEG, Op.INV, Op.SQUARE]


def digits_for_any_rows(program: Program) -> int | None:
    """Few where rounding can do no harm, whatever the data; otherwise None, for all of them."""
    is_harmless = np.isin(program.code["op"], _PROPORTIONAL).all()
    return FEWEST_DIGITS if is_harmless or _rounded(program, FEWEST_DIGITS) == program else None


def digits_for(program: Program, rows: Columns, threshold: float) -> int | None:
    """The fewest that keep the scores on these rows, measured from a classifier's threshold."""
    with np.errstate(all="ignore"):
        exact = program(rows) - threshold
        is_finite = np.isfinite(exact)
        if not len(scores := exact[is_finite]):
            return None
        allowed = _allowance(scores)
        for digits in range(FEWEST_DIGITS, _MAX_DIGITS + 1):
            shown = _rounded(program, digits)(rows) - threshold
            if (np.abs(shown[is_finite] - scores) <= allowed).all():
                return digits
    return None


def _allowance(scores: FloatArray) -> FloatArray:
    spread = scores.std() if scores.min() < scores.max() else abs(scores[0])
    by_size = _OF_SIZE * np.abs(scores) + _NEGLIGIBLE * spread
    return np.asarray(np.minimum(_OF_SPREAD * spread, by_size))


def _rounded(program: Program, digits: int) -> Program:
    code = program.code.copy()
    places = np.flatnonzero(code["op"] == Op.CONSTANT)
    code["value"][places] = [float(f"{value:.{digits}g}") for value in code["value"][places]]
    return Program(code, program.functions)
