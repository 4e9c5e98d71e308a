"""What users stored with release 7ed6cd6 opens whole, and can be worked with."""

import json
import pickle
import shutil
import sys

import numpy as np
import pytest
from deap import base
from sklearn.base import clone

import deap_ge as ge
from deap_ge.study import run_grid
from tests.release import recipes
from tests.release.recipes import SAMPLES

EXPECTED = json.loads((SAMPLES / "expected.json").read_text())


def unpickled(name):
    return pickle.loads((SAMPLES / f"{name}.pickle").read_bytes())


def assert_same(found, expected):
    if isinstance(expected[0], float):
        np.testing.assert_allclose(found, expected, rtol=1e-12)
    else:
        assert list(found) == expected


@pytest.mark.parametrize("name", recipes.CHECKPOINTS)
def test_a_checkpoint_resumes_to_what_the_release_gave(name, tmp_path):
    path = shutil.copy(SAMPLES / f"checkpoint-{name}.npz", tmp_path)
    seen = []
    ge.evolve(recipes.toolbox_of(name), 16, generations=0, checkpoint=path, callback=seen.append)
    assert seen == []  # it was resumed, and not begun again
    shutil.copy(SAMPLES / f"checkpoint-{name}.npz", tmp_path)
    assert (
        recipes.checkpointed_run(name, recipes.RESUMED_TO, path) == EXPECTED[f"checkpoint {name}"]
    )


@pytest.mark.parametrize(("name", "problem"), recipes.PAPER_RUNS)
def test_the_paper_preset_gives_what_it_gave(name, problem):
    assert recipes.paper_run(name, problem) == EXPECTED[f"paper {name} {problem}"]


@pytest.mark.parametrize("name", recipes.STUDIES)
def test_a_finished_study_makes_no_new_run(name, tmp_path):
    if name == "own-code" and sys.version_info[:2] != (3, 11):
        pytest.skip("the sample's digests are of Python 3.11's bytecode")
    store = shutil.copy(SAMPLES / f"study-{name}.sqlite", tmp_path)
    results = run_grid(recipes.STUDIES[name](), store, workers=1)
    assert (results.made, len(results.runs)) == (0, EXPECTED[f"study {name}"])


@pytest.mark.parametrize("name", recipes.ESTIMATORS)
def test_a_pickled_estimator_predicts_the_same_and_fits_again(name):
    estimator = unpickled(f"estimator-{name}")
    X = recipes.inputs_of(estimator)
    assert_same(estimator.predict(X), EXPECTED[f"estimator {name}"])
    assert repr(estimator) == repr(clone(estimator))
    answers = estimator.predict(X)
    assert estimator.fit(X, answers).predict(X).shape == answers.shape


@pytest.mark.parametrize("name", ["tree", "linear", "cartesian", "grammar"])
def test_a_pickled_stacker_keeps_its_run(name):
    stacker = unpickled(f"estimator-{name}")
    assert stacker.history_["generation"].tolist() == list(range(stacker.n_generations_ + 1))
    assert stacker.model_ in stacker.front_["model"].tolist()
    assert stacker.model_at(stacker.n_generations_) == stacker.model_
    assert stacker.representation_.express(stacker.representation_.pack([stacker.individual_]))[0]


@pytest.mark.parametrize("name", [name for name in recipes.ESTIMATORS if name != "pipeline"])
def test_a_saved_model_predicts_the_same(name):
    model = ge.Model.load(SAMPLES / f"model-{name}.json")
    assert_same(model.predict(recipes.X), EXPECTED[f"estimator {name}"])


@pytest.mark.parametrize("name", recipes.REPRESENTATIONS)
def test_a_pickled_representation_and_population_evolve_on(name):
    representation, population, best = unpickled(f"population-{name}")
    fresh = recipes.toolbox_of(name)
    assert representation == fresh.setup.representation
    toolbox = ge.register(base.Toolbox(), representation, fresh.setup.problem)
    assert [str(toolbox.express(each)) for each in population] == EXPECTED[f"population {name}"]
    assert all(toolbox.evaluate(each) == each.fitness.values for each in population)
    assert toolbox.setup.problem(best) == max(each.fitness for each in population).values
    runs = [ge.evolve(each, population, generations=2, seed=1) for each in (toolbox, fresh)]
    assert recipes.outcome(runs[0]) == recipes.outcome(runs[1])


def test_a_pickled_toolbox_runs_and_a_pickled_result_reads():
    toolbox, result = unpickled("toolbox-and-result")
    again = ge.evolve(toolbox, 6, generations=2, seed=1)
    assert recipes.outcome(again) == recipes.outcome(result)
    assert (again.population, again.front) == (result.population, result.front)
