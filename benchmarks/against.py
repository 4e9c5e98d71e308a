"""`python -m benchmarks.against FOLDER [TOPIC ...]`: our side of each row, beside another version.

FOLDER holds that version's packages, as `pip install --no-deps --target FOLDER` leaves them. Each
version runs in a process of its own, and the two take turns, so that the machine's drift cancels.
"""

import importlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import timing
from .__main__ import TOPICS, amount

_ROUNDS = 11
_READY = "ready"


def _in_turns(
    sides: list[timing.Work],
    rounds: int,
    clock: Callable[[], float] = time.process_time,
    are_warm: bool = False,
) -> list[list[float]]:
    """Stands in for `race_all`. The last side is the peer, which runs only to fill in its notes."""
    *ours, peer = sides
    _wait_for_turn()
    for work in () if are_warm else sides:
        work()
    theirs = timing.per_unit(peer, clock)
    rounds = rounds if are_warm else _ROUNDS  # work that skips its warm-up is long
    times: list[list[float]] = [[] for _ in ours]
    for _ in range(rounds):
        for work, own in zip(ours, times, strict=True):
            _wait_for_turn()
            own.append(timing.per_unit(work, clock))
    return [*times, [theirs] * rounds]


def _wait_for_turn() -> None:
    print(_READY, flush=True)
    if not sys.stdin.readline():
        sys.exit()


def _serve(topic: str) -> None:
    timing.race_all = _in_turns
    for row in importlib.import_module(f".{topic}", __package__).rows():
        print(json.dumps([f"{row.work}, {row.note}"[:90], row.ours, row.unit]), flush=True)


def _start(folder: Path, topic: str) -> subprocess.Popen[str]:
    here = Path(__file__).parent.parent
    paths = {"PYTHONPATH": os.pathsep.join(map(str, (folder.resolve(), here)))}
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-m", __spec__.name, "--serve", topic]
    pipe = subprocess.PIPE
    environment = os.environ | paths | one_thread
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment)


def _rows_until_ready(process: subprocess.Popen[str]) -> tuple[list[Any], bool]:
    """The rows that a process finishes in its turn, and whether it wants another."""
    rows: list[Any] = []
    for line in process.stdout:
        if line.strip() == _READY:
            return rows, True
        rows.append(json.loads(line))
    return rows, False


def _turn(process: subprocess.Popen[str]) -> tuple[list[Any], bool]:
    print(file=process.stdin, flush=True)
    return _rows_until_ready(process)


def _compare(folder: Path, topic: str) -> bool:
    """Print a topic's rows, and say whether both versions could run them all."""
    with _start(Path(__file__).parent.parent, topic) as now, _start(folder, topic) as then:
        goes_on = _rows_until_ready(now)[1] and _rows_until_ready(then)[1]
        while goes_on:
            (new_rows, new_goes_on), (old_rows, old_goes_on) = _turn(now), _turn(then)
            goes_on = new_goes_on and old_goes_on
            for (work, new, unit), (_, old, _) in zip(new_rows, old_rows, strict=False):
                ratios = [a / b for a, b in zip(new, old, strict=True)]
                times = " | ".join(amount(statistics.median(each), unit) for each in (new, old))
                spread = f"{min(ratios):.2f}–{max(ratios):.2f}"
                print(f"| {work} | {times} | **{statistics.median(ratios):.2f}** | {spread} |")
                sys.stdout.flush()
        for process in (now, then):
            process.communicate()  # one that waits for a turn ends when its input does
    return now.returncode == then.returncode == 0


def main() -> None:
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(TOPICS):
        sys.exit(__doc__)
    folder, topics = sys.argv[1], sys.argv[2:] or TOPICS
    if folder == "--serve":
        return _serve(*topics)
    print("| work | now | then | time, now over then | range |\n|---|--:|--:|--:|--:|")
    if failed := [topic for topic in topics if not _compare(Path(folder), topic)]:
        sys.exit(f"one of the versions could not run all of: {', '.join(failed)}")


if __name__ == "__main__":
    main()
