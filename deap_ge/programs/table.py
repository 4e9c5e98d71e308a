"""The one table of operators: what each means, and how each language prints it.

Every value is a float. A comparison gives 1 or 0, and any value but 0 counts as true.
"""

import keyword
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from ..errors import require_choice


class Op(IntEnum):
    """Opcodes, which kernels may use as constants. Checkpoints and pickles hold these numbers.

    A new operator takes the next number, and no number ever changes.
    """

    INPUT = 0
    CONSTANT = 1
    OUTPUT = 2
    CALL1 = 3
    CALL2 = 4
    CALL3 = 5
    ADD = 6
    SUB = 7
    MUL = 8
    DIV = 9
    PDIV = 10
    GDIV = 11
    AQ = 12
    NEG = 13
    INV = 14
    SQUARE = 15
    SQRT = 16
    PSQRT = 17
    ABS = 18
    MIN = 19
    MAX = 20
    SIN = 21
    COS = 22
    EXP = 23
    LOG = 24
    PLOG = 25
    LT = 26
    LE = 27
    GT = 28
    GE = 29
    EQ = 30
    NE = 31
    AND = 32
    OR = 33
    XOR = 34
    NOT = 35
    SELECT = 36
    SIGMOID = 37
    POW = 38
    MOD = 39
    FLOORDIV = 40
    TAN = 41
    ARCSIN = 42
    ARCCOS = 43
    ARCTAN = 44
    SINH = 45
    COSH = 46
    TANH = 47
    LOG10 = 48
    LOG1P = 49
    FLOOR = 50
    CEIL = 51
    SIGN = 52


@dataclass(frozen=True)
class Operator:
    """One row of the table.

    A language's entry is an infix symbol, the name of a function that the language has, or the
    body of a function of `a`, `b` and `c` that the export defines.

    Attributes:
        code: Its opcode.
        arity: How many operands it takes.
        numpy: Its meaning, on arrays.
        python: Its entry for Python with NumPy.
        c: Its entry for C, from which Java's differs only in the names of `Math`.
        sympy: Its entry for SymPy.
        latex: A template in which `#1` is an operand and `@1` one in brackets if it needs them.
            Without those marks it is printed as a named function, which any text here defines.
        symbol: Its sign in a readable formula. If empty, it is printed as a call.
    """

    code: Op
    arity: int
    numpy: Callable[..., Any]
    python: str
    c: str
    sympy: str
    latex: str = ""
    symbol: str = ""

    @property
    def name(self) -> str:
        """What prefix formulas and saved models call it."""
        return self.code.name.lower()

    @property
    def infix_name(self) -> str:
        """What a formula in Python's notation calls it. There, `plog` is PonyGE2's function."""
        if self.code == Op.PLOG:
            return "log_or_zero"
        return self.name + "_" * keyword.iskeyword(self.name)


def _infix(code: Op, symbol: str, meaning: np.ufunc, latex: str) -> Operator:
    return Operator(code, meaning.nin, meaning, symbol, symbol, symbol, latex, symbol)


def _standard(code: Op, meaning: np.ufunc, c: str, latex: str = "", sympy: str = "") -> Operator:
    python = f"np.{meaning.__name__}"
    return Operator(code, meaning.nin, meaning, python, c, sympy or f"sp.{c}", latex)


def _test(
    code: Op, meaning: np.ufunc, c: str, sympy: str, latex: str, symbol: str = ""
) -> Operator:
    operands = "a, b" if meaning.nin == 2 else "a"
    python = f"np.where(np.{meaning.__name__}({operands}), 1.0, 0.0)"
    sympy = f"sp.Piecewise((1, {sympy}), (0, True))"
    latex = rf"\left[{latex}\right]"
    return Operator(code, meaning.nin, meaning, python, f"{c} ? 1 : 0", sympy, latex, symbol)


# fmt: off
_TABLE = (
    _infix(Op.ADD, "+", np.add, "@1 + @2"),
    _infix(Op.SUB, "-", np.subtract, "@1 - @2"),
    _infix(Op.MUL, "*", np.multiply, r"@1 \cdot @2"),
    _infix(Op.DIV, "/", np.divide, r"\frac{#1}{#2}"),
    _infix(Op.NEG, "-", np.negative, "-@1"),
    # The WHGE paper's protected division, which is also PonyGE2's and GRAPE's.
    Operator(Op.PDIV, 2, lambda a, b: np.where(b == 0, 1, a / b),
             "np.where(b == 0, 1.0, a / b)", "b == 0 ? 1 : a / b",
             "sp.Piecewise((1, sp.Eq(b, 0)), (a * sp.Pow(b, -1), True))",
             r"\begin{cases} 1 & \text{if } b = 0 \\ a / b & \text{otherwise} \end{cases}"),
    # gplearn's protected division.
    Operator(Op.GDIV, 2, lambda a, b: np.where(np.abs(b) > 0.001, a / b, 1),
             "np.where(np.abs(b) > 0.001, a / b, 1.0)", "fabs(b) > 0.001 ? a / b : 1",
             "sp.Piecewise((a * sp.Pow(b, -1), sp.Abs(b) > 0.001), (1, True))",
             r"\begin{cases} a / b & \text{if } |b| > 0.001 \\ 1 & \text{otherwise} \end{cases}"),
    Operator(Op.AQ, 2, lambda a, b: a / np.sqrt(1 + b * b),
             "a / np.sqrt(1 + b * b)", "a / sqrt(1 + b * b)", "a / sp.sqrt(1 + b**2)",
             r"a / \sqrt{1 + b^2}"),
    Operator(Op.INV, 1, np.reciprocal, "np.reciprocal", "1 / a", "1 / a", r"\frac{1}{#1}"),
    Operator(Op.SQUARE, 1, np.square, "np.square", "a * a", "a**2", "{@1}^{2}"),
    _standard(Op.SQRT, np.sqrt, "sqrt", r"\sqrt{#1}"),
    Operator(Op.PSQRT, 1, lambda a: np.sqrt(np.abs(a)),
             "np.sqrt(np.abs(a))", "sqrt(fabs(a))", "sp.sqrt(sp.Abs(a))",
             r"\sqrt{\left|#1\right|}"),
    _standard(Op.ABS, np.absolute, "fabs", r"\left|#1\right|", "sp.Abs"),
    # Written out, since libraries disagree on NaN, and on the sign of min(0, -0).
    Operator(Op.MIN, 2, lambda a, b: np.where((a < b) | np.isnan(a), a, b),
             "np.where((a < b) | np.isnan(a), a, b)", "a < b || isnan(a) ? a : b", "sp.Min"),
    Operator(Op.MAX, 2, lambda a, b: np.where((a > b) | np.isnan(a), a, b),
             "np.where((a > b) | np.isnan(a), a, b)", "a > b || isnan(a) ? a : b", "sp.Max"),
    _standard(Op.SIN, np.sin, "sin"),
    _standard(Op.COS, np.cos, "cos"),
    _standard(Op.EXP, np.exp, "exp"),
    _standard(Op.LOG, np.log, "log"),
    Operator(Op.PLOG, 1, lambda a: np.where(a <= 0, 0, np.log(a)),
             "np.where(a <= 0, 0.0, np.log(a))", "a <= 0 ? 0 : log(a)",
             "sp.Piecewise((0, a <= 0), (sp.log(a), True))",
             r"\begin{cases} 0 & \text{if } a \le 0 \\ \log a & \text{otherwise} \end{cases}"),
    _test(Op.LT, np.less, "a < b", "a < b", "@1 < @2", "<"),
    _test(Op.LE, np.less_equal, "a <= b", "a <= b", r"@1 \le @2", "<="),
    _test(Op.GT, np.greater, "a > b", "a > b", "@1 > @2", ">"),
    _test(Op.GE, np.greater_equal, "a >= b", "a >= b", r"@1 \ge @2", ">="),
    _test(Op.EQ, np.equal, "a == b", "sp.Eq(a - b, 0)", "@1 = @2", "=="),
    _test(Op.NE, np.not_equal, "a != b", "sp.Ne(a - b, 0)", r"@1 \ne @2", "!="),
    _test(Op.AND, np.logical_and, "a != 0 && b != 0", "sp.Ne(a, 0) & sp.Ne(b, 0)", r"@1 \land @2"),
    _test(Op.OR, np.logical_or, "a != 0 || b != 0", "sp.Ne(a, 0) | sp.Ne(b, 0)", r"@1 \lor @2"),
    _test(Op.XOR, np.logical_xor, "(a != 0) != (b != 0)", "sp.Ne(a, 0) ^ sp.Ne(b, 0)",
          r"@1 \oplus @2"),
    _test(Op.NOT, np.logical_not, "a == 0", "sp.Eq(a, 0)", r"\lnot @1"),
    Operator(Op.SELECT, 3, np.where, "np.where", "a != 0 ? b : c",
             "sp.Piecewise((b, sp.Ne(a, 0)), (c, True))",
             r"\begin{cases} #2 & \text{if } #1 \\ #3 & \text{otherwise} \end{cases}"),
    Operator(Op.SIGMOID, 1, lambda a: 1 / (1 + np.exp(-a)),
             "1 / (1 + np.exp(-a))", "1 / (1 + exp(-a))", "1 / (1 + sp.exp(-a))",
             "1 / (1 + e^{-a})"),
    # Java's pow(1, NaN) and pow(-1, inf) are NaN, where C's and NumPy's are 1.
    Operator(Op.POW, 2, np.power, "np.power", "a == 1 || (a == -1 && isinf(b)) ? 1 : pow(a, b)",
             "sp.Pow", "{@1}^{#2}", "**"),
    # As in Python, the remainder takes the divisor's sign.
    Operator(Op.MOD, 2, np.remainder, "np.remainder",
             "fmod(a, b) == 0 ? copysign(0.0, b)"
             " : (fmod(a, b) < 0) != (b < 0) ? fmod(a, b) + b : fmod(a, b)",
             "sp.Mod", r"@1 \bmod @2", "%"),
    Operator(Op.FLOORDIV, 2, np.floor_divide, "np.floor_divide",
             "b == 0 ? a / b : copysign(rint((a - fmod(a, b)) / b"
             " - (fmod(a, b) != 0 && (fmod(a, b) < 0) != (b < 0) ? 1 : 0)), a / b)",
             "sp.floor(a / b)", r"\left\lfloor\frac{#1}{#2}\right\rfloor", "//"),
    _standard(Op.TAN, np.tan, "tan"),
    _standard(Op.ARCSIN, np.arcsin, "asin"),
    _standard(Op.ARCCOS, np.arccos, "acos"),
    _standard(Op.ARCTAN, np.arctan, "atan"),
    _standard(Op.SINH, np.sinh, "sinh"),
    _standard(Op.COSH, np.cosh, "cosh"),
    _standard(Op.TANH, np.tanh, "tanh"),
    _standard(Op.LOG10, np.log10, "log10", r"\log_{10}\left(#1\right)", "sp.log(a, 10)"),
    _standard(Op.LOG1P, np.log1p, "log1p", sympy="sp.log(1 + a)"),
    _standard(Op.FLOOR, np.floor, "floor", r"\left\lfloor #1\right\rfloor"),
    _standard(Op.CEIL, np.ceil, "ceil", r"\left\lceil #1\right\rceil", "sp.ceiling"),
    _standard(Op.SIGN, np.sign, "a > 0 ? 1 : a < 0 ? -1 : a == 0 ? 0 : a", sympy="sp.sign"),
)
# fmt: on

OPERATORS: dict[Op, Operator] = {operator.code: operator for operator in _TABLE}

# The words of the WHGE paper's prefix grammars, and the signs of formulas.
NAMES: dict[str, Operator] = {
    **{operator.name: operator for operator in _TABLE},
    **{operator.symbol: operator for operator in _TABLE if operator.symbol and operator.arity == 2},
    "p/": OPERATORS[Op.PDIV],
    "uminus": OPERATORS[Op.NEG],
    "1/": OPERATORS[Op.INV],
    "squared": OPERATORS[Op.SQUARE],
}


def operator_named(name: str) -> Operator:
    """The operator with this name or sign, such as `"add"`, `"+"` or the paper's `"p/"`."""
    if name not in NAMES:
        require_choice("operator", name, [operator.name for operator in _TABLE])
    return NAMES[name]
