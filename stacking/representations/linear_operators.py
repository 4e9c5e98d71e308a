"""Crossover and mutation of register programs, after Brameier and Banzhaf."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from deap_ge.contracts import Crossover, Mutation, Population
from deap_ge.errors import require_probability
from deap_ge.kernels import IntArray, Ragged, below, kernel, new_stream, uniform

from .formulas import GENE
from .linear_statements import Machine, random_statements


@runtime_checkable
class RegisterPrograms(Protocol):
    """the register programs of LinearGP."""

    @property
    def machine(self) -> Machine: ...


@dataclass(frozen=True)
class StatementCrossover(Crossover):
    """Two-point crossover: two programs swap a run of statements each, of any lengths."""

    needs = RegisterPrograms

    def batch(self, parents: Population, first: IntArray, second: IntArray, seed: int) -> Ragged:
        programs: Ragged = self._genotypes(parents)
        rows = np.concatenate((first, second))
        cuts = _segments(programs.spans(rows), seed)
        return programs.swap(rows, cuts, self.representation.max_length)


@dataclass(frozen=True)
class StatementMutation(Mutation):
    """Insert a random statement, delete one, or else draw one field of one anew.

    Attributes:
        insert: The probability of an insertion.
        delete: The probability of a deletion.
    """

    insert: float = 0.25
    delete: float = 0.25

    needs = RegisterPrograms

    def __post_init__(self) -> None:
        super().__post_init__()
        require_probability("insert", self.insert)
        require_probability("delete", self.delete)
        require_probability("insert + delete", self.insert + self.delete)

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Ragged:
        programs: Ragged = self._genotypes(parents)
        hosts = programs.spans(rows)
        new = random_statements(self.representation.machine, len(rows), seed ^ 1)
        rates = float(self.insert), float(self.delete)
        cuts, grafts = _plan_edits(_fields(programs.values), hosts, _fields(new), *rates, seed)
        donors = Ragged(new, np.arange(len(new) + 1))
        return programs.splice(rows, cuts, donors, grafts, self.representation.max_length)


def _fields(statements: NDArray[Any]) -> NDArray[Any]:
    """A view with a column for each field."""
    return statements.view(GENE).reshape(-1, statements.itemsize // GENE().itemsize)


@kernel
def _segments(rows: IntArray, seed: int) -> IntArray:
    """For each row, the statements between two random ones, both included."""
    stream = new_stream(seed)
    segments = np.empty((len(rows), 2), np.int64)
    for i in range(len(rows)):
        length = rows[i, 1] - rows[i, 0]
        one, other = below(stream, length), below(stream, length)
        segments[i, 0] = rows[i, 0] + min(one, other)
        segments[i, 1] = rows[i, 0] + max(one, other) + 1
    return segments


@kernel
def _plan_edits(
    old: IntArray, rows: IntArray, new: IntArray, insert: float, delete: float, seed: int
) -> tuple[IntArray, IntArray]:
    """The cut and the graft of each mutation. For a change, `new` takes over the old fields."""
    stream = new_stream(seed)
    cuts, grafts = np.empty((len(rows), 2), np.int64), np.empty((len(rows), 2), np.int64)
    for i in range(len(rows)):
        kind = uniform(stream)
        inserts, deletes = kind < insert, insert <= kind < insert + delete
        place = rows[i, 0] + below(stream, rows[i, 1] - rows[i, 0] + inserts)
        cuts[i, 0], cuts[i, 1] = place, place + (not inserts)
        grafts[i, 0], grafts[i, 1] = i, i + (not deletes)
        if not inserts and not deletes:
            changed = below(stream, new.shape[1])
            for field in range(new.shape[1]):
                if field != changed:
                    new[i, field] = old[place, field]
    return cuts, grafts
