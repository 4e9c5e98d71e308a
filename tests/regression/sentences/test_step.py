"""The local search as a step of the toolbox."""

import numpy as np
import pytest
from deap import algorithms, base

import deap_ge as ge

X = np.random.default_rng(0).uniform(1, 5, (60, 4))
LAW = 3.7 * np.sqrt(X[:, 0] * X[:, 1] / X[:, 2]) * np.sin(X[:, 3])
GRAMMAR = ge.Grammar.from_text("""
<e> ::= (<e>+<e>) | (<e>*<e>) | (<e>/<e>) | sqrt(<e>) | sin(<e>) | x[<i>] | <k>
<i> ::= 0 | 1 | 2 | 3
<k> ::= GE_RANGE:0.0:10.0:0.1
""")


def toolbox_for(mapper=ge.CFGGP, y=LAW, **settings):
    toolbox = ge.register(base.Toolbox(), mapper(GRAMMAR), ge.Regression(X, y))
    toolbox.register("vary", ge.VaryAndRefine(toolbox, **settings))
    return toolbox


@pytest.mark.parametrize("mapper", [ge.CFGGP, ge.CodonGE])
def test_a_law_and_its_number_are_written_into_a_genotype(mapper):
    toolbox, operators = toolbox_for(mapper), set()

    def note(generation):
        operators.update(generation.lineage.operators if generation.lineage else ())

    result = ge.evolve(toolbox, 60, generations=2, seed=0, callback=note)
    assert "3.7" in toolbox.express(result.best).tokens
    assert toolbox.evaluate(result.best)[0] < 1e-20
    assert operators == {"mate", "mutate", "refine", "edit"}


def test_a_checkpoint_holds_all_that_the_search_knows(tmp_path):
    y, path = LAW + np.random.default_rng(1).normal(size=60), tmp_path / "run.npz"
    whole = ge.evolve(toolbox_for(y=y, interval=2), 30, generations=5, seed=0)
    for generations in (2, 5):
        toolbox = toolbox_for(y=y, interval=2)
        resumed = ge.evolve(toolbox, 30, generations=generations, seed=0, checkpoint=path)
    assert resumed.population == whole.population


def test_deaps_own_loop_can_call_it():
    toolbox = toolbox_for(interval=1)
    parents, _ = algorithms.eaSimple(toolbox.population(20), toolbox, 0, 0, 0, verbose=False)
    assert len(toolbox.vary(parents)) == 20


def test_it_says_what_it_needs():
    toolbox = ge.register(base.Toolbox(), ge.CFGGP(GRAMMAR), len)
    toolbox.register("vary", ge.VaryAndRefine(toolbox))
    with pytest.raises(ge.InputError, match="needs a Regression"):
        ge.evolve(toolbox, generations=1)
    for settings in ({"interval": 0}, {"edits": 2}):
        with pytest.raises(ge.InputError, match=next(iter(settings))):
            toolbox_for(**settings)
