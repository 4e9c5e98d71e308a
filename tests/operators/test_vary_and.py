"""Crossover and then mutation."""

import random

import numpy as np
import pytest
from deap import base

import deap_ge as ge


@pytest.fixture
def toolbox():
    mapper = ge.GE(ge.paper_grammar("figure1"), bits=64)
    return ge.register(base.Toolbox(), mapper, len)


@pytest.mark.parametrize(("cxpb", "mutpb"), [(0.6, 0.3), (1, 1), (0, 0)])
def test_each_operator_has_its_own_probability(toolbox, cxpb, mutpb):
    def stamp(place, *individuals):
        for individual in individuals:
            individual[place] = 1
        return individuals

    toolbox.register("mate", stamp, 0)
    toolbox.register("mutate", stamp, 1)
    toolbox.register("vary", ge.VaryAnd(toolbox, cxpb, mutpb))
    seen = []
    ge.evolve(toolbox, np.zeros((2001, 64), int), generations=1, seed=1, callback=seen.append)
    crossed, mutated = seen[1].children.genotypes.values[:, :2].T == 1
    shares = [crossed.mean(), mutated.mean(), (crossed & mutated).mean()]
    assert shares == pytest.approx([cxpb, mutpb, cxpb * mutpb], abs=0.04)
    expected = np.where(crossed, "mate", np.where(mutated, "mutate", "copy"))
    assert seen[1].lineage.operators.tolist() == expected.tolist()


def test_deap_can_call_it(toolbox):
    random.seed(1)
    parents = toolbox.population(n=7)
    children = ge.VaryAnd(toolbox)(parents)
    assert len(children) == 7
    assert children != parents
