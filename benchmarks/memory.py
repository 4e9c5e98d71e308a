"""The peak memory of a whole `deap-ge fit` on a million rows. It is read as Linux reports it."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from .timing import Row, race_all

ROWS = 10**6

_AT_EXIT = "import atexit, sys; atexit.register(lambda: print(open('/proc/self/status').read()))"
_OURS = """
from deap_ge.cli.main import main
sys.argv[1:] = "fit", sys.argv[1], "--target", "y", "--evaluations", "2000"
main()
"""
_READING = """
import pandas
table = pandas.read_csv(sys.argv[1])
"""
_FITTING = """
from sklearn.linear_model import {0}
{0}().fit(table.drop(columns="y"), table["y"])
"""


def rows() -> Iterator[Row]:
    a, b, c, d, noise = np.random.default_rng(0).normal(size=(5, ROWS))
    numbers = pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "y": a * b + np.sin(c) + noise / 10})
    classes = np.array(["setosa", "versicolor", "virginica"])[np.digitize(numbers.y, [-0.5, 0.5])]
    yield _fitting("numbers", numbers.round(6), "LinearRegression")
    yield _fitting("three classes", numbers.round(6).assign(y=classes), "LogisticRegression")


def _fitting(target: str, frame: pd.DataFrame, peer: str) -> Row:
    peaks: list[int] = []

    def run(code: str, path: Path) -> int:
        command = [sys.executable, "-P", "-c", _AT_EXIT + code, str(path)]
        printed = subprocess.check_output(command, text=True)
        peaks.append(1024 * int(re.findall(r"VmHWM:\s*(\d+) kB", printed)[-1]))
        return 1

    with tempfile.TemporaryDirectory() as folder:
        frame[:300].to_csv(path := Path(folder, "table.csv"), index=False)
        for _ in range(2):  # the first may compile
            run(_OURS, path)
        frame.to_csv(path, index=False)
        run(_READING, path)
        small, reading = (f"{peak / 1e6:.0f} MB" for peak in peaks[-2:])
        note = f"ours is {small} on 300 rows, and `read_csv` alone takes {reading}"
        sides = [partial(run, code, path) for code in (_OURS, _READING + _FITTING.format(peer))]
        ours, theirs = race_all(sides, 1, clock=lambda: sum(peaks), are_warm=True)
    work = f"`deap-ge fit` to a million rows of {target}"
    return Row(work, f"pandas and `{peer}`", 1 / 3, ours, theirs, note, unit="B")
