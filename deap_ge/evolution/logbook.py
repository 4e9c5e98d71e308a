"""A generation's row of the logbook."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..contracts import Offspring, Population
from .state import State


@dataclass(frozen=True)
class Recorder:
    """Describes generations, with whatever the caller asked `evolve` to add."""

    validation: Callable[[Any], Any] | None
    stats: Any

    def record(
        self, state: State, children: Population, lineage: Offspring | None
    ) -> dict[str, Any]:
        """The row for a new state. Its fitness figures are of the first objective."""
        population = state.population
        fitness = population.fitness[:, 0]
        finite = np.sort(fitness[np.isfinite(fitness)])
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
