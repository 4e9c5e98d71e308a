"""Whole GE runs on one infix grammar file and Pagie-1's 676 points, beside GRAPE with `eval`."""

import contextlib
import io
import itertools
import random
import statistics
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from deap import base, creator, tools
from grape import algorithms as grape_algorithms
from grape import functions, grape

import deap_ge as ge

from .timing import Row, race

BNF = """\
<e> ::= <e>+<e> | <e>-<e> | <e>*<e> | pdiv(<e>,<e>) | psqrt(<e>) | np.sin(<e>) | np.tanh(<e>) \
| plog(<e>) | x[0] | x[1] | <c><c>.<c><c>
<c> ::= 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9
"""
PAGIE = ge.benchmark("pagie1")
# GRAPE's own example for this problem has these, but for the generations, first depths and elite.
POPULATION, GENERATIONS, TOURNAMENT, CROSSOVER, MUTATION = 200, 50, 7, 0.8, 0.01
FIRST_DEPTHS, MAX_DEPTH, CODON_SIZE = (3, 8), 35, 255


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "pagie1.bnf")
        file.write_text(BNF)
        ours, theirs = _Ours(file), _Grape(file)
    times = race(lambda: sum(ours() for _ in range(5)), theirs)
    note = f"{ours.summary()}; GRAPE: {theirs.summary()}"
    yield Row("GE run, infix grammar", "GRAPE with eval", 10, *times, note)


class _Side:
    """Each call is one run with a new seed."""

    def __init__(self) -> None:
        self.seeds = itertools.count(1)
        self.errors: list[float] = []
        self.lengths: list[float] = []

    def record(self, error: float, texts: list[str]) -> int:
        self.errors.append(error)
        self.lengths.append(statistics.mean(map(len, texts)))
        return 1

    def summary(self) -> str:
        error, length = statistics.median(self.errors), statistics.median(self.lengths)
        return f"MSE {error:.3f}, {length:.0f} characters"


class _Ours(_Side):
    def __init__(self, file: Path) -> None:
        super().__init__()
        grammar = ge.Grammar.from_file(file, dialect="grape")
        self.mapper = mapper = ge.CodonGE(
            grammar, like="grape-lazy", max_depth=MAX_DEPTH, codon_size=CODON_SIZE + 1
        )
        self.toolbox = box = ge.register(base.Toolbox(), mapper, ge.Regression(PAGIE.X, PAGIE.y))
        low, high = FIRST_DEPTHS
        box.register("population", ge.RampedHalfAndHalf(box, min_depth=low, max_depth=high))
        box.register("select", ge.Tournament(box, tournsize=TOURNAMENT))
        box.register("mate", ge.OnePointCrossover(mapper))
        box.register("mutate", ge.IntegerMutation(mapper, indpb=MUTATION))
        box.register("survive", ge.Generational(box, elites=1))
        box.register("vary", ge.VaryAnd(box, cxpb=CROSSOVER, mutpb=1.0))

    def __call__(self) -> int:
        result = ge.evolve(
            self.toolbox,
            POPULATION,
            generations=GENERATIONS,
            restart=0,
            seed=next(self.seeds),
            progress=False,
        )
        texts = [each.text for each in self.mapper.map_many(result.population) if each]
        return self.record(result.best.fitness.values[0], texts)


class _Grape(_Side):
    def __init__(self, file: Path) -> None:
        super().__init__()
        self.grammar = grape.Grammar(file)
        self.names = {"np": np, "x": np.ascontiguousarray(PAGIE.X.T), **vars(functions)}
        creator.create("GrapeFitness", base.Fitness, weights=(-1.0,))
        creator.create("GrapeIndividual", grape.Individual, fitness=creator.GrapeFitness)
        self.toolbox = base.Toolbox()
        self.toolbox.register("evaluate", self.error)
        self.toolbox.register("select", tools.selTournament, tournsize=TOURNAMENT)
        self.toolbox.register("mate", grape.crossover_onepoint)
        self.toolbox.register("mutate", grape.mutation_int_flip_per_codon)

    def error(self, individual: grape.Individual, _: object) -> tuple[float]:
        if individual.invalid:
            return (np.nan,)
        error = np.mean(np.square(PAGIE.y - eval(individual.phenotype, self.names)))
        return (error if np.isfinite(error) else np.nan,)

    def __call__(self) -> int:
        random.seed(next(self.seeds))
        best = tools.HallOfFame(1)
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            first = grape.sensible_initialisation(
                creator.GrapeIndividual,
                POPULATION,
                self.grammar,
                *FIRST_DEPTHS,
                CODON_SIZE,
                "lazy",
                "list",
            )
            last, _ = grape_algorithms.ge_eaSimpleWithElitism(
                first,
                self.toolbox,
                CROSSOVER,
                MUTATION,
                GENERATIONS,
                elite_size=1,
                bnf_grammar=self.grammar,
                codon_size=CODON_SIZE,
                max_tree_depth=MAX_DEPTH,
                codon_consumption="lazy",
                report_items=[],
                halloffame=best,
                verbose=False,
            )
        texts = [individual.phenotype for individual in last if not individual.invalid]
        return self.record(best[0].fitness.values[0], texts)
