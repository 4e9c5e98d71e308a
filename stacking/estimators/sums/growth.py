"""Evolve terms for a weighted sum, one run of tree GP at a time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from deap_ge import evolve, register
from deap_ge.contracts import Toolbox
from deap_ge.kernels import IntArray, derive_seed
from deap_ge.operators import MuPlusLambda, Tournament, Vary
from deap_ge.programs import Columns, Programs

from ...fitness import Correlation
from ...representations import TreeGP
from .gain import TermCost
from .steps import NudgeConstants, SeededPopulation, simple_trees
from .terms import JOINING_ITEMS, Term
from .trimming import trimmed
from .weights import WeightedSum

_PRICE = 2.0
_LARGEST_TERM = 15
_FINALISTS = 8
_SEEDED_MEASURES = 8
_MOST_ROWS = 6_000
_PATIENCE = 20
_TOUR = 3


@dataclass(frozen=True)
class Growth:
    """The search for terms. `measures` come from the best down."""

    problem: Correlation
    measures: list[Term]
    operators: Sequence[str]
    max_size: int
    population: int
    generations: int
    seed: int

    def improvements(self, model: WeightedSum) -> Iterator[WeightedSum]:
        """The best sum after each run, until no run is left that might shorten its description.

        A run looks for one more term, or for a better one in the place of an evolved term.
        """
        untried: list[Term | None] = [None]
        runs = 0
        while untried:
            replaced = untried.pop(0)
            kept = [term for term in model.terms if term is not replaced]
            rivals = [self._with(kept, term, model) for term in self._evolve(kept, model, runs)]
            best = min([model, *rivals], key=lambda rival: rival.cost)
            if best.cost < model.cost - self._item_price:
                untried = [None, *best.evolved]
            elif not model.evolved and best.evolved:
                untried = [None]
            else:
                untried = [term for term in untried if term is None or term in best.terms]
            model, runs = best, runs + 1
            yield model

    def _with(self, kept: list[Term], new: Term, model: WeightedSum) -> WeightedSum:
        """The sum with a new term. Measures that were dropped may be of use beside it."""
        read = {column for term in kept if not term.price for column in term.program.inputs}
        read |= set(range(self.problem.columns.width)) - set(new.program.inputs)
        back = [term for term in self.measures if term.program.inputs[0] not in read]
        terms = [*kept, *(term for term in back if not term.repeats([new])), new]
        return trimmed(WeightedSum(terms, model.target), self.problem.columns, self.max_size)

    def _evolve(self, kept: list[Term], model: WeightedSum, run: int) -> Iterator[Term]:
        """The best few terms to put beside those that are kept."""
        known = np.array([term.values[self._rows] for term in kept])
        cost = TermCost(self._sample, model.target[self._rows], known, self._item_price)
        toolbox = self._toolbox(cost)
        last = []
        evolve(
            toolbox,
            self.population,
            generations=self.generations,
            patience=_PATIENCE,
            seed=derive_seed(self.seed, run),
            callback=lambda generation: (
                last.append(generation.population)
                if not last
                else last.__setitem__(0, generation.population)
            ),
            progress=False,
        )
        (population,) = last
        finalists: Programs = population.phenotypes.take(
            np.argsort(population.cost, kind="stable")[:_FINALISTS]
        )
        for place in np.flatnonzero(self.problem.steady(finalists)):
            program = finalists[place]
            if program and (
                term := Term.of(program, self.problem.columns, self._item_price * program.size)
            ):
                yield term

    def _toolbox(self, cost: TermCost) -> Toolbox:
        toolbox = register(Toolbox(), self._trees, cost)
        best = [term.program.inputs[0] for term in self.measures[:_SEEDED_MEASURES]]
        seeds = simple_trees(self._sample.values, best, self._trees.operators)
        toolbox.register("population", SeededPopulation(toolbox, seeds))
        toolbox.register("nudge", NudgeConstants(self._trees))
        toolbox.register("vary", Vary(toolbox, 0.5, 0.3, {"hoist": 0.05, "nudge": 0.15}, "child"))
        toolbox.register("select", Tournament(toolbox, tournsize=_TOUR))
        toolbox.register("survive", MuPlusLambda(toolbox, unique="fitness"))
        return toolbox

    @cached_property
    def _trees(self) -> TreeGP:
        scores = self._sample.values
        usual = np.median(scores.min(axis=1)), np.median(scores.max(axis=1))
        return TreeGP(
            len(scores),
            operators=self.operators,
            constants=usual,
            depths=(1, 3),
            max_size=min(_LARGEST_TERM, self.max_size - JOINING_ITEMS - 1),
        )

    @cached_property
    def _item_price(self) -> float:
        """An item is one choice among the operators, the measures and a constant."""
        return _PRICE * math.log(len(self.operators) + self.problem.columns.width + 1)

    @cached_property
    def _rows(self) -> IntArray:
        """The rows that evolution sees. Its finalists are judged on all."""
        rows = np.random.default_rng(self.seed).permutation(self.problem.columns.rows)
        return np.sort(rows[:_MOST_ROWS])

    @cached_property
    def _sample(self) -> Columns:
        return Columns(self.problem.columns.values.T[self._rows])
