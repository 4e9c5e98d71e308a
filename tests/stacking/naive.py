"""Plain interpreters of raw genotypes, one row of data at a time."""

import math

import numpy as np

MEANINGS = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "gdiv": lambda a, b: a / b if abs(b) > 0.001 else 1.0,
    "sin": lambda a, b: math.sin(a),
    "cos": lambda a, b: math.cos(a),
    "neg": lambda a, b: -a,
    "max": max,
    "min": min,
}
UNARY = {"sin", "cos", "neg"}

# Their results are exact to the bit, so a condition cannot differ by rounding.
EXACT = ("add", "sub", "mul", "gdiv", "neg", "max", "min")


def scores(columns, rows=12, seed=0):
    """Scores with zeros, ones and ties among them, so divisors are often zero."""
    random = np.random.default_rng(seed)
    X = random.random((rows, columns))
    X[: rows // 2] = random.choice([0.0, 0.5, 1.0], (rows // 2, columns))
    return X


def run_registers(gp, statements, inputs):
    """Run every statement, introns too."""
    registers = [inputs[i % len(inputs)] for i in range(gp.registers)]
    skipping = False
    for operator, target, first, second in statements:
        memory = [*registers, *inputs, *gp.constant_values.tolist()]
        a, b = memory[first], memory[second]
        if operator == len(gp.operators):
            skipping = skipping or not a > b
        elif skipping:
            skipping = False
        else:
            registers[target] = MEANINGS[gp.operators[operator]](a, b)
    return registers[0]


def reach(gp, node):
    """The addresses that a Cartesian node may read, in order."""
    column = node // gp.rows
    back = gp.levels_back or gp.columns
    nodes = [n for n in range(gp.rows * gp.columns) if column - back <= n // gp.rows < column]
    return [*range(gp.inputs), *(gp.inputs + n for n in nodes)]


def run_grid(gp, genes, inputs, reaches):
    """Run every node, inactive ones too."""
    values = list(inputs)
    for node, sources in enumerate(reaches):
        function, first, second, constant = genes[4 * node : 4 * node + 4]
        if function == len(gp.operators):
            values.append(float(gp.constant_values[constant]))
        else:
            meaning = MEANINGS[gp.operators[function]]
            values.append(meaning(values[sources[first]], values[sources[second]]))
    return values[genes[-1]]
