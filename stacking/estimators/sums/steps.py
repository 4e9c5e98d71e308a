"""What tree GP needs to find terms: a seeded start, and a mutation that extends a tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from deap_ge.contracts import Initialiser, Mutation, Population, Setup
from deap_ge.kernels import FloatArray, IntArray, Ragged
from deap_ge.programs import ARITY, INSTRUCTION, Op, operator_named

Node = tuple[int, int, int, int, float]

_KNEES = (0.15, 0.3, 0.5, 0.7, 0.85)  # as quantiles of a measure


@dataclass(frozen=True)
class SeededPopulation(Initialiser):
    """Given trees in at most half of the places, and random ones in the rest."""

    seeds: Ragged

    def batch(self, count: int, seed: int) -> Ragged:
        given = self.seeds.take(np.arange(min(len(self.seeds), count // 2)))
        return given.join(Setup.of(self.toolbox).representation.random(count - len(given), seed))


@dataclass(frozen=True)
class Extend(Mutation):
    """Combine a whole tree with one of a few measures, which chance seldom does among many."""

    inputs: Sequence[int]

    def batch(self, parents: Population, rows: IntArray, seed: int) -> Ragged:
        trees: Ragged = parents.genotypes
        opcodes = self.representation.opcodes
        if not len(binary := opcodes[ARITY[opcodes] == 2]):
            return trees.take(rows)
        generator, heads = np.random.default_rng(seed), np.zeros((len(rows), 2), INSTRUCTION)
        heads["op"][:, 0], heads["op"][:, 1] = generator.choice(binary, len(rows)), Op.INPUT
        heads["a"][:, 1] = generator.choice(self.inputs, len(rows))
        donors = Ragged(heads.ravel(), 2 * np.arange(len(rows) + 1))
        fronts = trees.spans(rows)[:, :1].repeat(2, axis=1)
        grafts = donors.spans(np.arange(len(rows)))
        return trees.splice(rows, fronts, donors, grafts, self.representation.max_size)


def simple_trees(scores: FloatArray, inputs: Sequence[int], operators: Sequence[str]) -> Ragged:
    """Each of these measures alone, bent at a few of its own scores, and with each other one."""
    return Ragged.from_rows(list(_simple_trees(scores, inputs, operators)), INSTRUCTION)


def _simple_trees(
    scores: FloatArray, inputs: Sequence[int], operators: Sequence[str]
) -> Iterator[list[Node]]:
    known = [operator_named(name) for name in dict.fromkeys(operators)]
    for column in inputs:
        measure = _node(Op.INPUT, column)
        yield [measure]
        for operator in known:
            if operator.arity == 1:
                yield [_node(operator.code), measure]
            elif operator.code in (Op.MIN, Op.MAX):
                for knee in np.quantile(scores[column], _KNEES):
                    yield [_node(operator.code), measure, _node(Op.CONSTANT, value=knee)]
    for pair in combinations(inputs, 2):
        for operator in known:
            if operator.arity == 2 and operator.code not in (Op.ADD, Op.SUB):
                yield [_node(operator.code), *(_node(Op.INPUT, column) for column in pair)]


def _node(op: Op, column: int = 0, value: float = 0.0) -> Node:
    return op, column, 0, 0, value
