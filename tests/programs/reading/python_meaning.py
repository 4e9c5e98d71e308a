"""The reader's naive twin: Python's own parser, then NumPy on float64 arrays."""

import ast
import functools
import warnings

import numpy as np

ARITHMETIC = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.remainder,
    ast.Pow: np.power,
    ast.BitAnd: np.logical_and,
    ast.BitOr: np.logical_or,
    ast.BitXor: np.logical_xor,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Invert: np.logical_not,
    ast.Not: np.logical_not,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
FUNCTIONS = {
    "np.sin": np.sin,
    "np.exp": np.exp,
    "np.where": np.where,
    "abs": np.abs,
    "add": np.add,
    "pdiv": lambda a, b: np.where(b == 0, 1.0, np.divide(a, b)),
    "plog": lambda a: np.log(1.0 + np.abs(a)),
    "psqrt": lambda a: np.sqrt(np.abs(a)),
}


def parse(text):
    """Python's tree for a text, or None."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        return None


def meaning(node, X):
    """A tree's value on each row."""
    with np.errstate(all="ignore"):
        return np.broadcast_to(np.asarray(_value(node, X), np.float64), len(X))


def _value(node, X):
    match node:
        case ast.Constant(value):
            return float(value)
        case ast.Name(name):
            return X[:, int(name.removeprefix("x"))]
        case ast.Subscript(slice=ast.Constant(i) | ast.Tuple([_, ast.Constant(i)])):
            return X[:, i]
        case ast.UnaryOp(op, operand):
            return ARITHMETIC[type(op)](meaning(operand, X))
        case ast.BinOp(left, ast.Pow(), ast.Constant(2)):
            return meaning(left, X) ** 2
        case ast.BinOp(left, op, right):
            # Copies, since NumPy takes short cuts with an exponent that is one repeated number.
            return ARITHMETIC[type(op)](meaning(left, X).copy(), meaning(right, X).copy())
        case ast.Compare(left, ops, rights):
            sides = [meaning(side, X) for side in (left, *rights)]
            links = [ARITHMETIC[type(op)](*sides[i : i + 2]) for i, op in enumerate(ops)]
            return np.all(links, axis=0)
        case ast.BoolOp(op, operands):
            goes_on = np.not_equal if isinstance(op, ast.And) else np.equal
            values = [meaning(operand, X) for operand in operands]
            return functools.reduce(lambda a, b: np.where(goes_on(a, 0), b, a), values)
        case ast.IfExp(test, body, orelse):
            return np.where(meaning(test, X), meaning(body, X), meaning(orelse, X))
        case ast.Call(function, arguments):
            return FUNCTIONS[ast.unparse(function)](*(meaning(each, X) for each in arguments))
    raise ValueError(ast.dump(node))
