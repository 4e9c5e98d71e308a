import random

import numpy as np
import pytest
import zss

import deap_ge as ge
from deap_ge.analysis import token_distance, tree_distance
from deap_ge.analysis.distances import genotype_distances, same_genotypes
from deap_ge.analysis.forms import trees_of
from deap_ge.analysis.zhang_shasha import TreePairs
from deap_ge.grammar import Tree
from deap_ge.kernels import Ragged, edit_distances
from deap_ge.programs import Builder

FIGURE_1 = ge.paper_grammar("figure1")


def random_tree(rng, size):
    children, left = [], size - 1
    while left:
        share = rng.randint(1, left)
        children.append(random_tree(rng, share))
        left -= share
    rng.shuffle(children)
    return Tree(rng.choice("abc"), 0 if children else None, children)


def by_zss(a, b):
    return zss.simple_distance(a, b, lambda n: n.children, lambda n: n.symbol, lambda x, y: x != y)


def levenshtein(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, start=1):
        above, row = row, [i]
        for j, y in enumerate(b):
            row.append(min(row[j] + 1, above[j + 1] + 1, above[j] + (x != y)))
    return row[-1]


def comb(teeth, side):
    tree = Tree("x")
    for _ in range(teeth):
        tree = Tree("f", 0, [Tree("x"), tree][::side])
    return tree


def test_tree_distance_agrees_with_zss_on_random_trees():
    rng = random.Random(0)
    for _ in range(300):
        a, b = (random_tree(rng, rng.randint(1, 16)) for _ in "ab")
        assert tree_distance(a, b) == by_zss(a, b)


@pytest.mark.parametrize("rules", ["<e> ::= +<e><e> | x | y", "<e> ::= <e><e>+ | x | -<e>"])
def test_a_batch_of_derivations_agrees_with_zss(rules):
    mapper = ge.GE(ge.Grammar.from_text(rules), bits=64)
    phenotypes = mapper.express(mapper.random(120, seed=1))
    assert 0 < phenotypes.valid.sum() < 120
    first, second = np.arange(60), np.arange(60, 120)
    found = TreePairs(trees_of(phenotypes), first, second).distances()
    for i, j, distance in zip(first, second, found, strict=True):
        trees = [p.tree for p in (phenotypes[i], phenotypes[j]) if p is not None]
        assert distance == (by_zss(*trees) if len(trees) == 2 else sum(t.size for t in trees))


@pytest.mark.parametrize("side", [1, -1])
def test_deep_combs_are_cheap_on_either_side(side):
    a, b = comb(2_000, side), comb(1_500, side)
    assert TreePairs(trees_of([a, b]), np.array([0]), np.array([1])).steps[0] < 1e8
    assert tree_distance(a, b) == 1_000


def test_trees_beyond_the_limits_are_refused():
    with pytest.raises(ge.InputError, match="10,000 nodes"):
        tree_distance(comb(5_000, 1), Tree("x"))
    zigzag = Tree("x")
    for level in range(3_000):
        zigzag = Tree("f", 0, [Tree("x"), zigzag][:: 1 if level % 2 else -1])
    with pytest.raises(ge.InputError, match="steps"):
        tree_distance(zigzag, zigzag)


def test_the_users_costs_are_used():
    def cost(a, b):
        return 10 if a is None else 100 if b is None else 0.5 * (a != b)

    small, large = Tree("f", 0, [Tree("x")]), Tree("g", 0, [Tree("x"), Tree("y")])
    assert tree_distance(small, large, cost) == 10.5
    assert tree_distance(large, small, cost) == 100.5
    assert (tree_distance(None, small, cost), tree_distance(small, None, cost)) == (20, 200)


def test_programs_are_compared_as_their_formulas():
    def program(operator, doublings):
        b = Builder()
        value = b.apply(operator, b.input(0), b.constant(2))
        for _ in range(doublings):
            value = b.apply("*", value, value)
        return b.build(value)

    assert tree_distance(program("+", 0), program("-", 0)) == 1
    assert tree_distance(program("+", 1), program("-", 1)) == 2
    assert token_distance(program("+", 0), program("+", 1)) == 4
    with pytest.raises(ge.InputError, match="at most"):
        tree_distance(program("+", 60), None)


def test_token_distance_takes_phenotypes_lists_texts_and_none():
    phenotype = ge.CFGGP(FIGURE_1).map([0, 2, 0, 0, 1, 7])
    assert phenotype.text == "(x+7)"
    assert token_distance(phenotype, ["(", "y", "+", "7", ")"]) == 1
    assert token_distance(phenotype, None) == 5
    assert token_distance("kitten", "sitting") == 3
    with pytest.raises(ge.InputError, match="no tree"):
        tree_distance("kitten", "sitting")


def test_edit_distances_agree_with_their_twin():
    rng = np.random.default_rng(0)
    rows = [[rng.integers(3, size=rng.integers(12)) for _ in range(200)] for _ in "ab"]
    a, b = (Ragged.from_rows(side, np.int32) for side in rows)
    assert edit_distances(a, b).tolist() == list(map(levenshtein, *rows))
    only = b.take(np.array([5]))
    assert edit_distances(a, only).tolist() == [levenshtein(row, b[5]) for row in a]


@pytest.mark.parametrize(
    ("mapper", "genotypes", "distance"),
    [
        (ge.GE(FIGURE_1, bits=4), ["0101", "1010"], 4),
        (ge.CodonGE(FIGURE_1), [[0, 1, 0, 1], [1, 0, 1, 0, 1]], 1),
    ],
)
def test_genotypes_are_apart_by_hamming_or_by_edits(mapper, genotypes, distance):
    batch, first, second = mapper.pack(genotypes), np.array([0, 1]), np.array([1, 1])
    assert genotype_distances(mapper, batch, first, second).tolist() == [distance, 0]
    assert same_genotypes(mapper, batch.take(first), batch.take(second)).tolist() == [False, True]
