"""From an expression for each output to the source of a Python function."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from .kinds import ANNOTATIONS
from .tidying import Tidier, called, names_in

_WIDTH, _LONG_CONSTANT, _WORTH_A_NAME = 80, 40, 12  # in characters
_ITERATORS = {"range", "map", "zip", "enumerate", "pairwise", "accumulate", "fromkeys"}
_NAME_BY_CALL = {
    **dict.fromkeys(["join", "replace", "upper", "lower", "capitalize", "str"], "text"),
    **dict.fromkeys(["index", "find"], "position"),
    **{"split": "words", "sorted": "ordered", "list": "items", "sum": "total", "count": "count"},
    **{"len": "length", "min": "least", "max": "greatest", "prod": "product"},
}


def function_source(
    expressions: Sequence[str],
    inputs: Sequence[str],
    outputs: Sequence[str],
    without: Collection[str] = (),
) -> str:
    """A module that defines `solve`, given the types of its inputs and outputs.

    `without` names the primitives that tidying must not bring in.
    """
    writer, several = _Writer(), len(expressions) > 1
    names = [f"output{number + 1}" for number in range(len(outputs))]
    body, earlier = [], dict[str, str]()
    for text, name in zip(expressions, names, strict=True):
        node = writer.without_long_constants(ast.parse(text, mode="eval").body)
        whole = ast.unparse(node)
        for known in sorted(earlier, key=len, reverse=True):
            node = _Replacer(known, earlier[known]).visit(node)
        if len(whole) >= _WORTH_A_NAME:
            earlier.setdefault(whole, name)
        body += writer.lines(node, f"{name} =" if several else "return")
    body += [f"return {', '.join(names)}"] if several else []
    parameters = ", ".join(f"input{n + 1}: {ANNOTATIONS[kind]}" for n, kind in enumerate(inputs))
    result = ", ".join(ANNOTATIONS[kind] for kind in outputs)
    head = f"def solve({parameters}) -> {f'tuple[{result}]' if several else result}:"
    function = Tidier(without).visit(ast.parse("\n".join([head, *_indented(body)])))
    _number_in_order(function)
    modules = sorted(names_in(function) & {"functools", "itertools", "math"})
    parts = ["\n".join(f"import {name}" for name in modules), "\n".join(writer.constants)]
    preamble = "\n\n".join(filter(None, parts))
    return f"{preamble}\n\n\n{_unparse(function)}\n".lstrip()


class _Writer:
    """Turns expressions into statements, and gives names to their long and their repeated parts."""

    def __init__(self) -> None:
        self.constants: list[str] = []
        self._constant_names: dict[str, str] = {}
        self._uses: Counter[str] = Counter()

    def without_long_constants(self, node: Any) -> Any:
        for part in list(ast.walk(node)):
            is_literal = isinstance(part, ast.List | ast.Constant) and not names_in(part)
            if is_literal and len(text := ast.unparse(part)) > _LONG_CONSTANT:
                if text not in self._constant_names:
                    name = self.new_name("TABLE" if isinstance(part, ast.List) else "TEXT")
                    self._constant_names[text] = name
                    self.constants.append(f"{name} = {_wrapped(part)}")
                node = _Replacer(text, self._constant_names[text]).visit(node)
        return node

    def lines(self, node: Any, ending: str) -> list[str]:
        """Statements that end by returning or assigning the node's value."""
        lines = []
        while part := _part_to_name(node):
            name, text = self.new_name(_name_for(part)), ast.unparse(part)
            node = _Replacer(text, name).visit(node)
            lines += self.lines(ast.parse(text, mode="eval").body, f"{name} =")
        if not isinstance(node, ast.IfExp):
            return [*lines, f"{ending} {ast.unparse(node)}"]
        test, then, otherwise = ast.unparse(node.test), node.body, node.orelse
        if ending == "return" and len(ast.unparse(then)) > 2 * len(ast.unparse(otherwise)):
            test, then, otherwise = f"not ({test})", otherwise, then  # the short case goes first
        lines += [f"if {test}:", *_indented(self.lines(then, ending))]
        rest = self.lines(otherwise, ending)
        return [*lines, *rest] if ending == "return" else [*lines, "else:", *_indented(rest)]

    def new_name(self, stem: str) -> str:
        self._uses[stem] += 1
        return stem if self._uses[stem] == 1 else f"{stem}{self._uses[stem]}"


class _Replacer(ast.NodeTransformer):
    def __init__(self, text: str, name: str) -> None:
        self._text, self._name = text, name

    def visit(self, node: Any) -> Any:
        is_it = isinstance(node, ast.expr) and ast.unparse(node) == self._text
        return ast.Name(self._name) if is_it else self.generic_visit(node)


def _number_in_order(function: ast.AST) -> None:
    """A whole was named before its parts, but is computed after them."""
    assignments = [each for each in ast.walk(function) if isinstance(each, ast.Assign)]
    assigned = [
        ast.unparse(each.targets[0]) for each in sorted(assignments, key=lambda a: a.lineno)
    ]
    writer, old = _Writer(), [name for name in dict.fromkeys(assigned) if "output" not in name]
    new = {name: writer.new_name(name.rstrip("0123456789")) for name in old}
    for node in ast.walk(function):
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)


def _part_to_name(node: Any) -> Any:
    """The longest part that is repeated; or in a long line, the one nearest to half of it."""
    uses = Counter(ast.unparse(each) for each in ast.walk(node) if isinstance(each, ast.expr))
    parts = {ast.unparse(part): part for part in _always_run(node) if part is not node}
    texts = [text for text in parts if len(text) >= _WORTH_A_NAME and not text.isidentifier()]
    if repeated := [text for text in texts if uses[text] > 1]:
        return parts[max(repeated, key=len)]
    width = len(ast.unparse(node.test if isinstance(node, ast.IfExp) else node))
    if width > _WIDTH and texts:
        return parts[min(texts, key=lambda text: abs(len(text) - width / 2))]
    return None


def _always_run(node: Any) -> Iterator[Any]:
    """The parts that can be computed beforehand, since they are computed anyway, and only once."""
    children: list[Any] = [] if isinstance(node, ast.Lambda) else [*ast.iter_child_nodes(node)]
    if isinstance(node, ast.ListComp | ast.GeneratorExp):
        children = [node.generators[0].iter]
    elif isinstance(node, ast.IfExp | ast.BoolOp):
        children = [node.test if isinstance(node, ast.IfExp) else node.values[0]]
    is_value = isinstance(node, ast.BinOp | ast.Subscript | ast.ListComp | ast.Call | ast.IfExp)
    if is_value and called(node) not in _ITERATORS:
        yield node
    for child in children:
        yield from _always_run(child)


def _name_for(part: Any) -> str:
    return "items" if isinstance(part, ast.ListComp) else _NAME_BY_CALL.get(called(part), "value")


def _wrapped(literal: Any) -> str:
    """A long list over several lines."""
    if not isinstance(literal, ast.List) or len(ast.unparse(literal)) <= _WIDTH:
        return ast.unparse(literal)
    rows = [""]
    for item in map(ast.unparse, literal.elts):
        rows += [""] * (0 < len(rows[-1]) > _WIDTH - len(item))
        rows[-1] += f"{item}, "
    return "\n".join(["[", *_indented([row.rstrip() for row in rows]), "]"])


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _unparse(tree: ast.AST) -> str:
    """`ast.unparse`, less the brackets around several outputs and a call's only generator."""
    lines = re.sub(r"return \((output1, .*)\)$", r"return \1", ast.unparse(tree)).split("\n")
    spare = [
        (each.lineno - 1, column)
        for call in ast.walk(ast.parse("\n".join(lines)))
        if isinstance(call, ast.Call) and len(call.args) == 1 and not call.keywords
        if isinstance(each := call.args[0], ast.GeneratorExp)
        for column in (each.col_offset, (each.end_col_offset or 0) - 1)
    ]
    for row, column in sorted(spare, reverse=True):
        line = lines[row].encode()  # the columns count bytes
        lines[row] = (line[:column] + line[column + 1 :]).decode()
    return "\n".join(lines)
