"""The phenotypes that a run has seen, as sorted keys in its memory."""

import numpy as np

from ..contracts import Run
from ..kernels import BoolArray, KeyArray, natural
from ..kernels.jit import lean_kernel
from ..kernels.repeats import is_first

_REMEMBERED = 2**16  # phenotypes in each of the two halves of the memory
_NONE = np.empty(0, np.uint64)


def unseen(run: Run, keys: KeyArray) -> BoolArray:
    """Which keys the run does not remember; of repeats, only the first."""
    halves = run.memory["seen"], run.memory.get("seen earlier", _NONE)
    keys, recent, earlier = (np.ravel(np.asarray(each, np.uint64)) for each in (keys, *halves))
    is_new = is_first(keys)
    _unmark_known(keys, recent, is_new)
    _unmark_known(keys, earlier, is_new)
    return is_new


def remember(run: Run, keys: KeyArray) -> None:
    """Add keys that the run has not seen."""
    recent = run.memory["seen"]
    if len(recent) >= _REMEMBERED:
        run.memory["seen earlier"], recent = recent, _NONE
    run.memory["seen"] = joined = np.concatenate((recent, keys))
    joined.sort(kind="stable")  # which only merges, since the first part is in order


@lean_kernel
def _unmark_known(keys: KeyArray, known: KeyArray, is_new: BoolArray) -> None:
    """A binary search of the known keys, which are in order."""
    for row in range(len(keys) if len(known) else 0):
        first, count = 0, len(known)
        while count > 1:
            half = count >> 1
            first += half * (known[natural(first + half)] <= keys[row])
            count -= half
        is_new[row] &= known[first] != keys[row]
