"""Random numbers inside kernels, by the SplitMix64 generator.

A kernel takes an integer seed, since handing it a NumPy generator costs more than a small
operator does.
"""

import hashlib
import math
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .jit import helper, kernel

Stream: TypeAlias = NDArray[np.uint64]


def derive_seed(*parts: int | str) -> int:
    """A 63-bit seed that depends on every part and on nothing else."""
    return seed_of("/".join(map(str, parts)))


def derive_seeds(parts: Iterable[int | str], lasts: Iterable[object]) -> Iterator[int]:
    """`derive_seed(*parts, str(last))` for each of many last parts."""
    start = "".join(f"{part}/" for part in parts)
    return (seed_of(start + str(last)) for last in lasts)


def seed_of(text: str) -> int:
    """`derive_seed` of one text."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


@helper
def scramble(word: np.uint64) -> np.uint64:
    """Spread each bit of a word over all 64, one to one. It also serves to build hashes."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@kernel
def new_stream(seed: int) -> Stream:
    """The state that the draws below advance."""
    stream = np.empty(1, np.uint64)
    stream[0] = scramble(np.uint64(seed))
    return stream


@helper
def uniform(stream: Stream) -> float:
    """A double from 0 up to, but not including, 1."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    return float(np.int64(scramble(stream[0]) >> np.uint64(11))) * 2.0**-53


@helper
def below(stream: Stream, bound: int) -> int:
    """A whole number from 0 to `bound` − 1."""
    return int(uniform(stream) * bound)


@helper
def gap(stream: Stream, probability: float) -> int:
    """How many trials fail before one succeeds: rare events cost a draw each, not one a trial."""
    never = 2.0**60
    if probability <= 0:
        return int(never)
    if probability >= 1:
        return 0
    return int(min(math.log(1 - uniform(stream)) / math.log1p(-probability), never))
