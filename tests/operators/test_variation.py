"""The paper's operators, and the steps that mix operators."""

import random
from collections import Counter

import numpy as np
import pytest
from deap import base

import deap_ge as ge
from deap_ge.contracts import Population, Run
from deap_ge.kernels import Matrix
from tests.random_grammars import FIGURE_1

N = 40_000
FIRST, SECOND = np.zeros(N, np.int64), np.ones(N, np.int64)


def parents(*rows, dtype=np.uint8):
    return Population(None, Matrix(np.array(rows, dtype)), None, None)


@pytest.mark.parametrize("length", [3, 4, 7])
def test_segment_crossover_has_the_papers_odds(length):
    one, other = list(range(length)), list(range(100, 100 + length))
    expected = Counter()
    for a, b in np.ndindex(length, length):
        a, b = (min(max(start, 1), length - 2) for start in (a, b))
        room = length - max(a, b)
        for size in (max(1, drawn) for drawn in range(room)):
            first = one[:a] + other[b : b + size] + one[a + size :]
            second = other[:b] + one[a : a + size] + other[b + size :]
            expected[(*first, *second)] += 1 / length**2 / room
    children = ge.SegmentCrossover(None).batch(parents(one, other), FIRST, SECOND, 1).values
    found = Counter(map(tuple, np.hstack([children[:N], children[N:]]).tolist()))
    assert {key: count / N for key, count in found.items()} == pytest.approx(expected, abs=0.008)


def test_segment_crossover_of_one_bit_swaps_it():
    children = ge.SegmentCrossover(None).batch(parents([0], [1]), FIRST[:1], SECOND[:1], 1)
    assert children.values.tolist() == [[1], [0]]


@pytest.mark.parametrize("rate", [0, 0.01, 0.3, 1])
def test_each_bit_flips_independently(rate):
    flips = ge.FlipBits(None, rate).batch(parents([0, 1] * 10), FIRST, 1).values != [0, 1] * 10
    assert flips.mean(axis=0) == pytest.approx([rate] * 20, rel=0.2)
    assert flips.sum(axis=1).var() == pytest.approx(20 * rate * (1 - rate), rel=0.05)


@pytest.mark.parametrize("bits", [1, 2, 3, 200])
def test_bits_vary_alike_in_place_and_in_a_batch(bits):
    toolbox = ge.register(base.Toolbox(), ge.WHGE(FIGURE_1, bits), len, preset="paper")
    for seed in range(20):
        random.seed(seed)
        ours = toolbox.population(n=2)
        lists = list(map(list, ours))  # these are packed
        for one, other in (ours, lists):
            random.seed(seed)
            toolbox.mate(one, other)
            toolbox.mutate(one)
            toolbox.mate(other, other)
        assert list(map(list, ours)) == lists


def test_bits_that_vary_in_place_are_checked_first():
    toolbox = ge.register(base.Toolbox(), ge.WHGE(FIGURE_1, 50), len, preset="paper")
    good, stray, short = toolbox.population(n=3)
    stray[-1], before = 2, bytes(good)
    del short[0]
    for bad, message in ((stray, "only 0 and 1, not 2"), (short, "has 49 bits")):
        for step, given in (("mate", (good, bad)), ("mate", (bad, good)), ("mutate", (bad,))):
            with pytest.raises(ge.InputError, match=message):
                getattr(toolbox, step)(*given)
    assert good == before


def test_sge_swaps_whole_genes_and_redraws_from_all_values():
    mapper = ge.SGE(FIGURE_1, 4)
    top = mapper.codon_values - 1
    pair = parents(0 * top, top, dtype=np.int32)
    children = ge.SwapGenes(mapper).batch(pair, FIRST, SECOND, 1).values
    assert (children[:N] + children[N:] == top).all()
    for gene in np.split(children[:N] > 0, mapper.gene_starts[1:-1], axis=1):
        assert (gene == gene[:, :1]).all()
        assert gene.mean() == pytest.approx(0.5, abs=0.01)
    mutants = ge.RedrawCodons(mapper, 0.2).batch(pair, FIRST, 1).values
    assert mutants.max(axis=0).tolist() == top.tolist()
    assert (mutants > 0).mean(axis=0) == pytest.approx(0.2 * top / (top + 1), abs=0.01)


def generations(vary, population, count=1, grammar=FIGURE_1, **settings):
    toolbox = ge.register(base.Toolbox(), ge.GE(grammar, 64), len, preset="paper")
    toolbox.register("vary", vary(toolbox, **settings))
    toolbox.register("invert", ge.FlipBits(toolbox.setup.representation, 1.0))
    toolbox.register("scramble", toolbox.invert, indpb=0.5)
    seen = []
    ge.evolve(toolbox, population, generations=count, seed=2, callback=seen.append)
    return seen


@pytest.mark.parametrize(
    ("per", "expected"),
    [("child", [0.5, 0.2, 0.1, 0.2]), ("application", [1 / 1.5, 0.2 / 1.5, 0.1 / 1.5, 0.2 / 1.5])],
)
def test_vary_mixes_operators_and_records_each_childs_origin(per, expected):
    step = generations(ge.Vary, 20_001, cxpb=0.5, mutpb=0.2, mutations={"invert": 0.1}, per=per)[1]
    lineage, children, before = (
        step.lineage,
        step.children.genotypes.values,
        step.parents.genotypes.values,
    )
    made = {name: lineage.operators == name for name in ("mate", "mutate", "invert", "copy")}
    assert len(children) == 20_001
    assert [mask.mean() for mask in made.values()] == pytest.approx(expected, abs=0.015)
    own = before[lineage.parents[:, 0]]
    assert (children == own)[made["copy"]].all()
    assert (children != own)[made["invert"]].all()
    assert ((lineage.parents[:, 1] >= 0) == made["mate"]).all()
    # Two children of one crossover hold the ones of their two parents between them.
    gained = children.sum(axis=1, dtype=int) - own.sum(axis=1, dtype=int)
    balance = np.bincount(lineage.applications[made["mate"]], gained[made["mate"]])
    assert np.count_nonzero(balance) <= 1  # the last child may have lost its sibling


@pytest.mark.parametrize("size", [1, 2, 3])
def test_crossover_alone_fills_any_population(size):
    assert len(generations(ge.Vary, size, cxpb=1.0, mutpb=0.0)[1].children) == size


@pytest.mark.parametrize("spares", [False, True])
def test_children_are_redrawn_until_new(spares):
    rates = {"cxpb": 0.3, "mutpb": 0.0, "mutations": {"scramble": 0.3}}
    steps = generations(ge.VaryUntilNew, 30, 5, **rates, redraws=2000, spares=spares)
    old = set(steps[0].children.phenotypes)
    for step in steps[1:]:
        new = list(step.children.phenotypes)
        assert len(set(new) - old - {None}) == 30
        old |= set(new)
        assert step.record["redraws"] > 0
        assert np.bincount(step.lineage.applications).max() <= 2


@pytest.mark.parametrize("spares", [False, True])
def test_redraws_are_bounded_and_cost_no_evaluations(spares):
    one_text = ge.Grammar.from_text("<a> ::= x")
    last = generations(ge.VaryUntilNew, 10, 3, one_text, redraws=5, spares=spares)[-1]
    assert (last.record["redraws"], last.evaluations) == (50, 40)


def test_spares_take_few_batches_and_favour_no_operator_and_are_not_remembered():
    batches = []

    class Counted(ge.CFGGP):
        def express(self, genotypes):
            batches.append(len(genotypes))
            return super().express(genotypes)

    def run(spares):
        problem, operators, keys = ge.benchmark("pagie1", as_run=True), [], set()

        def note(step):
            keys.update(step.children.phenotypes.keys.tolist())
            if step.lineage:
                operators.extend(step.lineage.operators)
                assert set(Run.current().memory["seen"].tolist()) == keys

        toolbox = ge.register(base.Toolbox(), Counted(problem.grammar), problem)
        toolbox.register("vary", toolbox.vary, spares=spares)
        batches.clear()
        ge.evolve(toolbox, generations=30, seed=1, callback=note)
        return len(batches), operators.count("mate") / len(operators)

    (few, share), (many, wanted) = run(True), run(False)
    assert few < many / 2
    assert share == pytest.approx(wanted, abs=0.04)


def test_rates_are_checked():
    with pytest.raises(ge.InputError, match="cannot sum past 1"):
        ge.Vary(None, 0.9, 0.2)
    with pytest.raises(ge.InputError, match="indpb must be a probability"):
        ge.FlipBits(None, 1.5)
