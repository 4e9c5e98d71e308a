"""Kinds of stored work that came after release 7ed6cd6 open whole, and can be worked with."""

import json
import pickle
import shutil

import numpy as np
import pytest

import deap_ge as ge
import stacking
from deap_ge.progress import show_nothing
from tests.release import later_recipes
from tests.release.later_recipes import SAMPLES
from tests.release.recipes import RESUMED_TO, STOPPED_AT, outcome

pytestmark = pytest.mark.filterwarnings("ignore:WHGE's mapping cannot honour weights")

EXPECTED = json.loads((SAMPLES / "expected.json").read_text())


def unpickled(name):
    return pickle.loads((SAMPLES / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", later_recipes.RUNS)
def test_a_checkpoint_holds_its_run_and_goes_on(name, tmp_path):
    path = shutil.copy(SAMPLES / f"checkpoint-{name}.npz", tmp_path)
    result, texts = later_recipes.checkpointed_run(name, STOPPED_AT, path)
    assert (outcome(result), texts) == (EXPECTED[f"run {name}"], EXPECTED[f"population {name}"])
    longer, _ = later_recipes.checkpointed_run(name, RESUMED_TO, path)
    assert longer.generations == RESUMED_TO
    assert outcome(longer)["sizes"][: STOPPED_AT + 1] == outcome(result)["sizes"]


@pytest.mark.parametrize("name", later_recipes.RUNS)
def test_pickled_genotypes_mean_the_same_to_their_mapper_and_to_a_new_one(name):
    mapper, population = unpickled(f"population-{name}")
    for each in (mapper, later_recipes.RUNS[name]()[0]):
        assert [str(each.map(one)) for one in population] == EXPECTED[f"population {name}"]


@pytest.mark.parametrize("name", later_recipes.ESTIMATORS)
def test_a_pickled_estimator_predicts_the_same(name):
    found = later_recipes.answers(unpickled(f"estimator-{name}"))
    np.testing.assert_allclose(found, EXPECTED[f"estimator {name}"], atol=1e-9)


@pytest.mark.parametrize("name", ["regressor", "classifier"])
def test_a_pickled_estimator_keeps_its_front(name):
    estimator = unpickled(f"estimator-{name}")
    sizes = estimator.front_["size"].tolist()
    assert estimator.size_ in sizes
    assert [estimator.select(row).size_ for row in range(len(sizes))] == sizes


def test_a_saved_matcher_gives_the_same_chances():
    matcher = stacking.Matcher.load(SAMPLES / "matcher-1.json")
    found = later_recipes.answers(matcher)
    np.testing.assert_allclose(found, EXPECTED["estimator matcher"], atol=1e-9)
    assert matcher.match_ == "same"
    assert matcher.threshold_ == pytest.approx(unpickled("estimator-matcher").threshold_)


def test_a_pickled_function_still_runs():
    found = unpickled("synthesized")
    assert found.solved
    assert all(found(*inputs) == output for inputs, output in later_recipes.EXAMPLES)


def test_a_problem_pickled_with_code_for_the_first_machine_judges_the_same():
    """It was made with 89d891c, as `Synthesis(examples, without=...)` with `filter` and `upper`."""
    problem = unpickled("synthesis")
    mapper, text = ge.CFGGP(problem.grammar), "''.join(c for c in input1 if (c < 'c')).upper()"
    assert problem(mapper.map(ge.genotype_for(mapper, text))) == (0,)
    assert problem(mapper.map(ge.genotype_for(mapper, "input1"))) > (3,)


def test_a_finished_study_and_its_properties_make_no_new_run(tmp_path):
    stores = [shutil.copy(SAMPLES / f"{name}.sqlite", tmp_path) for name in ("study", "properties")]
    results, properties = later_recipes.study_with_properties(*stores)
    assert (results.made, len(results.runs)) == (0, 8)
    assert (properties.made, len(properties.runs)) == (0, 4)


def test_the_hidden_progress_bar_of_a_pickled_search_is_still_found():
    assert pickle.loads(b"cdeap_ge.evolution.search\n_show_nothing\n.") is show_nothing
