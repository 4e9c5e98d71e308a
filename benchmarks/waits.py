"""`python -m benchmarks.waits [FOLDER]`: whole commands, with an empty cache and then a full one.

FOLDER holds another version of deap-ge, to time in the place of this one.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

MAINS = {"deap-ge": "deap_ge.cli.main", "gp-stack": "stacking.cli.main"}
# The commands that save a model come before those that use it.
COMMANDS = [
    "deap-ge run pagie1 --seed 1",
    "deap-ge fit table.csv --target y --out model.json",
    "deap-ge fit classes.csv --target y --classify --out classes.json",
    "deap-ge synthesize examples.jsonl",
    "gp-stack fit mc30 --out stack.json",
    "deap-ge predict model.json table.csv",
    "deap-ge predict classes.json classes.csv",
    "deap-ge export model.json",
    "gp-stack predict stack.json mc30",
    "gp-stack export stack.json",
    "deap-ge compile",
]


def write_inputs(folder: Path) -> None:
    """A noisy law on 200 rows, the same in three classes, and four examples of a sum."""
    generator = np.random.default_rng(0)
    a, b, c = generator.uniform(1, 5, (200, 3)).T
    y = a * b / c + np.sin(a) + generator.normal(0, 0.05, 200)
    for name, target in {"table.csv": y, "classes.csv": np.digitize(y, [2, 4])}.items():
        table = np.column_stack([a, b, c, target])
        np.savetxt(folder / name, table, "%.6g", ",", header="a,b,c,y", comments="")
    pairs = [(3, 1), (5, 9), (0, 2), (-4, 7)]
    examples = (json.dumps({"input1": m, "input2": n, "output1": m + n}) for m, n in pairs)
    (folder / "examples.jsonl").write_text("\n".join(examples))


def timed(line: str, folder: Path, variables: dict[str, str]) -> str:
    """A command's seconds by the wall clock, and in brackets those of all its processes."""
    program, *words = line.split()
    command = [sys.executable, "-c", f"from {MAINS[program]} import main; main()", *words]
    start, used = time.perf_counter(), processor_seconds()
    ended = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True)
    if ended.returncode:
        return "fails"
    return f"{time.perf_counter() - start:.1f} ({processor_seconds() - used:.1f})"


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    source = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parent.parent).resolve()
    print("| command | first | later | kernels compiled |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_inputs(folder)
        for number, line in enumerate(COMMANDS):
            cache = folder / f"cache{number}"
            variables = {"PYTHONPATH": str(source), "NUMBA_CACHE_DIR": str(cache)}
            first, later = (timed(line, folder, variables) for _ in range(2))
            kernels = len(list(cache.rglob("*.nbc")))
            print(f"| `{line}` | {first} | {later} | {kernels} |", flush=True)


if __name__ == "__main__":
    main()
