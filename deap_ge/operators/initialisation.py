"""The `individual` and `population` aliases."""

from dataclasses import dataclass, field
from typing import Any

from ..contracts import Initialiser, Run, Setup, Step, Toolbox
from ..contracts.aliases import built_in
from ..contracts.steps import deap_seed
from ..global_random import seeded


@dataclass(frozen=True)
class RandomIndividual(Step):
    """An individual with a random genotype."""

    toolbox: Toolbox = field(repr=False)

    def batch(self, count: int, seed: int) -> Any:
        """A batch of random genotypes."""
        return Setup.of(self.toolbox).representation.random(count, seed)

    def __call__(self) -> Any:
        return Setup.of(self.toolbox).individuals(self.batch(1, deap_seed()))[0]


@dataclass(frozen=True)
class RandomPopulation(Initialiser):
    """A population of whatever the toolbox's `individual` makes."""

    def check_run(self, run: Run) -> None:
        super().check_run(run)
        if isinstance(step := built_in(self.toolbox.individual), RandomIndividual):
            step._require_own(Setup.of(step.toolbox).representation, run.setup.representation)

    def batch(self, count: int, seed: int) -> Any:
        step = built_in(self.toolbox.individual)
        if isinstance(step, RandomIndividual):
            return step.batch(count, seed)
        with seeded(seed):
            individuals = [self.toolbox.individual() for _ in range(count)]
        run, setup = Run.current(), Setup.of(self.toolbox)
        is_running = run is not None and run.setup is setup
        return (
            run._pack(individuals) if run and is_running else setup.representation.pack(individuals)
        )
