"""Subtree operators, on CFG-GP's trees and through other mappers' inverses."""

import numpy as np
import pytest

import deap_ge as ge
from deap_ge.grammar.preorder import subtree_stats
from tests.mappers.common import depth, parents_of, rows, toolbox_for
from tests.random_grammars import FIGURE_1, grammars

MAPPERS = [ge.CFGGP, ge.DSGE, ge.CodonGE, ge.CodonPiGE]


def replaced(tree, old, new):
    if tree is old:
        return new
    return type(tree)(tree.symbol, tree.option, [replaced(c, old, new) for c in tree.children])


def naive_crossovers(one, other, max_depth):
    pairs = {
        (replaced(one, a, b), replaced(other, b, a))
        for a, _ in one.walk()
        for b, _ in other.walk()
        if a.children and a.symbol == b.symbol and (a is not one or b is not other)
    }
    return {pair for pair in pairs if all(child.height < max_depth for child in pair)}


def differ_in_one_subtree(parent, child, headroom, heights):
    if parent.symbol != child.symbol:
        return False
    if child.height <= heights[child.symbol] + headroom:
        return True
    changed = [(a, b) for a, b in zip(parent.children, child.children, strict=False) if a != b]
    return parent.option == child.option and (
        not changed or (len(changed) == 1 and differ_in_one_subtree(*changed[0], headroom, heights))
    )


def test_subtree_stats_match_the_trees():
    for grammar in grammars(20, wide=False):
        mapper = ge.CFGGP(grammar)
        phenotypes = mapper.express(mapper.random(6, seed=1))
        found = zip(*subtree_stats(grammar, phenotypes.nodes)[1:], strict=True)
        walks = [step for phenotype in phenotypes for step in phenotype.tree.walk()]
        assert list(found) == [(level + 1, node.size, node.height) for node, level in walks]


@pytest.mark.parametrize("kind", MAPPERS)
@pytest.mark.parametrize("max_depth", [5, 9])
def test_crossover_gives_every_swap_that_keeps_the_depth(kind, max_depth):
    mapper, first = kind(FIGURE_1, max_depth=max_depth), np.zeros(1000, np.int64)
    genotypes = mapper.pack([ge.genotype_for(mapper, text) for text in ("((x+1)*y)", "(2-(3/4))")])
    parents = parents_of(toolbox_for(mapper), genotypes)
    children = ge.SubtreeCrossover(mapper).batch(parents, first, first + 1, 1)
    trees = [phenotype.tree for phenotype in mapper.express(children)]
    expected = naive_crossovers(*(phenotype.tree for phenotype in parents.phenotypes), max_depth)
    assert set(zip(trees[:1000], trees[1000:], strict=True)) == expected


def test_children_keep_the_limits_on_random_grammars():
    everyone, changed = np.arange(12), 0
    for grammar in grammars(40):
        mapper = ge.CFGGP(grammar, max_depth=grammar.heights[0] + 4, max_nodes=400)
        parents = parents_of(toolbox_for(mapper), mapper.random(12, seed=1))
        crossed = ge.SubtreeCrossover(mapper).batch(parents, everyone, everyone[::-1], 2)
        mutants = ge.SubtreeMutation(mapper, headroom=1).batch(parents, everyone, 3)
        for child in mapper.express(crossed.join(mutants)):
            assert depth(child) <= mapper.max_depth
            assert child.tree.size <= 400
        heights = dict(zip(grammar.names, grammar.heights, strict=True))
        for parent, child in zip(parents.phenotypes, mapper.express(mutants), strict=True):
            assert differ_in_one_subtree(parent.tree, child.tree, 1, heights)
            changed += parent.tree != child.tree
    assert changed > 250


def test_invalid_parents_cross_to_copies_and_mutate_to_new_trees():
    mapper, pair = ge.CodonGE(FIGURE_1), np.arange(2)
    parents = parents_of(toolbox_for(mapper), mapper.pack([[0, 0], [1, 1]]))
    crossed = ge.SubtreeCrossover(mapper).batch(parents, pair[:1], pair[1:], 1)
    assert crossed[0].tolist() == [0, 0]
    assert mapper.express(crossed)[1].text == "1"
    assert mapper.express(ge.SubtreeMutation(mapper).batch(parents, pair, 1)).valid.all()
    assert rows(parents.genotypes) == [[0, 0], [1, 1]]


@pytest.mark.parametrize("mapper", [ge.GE(FIGURE_1, 160), ge.PiGE(FIGURE_1), ge.SGE(FIGURE_1, 4)])
def test_fixed_length_genotypes_stay_valid_under_them(mapper):
    toolbox = ge.register(toolbox_for(mapper), mapper, len, weights=(1.0,))
    toolbox.register("population", ge.PIGrow(toolbox, max_depth=4))
    toolbox.register("mate", ge.SubtreeCrossover(mapper))
    toolbox.register("mutate", ge.SubtreeMutation(mapper))
    valid = []
    result = ge.evolve(
        toolbox,
        population=30,
        generations=5,
        seed=1,
        callback=lambda generation: valid.extend(generation.children.phenotypes.valid),
    )
    assert all(valid)
    assert result.best.fitness.values[0] > 5  # the most tokens that depth 4 allows
