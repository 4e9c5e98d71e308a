"""Whatever a program prints reads back as that program."""

import numpy as np
import pytest

import deap_ge as ge
from deap_ge.programs import OPERATORS, Builder, InfixReader, Op
from tests.programs.examples import SPECIAL, chain, random_program, single, table
from tests.programs.export.test_export import AWKWARD
from tests.regression.test_regression import sentence

X = table(0, 40)
NAMES = [
    *AWKWARD,
    ["c", "pi", "True"],
    ["a;b", "t1 = 2;", "x"],
    ["x2", "x0", "np"],
    ["sin", "e", "t2"],
]


def assert_reads_back(program, names=("x0", "x1", "x2")):
    text = program.formula(names)
    found = InfixReader(names).read(text, program.outputs)
    np.testing.assert_array_equal(found(X), program(X), err_msg=text)


@pytest.mark.parametrize("op", OPERATORS, ids=lambda op: op.name)
def test_each_operator(op):
    assert_reads_back(single(op))


@pytest.mark.parametrize("names", NAMES)
def test_random_programs_with_steps_lists_and_awkward_names(names):
    first = 15 * NAMES.index(names)
    for seed in range(first, first + 15):
        assert_reads_back(random_program(seed, outputs=1 + 2 * (seed % 4 == 0)), names)


def test_special_numbers_and_long_chains():
    for value in SPECIAL:
        builder = Builder()
        number = builder.constant(value)
        power = builder.apply(Op.POW, number, builder.apply(Op.SUB, builder.input(0), number))
        assert_reads_back(builder.build(power), ["inf", "nan", "np"])
    assert_reads_back(chain(500))
    assert_reads_back(chain(200, shared=True))


def test_each_plog_keeps_its_meaning():
    problem = ge.Regression([1, 2], [0, 1])
    for text, expected in [("plog x0", np.log(2)), ("plog(x0)", np.log(3))]:
        printed = str(problem.program(sentence(text)))
        assert problem.program(printed)([[2]]) == pytest.approx([expected])


def test_a_problem_reads_steps_before_a_list():
    problem = ge.Classification(X[:3], [0, 1, 2])
    program = problem.program("t1 = x0 + 1; [t1, t1 * t1, 0]")
    assert program([[2, 0, 0]]).tolist() == [[3, 9, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t1 = t2; t2 = x0; t1", "t2 is used before it is given"),
        ("t1 = t1 + 1; t1", "t1 is used before"),
        ("t1 = 1; t1 = 2; t1", "two steps are called t1"),
        ("x0 = 1; x0", "cannot be called x0"),
        ("x0 + 1; x0", "a step must look like"),
        ("t1 = x0;", "cannot read '' at its end"),
        ("t1 = x0; t3", "unknown name 't3'"),
    ],
)
def test_bad_steps(text, message):
    with pytest.raises(ge.InputError, match=message):
        InfixReader(["x0"]).read(text)
