"""Phenotypes' text and trees, limits, and bad genotypes."""

import copy
import pickle
import warnings

import numpy as np
import pytest

import deap_ge as ge
from tests.random_grammars import AWKWARD, FIGURE_1, doubling_grammar, grammars


def written(grammar, node):
    if node.option is None:
        return node.symbol
    gaps = grammar.rules[grammar.names.index(node.symbol)][node.option].gaps
    return "".join(
        gap + written(grammar, child) for gap, child in zip(gaps, node.children, strict=True)
    )


def test_text_tokens_tree_and_keys_tell_one_story():
    for grammar in grammars(40):
        mapper = ge.WHGE(grammar, 40, max_nodes=2000)
        batch = mapper.express(mapper.random(8, 1))
        keys = {}
        for row, phenotype in enumerate(batch):
            if phenotype is None:
                continue
            assert str(phenotype) == batch[row].text == written(grammar, phenotype.tree)
            leaves = [node.symbol for node, _ in phenotype.tree.walk() if not node.children]
            assert list(phenotype.tokens) == leaves
            assert keys.setdefault(phenotype, batch.keys[row]) == batch.keys[row]
        assert len(set(keys.values())) == len(keys)


def test_a_tree_shows_itself_and_escapes_html():
    phenotype = ge.GE(ge.Grammar.from_text("<a> ::= <b> < <b>\n<b> ::= x | &"), 24).map(
        "0" * 16 + "10000000"
    )
    assert str(phenotype.tree) == "<a>\n├─ <b>\n│  └─ 'x'\n├─ '<'\n└─ <b>\n   └─ '&'"
    assert "x &lt; &amp;" in phenotype._repr_html_()
    assert "<b>" not in phenotype.tree._repr_html_()


def test_deep_trees_pickle_copy_and_compare():
    phenotype = ge.HGE(AWKWARD["unit cycle"], 20_000).map(bytes(20_000))
    assert phenotype.tree.height > 10_000
    assert pickle.loads(pickle.dumps(phenotype.tree)) == copy.deepcopy(phenotype.tree)
    assert pickle.loads(pickle.dumps(phenotype)).tree == phenotype.tree


def test_pybnf_text_is_indented():
    grammar = ge.Grammar.from_text("<a> ::= if x:{:y:}z", pybnf=True)
    assert ge.WHGE(grammar, 1).map("0").text == "if x:\n  y\nz"


def test_every_form_of_a_genotype_gives_the_same():
    mapper = ge.WHGE(FIGURE_1, 16)
    bits = [1, 1, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0]
    text = "".join(map(str, bits))
    frozen = np.array([bits], np.uint8)
    frozen.flags.writeable = False
    forms = [text, f"{text[:8]} {text[8:]}\n", tuple(bits), bytes(bits), bytearray(bits)]
    forms += [np.array(bits, kind) for kind in (bool, np.int64, float)]
    batches = [frozen, np.array([bits, bits], order="F"), forms]
    assert {p for batch in batches for p in mapper.map_many(batch)} == {mapper.map(bits)}
    assert list(mapper.map_many([])) == []


@pytest.mark.parametrize(
    ("genotype", "cause"),
    [
        ("01x0", "not 'x'"),
        ("0120", "not '2'"),
        ([0, 1, 2, 0], "not 2"),
        ([0, 1, 256, 0], "not 256"),
        ([0, 1, -1, 0], "not -1"),
        ([0, 1, 0.5, 0], "not 0.5"),
        (bytearray([0, 1, 7, 0]), "not 7"),
        ("01010", "has 5 bits.*bits=4"),
        ("", "has 0 bits"),
        (5, "one sequence of bits"),
    ],
)
def test_bad_bits_are_refused(genotype, cause):
    for mapper in (ge.GE(FIGURE_1, 4), ge.WHGE(FIGURE_1, 4)):
        with pytest.raises(ge.InputError, match=cause):
            mapper.map(genotype)


@pytest.mark.parametrize(
    ("genotype", "cause"),
    [
        ("2;0", "codon 0 is 2.*<a> at level 0.*from 0 to 1"),
        ([0, -1], "codon 1 is -1"),
        ([0, 0.5], "whole numbers"),
        ("0,0", r"have \[2\] codons, but need \[1, 1\]"),
        ([0], "has 1 codons, but needs 2"),
        ("0;x", "between genes"),
    ],
)
def test_bad_sge_genotypes_are_refused(genotype, cause):
    with pytest.raises(ge.InputError, match=cause):
        ge.SGE(AWKWARD["nesting"], 2).map(genotype)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: ge.GE("<a> ::= x"), "expected a Grammar"),
        (lambda: ge.GE(FIGURE_1, bits=0), "bits"),
        (lambda: ge.GE(FIGURE_1, bits=10**12), "bits"),
        (lambda: ge.GE(FIGURE_1, codon_bits=64), "codon_bits"),
        (lambda: ge.PiGE(FIGURE_1, wraps=-1), "wraps"),
        (lambda: ge.WHGE(FIGURE_1, variant="printd"), "did you mean printed"),
        (lambda: ge.WHGE(FIGURE_1, depth=-1), "depth"),
        (lambda: ge.SGE(FIGURE_1, max_depth=1), "has height 2"),
        (lambda: ge.SGE(FIGURE_1, max_depth=30), "more than 1,000,000 codons"),
        (lambda: ge.SGE(FIGURE_1, max_depth=10**9), "from 1 to 10,000"),
        (
            lambda: ge.SGE(ge.Grammar.from_text("<a> ::= x | <a>" + " t" * 999), 5000),
            "1,000,000 symbols",
        ),
        (lambda: ge.SGE(doubling_grammar(), max_depth=61), "more than 1,000,000 codons"),
        (lambda: ge.mappers.mapper_named("sge", FIGURE_1, bits=8), "unknown setting of sge"),
    ],
)
def test_bad_settings_are_refused(make, cause):
    with pytest.raises(ge.InputError, match=cause):
        make()


@pytest.mark.parametrize("mapper", [ge.GE, ge.PiGE, ge.SGE, ge.HGE, ge.WHGE])
def test_the_node_cap_is_exact(mapper):
    grammar = doubling_grammar(4)  # 31 non-terminals and 16 terminals
    for cap, size in ((47, 16), (46, 0)):
        capped = mapper(grammar, max_nodes=cap)
        assert capped.express(capped.random(3, 1)).sizes.tolist() == [size] * 3


@pytest.mark.parametrize("mapper", [ge.GE, ge.PiGE, ge.SGE, ge.HGE, ge.WHGE])
def test_output_outgrows_its_first_buffer(mapper):
    wide = mapper(ge.Grammar.from_text("<a> ::= " + "t " * 900), max_nodes=1000)
    assert {phenotype.tokens for phenotype in wide.express(wide.random(30, 1))} == {("t",) * 900}


@pytest.mark.parametrize(
    ("kind", "settings", "remedy"),
    [
        (ge.GE, {}, {"codon_bits": 11}),
        (ge.PiGE, {}, {"codon_bits": 11}),
        (ge.CodonGE, {"codon_size": 256}, {"codon_size": 2000}),
        (ge.HGE, {}, {"bits": 24000}),
        (ge.WHGE, {}, {"bits": 16000}),
    ],
)
def test_options_that_cannot_be_reached_get_a_warning_with_the_remedy(kind, settings, remedy):
    grammar = ge.Grammar.from_text("<s> ::= <n> + <n>\n<n> ::= GE_RANGE:2000")
    [(name, value)] = remedy.items()
    with pytest.warns(UserWarning, match=f"2,000 options of <n>.* {name}=({value}|{value:,})"):
        kind(grammar, **settings)
    with warnings.catch_warnings(action="error"):
        mapper = kind(grammar, **remedy)
    reached = {int(each.tokens[0]) for each in mapper.express(mapper.random(3000, 1))}
    assert len(reached) > 1300  # 3,000 even draws would give about 1,550
