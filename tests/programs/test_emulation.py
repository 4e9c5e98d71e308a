"""Without the interpreter, NumPy gives the interpreter's values to the bit."""

from fractions import Fraction

import numpy as np
import pytest

from deap_ge.programs import OPERATORS
from deap_ge.programs.fallback import run_with_numpy
from deap_ge.programs.simd.emulation import _fma, as_in_vectors
from tests.programs.examples import SPECIAL, single


def numbers(generator, count):
    """Some of every magnitude, more of usual ones, and those at which functions are hard."""
    any_bits = generator.integers(0, 2**64, count, np.uint64).view(np.float64)
    usual = generator.normal(size=count) * 10.0 ** generator.integers(-2, 4, count)
    near_turns = generator.integers(-(10**6), 10**6, count) * (np.pi / 2)
    near_one = 1 + generator.normal(size=count) * 10.0 ** generator.integers(-16, 0, count)
    extreme_logarithms = generator.uniform(700, 750, count) * generator.choice([-1, 1], count)
    special = generator.choice(SPECIAL, count)
    return np.concatenate([any_bits, usual, near_turns, near_one, extreme_logarithms, special])


@pytest.mark.parametrize("operator", OPERATORS.values(), ids=lambda operator: operator.name)
def test_each_operator(operator):
    generator = np.random.default_rng(operator.code)
    inputs = np.array([generator.permutation(numbers(generator, 2000)) for _ in range(3)])
    program = single(operator.code)
    [emulated], compiled = (
        run_with_numpy(program.code, (), inputs, as_in_vectors),
        program(inputs.T),
    )
    np.testing.assert_array_equal(emulated, compiled)
    assert (np.signbit(emulated) == np.signbit(compiled))[~np.isnan(compiled)].all()


def test_a_product_and_a_sum_are_rounded_once():
    # Products that lie just beside half a unit of c, where rounding twice goes wrong.
    steps = np.random.default_rng(0).integers(-9, 10, (3, 500))
    a, b, c = 1 + steps[0] * 2.0**-30, (1 - steps[0] * 2.0**-30) * 2.0**-53, 1 + steps[2] * 2.0**-52
    exact = [
        float(Fraction(x) * Fraction(y) + Fraction(z)) for x, y, z in zip(a, b, c, strict=True)
    ]
    assert _fma(a, b, c).tolist() == exact != (a * b + c).tolist()
