"""`synthesize`, and its problem on the toolbox."""

import pickle
import random

import numpy as np
import pytest
from deap import algorithms, base

import deap_ge as ge
from deap_ge.synthesis import Synthesis, checking
from deap_ge.synthesis.examples import checked_examples
from deap_ge.synthesis.forest import primitive_counts
from deap_ge.synthesis.library import Library
from deap_ge.synthesis.primitives import NAMES
from deap_ge.synthesis.shrinking import shrunk
from tests.conftest import ROOT

RNG = random.Random(1)
TRIPLES = [tuple(RNG.randint(-50, 50) for _ in range(3)) for _ in range(60)]
MEDIANS = [(triple, sorted(triple)[1]) for triple in TRIPLES]
SUMS = [((a, b), a + b) for a, b, _ in TRIPLES[:20]]
NOISE = [(n, RNG.randrange(10**6)) for n in range(30)]


def test_the_source_is_right_on_new_examples_and_a_seed_repeats_it():
    found, again = (ge.synthesize(MEDIANS[:40], seed=1) for _ in range(2))
    names = {}
    exec(found.source, names)
    assert (found.solved, found.failures) == (True, [])
    assert all(names["solve"](*inputs) == found(*inputs) == middle for inputs, middle in MEDIANS)
    assert (found.source, found.executions) == (again.source, again.executions)
    assert pickle.loads(pickle.dumps(found)) == found
    assert found.test([*MEDIANS[40:], ((1, 2, 3), 0)]) == [((1, 2, 3), 0)]
    with pytest.raises(ge.InputError, match="input2 mixes types: it is int in training, but str"):
        found.test([((1, "2", 3), 2)])


def test_several_outputs_of_any_unicode():
    texts = ["Straße", "ça va", "🙂 ok", "", "ǆungla ж", "x"]
    found = ge.synthesize([(text, (text.upper(), len(text))) for text in texts], seed=1)
    assert found.solved
    assert found("größer 𐐨") == ("GRÖSSER 𐐀", 8)


def test_constants_are_the_users_and_those_that_the_examples_suggest():
    examples = [(n, "big" if n > 777 else "small") for n in (*range(0, 1500, 61), 777, 778)]
    found = ge.synthesize(examples, [777], seed=1)
    assert [found(n) for n in (-5, 777, 778, 10**6)] == ["small", "small", "big", "big"]
    greetings = Synthesis([(name, f"Dear {name}!") for name in ("Ann Li", "Bo Wu", "Cy")])
    assert {"'Dear '", "'!'", "' '"} <= set(greetings.grammar.terminals)


def test_primitives_can_be_left_out():
    found = ge.synthesize(SUMS, without=["add", "sum"], seed=1)
    assert found.solved
    assert "+" not in found.source
    for name, text in ("add", "(input1 - (-input2))"), ("subtract", "((-input1) + input2)"):
        problem = Synthesis(SUMS, without=[name])
        mapper = ge.CFGGP(problem.grammar)
        source = problem.source(mapper.map(ge.genotype_for(mapper, text)))
        assert source.endswith("input1 - -input2\n" if name == "add" else "-input1 + input2\n")
    assert "+" not in str(Synthesis(SUMS, without=["add", "concat", "list", "range"]).grammar)
    bare = ge.synthesize([(([1], "a"), "a"), (([], "bc"), "bc")], without=NAMES, seed=1)
    assert bare.source.endswith("return input2\n")


def test_with_no_solution_it_stops_in_time_with_the_best_and_its_failures():
    found = ge.synthesize(NOISE, seconds=0.2, seed=1)
    wrong = []
    for n, wanted in NOISE:
        try:
            wrong += [((n,), wanted)] * (found(n) != wanted)
        except (ArithmeticError, LookupError, ValueError):
            wrong.append(((n,), wanted))
    assert (found.solved, found.failures) == (False, wrong)
    assert found.executions < 10**7


def test_a_mistaken_example_is_reported_and_gets_no_code():
    found = ge.synthesize([*SUMS, ((3, 8), 7_654_321_987_123)], seconds=0.5, seed=1)
    assert found.failures == [((3, 8), 7_654_321_987_123)]
    assert found.source.endswith(("return input1 + input2\n", "return input2 + input1\n"))


def test_solved_is_what_python_says_and_not_the_machine(monkeypatch):
    wrong = "def solve(input1, input2):\n    return input1\n"
    monkeypatch.setattr("deap_ge.synthesis.search.function_source", lambda *_: wrong)
    assert not ge.synthesize(SUMS, seed=1).solved


def test_a_source_that_would_not_end_fails_that_example_alone(monkeypatch):
    monkeypatch.setattr(checking, "_LIMITS", checking._LIMITS._replace(timeout=0.5))
    source = "def solve(n):\n    return sum(range(n))"
    examples = checked_examples([(3, 3), (10**15, 0), (4, 6)])
    assert checking.failed_rows(source, examples, 0, is_safe=False) == [1]


def test_shrinking_keeps_only_what_matters():
    problem = Synthesis(SUMS, without=set(NAMES) - {"add", "multiply", "max"})
    mapper = ge.CFGGP(problem.grammar)
    text = "(max(input1, input1) + ((0 * input1) + (input2 * 1)))"
    program = mapper.map(ge.genotype_for(mapper, text))
    small = shrunk(problem, Library(problem, 1, 0.02), program)[0]
    assert small.text in ("(input1 + input2)", "(input2 + input1)")


def test_the_library_has_one_entry_for_each_behaviour():
    problem = Synthesis(SUMS)
    library = Library(problem, 1, 0.2)
    trees = library.trees.take(np.flatnonzero(library.rules == 0))
    outputs = problem._run(trees, problem._given).outputs
    assert len(trees) > 100
    assert len(np.unique(np.nan_to_num(outputs, nan=np.inf), axis=0)) == len(trees)
    assert primitive_counts(trees)[(outputs == outputs[:, :1]).all(axis=1)].max() == 1


def test_the_library_runs_no_candidate_twice(monkeypatch):
    problem, tried = Synthesis(SUMS), []

    def run(trees, given):
        rows = [tuple(trees[row].tolist()) for row in range(len(trees))]
        assert primitive_counts(trees).tolist() == [sum(n >= 0 for n in row) for row in rows]
        tried.extend(rows)
        return Synthesis._run(problem, trees, given)

    monkeypatch.setattr(problem, "_run", run)
    Library(problem, 1, 0.1)
    assert len(set(tried)) == len(tried) > 1000


@pytest.mark.parametrize("kind", [ge.WHGE, ge.CodonGE, ge.DSGE, ge.CFGGP])
def test_any_mapper_runs_on_the_problem(kind):
    problem = Synthesis(SUMS, without=set(NAMES) - {"add", "subtract", "abs", "negate"})
    toolbox = ge.register(base.Toolbox(), kind(problem.grammar), ge.Cases(problem, sample=0.5))
    result = ge.evolve(toolbox, 200, generations=50, target=0, seed=1)
    assert checking.function_of(problem.source(result.phenotype))(20, 22) == 42


def test_islands_checkpoints_studies_and_deaps_loop_run_on_the_problem(tmp_path):
    problem = Synthesis(NOISE)
    toolbox = ge.register(base.Toolbox(), ge.CFGGP(problem.grammar), problem)
    settings = {"population": 20, "islands": 2, "interval": 2, "seed": 1}
    ge.evolve(toolbox, generations=2, checkpoint=tmp_path / "run", **settings)
    resumed = ge.evolve(toolbox, generations=4, checkpoint=tmp_path / "run", **settings)
    assert resumed.phenotype == ge.evolve(toolbox, generations=4, threads=2, **settings).phenotype
    other = ge.register(base.Toolbox(), ge.CFGGP(problem.grammar), Synthesis(NOISE[1:]))
    with pytest.raises(ge.InputError):
        ge.evolve(other, generations=4, checkpoint=tmp_path / "run", **settings)

    small = {"population": 20, "generations": 2}
    runs = ge.Study({"noise": problem}, ["cfggp"], small, seeds=1).run(workers=1).runs
    assert runs.text[0] == ge.evolve(toolbox, seed=1, **small).phenotype.text

    random.seed(1)
    population, _ = algorithms.eaSimple(toolbox.population(10), toolbox, 0.5, 0.5, 2, verbose=False)
    assert population[0].fitness.values == problem(toolbox.express(population[0]))
    with pytest.raises(ge.InputError, match="its own grammar"):
        ge.register(base.Toolbox(), ge.CFGGP(ge.Grammar.from_text("<a> ::= b")), problem)


@pytest.mark.parametrize(
    ("examples", "settings", "message"),
    [
        ([], {}, "no examples"),
        ({1: 2}, {}, "a list of"),
        ([(1, 2, 3)], {}, "example 1 must be a pair"),
        ([(1, 2), (3, 4), (1, 5)], {}, "example 1 and example 3 contradict each other"),
        (
            [(1, 2), (3, "4")],
            {},
            "output1 mixes types: it is int in example 1, but str in example 2",
        ),
        ([(True, 2), (3, 4)], {}, "input1 mixes types: it is bool in example 1, but int"),
        ([([], 2), (3, 4)], {}, "an empty list in example 1, but int"),
        ([([1, "a"], 2)], {}, "input1 of example 1 mixes types in one list"),
        ([((1, 2), 3), (4, 5)], {}, r"example 1 has 2 input\(s\), but example 2 has 1"),
        ([((), 1)], {}, "from 1 to 20 inputs"),
        ([(1, 2), ([[1]], 2)], {}, "input1 of example 2 is"),
        ([(1, None)], {}, "output1 of example 1 is None"),
        ([(2**53, 1)], {}, "smaller than"),
        ([(1, float("nan"))], {}, "finite"),
        ([("x" * 10_001, 1)], {}, "more than 10,000"),
        (((n, n) for n in range(10**12)), {}, "more than 20,000 examples"),
        (SUMS, {"constants": "abc"}, "constants must be a list"),
        (SUMS, {"constants": [1, {}]}, "constant 2 is"),
        (SUMS, {"without": ["sorted"]}, "did you mean sort"),
        (SUMS, {"without": "add"}, "without must be a list"),
        (SUMS, {"decimals": 2}, "no output is one"),
        (SUMS, {"seconds": 0}, "seconds must be"),
        (SUMS, {"seed": -1}, "seed must be"),
    ],
)
def test_bad_input_names_its_cause(examples, settings, message):
    with pytest.raises(ge.InputError, match=message):
        ge.synthesize(examples, **settings)


def test_types_are_read_from_all_the_examples():
    known = checked_examples(
        [(([], 1, np.array([1, 2])), [1]), ((["a"], 2.5, []), [np.float32(2)])]
    )
    assert (known.input_kinds, known.output_kinds) == (("strs", "float", "ints"), ("floats",))
    assert repr(known.pair(0)) == "(([], 1.0, [1, 2]), [1.0])"


def test_the_manual_names_every_primitive():
    page = (ROOT / "docs/synthesis.md").read_text("utf-8")
    assert [name for name in NAMES if f"`{name}`" not in page] == []
