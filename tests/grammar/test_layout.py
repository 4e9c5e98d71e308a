import pytest

import deap_ge as ge
from deap_ge.grammar.layout import tokens_settle_text
from tests.random_grammars import grammars


def test_the_same_tokens_in_another_layout_have_another_key():
    mapper = ge.CFGGP(ge.Grammar.from_text("<s> ::= <d><d> | <d> <d>\n<d> ::= 1"))
    phenotypes = mapper.map_many([[0, 0, 0], [1, 0, 0]])
    assert list(map(str, phenotypes)) == ["11", "1 1"]
    assert phenotypes.keys[0] != phenotypes.keys[1]


@pytest.mark.parametrize(
    "text", ["<e> ::= (<e> + <e>) | x", "<e> ::= <e><e> | x", "<e> ::= a b | ab"]
)
def test_usual_grammars_need_only_their_tokens_hashed(text):
    assert tokens_settle_text(ge.Grammar.from_text(text))


def test_phenotypes_are_equal_exactly_when_their_keys_are():
    for grammar in grammars(60):
        mapper = ge.WHGE(grammar, 40, max_nodes=500)
        batch = mapper.express(mapper.random(60, 1))
        pairs = set(zip(batch, batch.keys.tolist(), strict=True))
        assert len(pairs) == len(set(batch)) == len(set(batch.keys.tolist()))
