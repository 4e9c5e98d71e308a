import copy
import multiprocessing
import operator
import pickle
import random
from collections import Counter
from functools import partial

import numpy as np
import pytest
from deap import algorithms, gp

import deap_ge as ge
from stacking import TreeGP
from stacking.representations import TreeIndividual
from tests.stacking.naive import scores
from tests.stacking.toolboxes import toolbox_for


@pytest.fixture(autouse=True)
def _seeded():
    random.seed(0)


def parsed(text, trees):
    return TreeIndividual.from_string(text, trees.pset)


def subtrees(tree):
    return [tree.searchSubtree(root) for root in range(len(tree))]


def grafts(host, donors):
    """Every tree that comes of replacing one subtree by one of a donor's."""
    nodes = list(host)
    return [
        nodes[: cut.start] + donor[graft] + nodes[cut.stop :]
        for cut in subtrees(host)
        for donor in donors
        for graft in subtrees(donor)
    ]


@pytest.mark.parametrize("operators", [TreeGP(1).operators, ("select", "sub", "gdiv", "neg")])
def test_programs_agree_with_deaps_own_compiler(operators):
    trees, X = TreeGP(4, operators=operators, depths=(1, 4)), scores(4)
    toolbox = toolbox_for(trees)
    for tree in toolbox.population(200):
        with np.errstate(all="ignore"):
            function = gp.compile(tree, TreeGP(4, operators=operators).pset)
            expected = function(*X.T)
        program = toolbox.express(tree)
        assert program.size == len(tree)
        np.testing.assert_allclose(program(X), expected, rtol=1e-7, atol=1e-9)


def test_the_first_population_is_ramped_half_and_half():
    population = toolbox_for(TreeGP(4, operators=["add"])).population(2000)
    assert all(isinstance(tree, gp.PrimitiveTree) for tree in population)
    full = Counter(tree.height for tree in population if len(tree) == 2 ** (tree.height + 1) - 1)
    assert max(tree.height for tree in population) == 6
    assert all(160 < full[height] < 250 for height in range(2, 7))
    constants = [n.value for tree in population for n in tree if n.name == "constant"]
    assert -1 <= min(constants) < -0.99 < 0.99 < max(constants) <= 1


@pytest.mark.parametrize("max_size", [1, 2, 3, 20])
def test_no_tree_outgrows_max_size(max_size):
    sizes = []
    ge.evolve(
        toolbox_for(TreeGP(4, max_size=max_size)),
        100,
        generations=10,
        seed=0,
        callback=lambda seen: sizes.append(seen.children.phenotypes.sizes.max()),
    )
    assert max(sizes) == max_size


def test_crossover_swaps_one_subtree_of_each():
    toolbox = toolbox_for(TreeGP(4, depths=(2, 3)))
    changed = 0
    for _ in range(50):
        one, other = toolbox.population(2)
        first, second = toolbox.mate(toolbox.clone(one), toolbox.clone(other))
        assert list(first) in grafts(one, [other])
        assert list(second) in grafts(other, [one])
        assert len(first) + len(second) == len(one) + len(other)
        changed += first != one
    assert changed > 40


def test_an_operator_is_nine_times_as_likely_a_root_as_a_leaf():
    trees = TreeGP(4)
    toolbox, tree = toolbox_for(trees), parsed("add(x0, x1)", trees)
    # The tree changes if its root is cut (9 in 11), and then one of its leaves hoisted (2 in 11).
    shrunk = sum(len(toolbox.hoist(copy.deepcopy(tree))[0]) == 1 for _ in range(3000))
    assert shrunk / 3000 == pytest.approx(9 / 11 * 2 / 11, abs=0.02)


def test_hoist_lifts_a_subtree_into_its_ancestors_place():
    toolbox = toolbox_for(TreeGP(4, depths=(2, 3)))
    for tree in toolbox.population(50):
        (child,) = toolbox.hoist(toolbox.clone(tree))
        assert list(child) in grafts(tree, [tree])
        assert len(child) <= len(tree)


def test_mutation_replaces_one_subtree():
    trees = TreeGP(4)
    toolbox, tree = toolbox_for(trees), parsed("add(sin(x0), mul(x1, x2))", trees)
    children = [toolbox.mutate(copy.deepcopy(tree))[0] for _ in range(50)]
    assert all(list(child) in grafts(tree, [child]) for child in children)
    assert len(set(map(str, children))) > 40


@pytest.mark.parametrize("loop", ["evolve", "eaSimple"])
def test_stock_operators_and_limits_work(loop):
    trees = TreeGP(4, depths=(1, 3))
    toolbox = toolbox_for(trees)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register(
        "mutate", gp.mutUniform, expr=partial(gp.genFull, min_=1, max_=2), pset=trees.pset
    )
    for name in ("mate", "mutate"):
        toolbox.decorate(name, gp.staticLimit(operator.attrgetter("height"), 4))
    if loop == "evolve":
        last = ge.evolve(toolbox, 40, generations=10, seed=0).population
    else:
        last, _ = algorithms.eaSimple(toolbox.population(40), toolbox, 0.8, 0.5, 10, verbose=False)
    assert max(tree.height for tree in last) == 4
    assert max(tree.fitness.values[0] for tree in last) > 0.7


def test_stock_mutation_of_constants_finds_them():
    trees = TreeGP(4)
    tree = next(t for t in toolbox_for(trees).population(50) if "." in str(t))
    before = str(tree)
    gp.mutEphemeral(tree, "all")
    assert str(tree) != before


def test_trees_come_back_equal_from_a_spawned_process():
    trees = TreeGP(4)
    toolbox = toolbox_for(trees)
    population = [*toolbox.population(20), TreeIndividual(gp.genFull(trees.pset, 4, 4))]
    population[0].fitness.values = (0.5,)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        returned = pool.map(copy.deepcopy, population)
    assert returned == population
    assert returned[0].fitness.values == (0.5,)


def test_a_pickled_pset_draws_new_constants():
    blob = pickle.dumps(TreeGP(1).pset.terminals[object][-1].func)
    assert pickle.loads(blob)() != pickle.loads(blob)()


def test_a_tree_from_text_keeps_its_own_constants():
    trees = TreeGP(4, constants=None)
    assert str(toolbox_for(trees).express(parsed("mul(x3, 2.5)", trees))) == "x3 * 2.5"


def test_an_operator_listed_twice_is_twice_as_likely():
    trees = TreeGP(4, operators=["add", "+", "mul"])
    names = Counter(node.name for tree in toolbox_for(trees).population(300) for node in tree)
    assert names["add"] / names["mul"] == pytest.approx(2, abs=0.25)
    assert len(trees.pset.primitives[object]) == 3


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        (lambda m: [], "not one whole tree"),
        (lambda m: [m["add"], m["x0"]], "not one whole tree"),
        (lambda m: [m["x0"], m["x1"]], "not one whole tree"),
        (lambda m: [m["x4"]], "'x4' is no operator, number or input from x0 to x3"),
        (lambda m: [3], "3 is no operator"),
        (lambda m: [gp.Primitive("sin", [object] * 2, object)], "sin takes 1 operands, not 2"),
    ],
)
def test_a_broken_tree_is_refused(nodes, message):
    with pytest.raises(ge.InputError, match=message):
        TreeGP(4).pack([nodes(TreeGP(5).pset.mapping)])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"operators": "add"}, "a list of names"),
        ({"operators": []}, "a list of names"),
        ({"operators": ["sine"]}, "did you mean sin"),
        ({"constants": (1, 0)}, "least, greatest"),
        ({"constants": 3}, "least, greatest"),
        ({"depths": (3, 2)}, "the greatest depth"),
        ({"max_size": 0}, "max_size"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ge.InputError, match=message):
        TreeGP(4, **settings)
