import random
from collections import Counter

import numpy as np
import pytest
from deap import tools

import deap_ge as ge
from deap_ge.programs import remove_dead_code
from stacking import LinearGP
from tests.stacking.naive import EXACT, UNARY, run_registers, scores
from tests.stacking.toolboxes import toolbox_for

MACHINES = [
    LinearGP(4, operators=EXACT),
    LinearGP(1, operators=EXACT, registers=1, lengths=(1, 6)),
    LinearGP(3, operators=["sub"], registers=2, constants=None),  # half are conditions
    LinearGP(2, operators=EXACT, registers=63, lengths=(100, 200), max_length=200),
    LinearGP(4, conditions=False),
]


@pytest.fixture(autouse=True)
def _seeded():
    random.seed(0)


def naive_effective(gp, statements):
    needed, flags = {0}, []
    for place in reversed(range(len(statements))):
        operator, target, first, second = statements[place]
        is_condition = operator == len(gp.operators)
        effective = bool(flags and flags[0]) if is_condition else target in needed
        guarded = place > 0 and statements[place - 1][0] == len(gp.operators)
        if effective:
            if not is_condition and not guarded:
                needed.remove(target)
            unary = not is_condition and gp.operators[operator] in UNARY
            needed |= {first} if unary else {first, second}
        flags.insert(0, effective)
    return flags


@pytest.mark.parametrize("gp", MACHINES)
def test_programs_agree_with_a_naive_register_machine(gp):
    X, genotypes = scores(gp.inputs), gp.random(150, seed=1)
    for row, program in enumerate(gp.express(genotypes)):
        expected = [run_registers(gp, gp.unpack(genotypes, row), x) for x in X.tolist()]
        np.testing.assert_allclose(program(X), expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("gp", MACHINES)
def test_introns_are_found_and_leave_no_code(gp):
    genotypes = gp.random(100, seed=2)
    for row in range(100):
        statements = gp.unpack(genotypes, row)
        assert [flag for _, flag in gp.listing(statements)] == naive_effective(gp, statements)
    code = gp.express(genotypes).code
    assert remove_dead_code(code).lengths.tolist() == code.lengths.tolist()


def test_a_listing_reads_as_the_program_runs():
    gp = LinearGP(2, operators=["mul", "sin"], registers=2)
    a, b, third = 2, 3, 4 + 133
    statements = [
        (0, 1, a, third),
        (2, 0, a, b),
        (2, 0, 1, b),
        (1, 0, 1, 0),
        (0, 1, 0, 0),
        (2, 0, 0, 0),
    ]
    assert gp.listing(statements, ["jcn", "lin"]) == [
        ("r[1] = jcn * 0.33", True),
        ("if jcn > lin:", True),
        ("if r[1] > lin:", True),
        ("r[0] = sin(r[1])", True),
        ("r[1] = r[0] * r[0]", False),
        ("if r[0] > r[0]:", False),
    ]
    program = gp.express(gp.pack([statements]))[0]
    np.testing.assert_allclose(program([[1, 0.1], [1, 0.5]]), [np.sin(0.33), 1])


def test_crossover_swaps_one_run_of_each():
    toolbox = toolbox_for(LinearGP(4))
    one = [(0, 0, 0, i) for i in range(8)]
    other = [(1, 1, 1, i) for i in range(12)]
    lengths = set()
    for _ in range(200):
        first, second = toolbox.mate(list(one), list(other))
        given = [statement for statement in second if statement in one]
        taken = [statement for statement in first if statement in other]
        i, j = one.index(given[0]), other.index(taken[0])
        assert first == one[:i] + other[j : j + len(taken)] + one[i + len(given) :]
        assert second == other[:j] + one[i : i + len(given)] + other[j + len(taken) :]
        lengths.add(len(first))
    assert len(lengths) > 10


def test_mutation_inserts_deletes_or_changes_one_field():
    toolbox = toolbox_for(LinearGP(4))
    parent, kinds, fields = [(0, 0, 0, 20 + i) for i in range(6)], Counter(), set()
    for _ in range(1000):
        (child,) = toolbox.mutate(list(parent))
        kinds[len(child) - len(parent)] += 1
        shorter, longer = sorted([parent, child], key=len)
        if len(child) == len(parent):
            changes = np.argwhere(np.array(child) != np.array(parent))
            assert len(changes) <= 1
            fields.update(changes[:, 1].tolist())
        else:
            assert any(longer[:i] + longer[i + 1 :] == shorter for i in range(len(longer)))
    assert fields == {0, 1, 2, 3}
    assert [kinds[change] / 1000 for change in (-1, 0, 1)] == pytest.approx(
        [0.25, 0.5, 0.25], abs=0.05
    )


@pytest.mark.parametrize("max_length", [1, 10])
def test_lengths_stay_within_their_limits(max_length):
    lengths = set()
    ge.evolve(
        toolbox_for(LinearGP(4, lengths=(1, 3), max_length=max_length)),
        100,
        generations=20,
        seed=0,
        callback=lambda seen: lengths.update(seen.children.genotypes.lengths.tolist()),
    )
    assert lengths == set(range(1, max_length + 1))


def test_stock_crossover_works_on_statements():
    toolbox = toolbox_for(LinearGP(4))
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutShuffleIndexes, indpb=0.1)
    assert ge.evolve(toolbox, 50, generations=10, seed=0).best.fitness.values[0] > 0.7


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        ([], "the number of statements"),
        ([(0, 6, 0, 0)], "gene 1 of a statement must be from 0 to 5, not 6"),
        ([(0, 0, -1, 0)], "not -1"),
        ([(0, 0, 0, 2**16)], "not 65536"),
        ([(0, 0, 0, 0), (0, 0, 0)], "4 whole numbers"),
        ([(0, 0, 0, 0.5)], "4 whole numbers"),
    ],
)
def test_a_broken_program_is_refused(statements, message):
    with pytest.raises(ge.InputError, match=message):
        LinearGP(4).pack([statements])


@pytest.mark.parametrize(
    "settings",
    [{"registers": 0}, {"registers": 64}, {"operators": ["select"]}, {"lengths": (0, 3)}],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(ge.InputError):
        LinearGP(4, **settings)
