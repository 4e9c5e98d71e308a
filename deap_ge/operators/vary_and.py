"""Crossover and then mutation, as in DEAP's `varAnd`, PonyGE2 and GRAPE."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from ..contracts import Mutation, Offspring, Population, Run, Variation
from ..contracts.individuals import joined_attributes
from ..errors import require_probability
from ..kernels import IntArray, derive_seed
from .variation import COPY, Vary


@dataclass(frozen=True)
class VaryAnd(Variation):
    """Cross the selected parents, then mutate the children.

    A child that was both crossed and mutated is recorded as `mate`'s.

    Attributes:
        cxpb: The probability that a child comes from `toolbox.mate`, and is not a copy.
        mutpb: The probability that it then goes through `toolbox.mutate`.
    """

    cxpb: float = 0.8
    mutpb: float = 1.0

    def __post_init__(self) -> None:
        require_probability("cxpb", self.cxpb)
        require_probability("mutpb", self.mutpb)

    def check_run(self, run: Run) -> None:
        super().check_run(run)
        Vary(self.toolbox, min(self.cxpb, 0.5), min(self.mutpb, 0.5)).check_run(run)

    def batch(self, run: Run, parents: Population, chosen: IntArray, seed: int) -> Offspring:
        crossing = Vary(self.toolbox, self.cxpb, mutpb=0, per="child")
        children = crossing.batch(run, parents, chosen, seed)
        mutated = np.random.default_rng(seed).random(len(children)) < self.mutpb
        rows = np.flatnonzero(mutated)
        if not len(rows):
            return children
        unjudged = np.full((len(children), len(run.setup.weights)), np.inf)
        crossed = Population(
            run.setup, children.genotypes, run.express(children.genotypes), unjudged
        )
        crossed.attributes = children.attributes
        mutants = run.step("mutate", Mutation).batch(crossed, rows, derive_seed(seed, "mutate"))
        order = np.arange(len(children))
        order[rows] = len(children) + np.arange(len(rows))
        own = run._attributes(mutants, crossed, rows)
        attributes = joined_attributes([(children.attributes, len(children)), (own, len(rows))])
        return dataclasses.replace(
            children,
            genotypes=children.genotypes.join(mutants).take(order),
            attributes=None if attributes is None else attributes[order],
            operators=np.where(
                mutated & (children.operators == COPY), "mutate", children.operators
            ),
        )
