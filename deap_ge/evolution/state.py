"""Everything that changes during a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ..contracts import Offspring, Phenotypes, Population
from ..contracts.individuals import Attributes
from .failures import Failures


class Verdict(NamedTuple):
    """The best of a noisy run, with its fitness from fresh calls, and the evaluations spent."""

    best: Population
    evaluations: int


@dataclass(frozen=True)
class State:
    """A run between two generations. The next one makes a new state, so this is always whole.

    Attributes:
        best: The first individual with the best fitness so far, as a population of one.
        improved: The generation that found it.
        stalled: For how many generations no child has beaten the best parent.
        records: The logbook's rows. States share the list, and `generation + 1` are this one's.
        seconds: The time spent so far, over all the processes that ran it.
        islands: Each island's own state, if it has any. `population` is then all of theirs.
    """

    seed: int
    generation: int
    evaluations: int
    population: Population
    best: Population
    improved: int
    stalled: int
    memory: dict[str, NDArray[Any]]
    records: list[dict[str, Any]]
    seconds: float
    failures: Failures = ()
    islands: tuple["State", ...] = ()
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Brood:
    """A generation that has been made and expressed, and is yet to be judged.

    Attributes:
        lineage: Where each child came from; None if they are a new population.
        memory: The run's, once they were made.
        started: When their making began, by `time.time`, which all processes share.
    """

    generation: int
    genotypes: Any
    phenotypes: Phenotypes
    attributes: Attributes
    lineage: Offspring | None
    memory: dict[str, NDArray[Any]]
    started: float


class Turn(NamedTuple):
    """A generation that has been judged, and the state that it leads to.

    Attributes:
        parents: The population before it; None if the children are new.
        proven: The individuals whose fitness is final, for a hall of fame.
        counts: The logbook's columns that add up over islands.
    """

    state: State
    parents: Population | None
    children: Population
    lineage: Offspring | None
    proven: Population
    counts: dict[str, int]


@dataclass(frozen=True)
class Generation:
    """What a callback sees. In generation 0, and at a restart, the children are a new population.

    Attributes:
        number: 0 for the first population.
        parents: The population before this generation; None if the children are new.
        children: All the children, with their fitness, as they were before survival.
        lineage: Each child's operator and rows of `parents`; None if the children are new.
        population: The survivors.
        best: The best individual so far, as a population of one.
        record: This generation's row of the logbook. A callback may add to it.
    """

    number: int
    evaluations: int
    parents: Population | None
    children: Population
    lineage: Offspring | None
    population: Population
    best: Population
    record: dict[str, Any]


def all_of(parts: Sequence[Population]) -> Population:
    """Several populations as one, joined in halves so that many islands nest only a little."""
    half = len(parts) // 2
    return all_of(parts[:half]).join(all_of(parts[half:])) if half else parts[0]
