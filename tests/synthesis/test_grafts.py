"""The kernels that make programs."""

import numpy as np
import pytest

import deap_ge as ge
from deap_ge.grammar.preorder import checked_trees
from deap_ge.kernels import Ragged, new_stream
from deap_ge.synthesis import Synthesis
from deap_ge.synthesis.forest import forest_of
from deap_ge.synthesis.grafts import applied, grafted, wheel_of
from deap_ge.synthesis.library import Library
from deap_ge.synthesis.primitives import NAMES

EXAMPLES = [(("a b" * n, n), [n, 2 * n]) for n in range(9)]


def texts(problem, trees):
    trees = checked_trees(problem.grammar, trees, from_start=True)
    return [ge.Phenotype(problem.grammar, trees[row]).text for row in range(len(trees))]


@pytest.mark.filterwarnings("ignore:.*read as text")
def test_the_grammar_is_the_one_that_its_text_gives():
    grammar = Synthesis(EXAMPLES, ["<int>", "|", 0.5]).grammar
    assert ge.Grammar.from_text(grammar.to_bnf()) == grammar


@pytest.mark.parametrize("without", [(), NAMES])
def test_children_and_their_children_are_trees_of_the_grammar(without):
    problem = Synthesis(EXAMPLES, without=without)
    library, grammar = Library(problem, 1, 0.02), problem.grammar
    trees = library.grown(np.zeros(300, np.int64), np.random.default_rng(1))
    for seed in range(10):
        parents = forest_of(grammar, trees)
        trees = grafted(grammar.tables, library.stock, parents, np.arange(300), new_stream(seed))
        assert len(texts(problem, trees)) == 300


def test_each_way_to_graft_is_taken():
    examples = [((a, b), a) for a in range(-4, 5) for b in (3, 8)]
    problem = Synthesis(examples, without=set(NAMES) - {"add", "max", "negate", "subtract"})
    mapper, library = ge.CFGGP(problem.grammar), Library(problem, 1, 0.05)
    big, other = "(-(-(-(-(-(-(-(-(-input1)))))))))", "(-(-(-(-(-(-(-(-(-input2)))))))))"
    rows = [mapper.map(ge.genotype_for(mapper, t)).nodes for t in (f"({big} + 2)", other)]
    parents = forest_of(problem.grammar, Ragged.from_rows(rows, np.int32))
    chosen = np.zeros(20_000, np.int64)
    found = set(
        texts(
            problem, grafted(mapper.grammar.tables, library.stock, parents, chosen, new_stream(1))
        )
    )
    assert f"({big} + (input1 + input2))" in found or f"({big} + (input2 + input1))" in found
    assert {f"({big} + {other})", f"(-({big} + 2))", f"max({big}, 2)", big} <= found
    assert any(text.count(f"({big} + 2)") == 1 and text.count("max") == 2 for text in found)


def test_entries_are_drawn_by_their_weights():
    problem = Synthesis([(1, 2)], without=set(NAMES) - {"abs"})
    library, tables = Library(problem, 1, 0.02), problem.grammar.tables
    weights = np.arange(len(library.trees)) % 3 + 1.0
    stock = library.stock._replace(entries=wheel_of(library.rules, weights))
    options = np.full(20_000, tables.first_option[1] - 1)
    found = texts(problem, applied(tables, stock, options, new_stream(1)))
    shares = [found.count(f"abs({text})") / 20_000 for text in texts(problem, library.trees)]
    np.testing.assert_allclose(shares, weights / weights.sum(), atol=0.01)
