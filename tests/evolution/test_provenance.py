"""A checkpoint resumes under the fitness and the representation that made it, and no other."""

import random
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from deap import base

import deap_ge as ge
from tests.conftest import ROOT
from tests.random_grammars import FIGURE_1
from tests.study.processes import run_python

X = np.arange(12.0).reshape(6, 2)


class Len(ge.Problem):
    def __init__(self, wanted):
        self.wanted, self.calls = wanted, 0

    def evaluate(self, phenotypes):
        self.calls += 1
        return np.abs(phenotypes.sizes - self.wanted)[:, None]


class Noisy:
    def __init__(self, seed):
        self.generator = random.Random(seed)

    def __call__(self, phenotype):
        return self.generator.random()


class Shifted(ge.GE):
    def __init__(self, by):
        super().__init__(FIGURE_1, 64)
        object.__setattr__(self, "by", by)

    def express(self, genotypes):
        return super().express(type(genotypes)(np.roll(genotypes.values, self.by, axis=1)))


def cost(wanted, phenotype):
    return abs(len(phenotype) - wanted)


def length(wanted, phenotype):
    return abs(len(phenotype.text) - wanted)


def closure(wanted):
    memo = {}
    return lambda phenotype: memo.setdefault(phenotype.text, cost(wanted, phenotype))


def regression(power):
    def loss(y, predictions):
        return np.mean(np.abs(y - predictions) ** power)

    return ge.Regression(X, X[:, 0], columns=["x", "y"], loss=loss)


def logging_to(file):
    def fitness(phenotype):
        with file.open("a") as log:
            log.write(phenotype.text)
        return len(phenotype)

    return fitness


# Each gives one fitness for 2 and another for 9, under one name.
FITNESSES = {
    "problem": Len,
    "closure": closure,
    "arguments": lambda n: partial(cost, n),
    "function": lambda n: partial(cost if n == 2 else length, 5),
    "default": lambda n: lambda phenotype, wanted=n: cost(wanted, phenotype),
    "method": lambda n: Len(n).__call__,
    "generator": Noisy,
    "wrapped": lambda n: ge.WithSize(Len(n)),
    "loss": regression,
}


def run(path, fitness=len, representation=None, generations=2, **settings):
    """The generations that it made."""
    mapper, seen = representation or ge.GE(FIGURE_1, 64), []
    toolbox = ge.register(base.Toolbox(), mapper, fitness, **settings)
    ge.evolve(toolbox, 10, generations=generations, seed=1, checkpoint=path, callback=seen.append)
    return [generation.number for generation in seen]


@pytest.mark.parametrize("name", FITNESSES)
def test_another_fitness_is_refused_and_the_same_one_resumes(name, tmp_path):
    path, make = tmp_path / "run.npz", FITNESSES[name]
    run(path, used := make(2))
    saved = path.read_bytes()
    with pytest.raises(ge.InputError, match="whose problem"):
        run(path, make(9))
    assert path.read_bytes() == saved
    assert run(path, used, generations=3) == [3]
    assert run(path, make(2), generations=4) == [4]


def test_the_same_fitness_is_recognised_in_a_new_process(tmp_path):
    for name, make in FITNESSES.items():
        run(tmp_path / name, make(2))
    script = f"""
from {__name__} import *
for name, make in FITNESSES.items():
    print(run(Path({str(tmp_path)!r}, name), make(2), generations=3))
"""
    assert run_python("-c", script, cwd=ROOT).stdout == "[3]\n" * len(FITNESSES)


def test_what_the_run_itself_changes_is_no_part_of_the_fitness(tmp_path):
    problem, fitness = Len(2), logging_to(tmp_path / "log.txt")
    for name, each in (("counting", problem), ("logging", fitness)):
        run(tmp_path / name, each)
        run(None, each)
        assert run(tmp_path / name, each, generations=3) == [3]


def test_a_file_that_the_fitness_holds_counts_by_content(tmp_path):
    data = Path(tmp_path, "wanted.txt")

    def fitness(phenotype):
        return cost(int(data.read_text()), phenotype)

    data.write_text("2")
    run(tmp_path / "run.npz", fitness)
    data.write_text("9")
    with pytest.raises(ge.InputError, match="another value of fitness's data"):
        run(tmp_path / "run.npz", fitness)


def test_a_users_representation_is_told_apart(tmp_path):
    run(tmp_path / "run.npz", representation=Shifted(1))
    with pytest.raises(ge.InputError, match=r"representation.*another value of Shifted.by"):
        run(tmp_path / "run.npz", representation=Shifted(2))
    assert run(tmp_path / "run.npz", representation=Shifted(1), generations=3) == [3]


def test_a_replaced_evaluate_is_a_part_of_the_fitness(tmp_path):
    def evolve(wanted, indpb):
        toolbox = ge.register(base.Toolbox(), ge.WHGE(FIGURE_1, 64), preset="paper")
        toolbox.register("evaluate", lambda each: (cost(wanted, toolbox.express(each)),))
        toolbox.register("mutate", toolbox.mutate, indpb=indpb)
        ge.evolve(toolbox, 10, generations=1, seed=1, checkpoint=tmp_path / "run.npz")

    evolve(2, 0.1)
    evolve(2, 0.2)
    with pytest.raises(ge.InputError, match="wanted"):
        evolve(9, 0.1)


def test_a_user_who_knows_better_can_say_so_before_or_afterwards(tmp_path):
    run(tmp_path / "named", closure(2), identity="version 1")
    assert run(tmp_path / "named", Len(2), generations=3, identity="version 1") == [3]
    with pytest.raises(ge.InputError, match="whose problem"):
        run(tmp_path / "named", closure(2), identity="version 2")

    run(tmp_path / "unnamed", Len(2))
    with pytest.raises(ge.InputError, match=r"another value of Len\.wanted") as caught:
        run(tmp_path / "unnamed", Len(2.0))
    offered = re.search(r"identity='(\w+)'", str(caught.value))[1]
    assert run(tmp_path / "unnamed", Len(2.0), generations=3, identity=offered) == [3]
    assert run(tmp_path / "unnamed", Len(2), generations=4) == [4]
