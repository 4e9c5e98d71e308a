"""Dynamic SGE and its operators."""

import random

import numpy as np
import pytest

import deap_ge as ge
from tests.mappers.common import depth, parents_of, toolbox_for
from tests.random_grammars import FIGURE_1, grammars

# Whatever the genes, each is read as far as it goes, so no child needs repair.
FLAT = ge.Grammar.from_text("<s> ::= <a><a><b><c>\n<a> ::= 0|1|2\n<b> ::= x|y\n<c> ::= p|q")


def naive_dsge(grammar, genes, max_depth):
    unread, tokens, pending = [list(gene) for gene in genes], [], [(0, 1)]
    while pending:
        symbol, level = pending.pop()
        if level > max_depth or (symbol >= 0 and not unread[symbol]):
            return None
        if symbol < 0:
            tokens.append(grammar.terminals[~symbol])
        else:
            option = grammar.rules[symbol][unread[symbol].pop(0)]
            pending += [(child, level + 1) for child in reversed(option.symbols)]
    return tuple(tokens)


def individuals(mapper, batch):
    return [mapper.unpack(batch, row) for row in range(len(batch))]


def test_mapping_matches_its_twin_and_repair_mends_only_what_is_broken():
    rng, validity = random.Random(1), set()
    for grammar in grammars(60):
        mapper = ge.DSGE(grammar, max_depth=grammar.heights[0] + rng.choice([1, 2, 4]))
        genotypes = [
            [tuple(rng.choices(range(len(rule)), k=rng.randint(0, 9))) for rule in grammar.rules]
            for _ in range(20)
        ]
        batch = mapper.pack(genotypes)
        repaired = individuals(mapper, mapper.repaired(batch, seed=1))
        for genes, phenotype, mended in zip(
            genotypes, mapper.express(batch), repaired, strict=True
        ):
            expected = naive_dsge(grammar, genes, mapper.max_depth)
            assert (None if phenotype is None else phenotype.tokens) == expected
            assert naive_dsge(grammar, mended, mapper.max_depth) is not None
            assert (mended == genes) == (expected is not None)
            validity.add(expected is None)
    assert validity == {True, False}


def test_children_are_valid_and_keep_the_depth():
    everyone = np.arange(20)
    for grammar in grammars(30):
        mapper = ge.DSGE(grammar, max_depth=grammar.heights[0] + 3)
        toolbox = toolbox_for(mapper)
        parents = parents_of(toolbox, mapper.random(20, seed=1))
        crossed = toolbox.mate.func.batch(parents, everyone, everyone[::-1], 2)
        children = crossed.join(toolbox.mutate.func.batch(parents, everyone, 3))
        assert max(map(depth, mapper.express(children))) <= mapper.max_depth


def test_crossover_swaps_whole_genes():
    mapper, first = ge.DSGE(FLAT), np.zeros(200, np.int64)
    one, other = [(0,), (0, 1), (0, 0, 0), (0,)], [(0,), (2, 2, 1), (1,), (1,)]
    parents = parents_of(toolbox_for(mapper), mapper.pack([one, other]))
    children = individuals(
        mapper, mapper.operators(None)["mate"].batch(parents, first, first + 1, 1)
    )
    for child, sibling in zip(children[:200], children[200:], strict=True):
        for gene in range(4):
            assert {child[gene], sibling[gene]} == {one[gene], other[gene]}
    assert len(set(map(tuple, children))) == 8


def test_mutation_changes_one_codon_that_is_read():
    mapper = ge.DSGE(FLAT)
    parents = parents_of(toolbox_for(mapper), mapper.pack(["0; 0,0,2; 0,1; 0"]))
    children = mapper.operators(None)["mutate"].batch(parents, np.zeros(200, np.int64), 1)
    texts = {phenotype.text for phenotype in mapper.express(children)}
    assert texts == {"10xp", "20xp", "01xp", "02xp", "00yp", "00xq"}
    assert {(genes[1][2], genes[2][1]) for genes in individuals(mapper, children)} == {(2, 1)}


@pytest.mark.parametrize(
    ("genotype", "problem"),
    [
        ([(1,), ()], "a gene for each rule: 4 here"),
        ([1, 0, 0, 0], "a tuple of codons"),
        ([(1,), (), (2,), ()], "a codon of <var> is from 0 to 1, not 2"),
        ("2;;-1;", "whole numbers"),
    ],
)
def test_bad_genotypes(genotype, problem):
    with pytest.raises(ge.InputError, match=problem):
        ge.DSGE(FIGURE_1).map(genotype)
