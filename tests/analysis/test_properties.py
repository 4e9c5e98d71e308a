from collections import Counter, defaultdict
from contextlib import nullcontext

import numpy as np
import pytest
from deap import base

import deap_ge as ge
import stacking
from deap_ge.analysis import (
    MappingSample,
    du_map,
    mean_dynamics,
    record_du_map,
    record_dynamics,
    token_distance,
    tree_distance,
)

FIGURE_1 = ge.paper_grammar("figure1")
REPRESENTATIONS = {
    "ge": lambda: ge.GE(FIGURE_1, bits=64),
    "sge": lambda: ge.SGE(FIGURE_1, max_depth=4),
    "codon-ge": lambda: ge.CodonGE(FIGURE_1, codons=8, codon_size=12),
    "linear": lambda: stacking.LinearGP(2),
    "cartesian": lambda: stacking.CartesianGP(2, columns=6),
}


@pytest.fixture(params=REPRESENTATIONS)
def representation(request):
    return REPRESENTATIONS[request.param]()


def run(representation, callback, fitness=lambda p: abs(len(p) - 9), **options):
    toolbox = ge.register(base.Toolbox(), representation, fitness, preset="paper", **options)
    return ge.evolve(toolbox, 40, generations=5, seed=1, callback=callback)


def test_invalidity_and_both_degeneracies():
    sample = MappingSample(ge.GE(FIGURE_1, bits=64), genotypes=500, seed=3)
    texts = [str(phenotype) for phenotype in sample.phenotypes if phenotype is not None]
    assert sample.invalidity == pytest.approx(1 - len(texts) / 500)
    assert sample.invalidity > 0.05
    assert sample.degeneracy() == pytest.approx(1 - len(set(texts)) / len(texts))
    assert sample.degeneracy("all") == pytest.approx(1 - len(set(texts)) / 500)


def test_a_sample_with_nothing_valid():
    sample = MappingSample(ge.GE(FIGURE_1, bits=8, wraps=0), genotypes=20)
    assert (sample.invalidity, sample.degeneracy("all")) == (1, 1)
    assert np.isnan([sample.degeneracy(), sample.locality().r, sample.locality("tokens").r]).all()


def test_a_mapping_that_copies_its_genes_has_locality_one():
    grammar = ge.Grammar.from_text("<s> ::= a<x>b<x>c<x>d<x>\n<x> ::= 0 | 1 | 2")
    sample = MappingSample(ge.SGE(grammar), genotypes=200)
    for distance in ("tree", "tokens"):
        assert sample.locality(distance, pairs=600) == (pytest.approx(1), 600)


def test_a_genotype_is_never_paired_with_itself():
    grammar = ge.Grammar.from_text("<s> ::= <x><x><x><x><x><x>\n<x> ::= GE_RANGE:100")
    assert np.isnan(MappingSample(ge.SGE(grammar), genotypes=2).locality(pairs=50).r)


def test_locality_in_batches_equals_locality_pair_by_pair(representation):
    sample = MappingSample(representation, genotypes=50)
    for name, function in (("tree", tree_distance), ("tokens", token_distance)):
        r, pairs = sample.locality(name, pairs=270)
        assert pairs == 270
        assert r == pytest.approx(sample.locality(function, pairs=270).r)


@pytest.mark.filterwarnings("ignore:steps=")
def test_a_budget_of_steps_takes_fewer_pairs():
    sample = MappingSample(ge.WHGE(FIGURE_1, bits=128), genotypes=200)
    counts = [sample.locality(pairs=1_000, steps=steps).pairs for steps in (0, 1e5, 1e6, 1e12)]
    assert 0 == counts[0] < counts[1] < counts[2] < counts[3] == 1_000


def test_a_budget_that_pays_for_a_few_pairs_gives_no_correlation():
    sample = MappingSample(ge.WHGE(FIGURE_1, bits=128), genotypes=200)
    with pytest.warns(UserWarning, match=r"pays for \d+ pairs.*raise it"):
        found = [sample.locality(pairs=300, steps=steps) for steps in np.geomspace(1e3, 1e8, 20)]
    assert any(2 < pairs < 30 for _, pairs in found)
    assert all(np.isnan(r) == (pairs < 30) for r, pairs in found)


def test_long_work_is_announced_and_goes_in_small_parts(monkeypatch, recwarn):
    sample = MappingSample(ge.WHGE(FIGURE_1, bits=128), genotypes=200)
    whole, shown = sample.locality(pairs=300), []
    assert not recwarn
    bar = nullcontext(lambda done, note: shown.append(done))
    monkeypatch.setattr("deap_ge.analysis.static.progress_bar", lambda *settings: bar)
    monkeypatch.setattr("deap_ge.analysis.static._STEPS_AT_ONCE", 1e5)
    monkeypatch.setattr("deap_ge.analysis.static._STEPS_A_MINUTE", 1e5)
    with pytest.warns(UserWarning, match="300 pairs of these trees take about .* minutes"):
        assert sample.locality(pairs=300) == whole
    assert (len(shown) > 5, shown[-1]) == (True, 300)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sample: MappingSample(FIGURE_1), "expected a representation"),
        (lambda sample: MappingSample(sample.representation, 10**9), "genotypes must be"),
        (lambda sample: sample.degeneracy("some"), "unknown among"),
        (lambda sample: sample.locality("token"), "did you mean tokens"),
        (lambda sample: sample.locality(pairs=1), "pairs must be"),
        (lambda sample: sample.locality("tokens", steps=1e9), "steps limits only"),
        (lambda sample: sample.locality(tree_distance, steps=1e9), "steps limits only"),
        (lambda sample: sample.locality(steps=np.nan), "steps must be"),
        (lambda sample: mean_dynamics([{"gen": 0}]), "record_dynamics"),
        (lambda sample: du_map([{"gen": 0}]), "record_du_map"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ge.InputError, match=message):
        call(MappingSample(ge.GE(FIGURE_1), genotypes=5))


def naive_dynamics(generation):
    def described(population):
        pairs = zip(population.individuals(), population.phenotypes, strict=True)
        return [(list(one), phenotype, one.fitness.wvalues) for one, phenotype in pairs]

    parents, lineage = described(generation.parents), generation.lineage
    applications = defaultdict(lambda: defaultdict(list))
    for row, (genes, phenotype, fitness) in enumerate(described(generation.children)):
        own = [parents[parent] for parent in lineage.parents[row] if parent >= 0]
        fitter = all(fitness > parent[2] for parent in own)
        neutral = any(phenotype == p[1] for p in own) and all(genes != p[0] for p in own)
        applications[lineage.operators[row]][lineage.applications[row]].append((fitter, neutral))
    shares = {}
    for operator, groups in applications.items():
        groups = list(groups.values())
        shares[f"aep_{operator}"] = np.mean([any(f for f, _ in group) for group in groups])
        shares[f"neutrality_{operator}"] = np.mean([n for group in groups for _, n in group])
        shares[f"full_neutrality_{operator}"] = np.mean([all(n for _, n in g) for g in groups])
    return shares


@pytest.mark.parametrize(
    "problem",
    [
        {},
        {"fitness": len, "weights": (1.0,)},
        {"fitness": lambda p: (len(p) % 3, len(p)), "weights": (-1.0, 1.0)},
    ],
)
def test_dynamics_agree_with_their_definitions(representation, problem):
    expected = []

    def callback(generation):
        record_dynamics(generation)
        if generation.number:
            expected.append(naive_dynamics(generation))

    logbook = run(representation, callback, **problem).logbook
    for record, shares in zip(logbook[1:], expected, strict=True):
        assert {name: record[name] for name in shares} == pytest.approx(shares)
    assert any(0 < share < 1 for shares in expected for share in shares.values())


def test_mean_dynamics_over_the_first_generations_or_all():
    logbook = [
        {"best": 3},
        {"aep_mate": 0.6},
        {"aep_mate": 0.2, "aep_mutate": 1},
        {"aep_mate": 0.1},
    ]
    assert mean_dynamics(logbook) == pytest.approx({"aep_mate": 0.3, "aep_mutate": 1})
    assert mean_dynamics(logbook, generations=1) == {"aep_mate": 0.6}


def test_a_du_map_of_bits():
    mapper = ge.GE(FIGURE_1, bits=24)
    short, other = "10000000 00000000 00000000", "10000000 10000000 11000000"
    toolbox = ge.register(base.Toolbox(), mapper, len, preset="paper")
    result = ge.evolve(toolbox, [short, short, short, other], generations=0, callback=record_du_map)
    diversity, usage = du_map(result.logbook)
    assert diversity.tolist() == [[0.5 * (bit in (8, 16, 17)) for bit in range(24)]]
    assert usage.tolist() == [[1] * 16 + [0] * 8]


def test_diversity_is_1_where_a_codons_values_are_equally_common():
    mapper = ge.SGE(ge.Grammar.from_text("<s> ::= <x><x><x>\n<x> ::= a | b | c"))
    toolbox = ge.register(base.Toolbox(), mapper, len, preset="paper")
    genotypes = [[0, 0, 1, 2], [0, 1, 0, 2], [0, 2, 1, 2]]
    result = ge.evolve(toolbox, genotypes, generations=0, callback=record_du_map)
    assert du_map(result.logbook).diversity[0] == pytest.approx([0, 1, 0.5, 0])


def test_a_du_map_of_any_representation(representation):
    shares = []

    def callback(generation):
        record_du_map(generation)
        batch = generation.population.genotypes
        first = Counter(batch[row][:1].tobytes() for row in range(40))
        shares.append(first.most_common(1)[0][1] / 40)

    diversity, usage = du_map(run(representation, callback).logbook)
    assert diversity.shape == usage.shape
    assert len(diversity) == 6
    assert 0 <= diversity.min() < diversity.max() <= 1 + 1e-12
    assert np.isnan(usage[0, 0]) or 0 <= usage.min() < usage.max() <= 1
    assert (diversity[:, 0] == 0).tolist() == [share == 1 for share in shares]
