"""`python -m benchmarks.synthesis_speed FOLDER`: `synthesize` on the machine and through `exec`.

Both sides make the same search, so they run the same programs on the same cases. Python is helped
where it can be: it keeps compiled programs and errors, runs equal texts in a batch only once, and
is told for nothing which cases the machine gave up.
"""

import argparse
import functools
import itertools
import math
import operator
import statistics
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import deap_ge as ge
from deap_ge.grammar.spelling import spell, text_of
from deap_ge.kernels import Ragged
from deap_ge.synthesis import Synthesis, read_examples, search
from deap_ge.synthesis.instructions import PAST_LIMIT, SPAN
from deap_ge.synthesis.kinds import CHAR, FLOAT, ITEM_OF, STR
from deap_ge.synthesis.machine import Given, Outcome

from .synthesis import CONSTANTS

# One of each kind of signature, from those that take more than a few generations.
PROBLEMS = ["collatz-numbers", "digits", "checksum", "string-differences"]
MODULES = {"math": math, "itertools": itertools, "functools": functools}
_FAILED = (math.inf,) * 3


class ThroughExec(Synthesis):
    """Python runs and judges the programs, and must find the same cases right as the machine does.

    The machine runs too, to keep the search the same. Its time is `uncharged`.
    """

    uncharged = 0.0

    def _run(self, trees: Ragged, given: Given) -> Outcome:
        started = time.process_time()
        found = super()._run(trees, given)
        slots, kind = self._language.slots, next(iter(self._language.options)).kind
        rows = [
            [*map(functools.partial(_value, given), row, slots.values())] for row in given.variables
        ]
        wanted = [_key(_value(given, each, kind)) for each in given.wanted] or [None] * len(rows)
        skipped = ((found.outputs == PAST_LIMIT) | (trees.lengths == 0)[:, None]).tolist()

        charged = time.process_time()
        characters, parameters = spell(self.grammar, trees), ", ".join(slots)
        texts, spans = text_of(characters.values), itertools.pairwise(characters.offsets.tolist())
        results: list[float] = []
        known: dict[str, list[float]] = {}
        for (start, stop), skips in zip(spans, skipped, strict=True):
            if (text := texts[start:stop]) not in known:
                known[text] = _judged(_function(parameters, text), rows, wanted, skips)
            results += known[text]
        errors = np.array(results, np.float64)[1::3]
        charged = time.process_time() - charged

        if len(given.wanted):
            assert np.array_equal(errors <= given.tolerance, found.errors.ravel() == 0)
        ThroughExec.uncharged += time.process_time() - started - charged
        return found


@functools.lru_cache(maxsize=2**14)
def _function(parameters: str, expression: str) -> Callable[..., Any]:
    exec(f"def solve({parameters}): return {expression}", MODULES)
    return MODULES["solve"]  # type: ignore[return-value]


def _key(value: Any) -> Any:
    return tuple(value) if type(value) is list else value


def _judged(
    solve: Callable[..., Any], rows: list[Any], wanted: list[Any], skips: list[bool]
) -> list[float]:
    """For each case, what the search reads: a number for the output, and both its errors."""
    results: list[float] = []
    for row, right, skip in zip(rows, wanted, skips, strict=True):
        try:
            output = None if skip else solve(*row)
        except (ArithmeticError, LookupError, ValueError):
            output = None
        if output is None:
            results += _FAILED
        elif type(output) is list or type(output) is str:
            output = output if type(output) is str else tuple(output)
            results.append(hash(output))
            results += (0, 0) if right is None or output == right else _distances(output, right)
        else:
            results += output, 0 if right is None else abs(output - right), 0
    return results


@functools.lru_cache(maxsize=2**14)
def _distances(output: Any, wanted: Any) -> tuple[int, int]:
    if len(wanted) == len(output) == 1 and isinstance(wanted, str):
        return abs(ord(output) - ord(wanted)), 0
    shared = (_grams(wanted) & _grams(output)).total()
    misplaced = sum(map(operator.ne, output, wanted))
    gap, longer = abs(len(output) - len(wanted)), max(len(output), len(wanted))
    return 2 * (2 * longer - shared + gap) + misplaced, misplaced + SPAN * gap


@functools.lru_cache(maxsize=2**8)
def _grams(items: Any) -> Counter[Any]:
    return Counter([*items, *itertools.pairwise([None, *items])])


def _value(given: Given, value: float, kind: str) -> Any:
    """The Python value of one of the machine's, for examples in Latin-1."""
    if kind not in ITEM_OF:
        return chr(int(value)) if kind == CHAR else float(value) if kind == FLOAT else int(value)
    start, length = divmod(int(value), SPAN)
    items = [_value(given, each, ITEM_OF[kind]) for each in given.data[start : start + length]]
    return "".join(items) if kind == STR else items


def timed(
    kind: type[Synthesis], folder: Path, generations: int
) -> tuple[search.Synthesized, float]:
    """A call of `synthesize` and its seconds. The limit is in generations, not in time."""
    examples, going, left = read_examples(folder / "train.jsonl"), search._going, generations

    def going_on(outputs: Any) -> Any:
        nonlocal left
        left -= 1
        return going(outputs) if left > 0 else []

    with patch.multiple(search, Synthesis=kind, _going=going_on):
        ThroughExec.uncharged, started = 0.0, time.process_time()
        found = ge.synthesize(
            examples, CONSTANTS.get(folder.name, []), seconds=1e9, seed=1, progress=False
        )
        return found, time.process_time() - started - ThroughExec.uncharged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--problems", nargs="+", default=PROBLEMS)
    parser.add_argument("--generations", type=int, default=20, help="the most in a run")
    asked = parser.parse_args()
    ge.synthesize([(1, 1)])  # loads the kernels
    print("| problem | cases | a second | through `exec` | ratio |\n|---|--:|--:|--:|--:|")
    runs = []
    for name in asked.problems:
        (found, ours), (same, theirs) = (
            timed(kind, asked.folder / name, asked.generations) for kind in (Synthesis, ThroughExec)
        )
        assert (found.source, found.executions) == (same.source, same.executions)
        runs.append((found.executions, ours, theirs))
        _print_row(name, *runs[-1])
    _print_row("all", *map(sum, zip(*runs, strict=True)))
    ratio = statistics.geometric_mean(theirs / ours for _, ours, theirs in runs)
    print(f"| geometric mean | | | | {ratio:.1f}× |")


def _print_row(name: str, cases: float, ours: float, theirs: float) -> None:
    rates = f"{cases / ours:,.0f} | {cases / theirs:,.0f}"
    print(f"| {name} | {cases / 1e6:.1f} M | {rates} | {theirs / ours:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
