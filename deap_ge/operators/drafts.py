"""Drafts: children as trees, whose genotypes are found only if they are wanted.

An operator that works on trees has `_draft`, which takes what `batch` takes, and gives a tree for
each child or an empty row. Its mapper has `_encode_drafts`.
"""

from collections.abc import Iterable

import numpy as np

from ..contracts import Expression, Population, Run
from ..contracts.overriding import is_current
from ..kernels import IntArray, Ragged
from .variation import COPY, operands, operator_of


def can_draft(run: Run, names: Iterable[str]) -> bool:
    """Whether these operators give drafts, and nothing of the user's would be passed over."""
    if type(run.step("express", Expression)) is not Expression:
        return False
    steps = (operator_of(run, name) for name in names)
    return all(is_current(type(step), "_draft", "batch") and step._has_drafts for step in steps)


def draft(run: Run, name: str, parents: Population, rows: IntArray, seed: int) -> Ragged:
    """The trees of an operator's children. A copy is never new, so it has none."""
    if name == COPY:
        return Ragged(np.empty(0, np.int32), np.zeros(len(rows) + 1, np.int64))
    trees: Ragged = operator_of(run, name)._draft(parents, *operands(name, rows), seed)
    return trees
