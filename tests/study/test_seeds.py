"""Each seed of a study is a run of its own, wherever it is made."""

import sys
from dataclasses import dataclass, field

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import deap_ge as ge
from deap_ge.study import import_named
from tests.random_grammars import FIGURE_1
from tests.study.processes import untimed

SHORT = {"population": 6, "generations": 1}
NOISY = """
from random import gauss, random
from numpy.random import normal

def python(phenotype):
    return gauss(0, 1) + random()

def numpy(phenotype):
    return normal()
"""


def study_of(fitness, method="whge"):
    return ge.Study({"p": {"grammar": FIGURE_1, "fitness": fitness}}, {"m": method}, SHORT, seeds=4)


@pytest.mark.parametrize("name", ["python", "numpy"])
def test_imported_draws_follow_each_runs_seed_and_the_study_resumes(name, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / f"noisy_{name}.py").write_text(NOISY)
    fitness = import_named(f"noisy_{name}:{name}", tmp_path)
    shared = study_of(fitness).run(tmp_path / "s.sqlite", workers=2)
    assert shared.runs["fitness"].nunique() == 4
    assert_frame_equal(untimed(shared), untimed(study_of(fitness).run(workers=1)))
    fitness(None)
    assert study_of(fitness).run(tmp_path / "s.sqlite", workers=2).made == 0


def test_a_generator_that_no_run_seeds_gets_a_warning():
    own = np.random.default_rng(0)
    with pytest.warns(UserWarning, match="generator of its own.*own.*share their noise"):
        study_of(lambda phenotype: own.normal())


@dataclass(frozen=True)
class Learning(ge.WHGE):
    batches: list = field(default_factory=list)

    def random(self, count, seed):
        self.batches.append(count)
        return super().random(count, seed + len(self.batches))


class Drifting:
    calls = 0

    def __call__(self, phenotype):
        self.calls += 1
        return len(phenotype) + self.calls


def test_what_a_mapper_or_a_fitness_learns_stays_with_its_seed():
    mapper, fitness = Learning(FIGURE_1), Drifting()
    alone, shared = (untimed(study_of(fitness, mapper).run(workers=n)) for n in (1, 2))
    assert_frame_equal(alone, shared)
    assert (mapper.batches, fitness.calls) == ([], 0)


def test_a_memo_that_the_runs_filled_does_not_make_it_another_study(tmp_path):
    memo = {}
    study = study_of(lambda phenotype: memo.setdefault(phenotype.text, len(phenotype)))
    assert [study.run(tmp_path / "s.sqlite", workers=1).made for _ in range(2)] == [4, 0]
    assert memo
