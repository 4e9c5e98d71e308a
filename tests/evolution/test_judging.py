"""A phenotype is judged once, on one path, whatever kind of fitness judges it."""

import random
import signal
import sys
from collections import Counter

import numpy as np
import pytest
from deap import algorithms, base

import deap_ge as ge
from deap_ge.contracts import Judgement, Selection

GRAMMAR = ge.Grammar.from_text("<e> ::= <e>+<e> | <d>\n<d> ::= 1 | 2 | 7")
SETTINGS = {"population": 30, "generations": 6, "seed": 1}


class Counting(ge.Problem):
    n_cases = 2

    def __init__(self, fails_on=None):
        self.runs, self.fails_on = Counter(), fails_on

    def errors(self, phenotype):
        self.runs[phenotype.text] += 1
        if self.fails_on and self.fails_on in phenotype.text:
            raise ArithmeticError("unlucky")
        total = sum(map(int, phenotype.text.split("+")))
        return [abs(total - 30), abs(len(phenotype) - 9)]


class OnlyCases(Counting):
    def case_errors(self, phenotypes):
        return np.array(list(map(self.errors, phenotypes)), float)


class SumOfCases(OnlyCases):
    def evaluate(self, phenotypes):
        return self.case_errors(phenotypes).sum(axis=1, keepdims=True)


class Whole(Counting):
    def judge(self, phenotypes, cases=False):
        errors = np.array(list(map(self.errors, phenotypes)), float)
        return Judgement(errors.sum(axis=1), errors, {"size": phenotypes.sizes * 1.0})


KINDS = [OnlyCases, SumOfCases, Whole]


def make(problem, lexicase=True, **settings):
    toolbox = ge.register(base.Toolbox(), ge.WHGE(GRAMMAR, 64), problem, preset="paper", **settings)
    if lexicase:
        toolbox.register("select", ge.Lexicase(toolbox))
    return toolbox


def outcome(toolbox, **settings):
    result = ge.evolve(toolbox, **SETTINGS | settings)
    return [(bytes(i), i.fitness.values) for i in result.population]


def in_deap(toolbox):
    random.seed(1)
    algorithms.eaSimple(toolbox.population(n=30), toolbox, 0.8, 0.2, 5, verbose=False)


@pytest.mark.parametrize("run", [outcome, in_deap])
@pytest.mark.parametrize("kind", KINDS)
def test_under_lexicase_each_distinct_phenotype_runs_once(kind, run):
    run(make(problem := kind()))
    assert len(problem.runs) > 10
    assert set(problem.runs.values()) == {1}


@pytest.mark.parametrize("kind", KINDS)
def test_without_a_cache_each_evaluation_runs_once_and_the_result_is_the_same(kind):
    assert outcome(make(problem := kind(), cache=0)) == outcome(make(SumOfCases()))
    assert problem.runs.total() == 30 * 7


def test_a_selection_that_reads_cases_unannounced_costs_only_the_first_population():
    class Own(Selection):
        def batch(self, population, k, seed):
            return np.resize(population.case_errors[:, 0].argsort()[:5], k)

    toolbox = make(problem := SumOfCases(), cache=0)
    toolbox.register("select", Own())
    outcome(toolbox)
    assert problem.runs.total() == 30 * 8


@pytest.mark.parametrize("make_problem", [*KINDS, lambda: ge.TargetText("7+7", GRAMMAR)])
def test_toolbox_map_and_threads_share_the_work(make_problem):
    sent, has_cases = [], make_problem in KINDS
    toolbox = make(make_problem(), has_cases)
    toolbox.register("map", lambda function, items: sent.extend(items) or map(function, items))
    alone = outcome(make(make_problem(), has_cases))
    assert outcome(toolbox) == alone == outcome(make(make_problem(), has_cases), threads=2)
    assert len(sent) > 7


@pytest.mark.parametrize("kind", KINDS)
def test_an_exception_costs_only_its_own_phenotype(kind):
    seen, problem = [], kind(fails_on="7+7+")
    result = ge.evolve(make(problem, on_error="invalid"), **SETTINGS, callback=seen.append)
    for children in (generation.children for generation in seen):
        failed = ["7+7+" in phenotype.text for phenotype in children.phenotypes]
        assert np.isinf(children.fitness[:, 0]).tolist() == failed
        assert np.isinf(children.case_errors).all(axis=1).tolist() == failed
    assert result.logbook.select("failed") == [np.isinf(g.children.fitness).sum() for g in seen]
    assert [failure["error"] for failure in result.failures] == ["ArithmeticError: unlucky"] * 3
    assert set(problem.runs.values()) == {1}
    with pytest.raises(ge.FitnessError, match=r"unlucky\) on the phenotype:\n.*7\+7\+"):
        outcome(make(kind(fails_on="7+7+")))


def test_extras_and_errors_by_case_stay_with_individuals_and_in_checkpoints(tmp_path):
    seen, path = [], tmp_path / "run.npz"
    outcome(make(Whole(), cache=0), generations=3, checkpoint=path)
    toolbox = make(problem := Whole(), cache=0)
    result = ge.evolve(toolbox, **SETTINGS, checkpoint=path, callback=seen.append)
    assert problem.runs.total() == 30 * 3
    for population in (each for g in seen for each in (g.parents, g.population, g.best)):
        assert population.extras["size"].tolist() == population.phenotypes.sizes.tolist()
        assert population.case_errors.sum(axis=1).tolist() == population.fitness[:, 0].tolist()
    assert result.extras == {"size": len(result.phenotype)}


def test_a_problem_that_reads_trees_has_two_of_one_text_judged_apart():
    class Height(ge.Problem):
        def evaluate(self, phenotypes):
            return np.array([[-phenotype.tree.height] for phenotype in phenotypes], float)

    grammar = ge.Grammar.from_text("<a> ::= x | <b>\n<b> ::= x")
    result = ge.evolve(
        ge.register(base.Toolbox(), ge.GE(grammar, 16), Height()), 20, generations=0, seed=1
    )
    assert {individual.fitness.values for individual in result.population} == {(-1.0,), (-2.0,)}


def test_a_subclass_of_a_built_in_problem_is_not_bypassed():
    class Doubled(ge.Parity):
        def evaluate(self, phenotypes):
            return 2 * super().evaluate(phenotypes)

    toolbox = ge.register(base.Toolbox(), ge.WHGE(ge.Parity(3).grammar), Doubled(3))
    result = ge.evolve(toolbox, 10, generations=2, seed=1)
    assert result.best.fitness.values == (2 * ge.Parity(3)(result.phenotype)[0],)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    "members",
    [
        {"case_errors": lambda self, batch: np.zeros(len(batch))},
        {"case_errors": lambda self, batch: np.zeros((1, 2))},
        {"case_errors": lambda self, batch: np.zeros((len(batch), 0))},
        {"evaluate": lambda self, batch: np.zeros((1, 1))},
        {"evaluate": lambda self, batch: np.zeros((len(batch), 2))},
        {"evaluate": lambda self, batch: 3.0},
        {"judge": lambda self, batch, cases: np.zeros((len(batch), 1))},
    ],
)
def test_an_answer_of_the_wrong_shape_is_refused(members, compiled):
    usual = {
        "evaluate": lambda self, batch: np.zeros((len(batch), 1)),
        "case_errors": lambda self, batch: np.zeros((len(batch), 2)),
    }
    problem = type("Odd", (ge.Problem,), usual | members | {"compiled": compiled})()
    with pytest.raises(ge.InputError, match=r"shape|a Judgement"):
        outcome(make(problem))


@pytest.mark.parametrize("run", [outcome, in_deap])
def test_a_run_in_which_most_evaluations_raise_warns_and_shows_the_first(run):
    with pytest.warns(UserWarning, match="AttributeError.*txet") as warned:
        run(make(lambda phenotype: phenotype.txet, False, on_error="invalid", cache=0))
    assert len(warned) == 1


def test_it_warns_at_the_end_if_some_succeeded_and_not_at_all_if_most_did(recwarn):
    def failing(share):
        return lambda phenotype: 1 / (random.random() > share)

    outcome(make(failing(0.2), False, on_error="invalid", cache=0))
    assert not recwarn.list
    with pytest.warns(UserWarning, match="of 210 evaluations failed.*ZeroDivisionError"):
        outcome(make(failing(0.8), False, on_error="invalid", cache=0))


def test_a_fitness_that_exits_is_an_error():
    with pytest.raises(ge.FitnessError, match="SystemExit"):
        outcome(make(lambda phenotype: sys.exit(0), False))


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("judged", [0, 4])
def test_ctrl_c_in_the_first_generation_keeps_what_was_judged(judged):
    sizes = []

    def fitness(phenotype):
        if len(sizes) == judged:
            signal.raise_signal(signal.SIGINT)
        sizes.append(len(phenotype))
        return sizes[-1]

    with pytest.raises(ge.Interrupted) as caught:
        outcome(make(fitness, False, cache=0))
    result = caught.value.result
    found = [] if result is None else [i.fitness.values[0] for i in result.population]
    assert (found, result is None) == (sizes, judged == 0)
