"""A large batch looks up the subtrees of short slices. One genotype is mapped node by node."""

import os
import pickle
import random
import subprocess
import sys

import pytest

import deap_ge as ge
from tests.mappers.test_twins import FORMS, GRAMMARS, genotypes, hierarchical


def trees(phenotypes):
    return [phenotype and phenotype.nodes.tolist() for phenotype in phenotypes]


@pytest.mark.parametrize(("variant", "depth"), FORMS)
def test_the_table_changes_no_tree(variant, depth):
    rng, valid, tabled = random.Random(4), 0, 0
    for grammar in GRAMMARS:
        for length in (rng.randint(1, 9), rng.randint(10, 300)):
            mapper = hierarchical(grammar, length, variant, depth, max_nodes=1500)
            batch = genotypes(rng, length, 30)
            found = trees(mapper.map_many(batch))
            assert found == trees(map(mapper.map, batch))
            valid += sum(tree is not None for tree in found)
            tabled += vars(mapper)["_short_slices"].longest > 3
    assert valid > 40 * len(GRAMMARS)
    assert tabled > len(GRAMMARS)


def test_the_limit_on_nodes_is_exact():
    grammar = ge.paper_grammar("pagie1")
    batch = ge.WHGE(grammar, 40).random(200, seed=1).values
    whole = trees(ge.WHGE(grammar, 40).map_many(batch))
    for limit in range(2, 60):
        expected = [tree if len(tree) <= limit else None for tree in whole]
        assert trees(ge.WHGE(grammar, 40, max_nodes=limit).map_many(batch)) == expected


def test_the_table_is_not_sent_to_workers():
    mapper = ge.WHGE(ge.paper_grammar("pagie1"))
    batch = mapper.random(100, seed=1).values
    expected = trees(mapper.map_many(batch))
    pickled = pickle.dumps(mapper)
    assert len(pickled) < 10_000
    assert trees(pickle.loads(pickled).map_many(batch)) == expected


def test_the_kernels_run_as_python_for_a_debugger():
    script = (
        "import deap_ge as ge; mapper = ge.WHGE(ge.paper_grammar('nguyen7'), 200);"
        "print(mapper.express(mapper.random(40, 1)).take([3, 39, 3]).nodes.values.tolist())"
    )
    compiled, interpreted = (
        subprocess.check_output(
            [sys.executable, "-c", script], env={**os.environ, "NUMBA_DISABLE_JIT": flag}
        )
        for flag in "01"
    )
    assert interpreted == compiled
