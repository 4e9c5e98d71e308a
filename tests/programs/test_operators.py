import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from deap_ge import InputError
from deap_ge.programs import OPERATORS, Columns, Op, operator_named
from tests.programs.examples import ROUNDED, SPECIAL, grid, naive, single

DTYPES = [np.float64, np.float32]
nan, inf = np.nan, np.inf


@pytest.mark.parametrize(
    ("name", "operands", "expected"),
    [
        ("p/", (3, 0), 1),
        ("p/", (3, 2**-20), 3 * 2**20),
        ("gdiv", (3, -0.001), 1),
        ("gdiv", (3, 2**-9), 3 * 2**9),
        ("/", (-3, 0), -inf),
        ("1/", (0,), inf),
        ("aq", (5, 0.75), 4),
        ("plog", (0,), 0),
        ("plog", (-2,), 0),
        ("plog", (nan,), nan),
        ("sqrt", (-1,), nan),
        ("psqrt", (-4,), 2),
        ("min", (nan, 1), nan),
        ("max", (1, nan), nan),
        ("max", (1, 2), 2),
        ("%", (-1, 3), 2),
        ("//", (-1, 3), -1),
        ("<=", (1, 1), 1),
        ("!=", (nan, nan), 1),
        ("xor", (2, -3), 0),
        ("select", (0, 1, 2), 2),
        ("select", (nan, 1, 2), 1),
        ("select", (1, 1, nan), 1),
        ("sigmoid", (0,), 0.5),
    ],
)
def test_meanings(name, operands, expected):
    assert_array_equal(single(operator_named(name).code)([operands]), [expected])


def test_an_unknown_name_gets_a_hint():
    with pytest.raises(InputError, match="did you mean sqrt"):
        operator_named("sqr")


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", OPERATORS, ids=lambda op: op.name)
def test_each_operator_agrees_with_numpy(op, dtype):
    program, X = single(op), grid(SPECIAL)
    found, expected = program(Columns(X, dtype)), naive(program, X, dtype)[0]
    assert found.dtype == dtype
    assert_allclose(found, expected, rtol=4 * np.finfo(dtype).eps * (op in ROUNDED))
    numbers = ~np.isnan(expected)
    assert_array_equal(np.signbit(found[numbers]), np.signbit(expected[numbers]))


def arguments(dtype, count):
    rng, info = np.random.default_rng(0), np.finfo(dtype)
    signs = rng.choice([-1, 1], count)
    limit = -1.02 * np.log(float(info.smallest_subnormal))
    return np.concatenate(
        [
            rng.uniform(-8, 8, count),
            rng.uniform(-limit, limit, count),
            1 + signs * 2 ** rng.uniform(-info.nmant, -1, count),
            signs * 2 ** rng.uniform(info.minexp - info.nmant, info.maxexp - 0.01, count),
            signs * 2 ** rng.uniform(10, 60, count),
            np.round(2 ** rng.uniform(0, 50, count)) * (np.pi / 2),
            [info.max, info.smallest_normal, info.smallest_subnormal, 2.0**17, 2.0**43],
            # Of all doubles, this is the nearest to a multiple of π/2.
            [6381956970095103 * 2.0**797 if dtype == np.float64 else 0],
        ]
    ).astype(dtype)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", [Op.SIN, Op.COS, Op.EXP, Op.LOG], ids=lambda op: op.name)
def test_errors_in_ulps(op, dtype):
    x = arguments(dtype, 1500)
    x = {Op.LOG: np.abs(x[x != 0]), Op.EXP: x[np.abs(x) < 1e4]}.get(op, x)
    found = single(op)(Columns(x[:, None], dtype))
    with mpmath.workprec(120), np.errstate(over="ignore"):
        exact = [getattr(mpmath, op.name.lower())(value) for value in x.tolist()]
        rounded = np.array(exact, float).astype(dtype)
        finite = np.isfinite(rounded)
        ulps = np.spacing(np.abs(rounded)).tolist()
        errors = [abs(exact[i] - float(found[i])) / ulps[i] for i in np.flatnonzero(finite)]
    assert_array_equal(found[~finite], rounded[~finite])
    assert max(errors) < (2.5 if dtype == np.float32 and op in (Op.SIN, Op.COS) else 1)


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_result_does_not_depend_on_its_neighbours(dtype):
    x = arguments(dtype, 200)[:, None]
    order = np.random.default_rng(1).permutation(len(x))
    sine = single(Op.SIN)
    assert_array_equal(sine(Columns(x, dtype))[order], sine(Columns(x[order], dtype)))
