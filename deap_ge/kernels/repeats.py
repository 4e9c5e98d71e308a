"""Finding repeats among keys, by a hash table."""

import numpy as np

from .arrays import BoolArray, IntArray, KeyArray, natural
from .jit import lean_kernel
from .randomness import scramble


def is_first(keys: KeyArray) -> BoolArray:
    """Whether each key is new. `np.unique` would sort them."""
    found, table = np.zeros(len(keys), np.bool_), np.zeros(2 << len(keys).bit_length(), np.int32)
    _mark_firsts(keys, table, found)
    return found


@lean_kernel
def _mark_firsts(keys: KeyArray, table: IntArray, found: BoolArray) -> None:
    """The hash table holds rows, from 1."""
    mask = len(table) - 1
    for row in range(len(keys)):
        place = natural(scramble(keys[row])) & mask
        while table[place] and keys[table[place] - 1] != keys[row]:
            place = (place + 1) & mask
        if not table[place]:
            table[place], found[row] = row + 1, True
