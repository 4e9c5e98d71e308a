"""A fitness goes without a seed only if it cannot draw."""

import math
import random
from functools import partial
from random import gauss

import numpy as np
import pytest
from deap import base

import deap_ge as ge
from deap_ge.evolution.drawing import cannot_draw

GRAMMAR = ge.Grammar.from_text("<s> ::= <c><s> | <c>\n<c> ::= a | b | c")
TARGET, SOURCES = "abcabc", [random.random]


def mismatches(phenotype):
    return sum(a != b for a, b in zip(phenotype.text, TARGET, strict=False))


def depth(text):
    return 1 + depth(text[1:]) if text else 0


def imports(phenotype):
    from random import random as count

    return count()


def closing_over(value):
    return lambda phenotype: value


@pytest.mark.parametrize(
    "fitness",
    [
        len,
        mismatches,
        lambda p: math.sqrt(mismatches(p)) + depth(str(p)) + p.tokens.count("a"),
        closing_over((1, ["a", 2.0])),
    ],
)
def test_arithmetic_on_a_text_cannot_draw(fitness):
    assert cannot_draw(fitness)


@pytest.mark.parametrize(
    "fitness",
    [
        lambda p: random.random(),
        lambda p: np.random.rand(),
        lambda p: gauss(0, 1),
        lambda p: sum(gauss(0, 1) for _ in p.text),
        lambda p: SOURCES[0](),
        lambda p, draw=random.random: draw(),
        lambda p, *, draw=random.random: draw(),
        lambda p: eval(p.text),
        lambda p: p.grammar.noise(),
        lambda p: imports(p),
        closing_over(random),
        closing_over(list(range(10_000))),
        partial(gauss, 0),
    ],
)
def test_anything_else_may(fitness):
    assert not cannot_draw(fitness)


def test_a_fitness_that_begins_to_draw_in_a_run_is_seeded_from_then_on():
    def values():
        noise = int

        def begin(generation):
            nonlocal noise
            noise = random.random

        toolbox = ge.register(base.Toolbox(), ge.CFGGP(GRAMMAR), lambda p: noise() - len(p))
        result = ge.evolve(toolbox, 20, generations=3, seed=1, callback=begin)
        return [each.fitness.values[0] for each in result.population]

    assert any(value % 1 for value in values())
    assert values() == values()
