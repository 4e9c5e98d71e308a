"""Evolve a given text."""

import numpy as np

from ..errors import InputError
from ..grammar import Derivations, Grammar
from ..grammar.spelling import code_points
from ..kernels import FloatArray, Ragged, edit_distances
from .base import Benchmark, paper_grammar


class TargetText(Benchmark):
    """The edit distance from a phenotype's text to a target.

    Args:
        target: The text to reach.
        grammar: By default the paper's grammar of sentences, with any character of the target
            that it lacks as a further letter.
    """

    compiled = True

    def __init__(self, target: str = "Hello world!", grammar: Grammar | None = None) -> None:
        if not isinstance(target, str):
            raise InputError(f"the target must be a string, not {target!r}")
        self.target, self.name = target, f"text {target!r}"
        self.grammar = grammar or _with_letters(paper_grammar("text"), target)
        self._target = Ragged.from_rows([code_points(target)], np.int32)

    def evaluate(self, phenotypes: Derivations) -> FloatArray:
        return edit_distances(phenotypes.characters, self._target)[:, None]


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
