"""Islands are one run, and the same run wherever and however they are made."""

import os
import random
import shutil
import signal
from itertools import pairwise

import numpy as np
import pytest
from deap import base, tools

import deap_ge as ge
import stacking
from tests.conftest import ROOT
from tests.study.processes import start_python, wait_until

PROBLEM = ge.benchmark("nguyen7")
RUN = {"population": 30, "generations": 12, "seed": 1, "islands": 3, "interval": 5}


def make(fitness=PROBLEM, **options):
    return ge.register(base.Toolbox(), ge.WHGE(PROBLEM.grammar, 256), fitness, **options)


def outcome(result):
    records = [{**record, "cases": None} for record in result.logbook]
    best = list(result.best), result.best.fitness.values
    return list(map(list, result.population)), best, repr(records), result.stopped


def jittery(phenotype):
    return abs(len(phenotype) - 20) + random.random()


def with_a_stock_operator():
    toolbox = make(jittery)
    toolbox.register("mutate", tools.mutFlipBit, indpb=0.02)
    return toolbox


TOOLBOXES = {
    "compiled": make,
    "plain": with_a_stock_operator,
    "noisy": lambda: make(jittery, noisy=True),
    "sampled": lambda: make(ge.Cases(PROBLEM, sample=0.3)),
    "two objectives": lambda: make(ge.WithSize(PROBLEM)),
    "tree GP": lambda: ge.register(base.Toolbox(), stacking.TreeGP(2), len),
}


@pytest.mark.parametrize("toolbox", TOOLBOXES.values(), ids=TOOLBOXES)
def test_it_is_the_same_on_threads_workers_and_resumed(toolbox, tmp_path):
    expected = outcome(ge.evolve(toolbox(), **RUN))
    assert outcome(ge.evolve(toolbox(), **RUN, threads=2)) == expected
    ge.evolve(toolbox(), **RUN | {"generations": 7}, checkpoint=tmp_path / "run.npz")
    resumed = ge.evolve(toolbox(), **RUN, checkpoint=tmp_path / "run.npz", workers=2)
    assert outcome(resumed) == expected


@pytest.mark.parametrize(
    "limit", [{"evaluations": 700}, {"patience": 3}, {"target": 5}, {"restart": 1}]
)
def test_it_is_the_same_in_long_stints_and_step_by_step(limit):
    settings = RUN | {"generations": 40} | limit
    result, search = ge.evolve(make(), **settings), ge.Search(make(), **settings)
    while not search.stopped:
        search.step()
    assert outcome(search.result) == outcome(result)
    assert result.stopped in (*limit, "generations" if "restart" in limit else None)
    assert result.evaluations == limit.get("evaluations", 90 * (result.generations + 1))


def test_a_callback_sees_all_the_islands_as_one():
    def check(seen):
        assert len(seen.children) == len(seen.population) == seen.record["nevals"] == 90
        fitness = seen.population.fitness
        assert seen.record["median"] == pytest.approx(np.median(fitness[np.isfinite(fitness)]))
        assert seen.record["best"] == seen.population.fitness.min()
        if seen.number:
            np.testing.assert_array_equal(seen.lineage.parents[:, 0] // 30, np.arange(90) // 30)
        return seen.number == 6

    fame = tools.HallOfFame(1)
    result = ge.evolve(make(), **RUN, callback=check, halloffame=fame)
    assert (result.generations, fame[0].fitness) == (6, result.best.fitness)


@pytest.mark.parametrize(
    ("topology", "sources"),
    [
        ("ring", [[2], [0], [1]]),
        ("complete", [[1, 2], [0, 2], [0, 1]]),
        ({0: [1, 2]}, [[], [0], [0]]),
        ("random", None),
    ],
)
def test_the_best_replace_their_neighbours_worst_at_each_interval(topology, sources):
    seen = []
    toolbox = make(jittery)
    ge.evolve(toolbox, **RUN, topology=topology, migrants=2, callback=seen.append, restart=0)
    for earlier, later in pairwise(seen):
        before = np.sort(earlier.population.fitness.reshape(3, 30))
        after = np.sort(later.parents.fitness.reshape(3, 30))
        if earlier.number not in (5, 10):
            np.testing.assert_array_equal(after, before)
            continue
        assert not np.array_equal(after, before)
        for own, senders in enumerate(sources or ()):
            arrivals = [value for each in senders for value in np.unique(before[each])[:2]]
            assert after[own].tolist() == sorted([*before[own, : 30 - len(arrivals)], *arrivals])


def test_given_individuals_are_dealt_out():
    last = ge.evolve(make(), **RUN).population
    assert ge.evolve(make(), last, generations=0, islands=3).population == last


def test_a_cluster_that_loses_a_worker_gives_the_same(cluster):
    address, workers = cluster
    found = ge.evolve(
        make(),
        **RUN,
        scheduler=address,
        callback=lambda seen: seen.number == 4 and workers[0].kill(),
    )
    assert outcome(found) == outcome(ge.evolve(make(), **RUN))


def test_a_crash_on_an_island_costs_one_phenotype():
    def fitness(phenotype):
        return os._exit(1) if len(phenotype) == 3 else len(phenotype)

    settings = RUN | {"generations": 0, "islands": 2, "population": 12}
    result = ge.evolve(make(fitness, on_error="invalid"), **settings, workers=2)
    assert {each["cause"] for each in result.failures} == {"Exit"}
    assert result.best.fitness.values == (1,)


def test_a_killed_run_ends_as_if_left_alone(tmp_path):
    file = tmp_path / "run.npz"
    script = (
        "from tests.evolution.test_islands import *\n"
        f"ge.evolve(make(), **RUN | {{'generations': 10**6}}, workers=2, checkpoint={str(file)!r})"
    )
    with start_python("-c", script) as run:
        first = wait_until(lambda: file.exists() and file.read_bytes())
        wait_until(lambda: file.read_bytes() != first)
        run.send_signal(signal.SIGKILL)
    settings = RUN | {
        "generations": ge.Search(make(), **RUN, checkpoint=file).result.generations + 9
    }
    resumed = ge.evolve(make(), **settings, checkpoint=file)
    assert outcome(resumed) == outcome(ge.evolve(make(), **settings))


def test_format_3_still_opens(tmp_path):
    path = shutil.copy(ROOT / "tests/samples/checkpoint-3.npz", tmp_path)
    toolbox, settings = make(jittery, noisy=True, identity="jittery"), RUN | {"generations": 6}
    then = make(jittery, noisy=True, identity="jittery")  # with the defaults that it was begun with
    then.register("population", ge.operators.RandomPopulation(then))
    then.register("vary", then.vary, spares=False)
    for name in ("mate", "mutate"):
        then.register(name, getattr(then, name), exact=False)
    for each in (settings, RUN):
        resumed = ge.evolve(toolbox, **each, checkpoint=path)
        assert outcome(resumed) == outcome(ge.evolve(then, **each))
    with pytest.raises(ge.InputError, match="islands was 3, not 1"):
        ge.evolve(toolbox, 30, checkpoint=path)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"islands": 0}, "islands"),
        ({"islands": 10**9}, "islands"),
        ({"islands": 1}, "interval is for"),
        ({"interval": 0}, "interval"),
        ({"migrants": 30}, "migrants"),
        ({"topology": "rung"}, "did you mean ring"),
        ({"topology": {0: [3]}}, "topology"),
        ({"topology": {0: 1}}, "topology"),
        ({"evaluations": 2}, "evaluations"),
        ({"threads": 2, "workers": 2}, "not on both"),
        ({"population": make().population(n=31)}, "dealt"),
    ],
)
def test_what_cannot_work_is_refused(settings, message):
    with pytest.raises(ge.InputError, match=message):
        ge.evolve(make(), **RUN | settings)
