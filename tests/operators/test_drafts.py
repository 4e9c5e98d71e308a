"""Children that are drafted as trees, and get their genotypes only if they are kept."""

import warnings
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from operator import eq

import numpy as np
import pytest
from deap import base

import deap_ge as ge
from deap_ge.contracts import Run
from deap_ge.operators.drafts import can_draft
from deap_ge.operators.seen import remember, unseen
from tests.random_grammars import grammars

PAGIE = ge.benchmark("pagie1", as_run=True)
VARIANTS = ("released", "experiments", "printed")
MAPPERS = [
    *(partial(ge.WHGE, bits=bits, variant=name) for name in VARIANTS for bits in (24, 300)),
    partial(ge.WHGE, max_nodes=25),
    partial(ge.CFGGP, max_nodes=2000),
    partial(ge.CFGGP, max_nodes=25),
]


def scattered(phenotype):
    return abs(len(phenotype) - 20) + sum(map(ord, phenotype.text)) % 13


def generations(toolbox, count=6):
    steps = []
    ge.evolve(toolbox, 30, generations=count, seed=2, callback=steps.append)
    return steps


@pytest.mark.parametrize("make", MAPPERS)
def test_each_childs_genotype_maps_to_its_tree(make):
    new = 0
    for grammar in [PAGIE.grammar, ge.benchmark("text").grammar, *grammars(25)]:
        with warnings.catch_warnings(action="ignore"):
            mapper = make(grammar)
        toolbox = ge.register(base.Toolbox(), mapper, scattered)
        assert can_draft(Run(toolbox), ["mate", "mutate"])
        for step in generations(toolbox)[1:]:
            claimed, mapped = step.children.phenotypes, mapper.express(step.children.genotypes)
            assert len(mapped) == 30
            assert mapped.nodes.offsets.tolist() == claimed.nodes.offsets.tolist()
            assert mapped.nodes.values.tolist() == claimed.nodes.values.tolist()
            assert mapped.keys.tolist() == claimed.keys.tolist()
            new += len(set(mapped.keys) - set(step.parents.phenotypes.keys))
    assert new > 500


@pytest.mark.parametrize("mapper", [ge.WHGE, ge.CFGGP])
def test_drafts_are_new_and_keep_their_lineage_and_none_is_a_copy(mapper):
    toolbox = ge.register(base.Toolbox(), mapper(PAGIE.grammar), PAGIE)
    toolbox.register("vary", toolbox.vary, cxpb=0.3, mutpb=0.3, redraws=50)
    first, *later = generations(toolbox, 10)
    keys = [*set(first.children.phenotypes.keys)]
    for step in later:
        keys += [*step.children.phenotypes.keys]
        assert set(step.lineage.operators) == {"mate", "mutate"}
        assert ((step.lineage.parents[:, 1] >= 0) == (step.lineage.operators == "mate")).all()
        assert np.bincount(step.lineage.applications).max() <= 2
    assert len(set(keys)) == len(keys)

    # The first parents are unrelated, so a child is most like its own.
    step = later[0]
    likeness = np.array(
        [[shared_ends(c, p) for p in step.parents.phenotypes] for c in step.children.phenotypes]
    )
    assert (
        np.mean(likeness[np.arange(30), step.lineage.parents[:, 0]] == likeness.max(axis=1)) > 0.6
    )


def shared_ends(one, other):
    ends = (map(eq, one.nodes[::way], other.nodes[::way]) for way in (1, -1))
    return sum(len(list(takewhile(bool, end))) for end in ends)


def test_a_users_own_batch_or_express_is_not_passed_over():
    calls = []

    @dataclass(frozen=True)
    class Counted(ge.SliceMutation):
        def batch(self, parents, rows, seed):
            calls.append(len(rows))
            return super().batch(parents, rows, seed)

    mapper = ge.WHGE(PAGIE.grammar)
    toolbox = ge.register(base.Toolbox(), mapper, PAGIE)
    toolbox.register("mutate", Counted(mapper, exact=True))
    made = sum(np.sum(step.lineage.operators == "mutate") for step in generations(toolbox)[1:])
    assert sum(calls) >= made > 0

    toolbox = ge.register(base.Toolbox(), mapper, len)
    toolbox.decorate("express", lambda express: lambda each: str(express(each)).upper())
    texts = list(generations(toolbox)[-1].children.phenotypes)
    assert texts == [text.upper() for text in texts]


@pytest.mark.parametrize("mapper", [ge.WHGE, ge.CFGGP, ge.GE])
def test_with_no_operator_the_children_are_copies(mapper):
    toolbox = ge.register(base.Toolbox(), mapper(PAGIE.grammar), PAGIE)
    toolbox.register("vary", toolbox.vary, cxpb=0, mutpb=0, spares=True)
    step = generations(toolbox, 1)[1]
    parents = step.parents.phenotypes.take(step.lineage.parents[:, 0])
    assert list(step.children.phenotypes) == list(parents)


def test_a_run_remembers_keys_as_a_set_would():
    run, rng = Run(ge.register(base.Toolbox(), ge.GE(PAGIE.grammar), len)), np.random.default_rng(0)
    run.memory["seen"], seen = np.empty(0, np.uint64), set()
    pool = np.append(rng.integers(0, 2**64, 90_000, np.uint64), np.array([0, 2**64 - 1], np.uint64))
    for size in (0, 1, 2, 50, 150_000, 1000, 20_000):
        keys = rng.choice(pool, size)
        expected = [key not in seen and not seen.add(key) for key in keys.tolist()]
        assert unseen(run, keys).tolist() == expected
        remember(run, keys[np.array(expected, bool)])
    assert len(run.memory["seen earlier"]) > 2**16
