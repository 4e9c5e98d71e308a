"""GE and πGE on integer codons, and their operators."""

import itertools
import random

import numpy as np
import pytest

import deap_ge as ge
from tests.mappers.common import parents_of, rows, toolbox_for
from tests.random_grammars import FIGURE_1, grammars

FIGURE_CODONS = [231, 15, 133, 142, 178, 224]
FOUR_DIGITS = ge.Grammar.from_text("<n> ::= <d><d><d><d>\n<d> ::= GE_RANGE:10")


def naive_ge(grammar, codons, wraps, max_depth, lazy):
    """The tokens, or None, and the number of codons read."""
    unread, tokens, pending = codons * (wraps + 1), [], [(0, 1)]
    while pending:
        symbol, depth = pending.pop()
        if symbol < 0:
            tokens.append(grammar.terminals[~symbol])
            continue
        if not unread or depth + 1 > max_depth:
            return None, len(codons)
        options = grammar.rules[symbol]
        codon = 0 if lazy and len(options) == 1 else unread.pop(0)
        pending += [(s, depth + 1) for s in reversed(options[codon % len(options)].symbols)]
    return tuple(tokens), min(len(codons), len(codons) * (wraps + 1) - len(unread))


@pytest.mark.parametrize(("wraps", "lazy"), list(itertools.product([0, 2], [False, True])))
def test_ge_matches_its_twin(wraps, lazy):
    rng = random.Random(wraps)
    for grammar in grammars(40):
        limit = grammar.heights[0] + rng.choice([1, 3, 90])
        mapper = ge.CodonGE(grammar, max_depth=limit, wraps=wraps, lazy=lazy)
        genotypes = [rng.choices(range(2**31), k=length) for length in range(30)]
        used = mapper.used_codons(mapper.pack(genotypes))
        found = [None if p is None else p.tokens for p in mapper.map_many(genotypes)]
        expected = [naive_ge(grammar, codons, wraps, limit, lazy) for codons in genotypes]
        assert list(zip(found, used, strict=True)) == expected


def test_the_default_is_ponyge2s():
    mapper = ge.CodonGE(ge.Grammar.from_text("<a> ::= ( <a> ) | b"))
    assert mapper.map([0] * 88 + [1]).tree.height == 89
    assert mapper.map([0] * 89 + [1]) is None
    assert ge.CodonGE(FIGURE_1).map(FIGURE_CODONS) is None  # it needs a wrap


@pytest.mark.parametrize(("kind", "bit_kind"), [(ge.CodonGE, ge.GE), (ge.CodonPiGE, ge.PiGE)])
def test_codons_map_as_the_same_bits_do(kind, bit_kind):
    on_bits = bit_kind(FIGURE_1, bits=88, wraps=2)
    bits = on_bits.random(300, seed=1)
    codons = rows(on_bits.codons(bits))
    assert list(kind(FIGURE_1, wraps=2).map_many(codons)) == list(on_bits.express(bits))


def test_usage_counts_wraps_and_pads_short_genotypes():
    mapper = ge.CodonGE(FOUR_DIGITS, wraps=1)
    usage = mapper.usage(mapper.pack([[0] * 6, [0] * 3, []]))
    assert usage.tolist() == [[1, 1, 1, 1, 1, 0], [2, 2, 1, 0, 0, 0], [0] * 6]
    for like, expected in {None: [2, 2, 2, 2, 1, 1, 0], "alogos": [2, 2, 2, 1, 1, 1, 1]}.items():
        mapper = ge.CodonPiGE(FOUR_DIGITS, wraps=1, like=like)
        assert mapper.usage(mapper.pack([[0] * 7])).tolist() == [expected]


def test_genotypes_as_text_and_arrays():
    mapper = ge.CodonGE(FIGURE_1, wraps=1)
    for form in (str(FIGURE_CODONS), "231 15,133 142 178 224", np.array(FIGURE_CODONS, np.uint8)):
        assert mapper.map(form).text == "( ( 2 * y ) / 2 )"


@pytest.mark.parametrize("genotype", [[-1], [1.5], [2**31], [10**30], "1 x", [[1], 2], [[1]], 3])
def test_bad_genotypes(genotype):
    with pytest.raises(ge.InputError, match="codons are a list of whole numbers"):
        ge.CodonGE(FIGURE_1).map(genotype)


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"like": "grape"}, "choose from ponyge2, grape-eager, grape-lazy, alogos"),
        ({"max_depth": 2}, "lowest tree of <expr> has depth 3"),
        ({"wraps": -1}, "wraps must be"),
        ({"lazy": "eager"}, "True or False"),
        ({"codons": 11, "max_codons": 10}, "codons must be"),
    ],
)
def test_bad_settings(settings, problem):
    with pytest.raises(ge.InputError, match=problem):
        ge.CodonGE(FIGURE_1, **settings)


def children_of(kind, **keywords):
    """Every pair of children that a crossover gives two parents that use five of nine codons."""
    mapper = ge.CodonGE(FOUR_DIGITS, codons=9, max_codons=keywords.pop("max_codons", 99))
    one, other = list(range(9)), list(range(10, 19))
    parents = parents_of(toolbox_for(mapper), mapper.pack([one, other]))
    first = np.zeros(5000, np.int64)
    children = [*map(tuple, rows(kind(mapper, **keywords).batch(parents, first, first + 1, 1)))]
    return tuple(one), tuple(other), set(zip(children[:5000], children[5000:], strict=True))


@pytest.mark.parametrize(("within_used", "reach"), [(True, 5), (False, 9)])
def test_one_point_crossover(within_used, reach):
    a, b, found = children_of(ge.OnePointCrossover, within_used=within_used)
    cuts = itertools.product(range(1, reach + 1), repeat=2)
    assert found == {(a[:i] + b[j:], b[:j] + a[i:]) for i, j in cuts}


def test_two_point_crossover():
    a, b, found = children_of(ge.TwoPointCrossover)
    cuts = itertools.product(itertools.combinations_with_replacement(range(1, 6), 2), repeat=2)
    assert found == {(a[:i] + b[k:m] + a[j:], b[:k] + a[i:j] + b[m:]) for (i, j), (k, m) in cuts}


def test_children_keep_to_max_codons():
    *_, found = children_of(ge.OnePointCrossover, max_codons=10)
    assert max(len(child) for pair in found for child in pair) == 10


@pytest.mark.parametrize(
    ("keywords", "shares"),
    [
        ({}, [0.2] * 5 + [0] * 4),
        ({"indpb": 0.5}, [0.5] * 5 + [0] * 4),
        ({"indpb": 0.3, "within_used": False}, [0.3] * 9),
    ],
)
def test_integer_mutation(keywords, shares):
    mapper = ge.CodonGE(FOUR_DIGITS, codon_size=7)
    parents = parents_of(toolbox_for(mapper), mapper.pack([[100] * 9]))
    step = ge.IntegerMutation(mapper, **keywords)
    children = np.array(rows(step.batch(parents, np.zeros(4000, np.int64), 1)))
    assert (children != 100).mean(axis=0) == pytest.approx(shares, rel=0.1)
    assert set(children.ravel()) == {*range(7), 100}
    assert rows(parents.genotypes) == [[100] * 9]


def test_operators_take_empty_genotypes():
    toolbox = toolbox_for(ge.CodonGE(FIGURE_1))
    assert toolbox.mate([], []) == ([], [])
    assert toolbox.mutate([]) == ([],)


def test_operators_refuse_other_mappers():
    with pytest.raises(ge.InputError, match="needs a CodonGE or CodonPiGE mapper, not WHGE"):
        ge.OnePointCrossover(ge.WHGE(FIGURE_1))
