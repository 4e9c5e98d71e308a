import random

import numpy as np
import pytest
from deap import tools

import deap_ge as ge
from stacking import CartesianGP
from tests.stacking.naive import EXACT, reach, run_grid, scores
from tests.stacking.toolboxes import toolbox_for

GRIDS = [
    CartesianGP(4, operators=EXACT),
    CartesianGP(1, operators=EXACT, columns=1),
    CartesianGP(3, rows=3, columns=5, levels_back=1),
    CartesianGP(2, operators=EXACT, rows=4, columns=6, levels_back=2, constants=None),
    CartesianGP(3, operators=EXACT, rows=5, columns=1),
    CartesianGP(1, operators=["add", "min"], rows=10, columns=30, levels_back=3),  # genes over 255
]


@pytest.fixture(autouse=True)
def _seeded():
    random.seed(0)


def reaches(gp):
    return [reach(gp, node) for node in range(gp.rows * gp.columns)]


@pytest.mark.parametrize("gp", GRIDS)
def test_programs_agree_with_running_the_whole_grid(gp):
    X, genotypes, sources = scores(gp.inputs), gp.random(100, seed=1), reaches(gp)
    for row, program in enumerate(gp.express(genotypes)):
        genes = gp.unpack(genotypes, row)
        expected = [run_grid(gp, genes, x, sources) for x in X.tolist()]
        np.testing.assert_allclose(program(X), expected, rtol=1e-9, atol=1e-12)
        assert sum(node.active for node in gp.graph(genes)) == len(program.code) + 1


@pytest.mark.parametrize("gp", GRIDS)
def test_a_connection_can_read_all_within_reach_and_no_more(gp):
    assert gp.codon_values[1:-1:4].tolist() == [len(sources) for sources in reaches(gp)]
    genes = gp.random(6000, seed=0).values
    assert genes.min(axis=0).max() == 0
    assert genes.max(axis=0).tolist() == (gp.codon_values - 1).tolist()


def test_a_graph_names_its_nodes_and_marks_the_active_ones():
    gp = CartesianGP(2, operators=["mul", "sin"], columns=4, levels_back=2)
    genes = [*(1, 0, 1, 0), *(2, 0, 0, 150), *(1, 2, 0, 0), *(0, 2, 1, 0), 5]
    assert gp.graph(genes, ["a", "b"]) == [
        ("a", (), False),
        ("b", (), True),
        ("sin", (0,), False),
        ("0.5", (), True),
        ("sin", (2,), False),
        ("*", (3, 1), True),
        ("output", (5,), True),
    ]


def changes(toolbox, times=200):
    population = toolbox.population(times)
    children = [toolbox.mutate(toolbox.clone(parent))[0] for parent in population]
    toolbox.setup.representation.pack(children)
    return (np.array(population) != np.array(children)).sum(axis=1)


def test_point_mutation_changes_exactly_its_share_of_genes():
    toolbox = toolbox_for(CartesianGP(4, columns=25, mutation="point", rate=0.1))
    assert set(changes(toolbox)) == {10}
    toolbox.register("mutate", toolbox.mutate, points=1000)
    assert set(changes(toolbox)) == {101}


def test_probabilistic_mutation_draws_each_gene_on_its_own():
    gp = CartesianGP(4, rate=0.1)
    counts = changes(toolbox_for(gp))
    assert counts.mean() == pytest.approx(0.1 * (1 - 1 / gp.codon_values).sum(), rel=0.03)
    assert counts.var() == pytest.approx(counts.mean(), rel=0.35)


def test_crossover_cuts_between_nodes():
    toolbox, cuts = toolbox_for(CartesianGP(4, columns=5)), set()
    for _ in range(100):
        first, second = toolbox.mate([0] * 21, [1] * 21)
        cut = first.index(1)
        assert first == [0] * cut + [1] * (21 - cut) == [1 - gene for gene in second]
        cuts.add(cut)
    assert cuts == {4, 8, 12, 16, 20}


def test_in_one_plus_lambda_a_child_that_ties_wins():
    seen, toolbox = [], toolbox_for(CartesianGP(4, columns=30, strategy="1+lambda"))
    ge.evolve(toolbox, 1, offspring=4, generations=200, seed=0, callback=seen.append)
    ties = 0
    for step in seen[1:]:
        assert step.lineage.operators.tolist() == ["mutate"] * 4
        best, parent = step.children.fitness.max(), step.parents.fitness[0, 0]
        winners = step.children if best >= parent else step.parents
        assert step.population.individuals()[0] in winners.individuals()
        assert step.population.fitness[0, 0] == max(best, parent)
        ties += best == parent
    assert ties > 50


def test_stock_operators_work_on_genes():
    gp = CartesianGP(4, columns=20)
    toolbox = toolbox_for(gp)
    toolbox.register("mate", tools.cxTwoPoint)
    greatest = (gp.codon_values - 1).tolist()
    toolbox.register("mutate", tools.mutUniformInt, low=0, up=greatest, indpb=0.05)
    assert ge.evolve(toolbox, 50, generations=10, seed=0).best.fitness.values[0] > 0.7


@pytest.mark.parametrize(
    ("genes", "message"),
    [([0] * 8, "9 whole numbers"), ([0, 4, *[0] * 7], "gene 1 .* from 0 to 3, not 4")],
)
def test_a_broken_genotype_is_refused(genes, message):
    with pytest.raises(ge.InputError, match=message):
        CartesianGP(4, columns=2).pack([genes])


@pytest.mark.parametrize(
    "settings",
    [
        {"rows": 0},
        {"rows": 1000},
        {"levels_back": 0},
        {"mutation": "all"},
        {"rate": 2},
        {"strategy": "1+4"},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(ge.InputError, match=next(iter(settings))):
        CartesianGP(4, **settings)
