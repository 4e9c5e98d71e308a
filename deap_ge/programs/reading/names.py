"""How formulas spell columns, constants and functions."""

import inspect
import keyword
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ...errors import InputError
from ..instructions import Function
from ..table import OPERATORS, Op

# fmt: off
_SYNONYMS = {
    Op.ADD: "np.add", Op.SUB: "np.subtract", Op.MUL: "np.multiply",
    Op.DIV: "np.divide np.true_divide", Op.NEG: "np.negative", Op.INV: "np.reciprocal",
    Op.POW: "np.power np.pow", Op.MOD: "np.mod np.remainder", Op.FLOORDIV: "np.floor_divide",
    Op.ABS: "np.abs np.absolute np.fabs", Op.MIN: "np.minimum min_", Op.MAX: "np.maximum max_",
    Op.SIN: "np.sin psin", Op.COS: "np.cos pcos", Op.SELECT: "np.where if_",
    Op.LT: "np.less", Op.LE: "np.less_equal less_than_or_equal", Op.EQ: "np.equal",
    Op.GT: "np.greater", Op.GE: "np.greater_equal greater_than_or_equal", Op.NE: "np.not_equal",
    Op.AND: "np.logical_and", Op.OR: "np.logical_or", Op.NOT: "np.logical_not",
    Op.XOR: "np.logical_xor",
}
# fmt: on

# PonyGE2's and GRAPE's. Their `plog` is not the WHGE paper's, which prefix formulas have.
DEFINITIONS = {
    "plog(a)": "log(1.0 + abs(a))",
    "rlog(a)": "where(a == 0, 1.0, log(abs(a)))",
    "ppow(a, b)": "abs(a) ** b",
    "ppow2(a, b)": "sign(a) * abs(a) ** b",
    "psqrt2(a)": "sign(a) * psqrt(a)",
    "nand_(a, b)": "not and_(a, b)",
    "nor_(a, b)": "not or_(a, b)",
}
NUMBERS = {"True": 1.0, "False": 0.0, "pi": math.pi, "np.pi": math.pi, "np.e": math.e}
NUMBERS |= {"np.inf": math.inf, "np.nan": math.nan}


def operator_spellings() -> dict[str, Op]:
    """The operators that a formula can call, by each of their names."""
    names = {}
    for code, operator in OPERATORS.items():
        is_numpys = getattr(np, operator.name, None) is operator.numpy
        own = [operator.infix_name] + [f"np.{operator.name}"] * is_numpys
        for name in own + _SYNONYMS.get(code, "").split():
            names[name] = names[name.removeprefix("np.")] = code
    return names


def column_spellings(columns: Sequence[str]) -> dict[str, int]:
    """The columns that a formula can read, by each of their names."""
    # Beside columns named x1 to x5, an `x0` for the first would hide a mistake.
    numbered = not any(re.fullmatch(r"[xX]\d+", name) for name in columns)
    names = {"x": 0} if len(columns) == 1 else {}
    for i, name in enumerate(columns):
        for x in "xX":
            names |= dict.fromkeys([f"{x}[{i}]", f"{x}[:, {i}]", f"{x}.iloc[:, {i}]"], i)
            names |= {f"{x}{i}": i} if numbered else {}
            names[f"{x}[{name!r}]"] = i
            if name.isprintable() and not set(name) & set('"\\'):
                names[f'{x}["{name}"]'] = i
    return names | {name: i for i, name in enumerate(columns) if is_name(name)}


def is_name(text: str) -> bool:
    """Whether Python could call a variable this."""
    return text.isidentifier() and not keyword.iskeyword(text)


def column_text(name: str) -> str:
    """How a formula writes the column with this name."""
    return name if is_name(name) else f"x[{name!r}]"


def as_function(name: str, function: Callable[..., Any]) -> Function:
    """A user's function, which takes as many operands as it has parameters without a default."""
    if not all(map(is_name, name.split("."))) or not callable(function):
        raise InputError(f"functions maps names to functions, not {name!r} to {function!r}")
    if isinstance(function, np.ufunc):
        return Function(name, function.nin, function)
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        raise InputError(f"cannot tell how many arguments {name} takes; use a lambda") from None
    needed = [p for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD]
    return Function(name, len(needed), function)


def arities(functions: Any) -> dict[str, int]:
    """How many arguments each of a user's `functions=` takes, by its name."""
    if not isinstance(functions, Mapping | None):
        raise InputError('functions must be a dict, such as {"cube(a)": "a*a*a"}')
    found = {}
    for key, meaning in (functions or {}).items():
        if isinstance(meaning, str):
            name, parameters = signature(key)
            found[name] = len(parameters)
        else:
            found[key] = as_function(key, meaning).arity
    return found


def signature(text: str) -> tuple[str, list[str]]:
    """The name and the parameters of a definition's left side, such as `cube(a)`."""
    match = re.fullmatch(r"\s*([\w.]+)\s*\((.*)\)\s*", text)
    parameters = [name.strip() for name in match[2].split(",")] if match else []
    distinct = len(set(parameters)) == len(parameters)
    if not match or not distinct or not all(map(is_name, [*match[1].split("."), *parameters])):
        raise InputError(f"a function given as text needs a key such as 'cube(a)', not {text!r}")
    return match[1], parameters
