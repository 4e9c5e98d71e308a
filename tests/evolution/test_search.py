"""By `step`, by `ask` and `tell`, and through checkpoints, `Search` gives what `evolve` does."""

import pickle
import shutil

import numpy as np
import pytest
from deap import base, tools

import deap_ge as ge
from deap_ge.contracts import Run
from tests.conftest import ROOT
from tests.contracts.cases import CASES
from tests.random_grammars import FIGURE_1

SETTINGS = {"population": 20, "generations": 7, "restart": 2, "seed": 5}


def outcome(result):
    individuals = [(list(i), i.fitness.values) for i in [result.best, *result.population]]
    return individuals, repr(list(result.logbook)), result.evaluations, result.stopped


def distance(phenotype):
    return abs(len(phenotype) - 13)


def make(fitness=distance, **settings):
    return ge.register(base.Toolbox(), ge.GE(FIGURE_1, 128), fitness, **settings)


@pytest.mark.parametrize("name", CASES)
def test_steps_and_ask_and_tell_give_what_evolve_does(name):
    representation, problem, preset = CASES[name]()
    toolbox = ge.register(base.Toolbox(), representation, problem, preset=preset)
    stepped, told = ge.Search(toolbox, **SETTINGS), ge.Search(toolbox, **SETTINGS)
    while not stepped.stopped:
        assert stepped.step().number == told.tell(list(map(problem, told.ask()))).number
    assert (
        outcome(stepped.result) == outcome(told.result) == outcome(ge.evolve(toolbox, **SETTINGS))
    )


@pytest.mark.parametrize("between", ["checkpoint", "save", "pickle"])
def test_it_resumes_between_every_ask_and_tell(between, tmp_path):
    path, fames = tmp_path / "run.npz", [tools.HallOfFame(3) for _ in range(2)]
    first = {"checkpoint": path} if between == "checkpoint" else {}
    search = ge.Search(make(None), **SETTINGS, **first, halloffame=fames[0])
    while not search.stopped:
        asked = search.ask()
        if between == "save":
            search.save(path)
        if between == "pickle":
            search = pickle.loads(pickle.dumps(search))
        else:
            again = SETTINGS | {"seed": None, "checkpoint": path, "halloffame": fames[0]}
            search = ge.Search(make(None), **again)
        search.tell(list(map(distance, asked)))
    assert outcome(search.result) == outcome(ge.evolve(make(), **SETTINGS, halloffame=fames[1]))
    assert between == "pickle" or list(fames[0]) == list(fames[1])


def test_what_was_asked_is_kept_even_if_it_could_not_be_made_again(tmp_path):
    toolbox = make(None)
    toolbox.register("individual", lambda: np.random.default_rng().integers(0, 2, 128))
    asked = ge.Search(toolbox, 30, checkpoint=tmp_path / "run.npz").ask()
    assert ge.Search(toolbox, 30, checkpoint=tmp_path / "run.npz").ask() == asked


def test_format_2_still_opens(tmp_path):
    path = shutil.copy(ROOT / "tests/samples/checkpoint-2.npz", tmp_path)
    search = ge.Search(make(identity="distance"), **SETTINGS, checkpoint=path)
    assert search.result.generations == 3
    search.tell(list(map(distance, search.ask())))
    assert outcome(search.run()) == outcome(ge.evolve(make(), **SETTINGS))


def test_only_valid_phenotypes_are_asked_for_and_none_is_the_worst():
    search = ge.Search(make(None), 50, seed=1)
    asked = search.ask()
    assert asked == search.ask()
    assert 0 < len(asked) < 50
    assert None not in asked
    seen = search.tell([None, *range(1, len(asked))])
    assert np.isinf(seen.children.fitness).sum() == 50 - len(asked) + 1
    assert (search.result.phenotype, search.result.stopped) == (asked[1], None)


def test_told_errors_by_case_drive_lexicase():
    problem = ge.Parity(3)
    toolboxes = [ge.register(base.Toolbox(), ge.WHGE(problem.grammar), p) for p in (None, problem)]
    for toolbox in toolboxes:
        toolbox.register("select", ge.Lexicase(toolbox))
    search = ge.Search(toolboxes[0], **SETTINGS)
    while not search.stopped:
        errors = np.vstack([problem.case_errors(each.as_batch()) for each in search.ask()])
        search.tell(errors.sum(axis=1), errors)
    assert outcome(search.result) == outcome(ge.evolve(toolboxes[1], **SETTINGS))


def test_a_wrong_answer_is_refused_and_can_be_told_again():
    search = ge.Search(make(None), **SETTINGS)
    for call, cause in (
        (lambda: search.tell([]), "call `ask` first"),
        (lambda: search.result, "no gen"),
    ):
        with pytest.raises(ge.InputError, match=cause):
            call()
    count = len(search.ask())
    for values in ([1] * (count + 1), 3.0, ["1"] * count, [(1, 2)] * count):
        with pytest.raises(ge.InputError, match=r"tell as many|value 0 is"):
            search.tell(values)
    with pytest.raises(ge.InputError, match="errors by case"):
        search.tell([1] * count, np.zeros(count))
    assert search.tell([1] * count).number == 0


def test_a_step_that_raised_can_be_taken_again():
    mishaps = [3]

    def flaky(generation):
        if generation.number in mishaps:
            raise OSError(mishaps.pop())

    search = ge.Search(make(), **SETTINGS, callback=flaky)
    with pytest.raises(OSError, match="3"):
        search.run()
    assert outcome(search.run()) == outcome(ge.evolve(make(), **SETTINGS))


def test_it_keeps_to_the_limits_that_it_was_given_and_goes_past_the_presets():
    limited, free = ge.Search(make(), 4, generations=0), ge.Search(make(preset="paper"), 4)
    limited.step()
    for go_on in (limited.step, limited.ask):
        with pytest.raises(ge.InputError, match="stopped by its `generations`"):
            go_on()
    assert [free.step().number for _ in range(52)][-1] == 51
    assert free.stopped == "generations"


def test_any_step_can_read_the_run_and_its_memory_is_resumed(tmp_path):
    def counting(individuals, k):
        run = Run.current()
        run.memory["generations"] = np.append(run.memory.get("generations", []), run.generation)
        seen[:] = run.memory["generations"]
        return tools.selBest(individuals, k)

    toolbox, seen = make(preset="paper"), []
    toolbox.register("survive", counting)
    for generations in (2, 4):
        ge.evolve(toolbox, 6, generations=generations, seed=1, checkpoint=tmp_path / "run.npz")
    assert (seen, Run.current()) == ([1, 2, 3, 4], None)


def test_a_stepped_search_shows_progress_if_asked(capsys):
    search = ge.Search(make(), 5, generations=2, progress=True)
    while not search.stopped:
        search.step()
    assert "generation 2" in capsys.readouterr().err
