"""What a run gives back."""

import html
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from deap import tools

from ..benchmarks.notation import in_infix
from ..regression import front_rows
from .averages import SAMPLES, VARIANCE
from .state import State


class Result:
    """The end of a run, in DEAP's own types.

    Attributes:
        evaluations: How many individuals' fitness was looked at, cached or not.
        generations: How many steps followed the first population.
        seed: The seed that repeats this run, also where none was given.
        seconds: The time that it took.
        stopped: `generations`, `evaluations`, `seconds`, `target`, `patience`, `callback` or
            `interrupt`; None for a `Search` that can go on.
    """

    def __init__(self, state: State, stopped: str | None) -> None:
        if state.verdict is not None:
            spent = state.evaluations + state.verdict.evaluations
            state = replace(state, best=state.verdict.best, evaluations=spent)
        self._state = state
        self.evaluations = state.evaluations
        self.generations = state.generation
        self.seed = state.seed
        self.seconds = state.seconds
        self.stopped = stopped

    @cached_property
    def best(self) -> Any:
        """The first individual with the best fitness seen, whether or not it survived."""
        return self._state.best.individuals()[0]

    @property
    def phenotype(self) -> Any:
        """The best individual's phenotype; None if no individual was valid."""
        return self._state.best.phenotypes[0]

    @property
    def standard_error(self) -> float | None:
        """The standard error of a noisy fitness's estimate for `best`; None for any other fitness.

        It is NaN after Ctrl-C, when `best` has only the mean that it was chosen for.
        """
        if not self._state.best.setup.noisy:
            return None
        if self._state.verdict is None:
            return np.nan
        return float(np.sqrt(self.extras[VARIANCE] / max(self.extras[SAMPLES], 1)))

    @property
    def extras(self) -> dict[str, Any]:
        """What else the problem found of the best individual, such as its fitted constants."""
        return {name: values[0] for name, values in self._state.best.extras.items()}

    @property
    def failures(self) -> list[dict[str, str]]:
        """A few failed evaluations of each `cause`, each with its `error` and its `phenotype`."""
        return [dict(example) for example in self._state.failures]

    @cached_property
    def population(self) -> list[Any]:
        """The last population."""
        return self._state.population.individuals()

    @cached_property
    def front(self) -> list[Any]:
        """One individual for each point of the last population's Pareto front, in order.

        With one objective, the front is that of fitness against size.
        """
        pool = self._state.best.join(self._state.population)
        costs = pool.costs
        if costs.shape[1] == 1:
            costs = np.column_stack([costs, pool.phenotypes.sizes])
        return pool.take(front_rows(costs)).individuals()

    @cached_property
    def logbook(self) -> tools.Logbook:
        """A `deap.tools.Logbook` with a row for each generation."""
        logbook = tools.Logbook()
        logbook.header = list(self._state.records[0])
        for record in self._state.records[: self.generations + 1]:
            logbook.record(**record)
            # DEAP copies the plain columns into each chapter, over any fields of their names.
            for name, chapter in logbook.chapters.items():
                if isinstance(fields := record.get(name), dict):
                    chapter[-1].update({k: v for k, v in fields.items() if not isinstance(v, dict)})
        return logbook

    def _fitness(self) -> str:
        values = [f"{value:.6g}" for value in self._state.best.fitness[0]]
        if self.standard_error is not None:
            values[0] += f" ± {self.standard_error:.2g}"
        return ", ".join(values)

    def _facts(self) -> dict[str, str]:
        formula = in_infix(self._state.best.setup.problem, self.phenotype)
        return {
            "fitness": self._fitness(),
            **({} if formula is None else {"in infix": formula}),
            "phenotype": str(self.phenotype),
            "generations": f"{self.generations:,}",
            "evaluations": f"{self.evaluations:,}",
            "stopped by": self.stopped or "nothing yet",
            "seed": str(self.seed),
        }

    def __str__(self) -> str:
        return "\n".join(f"{name:<12} {value}" for name, value in self._facts().items())

    def __repr__(self) -> str:
        return f"<Result: fitness {self._fitness()} in {self.evaluations:,} evaluations>"

    def _repr_html_(self) -> str:
        cell = '<td style="text-align:left"><code style="white-space:pre-wrap">'
        rows = (
            f"<tr><th>{name}</th>{cell}{html.escape(value)}</code></td></tr>"
            for name, value in self._facts().items()
        )
        return f"<table>{''.join(rows)}</table>"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `evolve`. `result` is the run up to its last whole generation.

    In the first generation it has the individuals judged so far, or is None if there are none.
    """

    def __init__(self, result: Result | None) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return (
            "nothing was judged yet" if self.result is None else f"the best so far:\n{self.result}"
        )
