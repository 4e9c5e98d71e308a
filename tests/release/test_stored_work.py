"""What users stored with release 7ed6cd6 opens whole, and can be worked with."""

import json
import pickle
import shutil
import sys
from dataclasses import replace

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


def on_bits(toolbox):
    """WHGE's default steps in the release."""
    mapper = toolbox.setup.representation
    toolbox.register("population", ge.operators.RandomPopulation(toolbox))
    toolbox.register("mate", ge.SliceCrossover(mapper))
    toolbox.register("mutate", ge.SliceMutation(mapper))
    toolbox.register("vary", toolbox.vary, spares=False)
    return toolbox


@pytest.mark.parametrize("islands", [1, 2])
def test_a_checkpoint_keeps_the_defaults_that_it_began_with(islands, tmp_path):
    def run(toolbox, generations, checkpoint=None):
        settings = {"islands": islands, "restart": 2, "checkpoint": checkpoint}
        return recipes.outcome(ge.evolve(toolbox, 8, generations=generations, seed=1, **settings))

    path = tmp_path / "run.npz"
    run(on_bits(recipes.toolbox_of("whge")), 2, path)
    arrays = dict(np.load(path))
    header = json.loads(arrays["header"].tobytes())
    del header["edition"]
    np.savez(path, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    run(recipes.toolbox_of("whge"), 5, path)
    resumed = run(recipes.toolbox_of("whge"), 15, path)
    assert resumed == run(on_bits(recipes.toolbox_of("whge")), 15)
    assert resumed != run(recipes.toolbox_of("whge"), 15)


def test_a_study_keeps_the_defaults_that_it_began_with(tmp_path):
    def texts(method="whge", store=None, problems=("text",)):
        study = ge.Study(problems, {"whge": method}, {"population": 8, "generations": 1}, 4)
        results = study.run(store, workers=1)
        return results.made, results.runs.text.tolist()

    store = shutil.copy(SAMPLES / "study-built-in.sqlite", tmp_path)
    _, earlier = texts({"mapper": "whge", "configure": on_bits})
    assert texts(store=store) == (3, earlier)
    assert texts()[1] != earlier
    with pytest.warns(UserWarning, match="earlier default search"):
        texts(store=store, problems=["text", "parity5"])


def test_a_store_with_later_digests_and_the_first_defaults_is_found(tmp_path):
    [new] = ge.Study(["text"], ["whge"], {"population": 8, "generations": 1}, 2).experiments
    old = replace(new, function=replace(new.function, edition=1))
    stores = [run_grid([each], tmp_path / "study.sqlite", workers=1) for each in (old, new)]
    assert [results.made for results in stores] == [2, 0]
