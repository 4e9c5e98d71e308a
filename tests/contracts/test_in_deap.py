"""Every representation works in DEAP's own algorithms and tools."""

import math
import pickle
import random

import numpy as np
import pytest
from deap import algorithms, base, creator, tools

import deap_ge as ge

ALGORITHMS = {
    "eaSimple": lambda *start, **more: algorithms.eaSimple(*start, 0.8, 0.3, 6, **more),
    "eaMuPlusLambda": lambda *s, **more: algorithms.eaMuPlusLambda(*s, 30, 40, 0.6, 0.3, 6, **more),
    "eaMuCommaLambda": lambda *s, **more: algorithms.eaMuCommaLambda(
        *s, 30, 60, 0.6, 0.3, 6, **more
    ),
}


def genes(individuals):
    return [(list(individual), individual.fitness.values) for individual in individuals]


def evaluated(toolbox, n):
    population = toolbox.population(n=n)
    for individual in population:
        individual.fitness.values = toolbox.evaluate(individual)
    return population


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_stock_algorithms_with_a_hall_of_fame_and_statistics(toolbox, algorithm):
    def run():
        random.seed(5)
        start, fame = toolbox.population(n=30), tools.HallOfFame(3)
        first = {str(toolbox.express(individual)) for individual in start}
        stats = tools.Statistics(lambda individual: individual.fitness.wvalues[0])
        stats.register("top", max)
        last, log = ALGORITHMS[algorithm](
            start, toolbox, stats=stats, halloffame=fame, verbose=False
        )
        assert {str(toolbox.express(individual)) for individual in last} - first
        return last, log, fame

    last, log, fame = run()
    assert len(last) == 30
    assert all(toolbox.evaluate(i) == i.fitness.values for i in [*last, *fame])
    assert math.inf > fame[0].fitness.wvalues[0] >= max(log.select("top")) > -math.inf
    assert genes(run()[0]) == genes(last)


def test_the_loops_aliases_can_be_called_on_individuals(toolbox):
    parents = evaluated(toolbox, 20)
    before = genes(parents)
    chosen = toolbox.select(parents, 15)
    assert len(chosen) == 15
    assert {id(individual) for individual in chosen} <= {id(parent) for parent in parents}
    children = toolbox.vary(chosen)
    assert len(children) == 15
    assert not any(child.fitness.valid for child in children)
    assert genes(parents) == before
    for child, values in zip(children, toolbox.map(toolbox.evaluate, children), strict=True):
        assert values == toolbox.evaluate(child)
        child.fitness.values = values
    assert len(toolbox.survive(parents + children, 20)) == 20


def test_nsga2_keeps_invalid_individuals_off_the_front(case):
    representation, problem, _ = case

    def error_and_size(phenotype):
        return problem(phenotype)[0], len(phenotype)

    toolbox = base.Toolbox()
    ge.register(toolbox, representation, error_and_size, weights=(*problem.weights, -1.0))
    toolbox.register("select", tools.selNSGA2)
    front = tools.ParetoFront()
    start = toolbox.population(n=30)
    algorithms.eaMuPlusLambda(start, toolbox, 30, 30, 0.6, 0.3, 4, halloffame=front, verbose=False)
    assert len(front) > 0
    for individual in front:
        assert individual.fitness.values[1] == len(toolbox.express(individual))


def test_individuals_and_evaluate_travel_to_a_spawned_process(toolbox, spawned):
    population = evaluated(toolbox, 10)
    toolbox.register("map", spawned.map)
    assert toolbox.map(toolbox.evaluate, population) == [i.fitness.values for i in population]
    returned = spawned.map(toolbox.clone, population)
    assert genes(returned) == genes(population)
    assert {type(individual) for individual in returned} == {type(population[0])}
    assert spawned.map(toolbox.express, population) == list(map(toolbox.express, population))


def test_a_pickled_toolbox_runs_as_the_original(toolbox):
    runs = [
        ge.evolve(t, 20, generations=3, seed=1)
        for t in (toolbox, pickle.loads(pickle.dumps(toolbox)))
    ]
    assert genes(runs[0].population) == genes(runs[1].population)
    assert genes(pickle.loads(pickle.dumps(runs[0])).population) == genes(runs[0].population)


def test_a_class_from_creator_is_accepted(case):
    representation, problem, _ = case
    stock = next(c for c in representation.individual_type.__mro__[1:] if hasattr(c, "__getitem__"))
    creator.create("ContractFitness", base.Fitness, weights=problem.weights)
    creator.create("ContractIndividual", stock, fitness=creator.ContractFitness)
    try:
        toolbox = base.Toolbox()
        ge.register(toolbox, representation, problem, individual=creator.ContractIndividual)
        last, _ = algorithms.eaSimple(toolbox.population(n=20), toolbox, 0.8, 0.3, 2, verbose=False)
        best = ge.evolve(toolbox, last, generations=2, seed=1).best
        assert type(best) is type(last[0]) is creator.ContractIndividual
        assert np.isfinite(best.fitness.values[0])
    finally:
        del creator.ContractFitness, creator.ContractIndividual


def test_a_clone_is_a_deep_copy(toolbox):
    original = toolbox.individual()
    original.notes = [[1]]
    clone = toolbox.clone(original)
    clone.notes[0].append(2)
    assert (type(clone), clone, original.notes) == (type(original), original, [[1]])
    assert toolbox.clone([original]) == [original]


def test_a_clone_that_the_user_registered_is_kept(toolbox):
    toolbox.register("clone", list)
    ge.register(toolbox, toolbox.setup.representation, toolbox.setup.problem)
    assert toolbox.clone.func is list
