"""`python -m benchmarks.srbench FOLDER`: `GERegressor` on SRBench.

Each fit is added to a file as it ends, so a run that is stopped goes on from there.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import deap_ge as ge
from deap_ge.progress import progress_bar

from . import fits, problems
from .summary import summary

_LAWS: dict[str, dict[str, Any]] = {"laws": {"noise": 0.0}, "noisy-laws": {"noise": 0.01}}
_GRAMMARS: dict[str, dict[str, Any]] = {
    "grammar": {"grammar": fits.GRAMMAR},
    "evolved": {"grammar": fits.GRAMMAR, "local_search": False},
}
# The parts with a plain grammar have only the laws that were not tuned on.
_HELD_OUT = {f"{g}-{part}": _GRAMMARS[g] | _LAWS[part] for part in _LAWS for g in _GRAMMARS}
PARTS = ["tables", *_LAWS, "operon", *_HELD_OUT]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the data, as docs/srbench.md lays them out")
    parser.add_argument("--out", type=Path, default=Path("srbench.jsonl"), help="the results")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seeds", type=int, choices=range(5), default=3, help="0 only reports")
    arguments = parser.parse_args()
    for name in ("blackbox", "feynman.csv", "published_blackbox.csv"):
        if not (arguments.folder / name).exists():
            parser.error(f"{arguments.folder} has no {name}")
    return arguments


def _records(out: Path) -> Iterator[dict[str, Any]]:
    """Those in the file. A last line that was cut short is removed."""
    if out.exists():
        whole = out.read_bytes().rfind(b"\n") + 1
        with out.open("r+b") as file:
            yield from map(json.loads, file.read(whole).splitlines())
            file.truncate(whole)


def main() -> None:
    arguments = _arguments()
    tables, laws = problems.tables(arguments.folder), problems.laws(arguments.folder)
    sets: dict[str, Any] = {"tables": tables, "operon": tables} | dict.fromkeys(_LAWS, laws)
    sets |= {part: [law for law in laws if law.is_held_out] for part in _HELD_OUT}
    done = {(each["part"], each["name"], each["seed"]): each for each in _records(arguments.out)}
    wanted = {*arguments.parts, *["tables"] * ("operon" in arguments.parts)}
    left = [
        (part, problem, seed)
        for seed in problems.SEEDS[: arguments.seeds]
        for part in PARTS
        for problem in sets[part]
        if part in wanted and (part, problem.name, seed) not in done
    ]
    with threadpool_limits(1), progress_bar("Fitting", len(left)) as show:
        if left:  # compile, or load the kernels
            X = np.random.default_rng(0).random((50, 3))
            ge.GERegressor(evaluations=3000).fit(X[:, 1:], X[:, 0])
        for count, (part, problem, seed) in enumerate(left):
            show(count, problem.name)
            if part == "operon":
                seconds = done["tables", problem.name, seed]["seconds"]
                record = fits.operon_on_table(problem, seed, seconds)
            elif part == "tables":
                record = fits.on_table(problem, seed)
            else:
                record = fits.on_law(problem, seed, **(_LAWS | _HELD_OUT)[part])
            key = {"part": part, "name": problem.name, "seed": seed}
            done[part, problem.name, seed] = key | {"held_out": problem.is_held_out} | record
            with arguments.out.open("a", encoding="utf-8") as file:
                print(json.dumps(done[part, problem.name, seed]), file=file)
    columns = ["part", "name", "seed", "held_out", "seconds", "r2", "size", "linear", "found"]
    records = pd.DataFrame(done.values(), columns=columns).astype({"held_out": bool})
    counts = {part: len(each) for part, each in sets.items()}
    print(summary(records, problems.published(arguments.folder), counts))


if __name__ == "__main__":
    main()
