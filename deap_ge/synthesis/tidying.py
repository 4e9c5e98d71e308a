"""Rewrite a program as a person would write it. No rewrite changes a value that it gives."""

import ast
from collections.abc import Collection
from typing import Any

from .kinds import CHAR
from .language import VARIABLES

# These only iterate over their arguments, so they need no list.
_EXHAUSTING = {"sum", "min", "max", "sorted", "prod", "join"}
_ITERATING = {*_EXHAUSTING, "zip", "enumerate", "accumulate", "pairwise"}
# A call on literals is replaced by its value, but `ord(' ')` says more than 32 does.
_FOLDED, _GROWING = {"len", "str", "int", "abs", "min", "max"}, {"join", "replace"}
_OPPOSITE = {ast.In: ast.NotIn, ast.Eq: ast.NotEq, ast.Lt: ast.GtE, ast.LtE: ast.Gt}
_OPPOSITE |= {after: before for before, after in _OPPOSITE.items()}
_MIRRORED = {ast.Eq: ast.Eq, ast.Lt: ast.Gt, ast.LtE: ast.GtE}


def called(node: ast.AST) -> str:
    """The name of the function or method that a node calls, if it is a call."""
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "id", getattr(function, "attr", "")))


def names_in(*nodes: ast.AST) -> set[str]:
    """All the names that some nodes mention."""
    return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}


class Tidier(ast.NodeTransformer):
    """Each method rewrites one kind of node, once its children have been rewritten."""

    def __init__(self, without: Collection[str] = ()) -> None:
        # Moving a sign turns one of these primitives into the other.
        self._moves_signs = {"add", "subtract"}.isdisjoint(without)

    def visit(self, node: Any) -> Any:
        self.generic_visit(node)
        rewrite = getattr(self, f"_{type(node).__name__.lower()}", None)
        return _folded(rewrite(node) if rewrite else node)

    def _call(self, node: Any) -> Any:
        name, loop = called(node), _filter_of(node)
        text = getattr(loop.iter, "value", None) if loop and loop.ifs else None
        if isinstance(text, str) and text and not names_in(loop.target) & names_in(*loop.ifs):
            return ast.IfExp(loop.ifs[0], loop.iter, ast.Constant(""))
        if name in ("min", "max") and not node.keywords and getattr(node.args[0], "elts", [])[1:]:
            node.args = node.args[0].elts if len(node.args) == 1 else node.args
        if name in ("min", "max") and len(node.args) > 1:
            node.args = [
                each
                for outer in node.args
                for each in (outer.args if called(outer) == name and outer.args[1:] else [outer])
            ]
        elif name in _ITERATING:
            node.args = [_unlisted(each) for each in node.args]
            if len(node.args) == 1 and isinstance(items := node.args[0], ast.ListComp):
                lazy = ast.GeneratorExp(items.elt, items.generators)
                node.args = [lazy if name in _EXHAUSTING else items]
        elif name == "sqrt":
            node.args = [_unconverted(node.args[0])]
        return node

    def _listcomp(self, node: Any) -> Any:
        loop = node.generators[0]
        loop.ifs = [test for test in loop.ifs if getattr(test, "value", None) is not True]
        used = names_in(node.elt, *loop.ifs)
        if called(loop.iter) == "enumerate" and loop.target.elts[0].id not in used:
            loop.target, loop.iter = loop.target.elts[1], loop.iter.args[0]
        loop.iter = _unlisted(loop.iter)
        if (inner := _filter_of(loop.iter)) and ast.dump(inner.target) == ast.dump(loop.target):
            tests = [*inner.ifs, *loop.ifs]  # the two loops become one
            loop.iter = inner.iter
            loop.ifs = [self._boolop(ast.BoolOp(ast.And(), tests))] if tests[1:] else tests
        for name in ast.walk(loop.target):
            if isinstance(name, ast.Name) and name.id not in names_in(node.elt, *loop.ifs):
                name.id = "_"
        if isinstance(node, ast.ListComp) and _filter_of(node) and not loop.ifs:
            return ast.Call(ast.Name("list"), [loop.iter], [])
        return node

    _generatorexp = _listcomp

    def _binop(self, node: Any) -> Any:
        if self._moves_signs:
            _move_signs(node)
        if isinstance(node.left, ast.List) and isinstance(node.right, ast.List):
            return ast.List([*node.left.elts, *node.right.elts])
        if not isinstance(node.op, ast.Pow):  # one float makes the result a float
            is_division, left = isinstance(node.op, ast.Div), node.left
            node.left = _unconverted(left)
            if is_division or node.left is left:
                node.right = _unconverted(node.right)
        return node

    def _unaryop(self, node: Any) -> Any:
        test = node.operand
        if isinstance(test, ast.UnaryOp):  # types allow only two minuses, or two `not`s
            return test.operand
        if isinstance(test, ast.Compare) and len(test.ops) == 1 and type(test.ops[0]) in _OPPOSITE:
            test.ops = [_OPPOSITE[type(test.ops[0])]()]
            return test
        return node

    def _compare(self, node: Any) -> Any:
        if isinstance(node.ops[0], ast.In) and called(_unlisted(node.comparators[0])) == "range":
            node.comparators = [_unlisted(node.comparators[0])]
        mirrored = _MIRRORED.get(type(node.ops[0]))
        if mirrored and not names_in(node.left):
            return ast.Compare(node.comparators[0], [mirrored()], [node.left])
        return node

    def _boolop(self, node: Any) -> Any:
        alike = [isinstance(v, ast.BoolOp) and type(v.op) is type(node.op) for v in node.values]
        groups = zip(node.values, alike, strict=True)
        node.values = [
            each for value, same in groups for each in (value.values if same else [value])
        ]
        return node


def _move_signs(node: Any) -> None:
    """`-a + b` becomes `b - a`, and `a - -b` becomes `a + b`."""
    if isinstance(node.op, ast.Add) and isinstance(node.left, ast.UnaryOp):
        node.left, node.right = node.right, node.left
    while isinstance(node.op, ast.Add | ast.Sub) and isinstance(node.right, ast.UnaryOp):
        node.op = ast.Sub() if isinstance(node.op, ast.Add) else ast.Add()
        node.right = node.right.operand


def _folded(node: Any) -> Any:
    """An operation on literals as its value, unless that is longer or might be slow to find."""
    if not isinstance(node, ast.BinOp | ast.Subscript | ast.Call) or names_in(node) - _FOLDED:
        return node
    if any(isinstance(n, ast.Mult | ast.Pow) or called(n) in _GROWING for n in ast.walk(node)):
        return node
    try:
        value = repr(eval(text := ast.unparse(node)))
    except (ArithmeticError, LookupError, ValueError):
        return node
    literal = ast.parse(value, mode="eval").body
    return literal if len(value) < len(text) and not names_in(literal) else node  # `inf` is a name


def _filter_of(node: Any) -> Any:
    """The loop of a comprehension that only picks some items of a list or a string, or None."""
    if called(node) == "join" and ast.unparse(node.func) == "''.join":
        node = node.args[0]
        if not isinstance(node, ast.GeneratorExp) or not _is_over_characters(node):
            return None
    if not isinstance(node, ast.ListComp | ast.GeneratorExp):
        return None
    loop = node.generators[0]
    return loop if ast.unparse(node.elt) == ast.unparse(loop.target) else None


def _is_over_characters(node: ast.GeneratorExp) -> bool:
    return names_in(node.generators[0].target) <= set(VARIABLES[CHAR])


def _unlisted(node: Any) -> Any:
    return node.args[0] if called(node) == "list" else node


def _unconverted(node: Any) -> Any:
    return node.args[0] if called(node) == "float" else node
