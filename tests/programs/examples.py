"""Seeded random programs and awkward numbers."""

import itertools

import numpy as np

from deap_ge.programs import ARITY, OPERATORS, Builder, Op
from deap_ge.programs.fallback import run_with_numpy

# IEEE 754 fixes every bit of the other operators, so all implementations must agree exactly.
ROUNDED = {
    *(Op.SIN, Op.COS, Op.TAN, Op.ARCSIN, Op.ARCCOS, Op.ARCTAN, Op.SINH, Op.COSH, Op.TANH),
    *(Op.EXP, Op.LOG, Op.PLOG, Op.LOG10, Op.LOG1P, Op.SIGMOID, Op.POW),
}
EXACT = [op for op in OPERATORS if op not in ROUNDED]

FINITE = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, 0.1, 0.001, -0.0011, 1e-30, 1e30, -1e30]
SPECIAL = [*FINITE, np.inf, -np.inf, np.nan]


def grid(values):
    """Every pair of the values, with a third column."""
    pairs = np.array(list(itertools.product(values, values)))
    return np.column_stack([pairs, np.arange(len(pairs))])


def table(seed, rows, width=3):
    """Random numbers, of which a quarter are zeros and other small whole numbers."""
    rng = np.random.default_rng(seed)
    whole = rng.integers(-1, 2, (rows, width))
    return np.where(rng.random((rows, width)) < 0.25, whole, rng.normal(size=(rows, width)))


def single(op):
    builder = Builder()
    return builder.build(builder.apply(op, *map(builder.input, range(ARITY[op]))))


def random_program(seed, operators=tuple(OPERATORS), length=25, outputs=1, width=3):
    """A graph in which results are shared, and some parts are constant."""
    rng, builder = np.random.default_rng(seed), Builder()
    places = [builder.input(column) for column in range(width)]
    places += [builder.constant(value) for value in (0, -1, rng.normal())]
    for _ in range(rng.integers(length + 1)):
        op = operators[rng.integers(len(operators))]
        recent = [places[-1 - min(rng.geometric(0.4) - 1, len(places) - 1)] for _ in range(3)]
        operands = np.where(rng.random(3) < 0.4, rng.choice(places[: width + 3], 3), recent)
        places.append(builder.apply(op, *operands[: ARITY[op]]))
    return builder.build(places[-1], *rng.choice(places, outputs - 1))


def chain(length, shared=False):
    """x0 nested very deep; if shared, its tree would have 2^length leaves."""
    builder = Builder()
    place = builder.input(0)
    for _ in range(length):
        place = builder.apply("max", place, place) if shared else builder.apply("neg", place)
    return builder.build(place)


def naive(program, X, dtype=np.float64):
    """Its outputs, one a row, from NumPy."""
    return run_with_numpy(program.code, program.functions, np.array(X, dtype).T)
