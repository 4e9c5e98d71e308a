"""The loop: its limits, its logbook, and what it lets users change."""

import math
import subprocess
import sys

import numpy as np
import pytest
from deap import base, tools

import deap_ge as ge

PAGIE = ge.benchmark("pagie1", as_run=True)


def make(problem=PAGIE, **settings):
    return ge.register(base.Toolbox(), ge.WHGE(PAGIE.grammar, 128), problem, **settings)


def test_the_paper_preset_is_the_papers_loop():
    seen = []
    result = ge.evolve(make(preset="paper"), seed=1, callback=seen.append)
    assert (len(result.population), result.generations, result.evaluations) == (500, 49, 25_000)
    for step in seen[1:]:
        pool = step.parents.join(step.children)
        survivors = pool.take(np.argsort(pool.cost, kind="stable")[:500])
        assert (step.population.genotypes.values == survivors.genotypes.values).all()
    operators = np.concatenate([step.lineage.operators for step in seen[1:]])
    assert (operators == "mate").mean() == pytest.approx(1.6 / 1.8, abs=0.01)


@pytest.mark.parametrize("budget", [7, 20, 21, 333])
@pytest.mark.parametrize("preset", [None, "paper"])
def test_every_fitness_looked_at_counts_and_the_budget_is_exact(budget, preset):
    calls = []
    toolbox = make(lambda phenotype: calls.append(phenotype) or 0, cache=0, preset=preset)
    result = ge.evolve(toolbox, 20, evaluations=budget, seed=1)
    assert (result.evaluations, len(calls), result.stopped) == (budget, budget, "evaluations")


def test_other_limits():
    reached = ge.evolve(make(), 30, generations=500, target=8.0, seed=1)
    best = reached.logbook.select("best")
    assert (reached.stopped, best[-1] <= 8, min(best[:-1], default=9) > 8) == ("target", True, True)
    idle = ge.evolve(make(lambda phenotype: 1), 10, patience=4, seed=1)
    assert (idle.stopped, idle.generations) == ("patience", 4)
    timed = ge.evolve(make(), 10, seconds=0.05, seed=1)
    assert (timed.stopped, timed.seconds >= 0.05) == ("seconds", True)
    told = ge.evolve(make(), 10, callback=lambda generation: generation.number == 2, seed=1)
    assert (told.stopped, told.generations) == ("callback", 2)
    longest = ge.evolve(make(len, weights=(1.0,)), 10, target=40, generations=500, seed=1)
    assert (longest.stopped, len(longest.phenotype) >= 40) == ("target", True)
    assert ge.evolve(make(), 10, generations=0).evaluations == 10


def test_a_stalled_run_starts_again_and_keeps_its_best():
    def restarts(toolbox, **settings):
        seen = []
        result = ge.evolve(toolbox, 10, seed=1, callback=seen.append, **settings)
        assert result.best.fitness.values[0] == min(g.children.fitness[:, 0].min() for g in seen)
        return [generation.number for generation in seen if generation.parents is None]

    flat = make(lambda phenotype: 1)
    assert restarts(flat, generations=9, restart=3) == [0, 4, 8]
    assert restarts(flat, evaluations=89, restart=3) == [0, 4]  # no room for a whole population
    assert restarts(flat, generations=45) == [0, 41]
    assert restarts(flat, generations=45, restart=0) == [0]
    assert restarts(make(lambda phenotype: 1, preset="paper"), generations=45) == [0]
    assert len(restarts(make(), generations=60, restart=1)) > 3


def test_a_run_without_a_seed_says_how_to_repeat_it():
    first = ge.evolve(make(), 10, generations=3)
    assert ge.evolve(make(), 10, generations=3, seed=first.seed).population == first.population


def test_validation_statistics_and_hall_of_fame():
    stats = tools.MultiStatistics(ones=tools.Statistics(sum))
    stats.register("most", max)
    fame, seen = tools.HallOfFame(2), []
    result = ge.evolve(
        make(),
        20,
        generations=8,
        seed=1,
        validation=PAGIE.test,
        stats=stats,
        halloffame=fame,
        callback=seen.append,
    )
    assert result.logbook.select("validation") == [
        PAGIE.test(g.best.phenotypes[0])[0] for g in seen
    ]
    assert result.logbook.chapters["ones"][-1]["most"] == max(map(sum, result.population))
    assert fame[0].fitness == result.best.fitness
    assert result.logbook[-1]["median"] == np.median([i.fitness.values for i in result.population])
    assert "validation" in str(result.logbook)


@pytest.mark.parametrize(
    "survival", [ge.Generational(elites=2), ge.MuCommaLambda(), ge.MuPlusLambda()]
)
@pytest.mark.parametrize("selection", [ge.Tournament(), ge.Lexicase(), ge.Lexicase(epsilon="auto")])
def test_every_search_improves(selection, survival):
    toolbox = make()
    toolbox.register("select", selection)
    toolbox.register("survive", survival)
    result = ge.evolve(toolbox, 20, offspring=60, generations=15, seed=1)
    assert (len(result.population), result.evaluations) == (20, 20 + 15 * 60)
    assert result.logbook[-1]["median"] < result.logbook[0]["median"] / 2


@pytest.mark.parametrize("stock", [False, True])
def test_a_front_of_error_against_size(stock):
    toolbox = make(ge.WithSize(PAGIE))
    if stock:
        toolbox.register("select", tools.selTournamentDCD)
        toolbox.register("survive", tools.selNSGA2)
    front = ge.evolve(toolbox, 40, evaluations=1010, seed=1).front
    errors, sizes = zip(*(individual.fitness.values for individual in front), strict=True)
    assert len(front) >= 3
    assert (np.diff(errors) > 0).all()
    assert (np.diff(sizes) < 0).all()
    assert list(sizes) == [len(toolbox.express(individual)) for individual in front]


def test_stock_operators_and_keywords_on_the_population_alias():
    toolbox = make(preset="paper")
    toolbox.register("individual", tools.initRepeat, ge.contracts.BitIndividual, lambda: 0, 128)
    toolbox.register("population", toolbox.population, n=12)
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("select", tools.selTournament, tournsize=2)
    toolbox.register("mutate", toolbox.mutate, indpb=0.0)
    assert [sum(i) for i in ge.evolve(toolbox, generations=3, seed=1).population] == [0] * 12
    toolbox.register("mutate", tools.mutUniformInt, low=2, up=5, indpb=1.0)
    with pytest.raises(ge.InputError, match="only 0 and 1"):
        ge.evolve(toolbox, generations=3, seed=1)


def test_a_penalty_decorator_is_not_skipped():
    toolbox = make()
    toolbox.decorate("evaluate", tools.DeltaPenalty(lambda individual: False, 123.0))
    assert ge.evolve(toolbox, 5, generations=1, seed=1).best.fitness.values == (123.0,)


def test_a_subclass_that_rewrites_only_deaps_form_is_not_skipped():
    class Clear(ge.FlipBits):
        def __call__(self, individual):
            individual[:] = bytes(len(individual))
            return (individual,)

    toolbox, seen = make(), []
    toolbox.register("vary", ge.Vary(toolbox, 0.0, 1.0))
    toolbox.register("mutate", Clear(toolbox.setup.representation))
    ge.evolve(toolbox, 5, generations=1, seed=1, callback=seen.append)
    assert not seen[1].children.genotypes.values.any()


def test_progress_goes_to_standard_error(capsys):
    ge.evolve(make(), 5, generations=2, seed=1)
    assert capsys.readouterr() == ("", "")
    ge.evolve(make(), 5, generations=2, seed=1, progress=True)
    out, err = capsys.readouterr()
    assert (out, "generation 2" in err, "100%" in err) == ("", True, True)


def test_importing_is_light_and_leaves_creator_alone():
    script = """
import sys
from deap import creator
before = set(vars(creator))
import deap_ge as ge, stacking
ge.register, ge.evolve, ge.WHGE, ge.benchmark
print(set(vars(creator)) - before, {"sklearn", "matplotlib", "pandas", "sympy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set() set()\n"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ge.evolve(base.Toolbox()), "`register` has been called on"),
        (lambda: ge.evolve(make(), 0), "population"),
        (lambda: ge.evolve(make(), []), "population"),
        (lambda: ge.evolve(make(), generations=-1), "generations"),
        (lambda: ge.evolve(make(), evaluations=2.5), "evaluations"),
        (lambda: ge.evolve(make(), seconds=math.nan), "seconds"),
        (lambda: ge.evolve(make(), seed="one"), "seed"),
        (lambda: ge.evolve(make(), 10**9), "fit in memory"),
        (lambda: ge.evolve(make(), offspring=10**12), "fit in memory"),
        (lambda: ge.evolve(make(), target="low"), "target"),
        (lambda: ge.evolve(make(), target=math.nan), "target"),
        (lambda: ge.evolve(make(), stats=np.mean), "stats must be"),
        (lambda: ge.evolve(make(), halloffame=3), "halloffame must be"),
        (lambda: ge.evolve(make(), callback=[print]), "callback must be"),
        (lambda: ge.evolve(make(), checkpoint=True), "a file's path"),
        (lambda: ge.evolve(make(None)), "no fitness"),
        (lambda: make(preset="papers"), "did you mean paper"),
        (lambda: make(weights=-1.0), "tuple of non-zero"),
        (lambda: make(weights=(0.0,)), "tuple of non-zero"),
        (lambda: make(weights=(-1.0, -1.0)), "1 objective"),
        (lambda: make("pagie1"), "expected a problem"),
        (lambda: ge.register(base.Toolbox(), PAGIE.grammar, PAGIE), "not a Grammar"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(ge.InputError, match=cause):
        call()
