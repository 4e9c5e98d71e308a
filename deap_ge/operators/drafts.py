"""Drafts: children as trees, whose genotypes are found only if they are wanted.

An operator that works on trees has `_draft`, which takes what `batch` takes, and gives a tree for
each child or an empty row. Its `_has_drafts` says whether its mapper is an `Encoder` for them.
"""

from typing import Any, Protocol

import numpy as np

from ..contracts import Expression, Population, Run
from ..contracts.overriding import is_current
from ..grammar import Grammar
from ..kernels import BoolArray, IntArray, Ragged
from .variation import COPY, operands, operator_of


class Encoder(Protocol):
    """A mapper that finds the genotypes of drafts."""

    grammar: Grammar

    def _encode_drafts(
        self, trees: Ragged, rows: IntArray, parents: Any, sources: IntArray, most: int, seed: int
    ) -> tuple[Any, BoolArray]:
        """Genotypes for the first `most` of these rows that fit; and which fit, of those tried.

        No row is given twice. Beside each, `sources` has the row of `parents` that it came from.
        """


def can_draft(run: Run, names: list[str]) -> bool:
    """Whether these operators give drafts, and nothing of the user's would be passed over."""
    if not names or type(run.step("express", Expression)) is not Expression:
        return False
    return all(_has_drafts(operator_of(run, name)) for name in names)


def _has_drafts(step: Any) -> bool:
    kind: type = type(step)
    return is_current(kind, "_draft", "batch") and bool(step._has_drafts)


def draft(run: Run, name: str, parents: Population, rows: IntArray, seed: int) -> Ragged:
    """The trees of an operator's children. A copy is never new, so it has none."""
    if name == COPY:
        return Ragged(np.empty(0, np.int32), np.zeros(len(rows) + 1, np.int64))
    trees: Ragged = operator_of(run, name)._draft(parents, *operands(name, rows), seed)
    return trees
