"""Each mapper's kernel agrees with its naive twin."""

import contextlib
import random

import numpy as np
import pytest

import deap_ge as ge
from tests.mappers import naive
from tests.random_grammars import AWKWARD, FIGURE_1, grammars

GRAMMARS = grammars(60)
FORMS = [("released", None), ("released", 3), ("experiments", 2), ("printed", 3), ("released", 0)]


def genotypes(rng, length, count):
    densities = [0.5] * (count - 2) + [rng.choice([0.05, 0.95]), rng.choice([0, 1])]
    return [bytes(rng.random() < density for _ in range(length)) for density in densities]


def twin(function, *arguments):
    with contextlib.suppress(naive.Invalid):
        return function(*arguments)


def tokens(phenotypes):
    return [phenotype and phenotype.tokens for phenotype in phenotypes]


def hierarchical(grammar, bits, variant, depth, **settings):
    if depth is None:
        return ge.HGE(grammar, bits, **settings)
    return ge.WHGE(grammar, bits, depth, variant, **settings)


@pytest.mark.parametrize(("mapper", "naive_mapper"), [(ge.GE, naive.ge), (ge.PiGE, naive.pige)])
def test_codon_mappers(mapper, naive_mapper):
    rng, valid = random.Random(1), 0
    for grammar in GRAMMARS:
        for length in (1, 7, 50, 400):
            settings = rng.choice([1, 3, 8, 8, 11, 40]), rng.randrange(4)
            batch = genotypes(rng, length, 6)
            expected = [twin(naive_mapper, grammar, bits, *settings) for bits in batch]
            assert tokens(mapper(grammar, length, *settings).map_many(batch)) == expected
            valid += sum(found is not None for found in expected)
    assert 500 < valid < 24 * len(GRAMMARS)


@pytest.mark.parametrize(("variant", "depth"), FORMS)
def test_hierarchical_mappers(variant, depth):
    rng, valid = random.Random(2), 0
    for grammar in GRAMMARS:
        for length in (1, 2, 13, 64, rng.choice([100, 333, 800])):
            mapper = hierarchical(grammar, length, variant, depth, max_nodes=1500)
            batch = genotypes(rng, length, 3)
            usage = mapper.usage(mapper.pack(batch))
            for bits, found, used in zip(batch, mapper.map_many(batch), usage, strict=True):
                expected = twin(naive.hierarchical, grammar, bits, variant, depth, 1500)
                assert (found and found.tokens) == (expected and expected[0])
                if expected:
                    valid += 1
                    read = [position for piece in expected[1] for position in piece]
                    assert used.tolist() == np.bincount(read, minlength=length).tolist()
    assert valid > 12 * len(GRAMMARS)


def test_sge():
    for seed, grammar in enumerate(grammars(150)):
        max_depth = grammar.heights[0] + seed % 4
        layout = naive.sge_layout(grammar, max_depth)
        if sum(size for _, size in layout.values()) > 20_000:
            continue
        mapper = ge.SGE(grammar, max_depth, max_nodes=10**6)
        assert list(mapper.genes) == [
            (grammar.names[rule], level, size, len(options))
            for (rule, level), (options, size) in layout.items()
        ]
        batch = mapper.random(4, seed)
        expected = [naive.sge(grammar, codons.tolist(), layout) for codons in batch.values]
        found = zip(tokens(mapper.express(batch)), mapper.usage(batch).tolist(), strict=True)
        assert list(found) == expected


@pytest.mark.parametrize("grammar", [FIGURE_1, AWKWARD["mutual recursion"], AWKWARD["unit cycle"]])
def test_a_hundred_thousand_bits(grammar):
    (bits,) = genotypes(random.Random(3), 100_000, 3)[:1]
    for variant, depth in FORMS[:4]:
        expected = naive.hierarchical(grammar, bits, variant, depth, 3_200_000)[0]
        assert hierarchical(grammar, 100_000, variant, depth).map(bits).tokens == expected


@pytest.mark.parametrize(("mapper", "naive_mapper"), [(ge.GE, naive.ge), (ge.PiGE, naive.pige)])
def test_a_hundred_thousand_bits_of_codons(mapper, naive_mapper):
    bits = bytes(100_000 - 80) + bytes([1, 0]) * 40
    expected = naive_mapper(AWKWARD["nesting"], bits, 40, 0)
    assert len(expected) > 2000
    assert mapper(AWKWARD["nesting"], 100_000, 40, 0).map(bits).tokens == expected


def test_a_tree_as_deep_as_the_genotype_is_long():
    phenotype = ge.WHGE(AWKWARD["nesting"], 100_000).map(bytes(100_000))
    assert phenotype.text == "( " * 99_999 + "b" + " )" * 99_999
    assert phenotype.tree.height == 100_000


def test_codon_usage_counts_wraps():
    grammar = ge.paper_grammar("figure1")
    bits = "11100111 11110000 10100001 01110001 01001101 00000111 101"
    for mapper, times in (
        (ge.GE(grammar, 51), [2, 2, 2, 2, 1, 1]),
        (ge.PiGE(grammar, 51, wraps=3), [4, 4, 3, 3, 3, 3]),
        (ge.GE(grammar, 51, wraps=0), [1] * 6),
    ):
        assert mapper.usage(mapper.pack([bits])).tolist() == [[*np.repeat(times, 8), 0, 0, 0]]
