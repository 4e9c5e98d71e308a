"""The machine against its naive twin, which is Python running the printed program."""

import functools
import itertools
import math
import random

import numpy as np
import pytest

import deap_ge as ge
from deap_ge.kernels import Ragged
from deap_ge.synthesis import Synthesis, machine
from deap_ge.synthesis.checking import function_of
from deap_ge.synthesis.heap import Heap
from deap_ge.synthesis.instructions import PAST_LIMIT
from deap_ge.synthesis.kinds import ITEM_OF
from deap_ge.synthesis.library import Library
from deap_ge.synthesis.primitives import NAMES, PRIMITIVES
from deap_ge.synthesis.sharing import subprograms_of
from deap_ge.synthesis.source import function_source

MODULES = {"math": math, "itertools": itertools, "functools": functools}
INPUTS = "int", "float", "bool", "str", "ints", "floats", "bools", "strs"
TEXTS = (
    "",
    "a",
    "a b",
    " ab  a\n",
    "-12",
    "007",
    "Straße ǆ",
    "İi ΐ",
    "🙂é\ud800",
    "aaa",
    "٣ ²\u2003x",
)
SCALARS = {
    "int": (0, 0, 1, 2, 3, -1, -2, -7, 12, 97, 2**40 + 1),
    "float": (0.0, 0.5, -2.5, 3.0, 1e-3, -1e9),
    "bool": (True, False),
    "str": TEXTS,
}
CONSTANTS = [3, -4, 0.25, "a", " ", "ab", "{0}<b>", [3, 1, 2, 1], ["b", "a", ""], [1.5], [True]]


def draw(kind, rng):
    if kind in SCALARS:
        return rng.choice(SCALARS[kind])
    return [draw(ITEM_OF[kind], rng) for _ in range(rng.choice([0, 1, 2, 3, 7]))]


def problem_for(kind, seed):
    rng = random.Random(seed)
    rows = [tuple(draw(each, rng) for each in INPUTS) for _ in range(12)]
    some = [draw(ITEM_OF[kind], rng)] if kind not in SCALARS else SCALARS[kind][0]
    return Synthesis([(row, some) for row in rows], CONSTANTS)


def in_python(text, kind, rows, outputs):
    """Python's value on each row, as printed and as tidied. It must raise where the machine did."""
    plain = eval(f"lambda {', '.join(f'input{n + 1}' for n in range(8))}: {text}", MODULES)
    tidy = function_of(function_source([text], INPUTS, [kind]))
    for inputs, output in zip(rows, outputs, strict=True):
        if np.isnan(output):
            with pytest.raises((ArithmeticError, LookupError, ValueError)):
                print(text, inputs, plain(*inputs))
        elif output != PAST_LIMIT:
            assert tidy(*inputs) == plain(*inputs), (text, inputs)
        yield plain(*inputs) if np.isfinite(output) else [] if kind in ITEM_OF else 0


def runs_as_python(problem, kind, trees):
    """How many cases gave a value, raised and passed a limit; once Python has agreed on each."""
    given, rows = problem._given, problem._examples.inputs
    heap = Heap([value for row in rows for value in row] + CONSTANTS)
    outputs = problem._run(trees, given).outputs
    for row, found in enumerate(outputs):
        text, heap._items = ge.Phenotype(problem.grammar, trees[row]).text, given.data.tolist()
        wanted = [heap.add_output(value, kind) for value in in_python(text, kind, rows, found)]
        python = given._replace(data=heap.array(), wanted=np.array(wanted), tolerance=0.0)
        errors = problem._run(trees.take(np.array([row])), python).errors[0]
        ran = np.isfinite(found)
        slack = 1e-12 * np.abs(found) if kind == "float" else 0
        assert (errors <= slack)[ran].all(), (text, rows[np.argmax(ran & (errors > slack))])
        assert np.isinf(errors[~ran]).all()
    return np.isfinite(outputs).sum(), np.isnan(outputs).sum(), np.isinf(outputs).sum()


@pytest.mark.parametrize("kind", INPUTS)
def test_the_machine_and_python_agree(kind):
    """Every option of the output's type, twice; then random trees, most of which fail somewhere."""
    problem, rng = problem_for(kind, seed=kind), np.random.default_rng(1)
    library = Library(problem, seed=1, thoroughness=0.02)
    options = np.flatnonzero(problem.grammar.tables.option_rule == 0).repeat(2)
    applied = library.applied(options, rng)
    grown = ge.CFGGP(problem.grammar).grow(np.zeros(40, int), 4, seed=1)
    ran, raised, past_limit = runs_as_python(problem, kind, applied.join(grown))
    assert ran > 4 * past_limit
    assert raised > 20


@pytest.mark.parametrize("kind", ["int", "str", "strs"])
def test_an_outcome_depends_on_no_other_program_or_case(kind, monkeypatch):
    """Under a limit that many pass, so that each recalled step counts."""
    problem, rng = problem_for(kind, seed=kind), np.random.default_rng(2)
    library = Library(problem, seed=2, thoroughness=0.02)
    trees = library.grown(np.zeros(2000, np.int64), rng).join(library.trees)
    given = problem._given._replace(limits=machine.Limits(60, problem._given.limits.size))
    assert np.count_nonzero(subprograms_of(problem._language.code, trees)["uses"] > 1) > 100
    together = problem._run(trees, given)
    assert 0.02 < np.mean(together.outputs == PAST_LIMIT) < 0.5
    for row in range(0, len(trees), 5):
        alone = problem._run(trees.take(np.array([row])), given)
        np.testing.assert_equal([each[0] for each in alone], [each[row] for each in together])
    for cases, kept in (1, machine._MAX_KEPT), (5, 0):
        monkeypatch.setattr(machine, "_MAX_CASES", cases)
        monkeypatch.setattr(machine, "_MAX_KEPT", kept)
        np.testing.assert_equal(tuple(problem._run(trees, given)), tuple(together))


def test_the_heap_grows_for_a_program_that_needs_more(monkeypatch):
    """A loop without turns pays nothing for what its body recalls, but that is still made."""
    monkeypatch.setattr(machine, "_MAX_KEPT", 0)
    problem = Synthesis([(([], 1000), 0)], without=set(NAMES) - {"range", "sum", "add", "len"})
    sizes = [f"len(list(range({'(1 + ' * n}input2{')' * n})))" for n in range(4)]
    lengths = [f"sum((n + {size}) for n in input1)" for size in sizes]
    mapper = ge.CFGGP(problem.grammar)
    text = functools.reduce("({} + {})".format, lengths)
    trees = mapper.map(ge.genotype_for(mapper, text)).as_batch().nodes
    tries, run_all = [], machine._run_all
    monkeypatch.setattr(machine, "_run_all", lambda *a: tries.append(run_all(*a)) or tries[-1])
    given = problem._given._replace(limits=machine.Limits(steps=30, size=1004))
    assert problem._run(trees, given).outputs.tolist() == [[0]]
    assert tries == [False, True]


def test_a_program_is_given_up_only_after_more_failures_than_its_limit(monkeypatch):
    monkeypatch.setattr(machine, "_MAX_CASES", 2)
    examples = [((n, row), 0) for row, n in enumerate([0, 1, 0, 2, 0, 1])]
    problem = Synthesis(examples, without=set(NAMES) - {"divide"})
    mapper = ge.CFGGP(problem.grammar)
    trees, given = mapper.map(ge.genotype_for(mapper, "(2 // input1)")).as_batch(), problem._given
    for failures, judged, runs in (0, 1, 2), (1, 3, 4), (3, 6, 6):
        limits = given.limits._replace(failures=failures)
        found = problem._run(trees.nodes, given._replace(limits=limits))
        outputs = [np.nan, 2, np.nan, 1, np.nan, 2][:judged] + [PAST_LIMIT] * (6 - judged)
        np.testing.assert_equal((found.outputs[0], found.runs[0]), (outputs, runs))


def test_each_argument_stands_once_in_a_primitives_text_and_code():
    """An argument is found by its place in the text, and costs its steps once."""
    for primitive in PRIMITIVES:
        for place in range(len(primitive.arguments)):
            assert primitive.python.count(f"{{{place}}}") == 1, primitive
            assert primitive.code.split().count(f"{{{place}}}") == 1, primitive


def errors_of(text, examples, constants=(), only=(), **settings):
    problem = Synthesis(examples, constants, without=set(NAMES) - set(only), **settings)
    mapper = ge.CFGGP(problem.grammar)
    phenotype = mapper.map(ge.genotype_for(mapper, text))
    return problem.case_errors(phenotype.as_batch())[0].tolist()


@pytest.mark.parametrize(
    ("text", "safe", "unsafe"),
    [
        ("(2 // input1)", 1, 0),
        ("[0][input1]", -1, -2),
        ("(input1 * input1)", 2**26, 2**27),
        ("(2 ** input1)", 52, 10**15),
        ("len(list(range(input1)))", 1000, 10**15),
        ("len(([0] * input1))", 1000, 10**15),
        ("sum(sum(m for m in list(range(input1))) for n in list(range(input1)))", 30, 1000),
        ("sum([len([m for m in list(range(n))]) for n in list(range(input1))])", 30, 1000),
    ],
)
def test_only_the_case_that_fails_or_passes_a_limit_gets_the_worst_error(text, safe, unsafe):
    right = eval(text, {"input1": safe})
    only = ["divide", "index", "list", "multiply", "power", "len", "range", "repeat", "sum", "map"]
    assert errors_of(text, [(unsafe, 0), (safe, right)], only=only) == [np.inf, 0]


@pytest.mark.parametrize(
    ("text", "given", "wanted"),
    [
        ("((2 ** input1) if (input1 < 2) else 0)", 10**15, 0),
        ("((input1 == 0) or ((1 // input1) < 1))", 0, True),
        ("any(((1 // n) == 1) for n in input1)", [1, 0], True),
        ("all(((1 // n) == 0) for n in input1)", [1, 0], False),
        ("[(1 // 0) for n in input1]", [], []),
        ("any(((1 // n) == 1) for n in input1)", [0, 1], None),
        ("functools.reduce(lambda n, m: (1 // m), input1, 0)", [0, 1], None),
        ("functools.reduce(lambda n, m: m, input1, (1 // 0))", [0, 1], None),
    ],
)
def test_only_a_failure_that_python_would_reach_counts(text, given, wanted):
    only = ["if", "power", "less", "or", "equal", "divide", "any", "all", "map", "fold"]
    fails, wanted = wanted is None, text.startswith("any") or 0 if wanted is None else wanted
    other = [2] if isinstance(given, list) else 2
    examples = [(given, wanted), (other, [0] if wanted == [] else wanted)]
    assert errors_of(text, examples, only=only)[0] == (np.inf if fails else 0)


@pytest.mark.parametrize("items", [[3, -1, 3, 0, 3, 3, 3], [9, 10**9, 9, -5], [0.5, 2.0, 0.5, 1.0]])
def test_items_are_sorted_and_made_unique_whether_or_not_they_can_be_counted(items):
    for text in "sorted(input1)", "list(dict.fromkeys(input1))":
        examples = [(items, eval(text, {"input1": items}))]
        assert errors_of(text, examples, only=["sort", "unique"]) == [0]


def test_strings_that_double_or_are_joined_without_end_pass_the_limit():
    doubled = "functools.reduce(lambda s, d: (s + s), input1, input1)"
    assert errors_of(doubled, [("x" * 99, ""), ("xy", "xy" * 4)], only=["fold", "concat"]) == [
        np.inf,
        0,
    ]
    squared = "input1.replace('x', input1).replace('x', input1)"
    assert errors_of(squared, [("x" * 30, ""), ("xx", "x" * 8)], ["x"], ["replace"]) == [np.inf, 0]


@pytest.mark.parametrize(
    ("wanted", "nearer_and_nearer"),
    [
        (10, [0, 15, 9]),
        (1.0, [3.0, 1.1, 1.0001]),
        ("hello world", ["xyz", "world", "hello wrld"]),
        ([1, 2, 3, 4], [[], [4, 3, 2, 1], [1, 2, 3]]),
        ([1.0, 2.0], [[], [5.0, 5.0], [1.5, 2.5], [1.0, 2.5]]),
        (["ab", ""], [[], ["a"], ["ab"]]),
    ],
)
def test_an_error_falls_as_the_output_nears_and_is_zero_only_there(wanted, nearer_and_nearer):
    errors = errors_of("input1", [(given, wanted) for given in [*nearer_and_nearer, wanted]])
    assert all(one > other for one, other in itertools.pairwise(errors))
    assert errors[-1] == 0


def test_floats_are_right_to_so_many_decimals():
    assert errors_of("input1", [(1 / 3, 0.3333), (2 / 3, 0.6667)]) == [0, 0]
    assert (
        errors_of("input1", [(1 / 3, 0.33)])
        != [0]
        == errors_of("input1", [(1 / 3, 0.33)], decimals=2)
    )


def test_no_tree_of_another_type_or_grammar_reaches_the_machine():
    problem = Synthesis([("a b", "b"), ("cc d", "dd")])
    part = ge.CFGGP(problem.grammar).grow(np.array([1]), 3, seed=1)
    with pytest.raises(ge.InputError, match="must be derived from <str>"):
        problem(ge.Phenotype(problem.grammar, part[0]))
    other = ge.CFGGP(Synthesis([(1, 2)]).grammar)
    with pytest.raises(ge.InputError, match="its own grammar"):
        problem(other.map([0]))
    empty = ge.grammar.Derivations(problem.grammar, Ragged.from_rows([[]], np.int32))
    assert np.isinf(problem.case_errors(empty)).all()
