"""Each of DEAP's tools works in `evolve` as in `eaSimple`, or is refused with the reason."""

import array
import math
import random

import numpy as np
import pytest
from deap import algorithms, base, creator, tools

import deap_ge as ge
from deap_ge.contracts import ObjectPhenotypes
from deap_ge.kernels import Matrix
from tests.random_grammars import FIGURE_1

BOUNDS = {"low": 0, "up": 1}
KEYWORDS = {
    **{name: {"indpb": 0.2} for name in ("cxUniform", "cxUniformPartialyMatched", "mutFlipBit")},
    **{name: {"alpha": 0.3} for name in ("cxBlend", "cxESBlend")},
    "cxSimulatedBinary": {"eta": 2},
    "cxSimulatedBinaryBounded": {"eta": 2, **BOUNDS},
    "mutShuffleIndexes": {"indpb": 0.2},
    "mutGaussian": {"mu": 0, "sigma": 1, "indpb": 0.2},
    "mutPolynomialBounded": {"eta": 2, "indpb": 0.2, **BOUNDS},
    "mutUniformInt": {"indpb": 0.2, **BOUNDS},
    "mutESLogNormal": {"c": 1, "indpb": 0.2},
    "selTournament": {"tournsize": 3},
    "selDoubleTournament": {"fitness_size": 3, "parsimony_size": 1.4, "fitness_first": True},
    "selEpsilonLexicase": {"epsilon": 0.5},
    "selNSGA3": {"ref_points": tools.uniform_reference_points(2, 4)},
}
PREFIXES = {"cx": "mate", "mut": "mutate", "sel": "select"}
OPERATORS = {
    name: alias
    for name, value in vars(tools).items()
    for prefix, alias in PREFIXES.items()
    if name.startswith(prefix) and callable(value)
}


class Reals(ge.Representation):
    def random(self, count, seed):
        return Matrix(np.random.default_rng(seed).random((count, 6)))

    def pack(self, individuals):
        if any(len(individual) != 6 for individual in individuals):
            raise ge.InputError("a genotype has six numbers")
        return Matrix(np.array(individuals, float).reshape(-1, 6))

    def express(self, genotypes):
        return ObjectPhenotypes(list(map(tuple, genotypes.values.tolist())))

    def aliases(self, toolbox, preset):
        return {"mate": tools.cxOnePoint, "mutate": tools.mutInversion}


REPRESENTATIONS = ge.GE(FIGURE_1, 64), ge.CodonGE(FIGURE_1, codons=12), Reals()


def score(phenotype):
    return 1 + len(str(phenotype)) % 17


def make(representation=REPRESENTATIONS[0], objectives=1, **settings):
    def fitness(phenotype):
        return (score(phenotype), len(phenotype))[:objectives]

    weights = (1.0,) * objectives
    return ge.register(base.Toolbox(), representation, fitness, weights=weights, **settings)


def with_strategies(toolbox):
    random.seed(1)
    population = toolbox.population(n=24)
    for individual in population:
        individual.strategy = [0.5] * len(individual)
    return population


def succeeds(run, expected):
    try:
        run()
    except expected:
        return False
    return True


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::RuntimeWarning")
@pytest.mark.parametrize("representation", REPRESENTATIONS, ids=lambda each: type(each).__name__)
@pytest.mark.parametrize("name", OPERATORS)
def test_an_operator_works_where_it_does_in_ea_simple_or_is_refused(name, representation):
    toolbox, function = make(representation, 1 + ("NSGA" in name)), getattr(tools, name)
    if name == "selNSGA3WithMemory":
        function = function(**KEYWORDS["selNSGA3"])
    toolbox.register(OPERATORS[name], function, **KEYWORDS.get(name, {}))

    def in_deap():
        algorithms.eaSimple(with_strategies(toolbox), toolbox, 0.8, 0.5, 4, verbose=False)

    def in_evolve():
        result = ge.evolve(toolbox, with_strategies(toolbox), generations=4, seed=1)
        assert all(toolbox.evaluate(i) == i.fitness.values for i in result.population)

    works = succeeds(in_evolve, ge.InputError)
    assert works or not succeeds(in_deap, Exception)
    assert works or OPERATORS[name] != "select"


@pytest.mark.parametrize("name", [name for name in OPERATORS if name.startswith("sel")])
def test_a_selection_can_be_survival_though_most_are_invalid(name):
    toolbox, function = make(ge.GE(FIGURE_1, 24, wraps=0), 2), getattr(tools, name)
    if name == "selNSGA3WithMemory":
        function = function(**KEYWORDS["selNSGA3"])
    toolbox.register("survive", function, **KEYWORDS.get(name, {}))
    assert len(ge.evolve(toolbox, 24, generations=3, seed=1).population) == 24


@pytest.mark.parametrize("selection", [tools.selRoulette, tools.selStochasticUniversalSampling])
def test_a_share_of_the_fitness_is_a_share_of_the_children(selection):
    toolbox, seen = make(preset="paper"), []
    toolbox.register("select", selection)
    toolbox.register("vary", ge.Vary(toolbox, 0, 0))
    ge.evolve(toolbox, 20, offspring=4000, generations=1, seed=1, callback=seen.append)
    fitness = seen[0].population.fitness[:, 0]
    assert np.isinf(fitness).any()
    shares = np.bincount(seen[1].lineage.parents[:, 0], minlength=20) / 4000
    fitness = np.maximum(fitness, 0)
    assert shares == pytest.approx(fitness / fitness.sum(), abs=0.02)


def test_roulette_says_why_it_cannot_have_a_negative_or_minimised_fitness():
    toolbox = ge.register(base.Toolbox(), REPRESENTATIONS[0], lambda phenotype: -1)
    toolbox.register("select", tools.selRoulette)
    with (
        pytest.warns(UserWarning, match="minimised"),
        pytest.raises(ge.InputError, match="no fitness below 0"),
    ):
        ge.evolve(toolbox, 10, generations=1, seed=1)


def test_a_statistic_keeps_its_value_whatever_it_is_called():
    stats = tools.MultiStatistics(ones=tools.Statistics(sum), size=tools.Statistics(len))
    for name in ("median", "best", "size", "invalid"):
        stats.register(name, max)
    result = ge.evolve(make(), 10, generations=2, seed=1, stats=stats)
    for name in ("median", "best", "size", "invalid"):
        assert result.logbook.chapters["ones"][-1][name] == max(map(sum, result.population))
        assert result.logbook.chapters["size"].select(name) == [64] * 3
    assert result.logbook[-1]["best"] == result.best.fitness.values[0]


@pytest.mark.parametrize("vary", [ge.Vary, ge.VaryAnd, ge.VaryUntilNew, algorithms.varAnd])
def test_history_records_every_childs_parents(vary):
    toolbox, history = make(), tools.History()
    if vary is algorithms.varAnd:
        toolbox.register("vary", vary, toolbox=toolbox, cxpb=0.5, mutpb=0.5)
    else:
        toolbox.register("vary", vary(toolbox))
    toolbox.decorate("mate", history.decorator)
    toolbox.decorate("mutate", history.decorator)
    history.update(first := toolbox.population(n=12))
    result = ge.evolve(toolbox, first, generations=5, seed=1)
    assert all(history.genealogy_tree[index] for index in range(13, history.genealogy_index + 1))
    for individual in result.population:
        assert history.genealogy_history[individual.history_index] == individual
        assert min(history.getGenealogy(individual)) <= 12


def test_what_any_step_sets_on_an_individual_stays_and_is_resumed(tmp_path):
    def born():
        individual = fresh()
        individual.family, individual.age = random.random(), 0
        return individual

    def ageing(individuals, k):
        for individual in individuals:
            individual.age += 1
        return tools.selBest(individuals, k)

    def evaluate(individual):
        individual.ones = sum(individual)
        return (individual.ones,)

    toolbox = make(preset="paper")
    fresh = toolbox.individual
    for name, step in {"individual": born, "survive": ageing, "evaluate": evaluate}.items():
        toolbox.register(name, step)
    settings = {"population": 12, "seed": 1, "checkpoint": tmp_path / "run.npz"}
    families = {i.family for i in ge.evolve(toolbox, generations=0, **settings).population}
    ge.evolve(toolbox, generations=2, **settings)
    for individual in ge.evolve(toolbox, generations=4, **settings).population:
        assert (individual.age, individual.ones) == (4, sum(individual))
        assert individual.family in families


def test_penalties_decorate_evaluate():
    toolbox = make()
    penalty = tools.ClosestValidPenalty(lambda i: i[0], lambda i: [1, *i[1:]], 1.0, lambda *_: 99)
    toolbox.decorate("evaluate", penalty)
    for individual in ge.evolve(toolbox, 20, generations=0, seed=1).population:
        (value,) = individual.fitness.values
        assert math.isinf(value) or (value > 0) == individual[0]


@pytest.fixture
def created():
    def create(stock, **members):
        creator.create("ToolsFitness", base.Fitness, weights=(1.0,))
        creator.create("ToolsIndividual", stock, fitness=creator.ToolsFitness, **members)
        return creator.ToolsIndividual

    yield create
    del creator.ToolsFitness, creator.ToolsIndividual


@pytest.mark.parametrize("mapper", [ge.WHGE(FIGURE_1, 64), ge.SGE(FIGURE_1), ge.CFGGP(FIGURE_1)])
@pytest.mark.parametrize("typecode", ["b", "i", "q", None])
def test_an_individual_can_be_an_array(created, typecode, mapper):
    kind = created(array.array, typecode=typecode) if typecode else created(np.ndarray)
    toolboxes = make(mapper, individual=kind), make(mapper)
    found, expected = (ge.evolve(each, 10, generations=3, seed=1).best for each in toolboxes)
    assert (type(found), list(found)) == (kind, list(expected))

    def in_deap(toolbox):
        random.seed(1)
        last, _ = algorithms.eaSimple(toolbox.population(n=10), toolbox, 0.8, 0.5, 3, verbose=False)
        return list(map(list, last))

    if kind.__base__ is creator.class_replacers[np.ndarray] and isinstance(mapper, ge.CFGGP):
        with pytest.raises(ge.InputError, match="cannot change its length"):
            in_deap(toolboxes[0])
    else:
        assert in_deap(toolboxes[0]) == in_deap(toolboxes[1])


@pytest.mark.parametrize("mapper", [ge.CodonGE(FIGURE_1), ge.DSGE(FIGURE_1)])
def test_an_array_that_cannot_hold_the_genes_says_so(created, mapper):
    with pytest.raises(ge.InputError, match="cannot hold these genes"):
        make(mapper, individual=created(array.array, typecode="b"))
