"""Mapping and whole runs on the Pagie-1 grammar with 1,024 bits, beside alogos and GRAPE."""

import random
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import alogos
import numpy as np
from deap import algorithms, base
from grape import grape

import deap_ge as ge

from .timing import Row, race, race_all

PROBLEM = ge.benchmark("pagie1", as_run=True)
POPULATION, GENERATIONS = 500, 49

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


def _runs() -> Iterator[Row]:
    toolbox = ge.register(base.Toolbox(), ge.WHGE(PROBLEM.grammar), PROBLEM, preset="paper")
    grammar, sizes = _alogos_grammar(), {"evolve": [], "deap": [], "alogos": []}

    def with_evolve() -> int:
        results = [
            ge.evolve(toolbox, seed=len(sizes["evolve"]) + i, progress=False) for i in range(10)
        ]
        sizes["evolve"] += [result.logbook[-1]["size"] for result in results]
        return sum(result.evaluations for result in results)

    def with_deap() -> int:
        random.seed(len(sizes["deap"]))
        last, _ = algorithms.eaMuPlusLambda(
            toolbox.population(n=POPULATION),
            toolbox,
            POPULATION,
            POPULATION,
            0.8,
            0.2,
            GENERATIONS,
            verbose=False,
        )
        sizes["deap"].append(statistics.mean(len(toolbox.express(i)) for i in last[:20]))
        return POPULATION * (GENERATIONS + 1)

    def with_alogos() -> int:
        random.seed(len(sizes["alogos"]))
        search = alogos.EvolutionaryAlgorithm(
            grammar,
            _numpy_error,
            "min",
            system="whge",
            population_size=POPULATION,
            offspring_size=POPULATION,
            parent_selection_operator="tournament",
            survivor_selection_operator="truncation",
            genotype_length=1024,
            max_depth=3,
        )
        generations = GENERATIONS if sizes["alogos"] else 1  # its warm-up needs no whole run
        for _ in range(generations + 1):
            search.step()
        sizes["alogos"].append(
            statistics.mean(i.phenotype.count(" ") for i in search.state.population)
        )
        return POPULATION * (generations + 1)

    in_evolve, in_deap, theirs = race_all([with_evolve, with_deap, with_alogos], rounds=3)
    their_size = statistics.mean(sizes["alogos"][1:])
    for work, target, ours, name in (
        ("WHGE run in evolve", 250, in_evolve, "evolve"),
        ("WHGE run in eaMuPlusLambda", 25, in_deap, "deap"),
    ):
        yield Row(
            work, "alogos", target, ours, theirs, _sizes(statistics.mean(sizes[name]), their_size)
        )


def _sizes(ours: float, theirs: float) -> str:
    return f"{ours:.0f} tokens against {theirs:.0f}"
