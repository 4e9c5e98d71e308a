"""The benchmarks agree with naive twins, and with what the field knows of them."""

import itertools
import math
import pickle
import random

import numpy as np
import pytest
from deap import base
from rapidfuzz.distance import Levenshtein

import deap_ge as ge
from deap_ge.benchmarks.java_random import java_doubles

GATES = {
    ".or": lambda a, b: a | b,
    ".xor": lambda a, b: a ^ b,
    ".and": lambda a, b: a & b,
    ".and1not": lambda a, b: (1 - a) & b,
}


def samples(problem, count=25, bits=200):
    mapper = ge.WHGE(problem.grammar, bits)
    return mapper.express(mapper.random(count, 1))


def sentence(text):
    return ge.WHGE(ge.Grammar.from_rules({"<s>": [text.split()]}), 1).map("0")


def gate(tokens, values):
    token = next(tokens)
    if token == ".not":
        return 1 - gate(tokens, values)
    if token in GATES:
        return GATES[token](gate(tokens, values), gate(tokens, values))
    return values[token]


@pytest.mark.parametrize(("bits", "xor"), [(1, False), (5, False), (6, True), (8, True)])
def test_parity(bits, xor):
    problem = ge.Parity(bits, xor)
    phenotypes = samples(problem)
    for phenotype, errors in zip(phenotypes, problem.case_errors(phenotypes), strict=True):
        cases = [{f"v{i + 1}": case >> i & 1 for i in range(bits)} for case in range(2**bits)]
        wrong = [gate(iter(phenotype.tokens), case) != sum(case.values()) % 2 for case in cases]
        assert errors.tolist() == wrong
        assert problem(phenotype) == (sum(wrong),)


@pytest.mark.parametrize("bits", [1, 2, 4])
def test_multiplier(bits):
    problem = ge.Multiplier(bits)
    for phenotype in samples(problem, 10):
        wrong = 0
        for factors in itertools.product(range(2**bits), repeat=2):
            case = {f"v{f + 1}.{i + 1}": factors[f] >> i & 1 for f in (0, 1) for i in range(bits)}
            tokens = iter(phenotype.tokens)
            wrong += sum(gate(tokens, case) << i for i in range(2 * bits)) != math.prod(factors)
        assert problem(phenotype) == (wrong,)


def naive_landscape(tokens, k):
    names = ["t0", "t1", "t2", "t3", "n0", "n1"]
    drawn = iter(java_doubles(18))
    v = {name: 2 * next(drawn) - 1 for name in names}
    w = {(node, child): next(drawn) for node in names[4:] for child in names}
    nodes = []

    def parse():
        name = next(tokens)
        nodes.append((name, [parse(), parse()] if name[0] == "n" else []))
        return nodes[-1]

    def g(node, j):
        return v[node[0]] + sum((1 + w[node[0], c[0]]) * g(c, j - 1) for c in node[1] if j)

    def depth(node):
        return 1 + max(map(depth, node[1]), default=0)

    root = parse()
    return max(g(node, k) for node in nodes) / (1 + abs(k - depth(root)))


def full_tree(levels):
    return [levels[0], *full_tree(levels[1:]) * 2] if levels else []


@pytest.mark.parametrize("k", [0, 1, 2, 5])
def test_k_landscapes(k):
    problem = ge.KLandscapes(k)
    trees = [
        full_tree([*inner, leaf])
        for depth in range(k + 1)
        for inner in itertools.product(["n0", "n1"], repeat=depth)
        for leaf in ("t0", "t1", "t2", "t3")
    ]
    best = max(trees, key=lambda tree: naive_landscape(iter(tree), k))
    assert problem.optimum == pytest.approx(naive_landscape(iter(best), k))
    assert problem(sentence(" ".join(best))) == (0,)
    for phenotype in samples(problem):
        expected = 1 - naive_landscape(iter(phenotype.tokens), k) / problem.optimum
        assert problem(phenotype) == (pytest.approx(expected),)


def test_published_constants():
    assert java_doubles(2).tolist() == [0.7308781907032909, 0.41008081149220166]
    assert ge.KLandscapes(3).optimum == pytest.approx(13.809790080493432, rel=1e-14)
    assert ge.KLandscapes(7).optimum == pytest.approx(1115.976246257887, rel=1e-14)


@pytest.mark.parametrize("target", ["Hello world!", "", "naïve, 42 <b> 🙂", "long " * 40])
def test_any_target_text(target):
    problem = ge.TargetText(target)
    assert set(target) <= set(problem.grammar.terminals)
    for phenotype in samples(problem, bits=1024):
        assert problem(phenotype) == (Levenshtein.distance(phenotype.text, target),)


def test_standard_data_sets():
    keijzer, pagie = ge.benchmark("keijzer6"), ge.benchmark("pagie1")
    harmonic = [sum(1 / i for i in range(1, x + 1)) for x in range(1, 121)]
    errors = [abs(x - h) for x, h in enumerate(harmonic, 1)]
    assert keijzer(sentence("x")) == (pytest.approx(sum(errors[:50])),)
    assert keijzer.test(sentence("x")) == (pytest.approx(sum(errors)),)
    for judge, step, count in ((pagie, 0.4, 26), (pagie.test, 0.1, 100)):
        grid = itertools.product([-5 + step * i for i in range(count)], repeat=2)
        expected = sum(abs(x - y - x**4 / (x**4 + 1) - y**4 / (y**4 + 1)) for x, y in grid)
        assert judge(sentence("- x y")) == (pytest.approx(expected),)


@pytest.mark.parametrize(
    ("name", "as_run", "file"),
    [
        ("mopm3", False, "mopm3"),
        ("parity5", False, "parity5"),
        ("parity5", True, "parity5_as_run"),
    ],
)
def test_families_write_the_shipped_grammars(name, as_run, file):
    assert ge.benchmark(name, as_run).grammar == ge.paper_grammar(file)


@pytest.mark.parametrize("name", ge.BENCHMARKS)
def test_a_benchmark_pickles_and_gives_none_the_worst(name):
    problem = ge.benchmark(name)
    phenotypes = samples(problem, 5)
    np.testing.assert_equal(
        pickle.loads(pickle.dumps(problem)).evaluate(phenotypes), problem.evaluate(phenotypes)
    )
    assert problem(None) == (math.inf,)
    if problem.n_cases:
        np.testing.assert_allclose(
            problem.case_errors(phenotypes).sum(axis=1), problem.evaluate(phenotypes)[:, 0]
        )


@pytest.mark.parametrize("name", ["parity5", "mopm3", "klandscapes3", "pagie1"])
def test_only_well_formed_sentences_have_a_fitness(name):
    problem, rng = ge.benchmark(name), random.Random(1)
    arity = {".or": 2, ".and": 2, ".xor": 2, ".and1not": 2, "n0": 2, "n1": 2, ".not": 1}
    arity |= dict.fromkeys(["+", "-", "p/", "*"], 2) | dict.fromkeys(
        ["sin", "cos", "exp", "plog"], 1
    )
    for _ in range(200):
        tokens = rng.choices([*problem.grammar.terminals, "junk"], k=rng.randint(1, 8))
        needed = list(
            itertools.accumulate(
                (arity.get(t, 0) - 1 for t in tokens), initial=6 if name == "mopm3" else 1
            )
        )
        formed = "junk" not in tokens and needed[-1] == 0 and min(needed[:-1]) > 0
        assert math.isnan(problem(sentence(" ".join(tokens)))[0]) != formed


def test_mistakes_are_named():
    with pytest.raises(ge.InputError, match="did you mean pagie1"):
        ge.benchmark("pagie")
    with pytest.raises(ge.InputError, match="has no test set"):
        ge.benchmark("text").test(sentence("a"))
    with pytest.raises(ge.InputError, match="not a str"):
        ge.benchmark("pagie1")("x")
    with pytest.raises(ge.InputError, match="from 1 to 20"):
        ge.Parity(40)
    with pytest.raises(ge.InputError, match=r"'v6'.*v5"):
        ge.register(base.Toolbox(), ge.GE(ge.Parity(6).grammar), ge.Parity(5))
