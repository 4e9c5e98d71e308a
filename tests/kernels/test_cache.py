"""No stale kernel runs, and no state of the cache is an error."""

import json

import pytest

from tests.study.processes import ENVIRONMENT, run_python

FILES = {
    "constants.py": "from enum import IntEnum\nSTEP = 1\nclass Code(IntEnum):\n    A = 10\n",
    "helpers.py": """
from typing import NamedTuple
import numpy as np
from deap_ge.kernels import helper
from . import constants
from .constants import Code
TABLE = np.array([100])

class Pair(NamedTuple):
    low: int
    high: int

@helper
def inner(x):
    return x + constants.STEP + Code.A.value + TABLE[0] + 1000

@helper
def outer(x):
    return inner(x)
""",
    "kernels.py": """
from deap_ge.kernels import kernel
from .helpers import outer

@kernel
def total(pair):
    return outer(pair.low)
""",
}
SCRIPT = """
import json
from own.helpers import Pair
from own.kernels import total
print(json.dumps([total(Pair(0, 5)), sum(total.stats.cache_hits.values())]))
"""


@pytest.fixture
def package(tmp_path):
    (tmp_path / "own").mkdir()
    for name, text in (FILES | {"__init__.py": ""}).items():
        (tmp_path / "own" / name).write_text(text)
    return tmp_path


def call(package, prelude=""):
    """The kernel's answer in a new process, and how often it was found in the cache."""
    environment = ENVIRONMENT | {"NUMBA_CACHE_DIR": str(package / "cache")}
    ended = run_python("-B", "-c", prelude + SCRIPT, cwd=package, env=environment)
    assert (ended.returncode, ended.stderr) == (0, "")
    return json.loads(ended.stdout)


def edit(file, old, new):
    assert file.read_text().count(old) == 1
    file.write_text(file.read_text().replace(old, new))


def test_an_edit_to_anything_that_a_kernel_reaches_compiles_it_again(package):
    assert call(package) == [1111, 0]
    edit(package / "own/helpers.py", "import numpy", "# A comment changes nothing.\nimport numpy")
    assert call(package) == [1111, 1]
    for name, old, new, answer in [
        ("helpers.py", "1000", "2000", 2111),
        ("helpers.py", "[100]", "[200]", 2211),
        ("constants.py", "A = 10", "A = 20", 2221),
        ("constants.py", "STEP = 1", "STEP = 2", 2222),
        ("helpers.py", "low: int\n    high: int", "high: int\n    low: int", 2227),
    ]:
        edit(package / "own" / name, old, new)
        assert call(package) == [answer, 0]


def test_a_damaged_entry_is_compiled_again_and_mended(package):
    call(package)
    [entry] = (package / "cache").rglob("*.nbc")
    whole = entry.read_bytes()
    middle = len(whole) // 2
    for damaged in (b"", whole[:middle], whole[:middle] + b"\xff\0" + whole[middle + 2 :]):
        entry.write_bytes(damaged)
        assert call(package) == [1111, 0]
    assert call(package) == [1111, 1]


def test_a_full_disk_only_means_compiling_each_time(package):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert call(package, full) == [1111, 0]
    assert [file for file in (package / "cache").rglob("*") if file.is_file()] == []


def test_a_cache_that_has_become_read_only_is_still_read(package):
    assert call(package) == [1111, 0]
    # Numba tries a folder by making a file in it, which the superuser may do in any.
    read_only = "import tempfile; tempfile.TemporaryFile = lambda dir: open('/', 'w')"
    assert call(package, read_only) == [1111, 1]
    edit(package / "own/helpers.py", "1000", "2000")
    assert call(package, read_only) == [2111, 0]
