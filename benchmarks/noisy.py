"""`python -m benchmarks.noisy [FIRST_SEED]`: `noisy=True` where the true values are known."""

import random
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from deap import base

import deap_ge as ge

SEEDS, POPULATION, EVALUATIONS = 30, 100, 6000
DIGITS = "<d> ::= " + " | ".join("0123456789")


class Noisy(NamedTuple):
    grammar: str
    call: Callable[[Any], float]
    truth: Callable[[Any], float]


def _wrong_letters(phenotype: Any) -> float:
    return sum(a != b for a, b in zip(phenotype.text, "abcdabcdaabbccdd", strict=True))


def _misses(phenotype: Any, x: Any) -> float:
    values = eval(phenotype.text, {"x": x})
    return float(np.minimum(np.abs(values - (x**3 + x**2 + np.sin(3 * x))), 5).mean())


_POINTS, _STEPS, _PUSH = np.linspace(-1.5, 1.5, 1000), 20, 0.3


def _motion(phenotype: Any) -> Any:
    """A mass on a line, under feedback on its position and on its speed."""
    position, speed = map(float, phenotype.text.split())
    return np.array([[1, 0.3], [-0.3 * position, 1 - 0.3 * speed]]), np.array([position, speed])


def _episode(phenotype: Any) -> float:
    (motion, gains), state, cost = _motion(phenotype), np.array([1.0, 0.0]), 0.0
    for push in np.random.normal(0, _PUSH, _STEPS):
        cost += state[0] ** 2 + (gains @ state) ** 2
        state = motion @ state + (0, push)
    return float(cost)


def _expected_cost(phenotype: Any) -> float:
    (motion, gains), moments, cost = _motion(phenotype), np.diag([1.0, 0.0]), 0.0
    for _ in range(_STEPS):
        cost += moments[0, 0] + gains @ moments @ gains
        moments = motion @ moments @ motion.T + np.diag([0, _PUSH**2])
    return float(cost)


PROBLEMS = {
    "16 letters, with Gaussian noise": Noisy(
        f"<s> ::= {'<c>' * 16}\n<c> ::= a | b | c | d",
        lambda phenotype: _wrong_letters(phenotype) + random.gauss(0, 2),
        _wrong_letters,
    ),
    "a formula, on 3 random points of 1,000": Noisy(
        "<e> ::= (<e>+<e>) | (<e>-<e>) | <e>*<e> | x | 1 | 0.5",
        lambda phenotype: _misses(phenotype, np.random.choice(_POINTS, 3)),
        lambda phenotype: _misses(phenotype, _POINTS),
    ),
    "a controller, pushed at random": Noisy(
        f"<s> ::= <d>.<d><d> <d>.<d><d>\n{DIGITS}", _episode, _expected_cost
    ),
}
WAYS: dict[str, dict[str, Any]] = {
    "noisy=True": {"noisy": True},
    "cached": {},
    "cache=0": {"cache": 0},
}


def main() -> None:
    first = int(sys.argv[1]) if sys.argv[1:] else 1
    print("| problem | run | reported | true | within 2 standard errors | wins of noisy=True |")
    print("|---|---|--:|--:|--:|--:|")
    for name, problem in PROBLEMS.items():
        mapper, ours = ge.WHGE(ge.Grammar.from_text(problem.grammar)), None
        for way, options in WAYS.items():
            toolbox = ge.register(base.Toolbox(), mapper, problem.call, **options)
            toolbox.register("population", ge.operators.RandomPopulation(toolbox))
            toolbox.register("mate", toolbox.mate, exact=False)
            toolbox.register("mutate", toolbox.mutate, exact=False)
            toolbox.register("vary", toolbox.vary, spares=False)
            results = [
                ge.evolve(toolbox, POPULATION, evaluations=EVALUATIONS, seed=seed, progress=False)
                for seed in range(first, first + SEEDS)
            ]
            told = np.array([result.best.fitness.values[0] for result in results])
            true = np.array([problem.truth(result.phenotype) for result in results])
            if ours is None:
                errors = np.array([result.standard_error for result in results])
                ours, last = true, f"{(np.abs(told - true) <= 2 * errors).sum()} of {SEEDS} |"
            else:
                last = f"| {(ours < true).sum()} to {(ours > true).sum()}"
            print(
                f"| {name} | {way} | {told.mean():.3f} | {true.mean():.3f} | {last} |", flush=True
            )


if __name__ == "__main__":
    main()
