"""What the paper ran, and running it."""

from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ..analysis import DUMap, MappingSample, mean_dynamics, record_du_map, record_dynamics
from ..benchmarks import BENCHMARKS, benchmark
from ..contracts import Toolbox
from ..errors import InputError, require_at_least, require_choice
from ..evolution import Result
from ..mappers import mapper_named
from ..study import Experiment, Results, Study, run_grid

MAPPERS = {"ge": "GE", "pige": "πGE", "sge": "SGE", "whge": "WHGE"}
PROBLEMS = {
    "mopm3": "MOPM-3",
    "parity5": "Parity-5",
    "klandscapes3": "KLandscapes-3",
    "klandscapes7": "KLandscapes-7",
    "text": "Text",
    "keijzer6": "Keijzer6",
    "nguyen7": "Nguyen7",
    "pagie1": "Pagie1",
    "vladislavleva4": "Vladislavleva4",
}

_EARLY_STEPS = 24
_DU_PROBLEMS = ("parity5", "text", "pagie1")  # one of each family
# How the paper prints a best individual that is invalid: the number of cases, plus one.
_INVALID = {"mopm3": 65.0, "parity5": 33.0}


@dataclass(frozen=True)
class Protocol:
    """The size of the reproduction, and which reading of the paper it follows.

    Attributes:
        as_printed: Follow the paper's text, and not the code that made its tables.
        problems: Some of `BENCHMARKS`.
        runs: For each problem and mapper, with seeds from 0.
        generations: The steps after the first population.
        genotypes: How many random ones give the static properties.
        pairs: How many pairs of them give locality.
        steps: The most work for one locality by tree distance; see `MappingSample.locality`.
    """

    as_printed: bool = False
    problems: tuple[str, ...] = BENCHMARKS
    runs: int = 30
    population: int = 500
    generations: int = 49
    genotypes: int = 10_000
    pairs: int = 10_000
    steps: float = 1.6e10

    def __post_init__(self) -> None:
        if isinstance(self.problems, str) or not self.problems:
            raise InputError(f"problems must be a tuple of some of {', '.join(BENCHMARKS)}")
        for problem in self.problems:
            require_choice("problem", problem, BENCHMARKS)
        for name in ("runs", "population", "genotypes", "pairs"):
            require_at_least(name, getattr(self, name), 2)
        require_at_least("generations", self.generations, 1)

    @property
    def du_problems(self) -> list[str]:
        """The problems that get DU maps."""
        return [name for name in _DU_PROBLEMS if name in self.problems] or [self.problems[0]]

    def evolution(self) -> Study:
        """The runs behind Tables II, III and V and Figs. 7 to 9."""
        return self._study(self.problems, self.runs, callback=record_dynamics, measure=_dynamics)

    def du_maps(self) -> Study:
        """The first of those runs again, recording DU maps."""
        return self._study(self.du_problems, 1, callback=record_du_map)

    def samples(self) -> list[Experiment]:
        """The random genotypes behind Table IV."""
        sizes = {"genotypes": self.genotypes, "pairs": self.pairs, "steps": self.steps}
        experiments = []
        for problem in self.problems:
            grammar = benchmark(problem, as_run=not self.as_printed).grammar
            for method, settings in self._mappers("released").items():
                measure = partial(_static, mapper_named(method, grammar, **settings))
                labels = {"problem": problem, "method": method}
                experiments.append(Experiment(measure, labels | sizes))
        return experiments

    def _mappers(self, variant: str) -> dict[str, dict[str, Any]]:
        whge = {"variant": "printed" if self.as_printed else variant}
        return {name: whge if name == "whge" else {} for name in MAPPERS}

    def _study(self, problems: Any, runs: int, **hooks: Any) -> Study:
        return Study(
            {name: {"benchmark": name, "as_run": not self.as_printed} for name in problems},
            {name: {"mapper": name} | own for name, own in self._mappers("experiments").items()},
            {
                "preset": "paper",
                "population": self.population,
                "generations": self.generations,
                "select.distinct": not self.as_printed,
            },
            range(runs),
            **hooks,
        )


QUICK = Protocol(runs=3, pairs=1_000, steps=1e9)


def _dynamics(result: Result, toolbox: Toolbox) -> dict[str, float]:
    return {
        f"{span}_{name}": share
        for span, generations in (("early", _EARLY_STEPS), ("whole", None))
        for name, share in mean_dynamics(result.logbook, generations).items()
    }


def _static(mapper: Any, settings: dict[str, Any], seed: int) -> dict[str, float]:
    sample = MappingSample(mapper, settings["genotypes"], seed)
    by_tokens = sample.locality("tokens", settings["pairs"], progress=False)
    by_trees = sample.locality("tree", settings["pairs"], steps=settings["steps"], progress=False)
    return {
        "invalidity": sample.invalidity,
        "degeneracy_all": sample.degeneracy("all"),
        "degeneracy_valid": sample.degeneracy("valid"),
        "locality_tokens": by_tokens.r,
        "locality_tree": by_trees.r,
        "tree_pairs": by_trees.pairs,
    }


@dataclass(frozen=True)
class Reproduction:
    """All that a protocol's runs gave. Tables and figures read this, and run nothing."""

    protocol: Protocol
    evolution: Results
    samples: Results
    du_maps: Results

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run. An invalid best has the fitness that the paper prints for it."""
        runs = self.evolution.runs
        return runs.assign(fitness=np.fmin(runs["fitness"], runs["problem"].map(_INVALID)))

    def curves(self, problem: str, method: str) -> np.typing.NDArray[np.float64]:
        """The best fitness so far, with a row for each run and a column for each generation."""
        best = np.array(self.evolution.arrays("best"))[_rows(self.runs, problem, method)]
        return np.asarray(np.minimum(best, _INVALID.get(problem, np.inf)))

    def du_map(self, problem: str, method: str) -> DUMap:
        """The DU map of the run with seed 0."""
        (row,) = _rows(self.du_maps.runs, problem, method)
        return DUMap(*(self.du_maps.arrays(name)[row] for name in DUMap._fields))


def _rows(runs: pd.DataFrame, problem: str, method: str) -> np.typing.NDArray[np.intp]:
    return np.flatnonzero((runs["problem"] == problem) & (runs["method"] == method))


def run_protocol(
    protocol: Protocol,
    store: str | PathLike[str] | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Reproduction:
    """Make whatever the store lacks of a protocol. The keywords are those of `run_grid`."""
    grids = {
        "Evolution": protocol.evolution().experiments,
        "Static properties": protocol.samples(),
        "DU maps": protocol.du_maps().experiments,
    }
    parts = [
        run_grid(grid, store, workers=workers, scheduler=scheduler, progress=progress, label=label)
        for label, grid in grids.items()
    ]
    if failed := sum(len(part.failures) for part in parts):
        raise ChildProcessError(f"the tables need every run, and {failed:,} failed; try again")
    return Reproduction(protocol, *parts)
