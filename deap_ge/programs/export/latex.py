"""Mathematics for LaTeX (with amsmath) and MathJax."""

import re
from collections.abc import Sequence

from ..instructions import Function
from ..table import OPERATORS, Op, Operator
from .predictor import Predictor
from .printer import Binding, Printer, Text, signed

_ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{} "},
    "\\": r"\backslash{}",
    "^": r"{\wedge}",
    "~": r"{\sim}",
    "-": r"\text{-}",
    "'": r"\text{'}",
}
_MARK = re.compile(r"([#@])(\d)")
_SIGNS = {Op.ADD, Op.SUB, Op.MUL, Op.NEG, Op.MOD}
# These need brackets only under a power.
_STACKED = {Op.DIV, Op.INV, Op.SQUARE, Op.POW, Op.SELECT}


def to_latex(predictor: Predictor, digits: int | None = None) -> str:
    """Equations for a mathematics environment, with constants to so many digits."""
    printer = _LatexPrinter(predictor.columns, digits)
    steps, outputs = printer.listing(predictor.program)
    names = ["y"] if len(outputs) == 1 else [f"y_{{{i}}}" for i in range(len(outputs))]
    steps += zip(names, outputs, strict=True)
    y = "y" if len(outputs) == 1 else "y_{k}"
    if predictor.fallback is not None:
        fallback = printer.number(predictor.fallback).text
        steps += [(f"{y}'", _cases(y, rf"{y} \text{{ is finite}}", fallback))]
        y += "'"
    if predictor.clip:
        low, high = (printer.number(bound).text for bound in predictor.clip)
        y = rf"\min\left(\max\left({y}, {low}\right), {high}\right)"
    if predictor.classes:
        labels = [_name(str(label)) for label in predictor.classes]
        if len(outputs) == 1:
            y = _cases(labels[1], f"{y} > {printer.number(predictor.threshold).text}", labels[0])
        else:
            y = rf"\left({', '.join(labels)}\right)_{{\arg\max_k {y}}}"
    if y != "y":
        steps += [(r"\hat{y}", y)]
    steps += printer.definitions.items()
    if len(steps) == 1:
        return f"y = {outputs[0]}\n"
    lines = " \\\\\n".join(f"{name} &= {text}" for name, text in steps)
    return f"\\begin{{aligned}}\n{lines}\n\\end{{aligned}}\n"


def _cases(chosen: str, condition: str, otherwise: str) -> str:
    return _filled(OPERATORS[Op.SELECT].latex, [condition, chosen, otherwise], [])


def _filled(template: str, bare: list[str], bound: list[str]) -> str:
    def operand(mark: re.Match[str]) -> str:
        return (bare if mark[1] == "#" else bound)[int(mark[2]) - 1]

    return _MARK.sub(operand, template)


def _name(text: str) -> str:
    characters = (character if character.isprintable() else " " for character in text)
    escaped = (_ESCAPES.get(c, c) if c.isascii() else rf"\text{{{c}}}" for c in characters)
    return rf"\mathrm{{{''.join(escaped)}}}"


class _LatexPrinter(Printer):
    brackets = r"\left({}\right)"

    def __init__(self, columns: Sequence[str], digits: int | None) -> None:
        super().__init__([_name(name) for name in columns])
        self._digits = digits
        self.definitions: dict[str, str] = {}

    def number(self, value: float) -> Text:
        text = repr(value) if self._digits is None else f"{value:.{self._digits}g}"
        mantissa, _, exponent = text.partition("e")
        mantissa = mantissa.removesuffix(".0")
        if exponent:
            return Text(rf"{mantissa} \times 10^{{{int(exponent)}}}", Binding.PRODUCT)
        return signed(mantissa.replace("inf", r"\infty").replace("nan", r"\mathrm{NaN}"))

    def operation(self, operator: Operator, operands: list[Text]) -> Text:
        if not _MARK.search(operator.latex):
            name = rf"\operatorname{{{operator.name}}}"
            if operator.latex:
                self.definitions[f"{name}({', '.join('abc'[: operator.arity])})"] = operator.latex
            return self._call(name, operands)
        if operator.code in _SIGNS:
            bound, binding = self.sides(operator.symbol, operands)
        else:
            bound = [self.bound(operand, Binding.ATOM) for operand in operands]
            binding = Binding.POWER if operator.code in _STACKED else Binding.ATOM
        return Text(_filled(operator.latex, [operand.text for operand in operands], bound), binding)

    def function(self, function: Function, operands: list[Text]) -> Text:
        return self._call(_name(function.name), operands)

    def temporary(self, number: int) -> str:
        return f"t_{{{number}}}"

    def _call(self, name: str, operands: list[Text]) -> Text:
        return Text(name + self.brackets.format(", ".join(operand.text for operand in operands)))
