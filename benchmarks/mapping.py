"""Mapping and whole runs on the Pagie-1 grammar with 1,024 bits, beside alogos and GRAPE."""

import itertools
import random
import statistics
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import alogos
import numpy as np
from deap import algorithms, base
from grape import grape

import deap_ge as ge

from .timing import Row, Work, race, race_all

PROBLEM = ge.benchmark("pagie1", as_run=True)
POPULATION, GENERATIONS = 500, 49
_PARSIMONY = 0.1  # in tournaments, it holds our phenotypes to about the size of alogos's

# For the peer's fitness: the same formulas over whole NumPy columns.
_LEAVES = {"x": PROBLEM.X[:, 0], "y": PROBLEM.X[:, 1], "1.0": np.ones(len(PROBLEM.X))}
_UNARY = {
    "sin": np.sin,
    "cos": np.cos,
    "exp": np.exp,
    "plog": lambda a: np.where(a <= 0, 0, np.log(a)),
}
_BINARY = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "p/": lambda a, b: np.where(b == 0, 1, a / b),
}


def rows() -> Iterator[Row]:
    yield _whge_mapping()
    yield _ge_mapping()
    yield from _runs()


def _alogos_grammar() -> alogos.Grammar:
    # alogos has no layout, so each terminal carries the space that parts it from the next.
    grammar = PROBLEM.grammar
    words = [*grammar.names, *(f'"{terminal} "' for terminal in reversed(grammar.terminals))]
    lines = [
        f"{name} ::= " + " | ".join(" ".join(words[s] for s in option.symbols) for option in rule)
        for name, rule in zip(grammar.names, grammar.rules, strict=True)
    ]
    quotes = {"start_terminal_symbol": '"', "end_terminal_symbol": '"'}
    return alogos.Grammar(bnf_text="\n".join(lines), **quotes)


def _whge_mapping() -> Row:
    mapper, grammar, system = ge.WHGE(PROBLEM.grammar), _alogos_grammar(), alogos.systems.whge
    bits = mapper.random(2000, seed=1).values
    genotypes = [system.representation.Genotype("".join(map(str, row))) for row in bits]
    settings, sizes = {"max_depth": 3, "max_expansions": None}, {}

    def ours() -> int:
        sizes["ours"] = mapper.map_many(bits).sizes.mean()
        return len(bits)

    def theirs() -> int:
        texts = [system.mapping.forward(grammar, genotype, settings) for genotype in genotypes]
        sizes["theirs"] = statistics.mean(text.count(" ") for text in texts)
        return len(texts)

    times = race(lambda: sum(ours() for _ in range(20)), theirs)
    return Row("WHGE mapping", "alogos", 300, *times, _sizes(sizes["ours"], sizes["theirs"]))


def _ge_mapping() -> Row:
    mapper = ge.GE(PROBLEM.grammar, wraps=0)
    bits = mapper.random(2000, seed=1)
    codons = mapper.codons(bits).values.reshape(len(bits), -1).tolist()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "pagie1.bnf")
        file.write_text(PROBLEM.grammar.to_bnf().replace("pre-op", "pre_op"))  # GRAPE's names
        grammar = grape.Grammar(file)

    def theirs() -> list[str | None]:
        results = (grape.mapper_eager(genome, grammar, 1000) for genome in codons)
        return [None if result[4] else result[0] for result in results]

    if theirs() != [phenotype and phenotype.text for phenotype in mapper.map_many(bits.values)]:
        raise AssertionError("the two tools map these codons differently")
    times = race(
        lambda: sum(len(mapper.map_many(bits.values)) for _ in range(20)), lambda: len(theirs())
    )
    return Row("GE mapping", "GRAPE", 100, *times, "the same phenotypes")


def _numpy_error(text: str) -> float:
    stack = []
    with np.errstate(all="ignore"):
        for token in reversed(text.split()):
            if token in _BINARY:
                stack.append(_BINARY[token](stack.pop(), stack.pop()))
            else:
                stack.append(_UNARY[token](stack.pop()) if token in _UNARY else _LEAVES[token])
        error = float(np.abs(stack[0] - PROBLEM.y).sum())
    return np.inf if np.isnan(error) else error


def alogos_runs(fitness: Callable[[str], float], sizes: list[float]) -> Work:
    """A WHGE run on the next seed at each call, which adds its mean phenotype's size to a list."""
    grammar, seeds = _alogos_grammar(), itertools.count()

    def run() -> int:
        random.seed(seed := next(seeds))
        search = alogos.EvolutionaryAlgorithm(
            grammar,
            fitness,
            "min",
            system="whge",
            population_size=POPULATION,
            offspring_size=POPULATION,
            parent_selection_operator="tournament",
            survivor_selection_operator="truncation",
            genotype_length=1024,
            max_depth=3,
        )
        tokens = []
        for _ in range(GENERATIONS + 1 if seed else 1):  # its warm-up needs no whole run
            search.step()
            tokens += [each.phenotype.count(" ") for each in search.state.population]
        if seed:
            sizes.append(statistics.mean(tokens))
        return len(tokens)

    return run


def our_runs(toolbox: base.Toolbox, sizes: list[float], repeats: int = 1) -> Work:
    """The same with `evolve`, for some runs at each call."""
    seeds, budget = itertools.count(), POPULATION * (GENERATIONS + 1)

    def run() -> int:
        for seed in itertools.islice(seeds, repeats):
            result = ge.evolve(toolbox, evaluations=budget, seed=seed, progress=False)
            sizes.append(statistics.mean(result.logbook.select("size")))
        return repeats * budget

    return run


def _deap_runs(toolbox: base.Toolbox, sizes: list[float]) -> Work:
    def run() -> int:
        random.seed(len(sizes))
        first, counts = toolbox.population(n=POPULATION), (POPULATION, POPULATION)
        last, _ = algorithms.eaMuPlusLambda(
            first, toolbox, *counts, 0.8, 0.2, GENERATIONS, verbose=False
        )
        sizes.append(statistics.mean(len(toolbox.express(each)) for each in last[:20]))
        return POPULATION * (GENERATIONS + 1)

    return run


def _runs() -> Iterator[Row]:
    paper, small, default = (
        ge.register(base.Toolbox(), ge.WHGE(PROBLEM.grammar), PROBLEM, preset=preset)
        for preset in ("paper", "paper", None)
    )
    small.register("select", small.select, parsimony=_PARSIMONY)
    kinds = {
        "WHGE run in evolve": (250, partial(our_runs, paper, repeats=10)),
        "the same with phenotypes of alogos's size": (250, partial(our_runs, small, repeats=10)),
        "the same with the default search": (1, partial(our_runs, default, repeats=2)),
        "WHGE run in eaMuPlusLambda": (40, partial(_deap_runs, paper)),
    }
    sizes, their_sizes = {work: [] for work in kinds}, []
    sides = [make(sizes[work]) for work, (_, make) in kinds.items()]
    *ours, theirs = race_all([*sides, alogos_runs(_numpy_error, their_sizes)], rounds=3)
    for (work, (target, _)), times in zip(kinds.items(), ours, strict=True):
        note = _sizes(statistics.mean(sizes[work]), statistics.mean(their_sizes))
        yield Row(work, "alogos", target, times, theirs, note)


def _sizes(ours: float, theirs: float) -> str:
    return f"{ours:.0f} tokens against {theirs:.0f}"
