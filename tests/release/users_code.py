"""A user's own code, as the stored samples saw it. An edit here makes it other work."""

from dataclasses import dataclass

import numpy as np

import deap_ge as ge
from deap_ge import Lexicase, register
from deap_ge.mappers import WHGE

COINS = "<sum> ::= <coin> | (<sum> + <sum>)\n<coin> ::= 1 | 7 | 23 | 59"


def cost(phenotype):
    coins = [int(coin.strip("() ")) for coin in phenotype.text.split("+")]
    return 10 * abs(sum(coins) - 100) + len(coins)


def depth(tree):
    return 1 + max(map(depth, tree.children), default=0)


def shallow(phenotype):
    return len(phenotype) + depth(phenotype.tree)


class Length(ge.Problem):
    n_cases = 2

    def __init__(self, wanted):
        super().__init__()
        self.wanted = wanted

    def case_errors(self, phenotypes):
        return np.abs(phenotypes.sizes[:, None] - [self.wanted, 2.0 * self.wanted])

    def evaluate(self, phenotypes):
        return self.case_errors(phenotypes).sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Shallow(WHGE):
    depth: int = 2
    note: str = "mine"


def by_lexicase(toolbox):
    toolbox.register("select", Lexicase(toolbox))


def one_run(problem, settings, seed):
    toolbox = register(ge.contracts.Toolbox(), WHGE(problem.grammar, bits=64), problem)
    result = ge.evolve(toolbox, 10, generations=settings["generations"], seed=seed)
    return {"fitness": result.best.fitness.values[0]}
