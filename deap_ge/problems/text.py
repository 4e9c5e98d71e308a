"""Evolve a given text."""

import numpy as np

from ..errors import InputError
from ..grammar import Derivations, Grammar
from ..grammar.spelling import code_points
from ..kernels import FloatArray, IntArray, kernel
from .base import Benchmark, paper_grammar


class TargetText(Benchmark):
    """The edit distance from a phenotype's text to a target.

    Args:
        target: The text to reach.
        grammar: By default the paper's grammar of sentences, with any character of the target
            that it lacks as a further letter.
    """

    def __init__(self, target: str = "Hello world!", grammar: Grammar | None = None) -> None:
        if not isinstance(target, str):
            raise InputError(f"the target must be a string, not {target!r}")
        self.target, self.name = target, f"text {target!r}"
        self.grammar = grammar or _with_letters(paper_grammar("text"), target)
        self._target = code_points(target)

    def evaluate(self, phenotypes: Derivations) -> FloatArray:
        texts = phenotypes.characters
        return _edit_distances(texts.values, texts.offsets, self._target)[:, None]


def _with_letters(grammar: Grammar, text: str) -> Grammar:
    missing = sorted(set(text) - set(grammar.terminals))
    if not missing:
        return grammar
    rules = {
        name: [
            [grammar.names[s] if s >= 0 else grammar.terminals[~s] for s in o.symbols] for o in rule
        ]
        for name, rule in zip(grammar.names, grammar.rules, strict=True)
    }
    rules["<letter>"].append(["<other>"])
    return Grammar.from_rules(rules | {"<other>": [[letter] for letter in missing]})


@kernel
def _edit_distances(characters: IntArray, offsets: IntArray, target: IntArray) -> FloatArray:
    distances = np.empty(len(offsets) - 1)
    to_prefix = np.empty(len(target) + 1, np.int64)  # from the text read so far
    for row in range(len(distances)):
        for j in range(len(to_prefix)):
            to_prefix[j] = j
        for character in characters[offsets[row] : offsets[row + 1]]:
            diagonal = to_prefix[0]
            left = to_prefix[0] = diagonal + 1
            for j in range(len(target)):
                above = to_prefix[j + 1]
                left = min(left + 1, min(above + 1, diagonal + (character != target[j])))
                to_prefix[j + 1], diagonal = left, above
        distances[row] = to_prefix[-1]
    return distances
