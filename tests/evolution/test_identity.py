import ctypes
import random
import sys
import threading
from functools import cached_property
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest

from deap_ge import Grammar
from deap_ge.evolution.identity import Identity
from deap_ge.study import import_named
from tests.study.processes import ENVIRONMENT, run_python

MODULE = """
import abc, dataclasses, enum, functools, re
import numba
import numpy as np

LIMIT = 1
WORDS = {"one", "two", "three", "four"}
PATTERN = re.compile("a+")
TABLE = np.arange(5000)

class Colour(enum.Enum):
    RED = 2

@dataclasses.dataclass
class Scale(abc.ABC):
    factor: int = 3
    def apply(self, x):
        return x * self.factor + 4
    @staticmethod
    def shift():
        return 5

@functools.cache
def cached():
    return 6

@numba.njit
def compiled():
    return 7

def helper(n, by=8):
    return fitness(n - by) if n else [LIMIT for _ in WORDS]

def adder(amount):
    return lambda x: x + amount

add = adder(9)

def fitness(x):
    return helper(x), Scale().apply(x), cached(), compiled(), add(x), Colour.RED, PATTERN, TABLE
"""


@pytest.fixture
def digest_of(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def digest(source):
        (tmp_path / "users_own.py").write_text(source)
        try:
            return Identity(import_named("users_own:fitness", tmp_path)).digest
        finally:
            del sys.modules["users_own"]

    return digest


@pytest.mark.parametrize(
    "old", ["= 1", "= 2", "= 3", "+ 4", "n 5", "n 6", "n 7", "=8", "(9", "(5000", '"a', '"four']
)
def test_any_edit_that_a_function_can_reach_changes_its_digest(digest_of, old):
    assert MODULE.count(old) == 1
    assert digest_of(MODULE.replace(old, old + "0")) != digest_of(MODULE)


def test_comments_and_unrelated_code_do_not(digest_of):
    assert digest_of(f"# a note\n\n{MODULE}\nOTHER = 1") == digest_of(MODULE)


def test_every_process_gives_the_same_digest(digest_of, tmp_path):
    here = digest_of(MODULE)
    script = (
        "import users_own; from deap_ge.evolution.identity import Identity; "
        "print(Identity(users_own.fitness).digest)"
    )
    there = run_python("-c", script, cwd=tmp_path, env=ENVIRONMENT | {"PYTHONHASHSEED": "7"})
    assert there.stdout.strip() == here


def test_data_counts_by_content():
    def values():
        yield from (1, 1.0, True, "1", b"1", [1], (1,), {1}, {1: 1}, [[1], 2], [1, [2]])
        yield from (np.zeros(2), np.zeros((1, 2)), np.zeros(2, int), np.float32(1), np.float32(2))
        yield from (pd.DataFrame({name: [value]}) for name in "ab" for value in (1.0, 2.0, "x"))
        yield from (Grammar.from_text(f"<s> ::= {options}") for options in ("a | b", "b | a"))
        yield from (np.sin, np.cos, len, sum, "a".upper, "b".upper, threading.Lock())

    first, again = ([Identity(value).digest for value in values()] for _ in range(2))
    assert first == again
    assert len(set(first)) == len(first)


class Lazy:
    def __init__(self):
        self.question = 6

    @cached_property
    def answer(self):
        return 42


def test_what_an_object_has_cached_does_not_count():
    used = Lazy()
    assert used.answer == 42
    assert Identity(used).digest == Identity(Lazy()).digest


def test_what_pickle_cannot_hold_still_counts():
    def with_attribute(value):
        def function(phenotype):
            return function.wanted

        function.wanted = value
        return function

    pairs = [
        [with_attribute(value) for value in (1, 2)],
        [MappingProxyType({"a": value}) for value in (1, 2)],
        [{value: 0}.keys() for value in (1, 2)],
        [ctypes.CDLL(None).abs, ctypes.CDLL(None).labs],
    ]
    assert all(Identity(one).digest != Identity(other).digest for one, other in pairs)


def test_the_global_generators_count_by_name_and_ones_own_by_state():
    def digests():
        return [Identity(draw).digest for draw in (random.gauss, random.random, np.random.normal)]

    before = digests()
    random.random(), np.random.random()
    assert digests() == before
    assert len(set(before)) == 3
    assert Identity(random.Random(1).gauss).digest != Identity(random.Random(2).gauss).digest


def test_a_module_that_a_function_imports_when_it_is_called_counts(digest_of, tmp_path):
    found = set()
    for value in (1, 22):
        (tmp_path / "imported_late.py").write_text(f"LIMIT = {value}")
        found.add(digest_of("def fitness(x):\n import imported_late\n return imported_late.LIMIT"))
    assert len(found) == 2


def test_a_global_that_only_a_phenotype_names_counts():
    def digest(x, unrelated):
        scope = {"x": x, "unrelated": unrelated}
        exec("def fitness(phenotype): return eval(phenotype.text)", scope)
        return Identity(scope["fitness"], Grammar.from_text("<e> ::= x | <e>+<e>")).digest

    assert digest(1, 1) == digest(1, 2) != digest(2, 1)


def test_a_library_on_the_python_path_counts_by_name(digest_of, tmp_path):
    site = tmp_path / "site"
    (site / "a_library-1.0.dist-info").mkdir(parents=True)
    (site / "a_library-1.0.dist-info/RECORD").write_text("a_library.py,,\n")
    (site / "a_library.py").write_text("import time\nBORN = time.time()\ndef f(x): return BORN")
    sys.path.append(str(site))
    found = set()
    for _ in range(2):
        found.add(digest_of("from a_library import f\ndef fitness(x): return f(x)"))
        del sys.modules["a_library"]
    assert len(found) == 1


def test_an_identity_that_the_user_states_is_taken_at_its_word():
    one, other = (lambda phenotype: 1), (lambda phenotype: 2)
    one.identity = other.identity = "version 1"
    assert Identity(one).digest == Identity(other).digest
    other.identity = "version 2"
    assert Identity(one).digest != Identity(other).digest
