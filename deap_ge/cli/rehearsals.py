"""Tiny jobs that between them call each kernel, with the types that real jobs pass."""

from typing import Any

import numpy as np
from deap import base

from .. import (
    analysis,
    benchmarks,
    estimators,
    evolution,
    mappers,
    operators,
    problems,
    regression,
    synthesis,
)
from ..kernels import FloatArray
from ..mappers.registry import MAPPERS, mapper_named
from ..programs import Builder, Op, Program


def curve_fitting() -> None:
    """The default search on a curve, less WHGE's first population, which a run starts with."""
    problem = benchmarks.benchmark("keijzer6")
    _evolve(mappers.WHGE(problem.grammar), problem, population=operators.RandomPopulation)


def refining_terms() -> None:
    """`evolving_terms`, after the interpreter, which a regressor's local search needs first."""
    _first_column()(_table()[0])
    evolving_terms()


def evolving_terms() -> None:
    """The evolution in an estimator's fit, less the reading of formulas, which it starts with."""
    steps = {"select": operators.Tournament, "vary": operators.VaryUntilNew}
    _evolve(mappers.CFGGP(benchmarks.paper_grammar("text")), len, None, **steps)
    _judge_terms(np.float64)


def _estimators() -> None:
    X, y = _table()
    settings: dict[str, Any] = {"evaluations": 200, "population": 20, "random_state": 0}
    str(estimators.GERegressor(**settings).fit(X, y).model_)
    estimators.GERegressor(operators=["add", "mul"], loss="mae", **settings).fit(X, y)
    estimators.GEClassifier(**settings).fit(X, y.argsort() % 3)


def _synthesis() -> None:
    synthesis.synthesize([(([n, 1],), n * n % 7) for n in range(8)], seconds=0.3, seed=0)


def _hierarchical_mappers() -> None:
    problem = benchmarks.benchmark("text")
    mapper = mappers.WHGE(problem.grammar)
    _evolve(mapper, problem)
    slices = mappers.SliceCrossover(mapper), mappers.SliceMutation(mapper)
    _evolve(mapper, problem, mate=lambda _: slices[0], mutate=lambda _: slices[1])


def _other_mappers() -> None:
    problem = benchmarks.benchmark("keijzer6")
    for name in MAPPERS:
        mapper = mapper_named(name, problem.grammar)
        _evolve(mapper, problem)
        _evolve(mapper, problem, "paper")
        mappers.genotype_for(mapper, "x")


def _problems() -> None:
    for name in benchmarks.BENCHMARKS:
        problem = benchmarks.benchmark(name)
        _evolve(mappers.GE(problem.grammar), problem)
        _evolve(mappers.CFGGP(problem.grammar), problems.WithSize(problem))
    _judge_terms(np.float32)
    Program.from_instructions([(Op.INPUT, 0, 0, 0, 0.0)])


def _analysis() -> None:
    sample = analysis.MappingSample(mappers.WHGE(benchmarks.paper_grammar("figure1"), bits=32), 50)
    for distance in ("tree", "tokens"):
        sample.locality(distance, pairs=50)


def _judge_terms(dtype: type) -> None:
    problem = regression.Regression(*_table(), scaling="terms", dtype=dtype)
    problem.evaluate(_first_column().as_batch())


def _first_column() -> Program:
    builder = Builder()
    return builder.build(builder.input(0))


def _evolve(mapper: Any, problem: Any, preset: str | None = None, **steps: Any) -> None:
    toolbox = evolution.register(base.Toolbox(), mapper, problem, preset=preset)
    for alias, step in steps.items():
        toolbox.register(alias, step(toolbox))
    str(evolution.evolve(toolbox, 20, generations=2, seed=0, progress=False))
    # DEAP's own loops hand over one individual at a time.
    pair = toolbox.population(n=2)
    toolbox.evaluate(*toolbox.mutate(toolbox.mate(*pair)[0]))


def _table() -> tuple[FloatArray, FloatArray]:
    X = np.random.default_rng(0).uniform(1, 2, (30, 2))
    return X, 3 * X[:, 0] / X[:, 1]


# The first few have little in common, so processes that start together repeat little.
REHEARSALS = {
    "estimators": _estimators,
    "HGE and WHGE": _hierarchical_mappers,
    "synthesis": _synthesis,
    "analysis": _analysis,
    "the other mappers": _other_mappers,
    "problems": _problems,
}
