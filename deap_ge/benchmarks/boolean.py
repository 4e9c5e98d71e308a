"""Boolean circuits in prefix notation, evaluated on 64 cases at a time."""

import copy
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Self

import numpy as np

from ..contracts import Judgement
from ..errors import require_at_least
from ..grammar import Derivations, Grammar
from ..kernels import BoolArray, IntArray, KeyArray, helper, kernel
from .base import Benchmark

MAX_INPUTS = 20

# A token's arity, and its truth table: bit 2a + b is the result for operands a and b.
_GATES = {
    ".or": (2, 0b1110),
    ".xor": (2, 0b0110),
    ".and": (2, 0b1000),
    ".and1not": (2, 0b0010),
    ".not": (1, 0b0011),
}
_SIGNS = {".or": "|", ".xor": "^", ".and": "&", ".and1not": "&"}
_BLANK, _UNKNOWN = -1, -2
_WITH_XOR = ".or <e> <e> | .xor <e> <e> | .and <e> <e> | .and1not <e> <e>"
_WITHOUT_XOR = ".or <e> <e> | .and <e> <e> | .not <e>"


class Circuit(Benchmark):
    """Count the cases in which any output is wrong. Variable i is bit i of the case's number."""

    compiled = True

    def __init__(self, variables: Sequence[str], outputs: Sequence[IntArray]) -> None:
        self.n_cases = 2 ** len(variables)
        self._variables = tuple(variables)
        cases = np.arange(self.n_cases)
        self._inputs = _words([cases >> bit & 1 for bit in range(len(variables))])
        self._outputs = _words(outputs)
        self._real_cases = _words([np.ones_like(cases)]).T

    def vocabulary(self, grammar: Grammar) -> Collection[str]:
        return [*_GATES, *self._variables]

    def judge(self, phenotypes: Derivations, cases: bool = False) -> Judgement:
        wrong, formed = self._wrong_cases(phenotypes)
        counts = np.where(formed, np.bitwise_count(wrong).sum(axis=1), np.nan)[:, None]
        if not cases:
            return Judgement(counts)
        bits = np.unpackbits(wrong.view(np.uint8), axis=1, count=self.n_cases, bitorder="little")
        return Judgement(counts, np.where(formed[:, None], bits, np.nan))

    def on_cases(self, cases: IntArray) -> Self:
        some = copy.copy(self)
        word, bit = cases >> 6, (cases & 63).astype(np.uint64)[:, None]
        some._inputs, some._outputs = (
            _words(list((words[word] >> bit & 1).T)) for words in (self._inputs, self._outputs)
        )
        some.n_cases, some._real_cases = len(cases), _words([np.ones_like(cases)]).T
        return some

    def _wrong_cases(self, phenotypes: Derivations) -> tuple[KeyArray, BoolArray]:
        tokens, table = phenotypes.tokens, _table(phenotypes.grammar.terminals, self._variables)
        wrong, formed = _compare(tokens.values, tokens.offsets, table, self._inputs, self._outputs)
        return wrong & self._real_cases, formed


class Parity(Circuit):
    """True for an odd number of ones among `bits` inputs.

    Args:
        bits: The number of inputs.
        xor: Use the multiplier's gates, as the WHGE paper's runs did, and not or, and, not.
    """

    def __init__(self, bits: int = 5, xor: bool = False) -> None:
        require_at_least("bits", bits, 1, MAX_INPUTS)
        variables = [f"v{bit + 1}" for bit in range(bits)]
        super().__init__(variables, [np.bitwise_count(np.arange(2**bits)).astype(np.int64) & 1])
        self.name = f"parity{bits}" + (" with xor" if xor else "")
        self.grammar = Grammar.from_text(_rules(_WITH_XOR if xor else _WITHOUT_XOR, variables))


class Multiplier(Circuit):
    """The product of two numbers of `bits` bits: one formula for each of its bits, lowest first."""

    def __init__(self, bits: int = 3) -> None:
        require_at_least("bits", bits, 1, MAX_INPUTS // 2)
        variables = [f"v{factor}.{bit + 1}" for factor in (1, 2) for bit in range(bits)]
        second, first = np.divmod(np.arange(4**bits), 2**bits)
        super().__init__(variables, [first * second >> bit & 1 for bit in range(2 * bits)])
        self.name = f"mopm{bits}"
        outputs = " ".join(["<e>"] * 2 * bits)
        self.grammar = Grammar.from_text(f"<o> ::= {outputs}\n{_rules(_WITH_XOR, variables)}")


def circuit_in_infix(tokens: Sequence[str]) -> str | None:
    """A circuit with `&`, `|`, `^` and `~`. Several outputs are a list. None if it is malformed."""
    stack: list[tuple[str, str]] = []  # texts, each with its outermost binary sign, if any

    def operand(of: str) -> str:
        text, sign = stack.pop()
        return text if sign in ("", of) else f"({text})"

    for token in filter(str.strip, reversed(tokens)):
        if token not in _GATES:
            stack.append((token, ""))
        elif len(stack) < _GATES[token][0]:
            return None
        else:
            if token in (".not", ".and1not"):
                stack.append((f"~{operand('~')}", ""))
            if sign := _SIGNS.get(token):
                stack.append((f"{operand(sign)} {sign} {operand(sign)}", sign))
    outputs = ", ".join(text for text, _ in reversed(stack))
    return f"[{outputs}]" if len(stack) > 1 else outputs or None


def _rules(gates: str, variables: Sequence[str]) -> str:
    return f"<e> ::= {gates} | <v>\n<v> ::= {' | '.join(variables)}"


def _words(signals: Sequence[IntArray]) -> KeyArray:
    """A row for each 64 cases, and a column for each signal."""
    bits = np.array(signals, np.uint8)
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64)))
    return np.packbits(padded, axis=1, bitorder="little").view(np.uint64).T.copy()


@lru_cache(maxsize=16)
def _table(terminals: tuple[str, ...], variables: tuple[str, ...]) -> IntArray:
    """Each terminal's arity, and its truth table or its variable's number."""
    known = _GATES | {name: (0, number) for number, name in enumerate(variables)}
    return np.array([known.get(t, (_UNKNOWN if t.strip() else _BLANK, 0)) for t in terminals])


@kernel
def _compare(
    tokens: IntArray, offsets: IntArray, table: IntArray, inputs: KeyArray, outputs: KeyArray
) -> tuple[KeyArray, BoolArray]:
    """A bit for each case that a row gets wrong, and whether it is one formula for each output."""
    rows, (words, n_outputs) = len(offsets) - 1, outputs.shape
    wrong, formed = np.zeros((rows, words), np.uint64), np.empty(rows, np.bool_)
    stack = np.empty(len(tokens), np.uint64)
    for row in range(rows):
        for word in range(words):
            height = _run(tokens[offsets[row] : offsets[row + 1]], table, inputs[word], stack)
            formed[row] = height == n_outputs
            if not formed[row]:
                break
            for output in range(n_outputs):
                wrong[row, word] |= stack[height - 1 - output] ^ outputs[word, output]
    return wrong, formed


@helper
def _run(tokens: IntArray, table: IntArray, inputs: KeyArray, stack: KeyArray) -> int:
    """Read backwards, so that operands come first. Gives the stack's height; −1 if malformed."""
    height = 0
    for i in range(len(tokens) - 1, -1, -1):
        arity, meaning = table[tokens[i], 0], table[tokens[i], 1]
        if arity == 0:
            stack[height] = inputs[meaning]
            height += 1
        elif 0 < arity <= height:
            a, b = stack[height - 1], stack[height - arity]
            if_not_a = ~b & _spread(meaning, 0) | b & _spread(meaning, 1)
            if_a = ~b & _spread(meaning, 2) | b & _spread(meaning, 3)
            height += 1 - arity
            stack[height - 1] = ~a & if_not_a | a & if_a
        elif arity != _BLANK:
            return -1
    return height


@helper
def _spread(truth_table: int, bit: int) -> np.uint64:
    return np.uint64(truth_table >> bit & 1) * np.uint64(0xFFFFFFFFFFFFFFFF)
