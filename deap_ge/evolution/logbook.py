"""Who hears of a generation: the logbook, the hall of fame and the callback."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..contracts import Offspring, Population
from ..errors import InputError
from .failures import failed_rows
from .state import Generation, State


@dataclass(frozen=True)
class Recorder:
    """Describes generations, with whatever the caller asked `evolve` to add."""

    validation: Callable[[Any], Any] | None = None
    stats: Any = None
    fame: Any = None
    callback: Callable[[Generation], Any] | None = None

    def __post_init__(self) -> None:
        for name, value, method, kind in (
            ("validation", self.validation, "__call__", "a function of a phenotype"),
            ("callback", self.callback, "__call__", "a function of a Generation"),
            ("stats", self.stats, "compile", "DEAP's Statistics or MultiStatistics"),
            ("halloffame", self.fame, "update", "DEAP's HallOfFame or ParetoFront"),
        ):
            if value is not None and not hasattr(value, method):
                raise InputError(f"{name} must be {kind}, not {value!r:.60}")

    def report(
        self, last: State | None, state: State, children: Population, lineage: Offspring | None
    ) -> tuple[Generation, bool]:
        """Tell all of a new state. Gives what the callback saw, and whether it ends the run."""
        del state.records[state.generation :]  # from an earlier try that was cut short
        record = self._record(state, children, lineage)
        state.records.append(record)
        if self.fame is not None:
            self.fame.update(children.individuals())
        parents = None if last is None or lineage is None else last.population
        seen = Generation(
            state.generation,
            state.evaluations,
            parents,
            children,
            lineage,
            state.population,
            state.best,
            record,
        )
        answer = None if self.callback is None else self.callback(seen)
        return seen, answer is True or answer is np.True_

    def _record(
        self, state: State, children: Population, lineage: Offspring | None
    ) -> dict[str, Any]:
        """The row for a new state. Its fitness figures are of the first objective."""
        population = state.population
        fitness = population.fitness[:, 0]
        finite = fitness[np.isfinite(fitness)]
        finite.sort()
        middle = finite[(len(finite) - 1) // 2 : len(finite) // 2 + 1].tolist() or [np.nan]
        record = {
            "gen": state.generation,
            "nevals": len(children),
            "evaluations": state.evaluations,
            "best": float(state.best.fitness[0, 0]),
            "median": middle[0] / 2 + middle[-1] / 2,
            "size": int(population.phenotypes.sizes.sum()) / len(population),
            "invalid": len(children) - int(np.count_nonzero(children.phenotypes.valid)),
            "redraws": 0 if lineage is None else lineage.redraws,
            "failed": len(failed_rows(children)) if children.extras else 0,
        }
        if self.validation is not None:
            record["validation"] = _validation_score(self.validation, state)
        if self.stats is not None:
            record |= self.stats.compile(population.individuals())
        return record


def _validation_score(validation: Callable[[Any], Any], state: State) -> float:
    if state.improved < state.generation and "validation" in state.records[-1]:
        return float(state.records[-1]["validation"])
    phenotype = state.best.phenotypes[0]
    return np.nan if phenotype is None else float(np.ravel(validation(phenotype))[0])
