"""Python functions as fitness: the cache, errors, invalid individuals and workers."""

import math
import multiprocessing
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from deap import algorithms, base

import deap_ge as ge

GRAMMAR = ge.paper_grammar("figure1")


def make(function, **settings):
    return ge.register(base.Toolbox(), ge.GE(GRAMMAR, 64), function, preset="paper", **settings)


def noisy(phenotype):
    return abs(len(phenotype.text) - 9) + random.random() + np.random.random()


def outcome(toolbox, seed=1):
    return [
        (i, i.fitness.values) for i in ge.evolve(toolbox, 30, generations=5, seed=seed).population
    ]


def in_deap(toolbox):
    random.seed(1)
    algorithms.eaSimple(toolbox.population(n=30), toolbox, 0.8, 0.2, 5, verbose=False)


@pytest.mark.parametrize("run", [outcome, in_deap])
def test_a_function_is_called_once_for_each_distinct_phenotype(run):
    def calls(**settings):
        texts = []
        run(make(lambda phenotype: texts.append(phenotype.text) or -len(phenotype), **settings))
        return texts

    cached, bounded, uncached = calls(), calls(cache=2), calls(cache=0)
    assert sorted(cached) == sorted(set(uncached))
    assert len(cached) < len(bounded) < len(uncached)


def test_one_call_at_a_time_is_cached_too():
    calls = []
    toolbox = make(lambda phenotype: calls.append(phenotype) or 1)
    assert [toolbox.evaluate("10000000" * 8) for _ in range(3)] == [(1.0,)] * 3
    assert len(calls) == 1


def test_a_noisy_function_depends_on_the_seed_and_not_on_the_workers():
    toolbox = make(noisy)
    alone = outcome(toolbox)
    assert outcome(toolbox, seed=2) != alone == outcome(toolbox) == outcome(make(noisy, cache=3))
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        toolbox.register("map", pool.map)
        assert outcome(toolbox) == alone


def test_a_map_registered_first_is_kept_and_used():
    batches = []
    with ThreadPoolExecutor(2) as pool:
        toolbox = base.Toolbox()
        toolbox.register(
            "map", lambda function, items: batches.append(items) or pool.map(function, items)
        )
        ge.register(toolbox, ge.GE(GRAMMAR, 64), len, preset="paper")
        assert outcome(toolbox) == outcome(make(len))
    assert batches


@pytest.mark.parametrize("bad", [lambda phenotype: (math.nan, 1), lambda phenotype: 1 / 0])
def test_invalid_is_the_worst_on_every_objective(bad):
    toolbox = make(bad, weights=(-1.0, 2.0), on_error="invalid")
    assert toolbox.express("0" * 64) is None
    assert toolbox.evaluate("0" * 64) == toolbox.evaluate("10000000" * 8) == (math.inf, -math.inf)
    result = ge.evolve(toolbox, 5, generations=2, seed=1)
    assert (result.best.fitness.values, result.front) == ((math.inf, -math.inf), [])


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda phenotype: 1 / 0, r"raised ZeroDivisionError \(division by zero\)"),
        (lambda phenotype: None, "returned None and not 1 number"),
        (lambda phenotype: "1", "returned '1'"),
        (lambda phenotype: (1, 2), r"returned \(1, 2\)"),
    ],
)
def test_a_failing_function_stops_the_run_and_shows_the_phenotype(function, cause):
    with pytest.raises(ge.FitnessError, match=f"{cause}.* on the phenotype:\n1$"):
        ge.evolve(make(function), ["10000000" * 8])


def test_a_replaced_express_feeds_the_fitness():
    toolbox = make(lambda text: text.count("X"), weights=(1.0,))
    mapper = toolbox.setup.representation
    toolbox.register("express", lambda individual: str(mapper.map(individual)).upper())
    result = ge.evolve(toolbox, 30, generations=3, seed=1)
    assert result.best.fitness.values == (result.phenotype.count("X"),) > (0,)


def test_lexicase_says_that_a_function_has_no_cases():
    toolbox = make(len)
    toolbox.register("select", ge.Lexicase(toolbox))
    with pytest.raises(ge.InputError, match="errors by case"):
        outcome(toolbox)
