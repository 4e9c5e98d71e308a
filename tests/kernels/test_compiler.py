"""The short way through Numba gives what Numba's own pipeline gives."""

import gc
import re

import numba
import numpy as np
import pytest
from numba.core import errors, event

from deap_ge.kernels import kernel
from deap_ge.kernels.compiler import KernelCompiler
from deap_ge.kernels.jit import subroutine
from tests.study.processes import ENVIRONMENT, run_python

short = numba.njit(pipeline_class=KernelCompiler)


def numbers(a, b):
    return min(a, b), max(a, b), min(a, b, 3), max(a, 0), int(a), int(b), int(a < b)


def arrays(n, like):
    return np.zeros(n), np.zeros((n, 2), np.int32), np.zeros(n, like.dtype), np.empty((n, 3)).shape


@short
def doubled(x):
    if x < 0:
        raise ValueError("below zero")
    return 2 * x


@short
def quadrupled(x):
    return doubled(doubled(x))


@short
def total(narrow, wide):
    return doubled(1) + doubled(2) + quadrupled(narrow) + doubled(narrow) + doubled(wide)


@pytest.mark.parametrize(
    "pair",
    [
        (np.int32(-5), 2**40),
        (np.uint64(2**63 + 1), np.uint64(7)),
        (np.uint64(9), -1),
        (-2.7, 1.5),
    ],
)
def test_built_in_functions_give_numbas_values_and_types(pair):
    ours, theirs = short(numbers), numba.njit(numbers)
    assert ours(*pair) == theirs(*pair)
    assert ours.nopython_signatures == theirs.nopython_signatures


def test_arrays_are_made_as_numpy_makes_them():
    compiled, like = short(arrays), np.ones(1, np.uint8)
    for n in (0, 5, 5):
        *made, shape = compiled(n, like)
        assert shape == (n, 3)
        for ours, theirs in zip(made, arrays(n, like), strict=False):
            np.testing.assert_array_equal(ours, theirs, strict=True)
            ours.fill(1)  # the next array may get this memory
    with pytest.raises(ValueError, match="negative dimensions"):
        compiled(-1, like)
    with pytest.raises(ValueError, match="too big"):
        compiled(2**62, like)


def test_only_the_kernel_becomes_machine_code_and_its_callees_still_raise():
    with event.install_recorder("numba:compile") as compiles:
        assert total(np.int32(2**31 - 1), 10) == 26 + 6 * (2**31 - 1)
    assert {each.data["dispatcher"] for _, each in compiles.buffer} == {total}
    with pytest.raises(ValueError, match="below zero"):
        total(np.int32(-1), 0)
    assert quadrupled(3) == numba.njit(lambda x: quadrupled(x))(3) == 12


def test_a_mistake_is_reported_and_the_collector_runs_again():
    with pytest.raises(errors.TypingError, match="missing"):
        short(lambda x: x.missing)(1)
    assert gc.isenabled()


def test_a_users_kernel_may_use_all_of_numba():
    @kernel
    def squares(n):
        return sum([i * i for i in range(n)])

    assert squares(4) == 14


def test_a_subroutine_is_not_inlined():
    def halved(x):
        return x / 2

    halved.__module__ = subroutine.__module__  # only our own code takes the short way
    halved = subroutine(halved)
    twice = short(lambda x: halved(halved(x)))
    assert twice(6.0) == 1.5
    assert len(re.findall(r"call .*halved", twice.inspect_llvm(twice.signatures[0]))) == 2


def test_a_later_numba_compiles_our_kernels_in_its_own_way(tmp_path):
    script = """
import sys, numba
numba.version_info = numba.version_info._replace(short=(0, 999))
from deap_ge.kernels import Ragged, edit_distances
import numpy as np
rows = (Ragged(np.array(row, np.int32), np.array([0, 3])) for row in ([1, 2, 3], [2, 3, 4]))
print(edit_distances(*rows), "deap_ge.kernels.compiler" in sys.modules)
"""
    ended = run_python("-c", script, env=ENVIRONMENT | {"NUMBA_CACHE_DIR": str(tmp_path)})
    assert (ended.stdout, ended.stderr) == ("[2.] False\n", "")
