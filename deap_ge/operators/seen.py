"""The phenotypes that a run has seen, as sorted keys in its memory."""

import numpy as np

from ..contracts import Run
from ..kernels import BoolArray, KeyArray, helper, kernel, natural, scramble

_REMEMBERED = 2**16  # phenotypes in each of the two halves of the memory
_NONE = np.empty(0, np.uint64)


def unseen(run: Run, keys: KeyArray) -> BoolArray:
    """Which keys the run does not remember; of repeats, only the first."""
    halves = run.memory["seen"], run.memory.get("seen earlier", _NONE)
    return _unseen(*[np.ascontiguousarray(each, np.uint64).ravel() for each in (keys, *halves)])


def remember(run: Run, keys: KeyArray) -> None:
    """Add keys that the run has not seen."""
    recent = run.memory["seen"]
    if len(recent) >= _REMEMBERED:
        run.memory["seen earlier"], recent = recent, _NONE
    run.memory["seen"] = joined = np.concatenate((recent, keys))
    joined.sort(kind="stable")  # which only merges, since the first part is in order


@kernel
def _unseen(keys: KeyArray, recent: KeyArray, earlier: KeyArray) -> BoolArray:
    found, holders = np.empty(len(keys), np.bool_), np.zeros(4 * len(keys), np.int64)
    for row in range(len(keys)):
        key = keys[row]
        slot = natural(scramble(key)) * len(holders) >> 32
        while holders[slot] and keys[holders[slot] - 1] != key:
            slot = slot + 1 if slot + 1 < len(holders) else 0
        found[row] = not (holders[slot] or _holds(recent, key) or _holds(earlier, key))
        holders[slot] = row + 1
    return found


@helper
def _holds(ordered: KeyArray, key: np.uint64) -> bool:
    first, count = 0, len(ordered)
    while count > 1:
        half = count >> 1
        first += half * (ordered[natural(first + half)] <= key)
        count -= half
    return count > 0 and ordered[first] == key
