"""The best formula of each size, over a whole run."""

from typing import Any, NamedTuple

import numpy as np

from deap_ge import Generation
from deap_ge.kernels import FloatArray, IntArray
from deap_ge.programs import Program
from deap_ge.regression import front_rows

from ..fitness import Correlation

_LEAST_GAIN = 1e-9  # below this, a longer formula is the same one with other rounding


class Candidate(NamedTuple):
    """A formula that, when it was found, beat all of its size or smaller."""

    generation: int
    size: int
    correlation: float
    program: Program
    genotype: Any  # a batch of one


class Front:
    """A callback for `evolve` that sees every child, whether or not it survives.

    Attributes:
        history: Every formula that was ever on the front, in the order found.
        members: Those that are on it now, from the smallest up.
    """

    def __init__(self, problem: Correlation) -> None:
        self._problem = problem
        self.history: list[Candidate] = []
        self.members: list[Candidate] = []
        self._bars = np.array([-np.inf])  # what to beat, by size; the last is for any larger

    def __call__(self, generation: Generation) -> None:
        children = generation.children
        fits, sizes = children.fitness[:, 0], children.phenotypes.sizes
        rows = (fits > self._bars.take(sizes, mode="clip")).nonzero()[0]
        if not len(rows):
            return
        rows = rows[_unbeaten(sizes[rows], fits[rows])]
        programs = self._problem.programs(children.phenotypes.take(rows))
        new = []
        for place in np.flatnonzero(self._problem.steady(programs)):
            row, genotype = rows[place], children.genotypes.take(rows[place : place + 1])
            size, fit = int(sizes[row]), float(fits[row])
            if (program := programs[int(place)]) is not None:
                new.append(Candidate(generation.number, size, fit, program, genotype))
        if new:
            self._admit(new)

    def champions(self, parsimony: float) -> list[Candidate]:
        """Each candidate that was in its turn the best by correlation less `parsimony` × size."""
        champions, best = [], -np.inf
        for candidate in self.history:
            if (merit := candidate.correlation - parsimony * candidate.size) > best:
                champions.append(candidate)
                best = merit
        return champions

    def _admit(self, new: list[Candidate]) -> None:
        self.history += new
        pool = self.members + new
        sizes = np.array([candidate.size for candidate in pool], np.int64)
        fits = np.array([candidate.correlation for candidate in pool])
        kept = _unbeaten(sizes, fits)
        self.members = [pool[place] for place in kept]
        bars = np.full(sizes.max() + 1, -np.inf)
        bars[sizes[kept]] = fits[kept] + _LEAST_GAIN
        self._bars = np.maximum.accumulate(bars)


def _unbeaten(sizes: IntArray, fits: FloatArray) -> IntArray:
    """The places of those that fit better than any smaller one, from the smallest up."""
    rows = front_rows(np.column_stack([sizes, -fits]))
    return np.asarray(rows[fits[rows] > np.append(-np.inf, fits[rows[:-1]]) + _LEAST_GAIN])
