"""Remember the fitness of recent programs, since most children repeat one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from deap_ge.kernels import FloatArray, IntArray, KeyArray, kernel
from deap_ge.programs import Programs

_SLOTS = 2**15


class Memo:
    """A table of fixed size, in which a new result takes the slot of an old one.

    A slot holds a result, and its key XOR that result. A half-written slot then matches no key,
    so threads share the table without a lock.
    """

    def __init__(self) -> None:
        # An empty slot matches the key 0, which is an invalid program's, so it holds NaN.
        self._slots = np.full((_SLOTS, 2), np.nan).view(np.uint64)

    def results(self, programs: Programs, compute: Callable[[Programs], FloatArray]) -> FloatArray:
        """What `compute` gives for each program. It sees only new ones, and hardly any twice."""
        keys, results = programs.keys, np.empty(len(programs))
        words = results.view(np.uint64)
        new, sources = _recall(self._slots, keys, words)
        if len(new):
            results[new] = compute(programs.take(new))
            _store(self._slots, keys, words, new)
        return results[sources]

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, ()  # a worker gets an empty one


@kernel
def _recall(slots: KeyArray, keys: KeyArray, words: KeyArray) -> tuple[IntArray, IntArray]:
    """Fill in known results. Gives the rows to compute, and the row that has each one's result."""
    new, sources = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    latest, count = np.zeros(4 * len(keys), np.int64), 0
    for row in range(len(keys)):
        key, sources[row] = keys[row], row
        slot = key & np.uint64(_SLOTS - 1)
        words[row] = slots[slot, 1]
        if slots[slot, 0] ^ words[row] == key:
            continue
        place = (key >> np.uint64(32)) * np.uint64(len(latest)) >> np.uint64(32)
        if latest[place] and keys[latest[place] - 1] == key:
            sources[row] = latest[place] - 1
        else:
            latest[place], new[count] = row + 1, row
            count += 1
    return new[:count], sources


@kernel
def _store(slots: KeyArray, keys: KeyArray, words: KeyArray, rows: IntArray) -> None:
    for row in rows:
        slot = keys[row] & np.uint64(_SLOTS - 1)
        slots[slot, 0], slots[slot, 1] = keys[row] ^ words[row], words[row]
