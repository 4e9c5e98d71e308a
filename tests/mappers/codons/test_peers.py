"""The same genotype gives the same phenotype as in GRAPE and alogos."""

import random
from collections import Counter

import pytest

import deap_ge as ge
from tests.random_grammars import random_rules

pytestmark = pytest.mark.filterwarnings("ignore:.*cannot be reached")

GRAMMARS, GENOTYPES = 100, 50


def peer_text(seed, space):
    """A random grammar in the plain BNF that both tools read."""
    rules = random_rules(seed, wide=False)
    return "\n".join(
        f"{name} ::= " + " | ".join(space.join(s.strip() or "e" for s in o) for o in options)
        for name, options in rules.items()
    )


def genotypes(seed):
    rng = random.Random(seed)
    return [rng.choices(range(100_000), k=rng.randint(1, 30)) for _ in range(GENOTYPES)]


def assert_same(mapper, seed, peer, outcomes):
    for genotype, phenotype in zip(genotypes(seed), mapper.map_many(genotypes(seed)), strict=True):
        assert (None if phenotype is None else phenotype.text) == peer(genotype), genotype
        outcomes[phenotype is None] += 1


@pytest.mark.parametrize("consumption", ["eager", "lazy"])
def test_grape(tmp_path, consumption):
    grape = pytest.importorskip("grape.grape", reason="needs the peer grape-bds")
    path, outcomes = tmp_path / "g.bnf", Counter()
    for seed in range(GRAMMARS):
        path.write_text(peer_text(seed, ["", " ", "  \t"][seed % 3]))
        ours, theirs = ge.Grammar.from_file(path, dialect="grape"), grape.Grammar(path)
        limit = ours.heights[0] + [1, 2, 4, 90][seed % 4]

        def peer(genotype, theirs=theirs, limit=limit):
            individual = grape.Individual(genotype, theirs, limit, consumption)
            return None if individual.invalid else individual.phenotype

        mapper = ge.CodonGE(ours, like=f"grape-{consumption}", max_depth=limit)
        assert_same(mapper, seed, peer, outcomes)
    assert min(outcomes[True], outcomes[False]) > 500


@pytest.mark.filterwarnings("ignore:Problematic grammar")
@pytest.mark.parametrize(("system", "kind"), [("ge", ge.CodonGE), ("pige", ge.CodonPiGE)])
def test_alogos(system, kind):
    alogos = pytest.importorskip("alogos", reason="needs the peer alogos")
    outcomes = Counter()
    for seed in range(GRAMMARS):
        text = peer_text(seed, " ")
        theirs = alogos.Grammar(bnf_text=text)

        def peer(genotype, theirs=theirs):
            try:
                return getattr(alogos.systems, system).mapping.forward(theirs, genotype)
            except alogos.exceptions.MappingError:
                return None

        mapper = kind(ge.Grammar.from_text(text, dialect="tokens"), like="alogos")
        assert_same(mapper, seed, peer, outcomes)
    assert min(outcomes[True], outcomes[False]) > 300
