"""Rows that take over an earlier row's program."""

import numpy as np
import pytest
from deap import base

import deap_ge as ge
import stacking
from deap_ge.programs.instructions import summarise


@pytest.mark.parametrize(
    "gp",
    [
        stacking.LinearGP(3),
        stacking.LinearGP(2, registers=1, constants=None, lengths=(1, 2), max_length=3),
        stacking.CartesianGP(3, columns=20),
        stacking.CartesianGP(2, rows=2, columns=3, levels_back=1, constants=None),
    ],
)
def test_a_program_is_the_same_alone_and_among_its_near_relatives(gp):
    X = np.random.default_rng(1).random((20, gp.inputs))
    toolbox = ge.register(
        base.Toolbox(), gp, stacking.Correlation(X, X.prod(axis=1)), preset="paper"
    )
    generations = []
    ge.evolve(toolbox, 100, generations=30, seed=1, callback=generations.append)
    repeats = 0
    for generation in generations[::3]:
        genotypes = generation.children.genotypes
        together = gp.express(genotypes)
        repeats += len(together) - len(set(together.keys))
        summaries = summarise(together.code.values, together.code.offsets)
        np.testing.assert_equal((together.sizes, together.keys), summaries)
        for row in range(len(together)):
            alone = gp.express(genotypes.take(np.array([row])))
            assert alone.code[0].tolist() == together.code[row].tolist()
    assert repeats > 200
