"""Selection and survival, against their definitions and DEAP's own."""

import itertools
import random

import numpy as np
import pytest
from deap import base, tools

import deap_ge as ge
from deap_ge.contracts import Fitness, ListIndividual, ObjectPhenotypes, Population
from deap_ge.operators import front_ranks
from deap_ge.operators.lexicase import _median_deviations
from deap_ge.operators.pareto import crowding_distances


def individuals(values, weights=(-1.0,)):
    made = [ListIndividual([row]) for row in range(len(values))]
    for individual, value in zip(made, values, strict=True):
        individual.fitness = Fitness(weights, np.ravel(value).tolist())
    return made


def rows(chosen):
    return [individual[0] for individual in chosen]


def shares(chosen, size):
    return np.bincount(chosen, minlength=size) / len(chosen)


def population(values, phenotypes=()):
    toolbox = ge.register(base.Toolbox(), ge.GE(ge.paper_grammar("figure1")), len)
    return Population(
        toolbox.setup, None, ObjectPhenotypes(phenotypes), np.array(values, float)[:, None]
    )


@pytest.fixture(autouse=True)
def _seed():
    random.seed(1)


def test_tournament_odds():
    pool = individuals([1, 5, 5, 5, 5, 5, 5, np.nan], weights=(-2.0,))
    plain = shares(rows(ge.Tournament()(pool, 60_000)), 8)
    assert plain == pytest.approx([1 - 343 / 512, *[57 / 512] * 6, 1 / 512], abs=0.006)
    distinct = shares(rows(ge.Tournament(distinct=True)(pool, 60_000)), 8)
    assert distinct == pytest.approx([19 / 27, *[7 / 162] * 6, 1 / 27], abs=0.006)


def test_objectives_rank_in_order_with_their_signs():
    pool = individuals([(1, 9), (2, 3), (2, 1), (0, 0)], weights=(1.0, -1.0))
    assert rows(ge.MuPlusLambda()(pool, 4)) == rows(tools.selBest(pool, 4)) == [2, 1, 0, 3]


def test_parsimony_penalises_size():
    pool = population([1.0, 1.1], ["x" * 30, "x"])
    assert set(ge.Tournament(tournsize=99).batch(pool, 9, 1)) == {0}
    assert set(ge.Tournament(tournsize=99, parsimony=0.01).batch(pool, 9, 1)) == {1}


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (ge.MuPlusLambda(), [1, 3, 4]),
        (ge.MuPlusLambda(ties="children"), [3, 4, 1]),
        (ge.MuPlusLambda(unique="phenotype"), [1, 4, 0]),
        (ge.MuPlusLambda(unique="fitness"), [1, 0, 6]),
        (ge.MuPlusLambda(unique="fitness", holders=2), [1, 3, 0]),
        (ge.Generational(elites=1), [1, 3, 4]),
        (ge.Generational(elites=2), [1, 0, 3]),
        (ge.MuCommaLambda(), [3, 4, 6]),
    ],
)
def test_survival(step, expected):
    pool = population([2, 1, 9, 1, 1, 8, 3], "abcbdef")
    assert step.batch(pool, 3, 0).tolist() == expected


def test_parents_fill_the_places_that_children_cannot():
    assert ge.MuCommaLambda().batch(population([2, 1, 3, 9]), 3, 0).tolist() == [1, 0, 3]


@pytest.mark.parametrize("epsilon", [0.0, 1.0, "auto", "real"])
def test_lexicase_odds_are_those_of_all_orders_of_the_cases(epsilon):
    errors = np.random.default_rng(3).integers(0, 6, (9, 4)).astype(float)
    errors[0], errors[1, :2] = np.inf, 0.5
    finite = errors[1:]
    deviation = np.median(np.abs(finite - np.median(finite, axis=0)), axis=0)
    tolerance = {"auto": deviation, "real": deviation * [1, 1, 0, 0]}.get(epsilon, [epsilon] * 4)
    expected = np.zeros(9)
    for order in itertools.permutations(range(4)):
        left = list(range(9))
        for case in order:
            best = errors[left, case].min()
            left = [row for row in left if errors[row, case] <= best + tolerance[case]]
        expected[left] += 1 / 24 / len(left)
    pool = population(errors.sum(axis=1))
    pool.case_errors = errors
    assert shares(ge.Lexicase(epsilon=epsilon).batch(pool, 50_000, 1), 9) == pytest.approx(
        expected, abs=0.008
    )


@pytest.mark.parametrize("objectives", [2, 3])
def test_fronts_crowding_and_nsga2_are_deaps(objectives):
    rng = np.random.default_rng(objectives)
    for costs in (rng.integers(0, 5, (80, objectives)).astype(float), rng.random((80, objectives))):
        pool = individuals(costs, (-1.0,) * objectives)
        ranks = front_ranks(costs)
        fronts = tools.sortNondominated(pool, 80)
        assert [sorted(rows(f)) for f in fronts] == [
            np.flatnonzero(ranks == r).tolist() for r in range(len(fronts))
        ]
    tools.selNSGA2(pool, 80)
    theirs = [individual.fitness.crowding_dist * objectives for individual in pool]
    assert crowding_distances(costs, ranks) == pytest.approx(theirs)
    k = len(fronts[0]) + len(fronts[1]) - 1
    assert set(rows(ge.NSGA2()(pool, k))) == set(rows(tools.selNSGA2(pool, k)))
    assert set(rows(ge.CrowdedTournament(tournsize=400)(pool, 20))) <= set(rows(fronts[0]))


def test_nsga2_keeps_copies_last_and_survives_infinities():
    pool = individuals([(1, 1), (1, 1), (2, 2), (np.inf, np.inf), (1, 1)], (-1.0, -1.0))
    assert rows(ge.NSGA2()(pool, 5)) == [0, 2, 3, 1, 4]


def test_mistakes_are_named():
    with pytest.raises(ge.InputError, match="have been evaluated"):
        ge.Tournament()(individuals([()]), 1)
    with pytest.raises(ge.InputError, match="did you mean tournsize"):
        ge.Tournament()(individuals([1]), 1, tournsise=2)
    with pytest.raises(ge.InputError, match="needs a toolbox"):
        ge.Lexicase()(individuals([1]), 1)
    with pytest.raises(ge.InputError, match="epsilon"):
        ge.Lexicase(epsilon="mad")


def test_mixed_selection_reads_cases_only_while_they_stand_for_the_fitness():
    problem = ge.benchmark("nguyen7")

    def worst_is_chosen(toolbox):
        pool = population([1, 2])
        pool.case_errors = np.array([[1.0], [0.0]])
        return ge.MixedSelection(toolbox, tournsize=50, lexicase=0.25).batch(pool, 100, 1).sum()

    def make(fitness=problem, **settings):
        return ge.register(base.Toolbox(), ge.GE(problem.grammar), fitness, **settings)

    penalised = make()
    penalised.decorate("evaluate", tools.DeltaPenalty(any, 9.0))
    assert worst_is_chosen(make()) == 25
    assert [worst_is_chosen(t) for t in (penalised, make(len), make(weights=(1.0,)))] == [0, 0, 0]


@pytest.mark.parametrize("size", [1, 2, 3, 8, 25])
def test_epsilon_is_the_median_deviation_of_the_finite_errors(size):
    def median(values):
        finite = np.sort(values[np.isfinite(values)])
        return (
            finite[(len(finite) - 1) // 2] / 2 + finite[len(finite) // 2] / 2 if len(finite) else 0
        )

    rng = np.random.default_rng(size)
    errors = rng.choice([*rng.normal(size=6), 0, np.inf, np.inf, 1.7e308, -1.7e308], (300, size))
    with np.errstate(over="ignore"):
        expected = [median(np.abs(row - median(row))) for row in errors]
    assert _median_deviations(np.sort(errors, axis=1)).tolist() == expected
