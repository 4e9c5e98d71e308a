"""What a run costs around its calls of a Python fitness, beside alogos."""

import itertools
import random
import statistics
from collections.abc import Iterator
from typing import Any

from deap import base

import deap_ge as ge

from .mapping import PROBLEM, alogos_runs, our_runs
from .timing import Row, race_all

_SETTINGS: dict[str, dict[str, Any]] = {
    "paper preset": {"preset": "paper"},
    "paper preset, no cache": {"preset": "paper", "cache": 0},
    "defaults": {},
}


def _checksum(phenotype: Any) -> float:
    """Costs next to nothing, and holds both tools' phenotypes to about 100 characters."""
    text = str(phenotype)
    noise = (31 * text.count("x") + 17 * text.count("*") + 7 * text.count("s")) % 1009
    return abs(len(text) - 100) // 20 + noise / 1009


def _checksum_that_may_draw(phenotype: Any) -> float:
    """The same values, but both global generators must be seeded for each of its calls."""
    return value if (value := _checksum(phenotype)) >= 0 else random.random()


def rows() -> Iterator[Row]:
    kinds = {"a trivial fitness": _checksum, "one that may draw": _checksum_that_may_draw}
    sizes: dict[str, list[float]] = {}
    sides, their_sizes = [], []
    for (kind, fitness), (name, settings) in itertools.product(kinds.items(), _SETTINGS.items()):
        toolbox = ge.register(base.Toolbox(), ge.WHGE(PROBLEM.grammar), fitness, **settings)
        sides.append(our_runs(toolbox, sizes.setdefault(f"{kind}, {name}", [])))
    *ours, theirs = race_all([*sides, alogos_runs(_checksum, their_sizes)], rounds=3)
    for (work, own), times in zip(sizes.items(), ours, strict=True):
        note = f"{statistics.mean(own):.0f} tokens against {statistics.mean(their_sizes):.0f}"
        yield Row(work, "alogos", 25, times, theirs, note)
