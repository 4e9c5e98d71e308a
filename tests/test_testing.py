"""`check_representation` passes every built-in one, and names what a broken one lacks."""

import itertools
from dataclasses import dataclass

import numpy as np
import pytest

import deap_ge as ge
from deap_ge.contracts import Mutation
from deap_ge.kernels import Matrix, Ragged
from deap_ge.testing import check_representation
from tests.contracts.cases import CASES
from tests.random_grammars import FIGURE_1


@pytest.mark.parametrize("name", CASES)
def test_a_built_in_representation_keeps_the_contract(name):
    representation, problem, preset = CASES[name]()
    check_representation(representation, problem, preset=preset)


class Unseeded(ge.GE):
    def random(self, count, seed):
        return super().random(count, None)


class Reversing(ge.GE):
    def unpack(self, genotypes, row):
        return super().unpack(genotypes, row)[::-1]


class Moody(ge.GE):
    calls = itertools.count()

    def express(self, genotypes):
        return super().express(Matrix(np.roll(genotypes.values, next(self.calls), axis=1)))


class Forgetful(ge.CFGGP):
    def inverse(self, trees, seed):
        return Ragged.from_rows([[1, 0]] * len(trees), np.int32)

    def random(self, count, seed):
        return ge.CFGGP(self.grammar).random(count, seed)


@dataclass(frozen=True)
class Vandal(Mutation):
    def batch(self, parents, rows, seed):
        parents.genotypes.values[:, 0] ^= 1
        return parents.genotypes.take(rows)


class Vandalised(ge.GE):
    def operators(self, preset):
        return super().operators(preset) | {"mutate": Vandal(self)}


class Inert(ge.GE):
    def operators(self, preset):
        return super().operators(preset) | {"mutate": lambda individual: (individual,)}


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (Unseeded, "one seed gave two batches"),
        (Reversing, "not by `unpack` and `pack`"),
        (Moody, "depends on the batch, or on earlier calls"),
        (Forgetful, "trees were lost"),
        (Vandalised, "parents changed"),
        (Inert, "only {'mate'} changed any"),
    ],
)
def test_a_broken_one_is_told_what_it_breaks(broken, cause):
    with pytest.raises(AssertionError, match=f"{broken.__name__} breaks the contract") as caught:
        check_representation(broken(FIGURE_1))
    assert cause in str(caught.value.__cause__)
