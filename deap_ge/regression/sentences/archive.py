"""The best sentence of each size that a run has found."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...kernels import FloatArray, IntArray, Ragged
from ...programs import ConstantKind, Op, Programs
from ...programs.instructions import Function
from ..front import front_rows
from ..supervised import Supervised
from ..terms import split

_NAMES = [f"archive {name}" for name in ("nodes", "trees", "code", "programs", "costs")]


class SentenceArchive(NamedTuple):
    """Sentences with their fitted constants.

    Attributes:
        costs: A row for each: its size with its weights, and its loss.
    """

    trees: Ragged
    programs: Programs
    costs: FloatArray

    @classmethod
    def judged(cls, trees: Ragged, programs: Programs, problem: Supervised) -> Self:
        """These sentences, with their constants as they stand."""
        code = programs.code.values.copy()
        code["a"][code["op"] == Op.CONSTANT] = ConstantKind.FIXED
        losses = problem.evaluate(Programs(Ragged(code, programs.code.offsets), programs.functions))
        weights = np.diff(split(programs).firsts) * (problem.scaling == "terms")
        return cls(trees, programs, np.column_stack([programs.sizes + 2 * weights, losses]))

    @classmethod
    def recalled(
        cls, memory: Mapping[str, NDArray[Any]], functions: Sequence[Function]
    ) -> Self | None:
        """The one in a run's memory, if it has one yet."""
        if _NAMES[0] not in memory:
            return None
        nodes, trees, code, programs, costs = (memory[name] for name in _NAMES)
        return cls(Ragged(nodes, trees), Programs(Ragged(code, programs), functions), costs)

    def as_memory(self) -> dict[str, NDArray[Any]]:
        """Its arrays, by their names in a run's memory."""
        trees, code = self.trees, self.programs.code
        arrays = trees.values, trees.offsets, code.values, code.offsets, self.costs
        return dict(zip(_NAMES, arrays, strict=True))

    def take(self, rows: IntArray) -> Self:
        """Some of them."""
        return type(self)(self.trees.take(rows), self.programs.take(rows), self.costs[rows])

    def join(self, other: Self | None) -> Self:
        """These, then the others."""
        if other is None:
            return self
        costs = np.concatenate([self.costs, other.costs])
        return type(self)(self.trees.join(other.trees), self.programs.join(other.programs), costs)

    def front(self) -> Self:
        """Those that fit better than any smaller one, from the smallest up."""
        return self.take(front_rows(self.costs))
