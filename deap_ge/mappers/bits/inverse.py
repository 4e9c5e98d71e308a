"""From derivation trees to bits that HGE or WHGE maps to them."""

import math

import numpy as np

from ...kernels import ByteArray, IntArray, Ragged, derive_seed
from .repair import NEARBY, SOLVED, TOO_SHORT, UNSOLVED, Effort, repair
from .scheme import Scheme

_STARTS, _SETBACKS = 32, 20
_DENSITIES = (0.5, 0.25, 0.5, 0.75)
_DENSE_BITS = 2048  # in longer genotypes, a part's lead by chance takes many flips to undo

_LENGTHS_A_DOUBLING, _MAX_LENGTHS, _COPIES = 8, 48, 8


def invert(scheme: Scheme, trees: Ragged, bits: ByteArray, seed: int) -> None:
    """Make each row of random bits map to its tree, in place. One that is stuck starts again."""
    rows = np.flatnonzero(repair(scheme, trees, bits, _effort(bits.shape[1]), seed) == UNSOLVED)
    for start in range(1, _STARTS):
        if len(rows) == 0:
            break
        bits[rows], outcomes = _start_again(scheme, trees.take(rows), bits.shape[1], seed, start)
        rows = rows[outcomes == UNSOLVED]


def invert_nearby(scheme: Scheme, trees: Ragged, bits: ByteArray, seed: int) -> None:
    """The same for bits that map to trees much like these, with little time lost on a misfit."""
    rows = np.flatnonzero(repair(scheme, trees, bits, NEARBY, seed) == UNSOLVED)
    if len(rows):
        bits[rows] = _start_again(scheme, trees.take(rows), bits.shape[1], seed, 0)[0]


def fitting_length(scheme: Scheme, nodes: IntArray, least: int, most: int) -> int | None:
    """The first of rising lengths at which a tree is readily inverted; None if none is found."""
    tree = Ragged.from_rows([nodes], np.int32)
    copies, tried = tree.take(np.zeros(_COPIES, np.int64)), 0
    for length in _lengths(least, most):
        zeros = np.zeros((1, length), np.uint8)
        if repair(scheme, tree, zeros, Effort(0, 0), 0)[0] == TOO_SHORT:
            continue
        # One success may be luck, which `invert` would not have again.
        if np.count_nonzero(_start_again(scheme, copies, length, length, 0)[1] == SOLVED) > 1:
            return length
        if (tried := tried + 1) == _MAX_LENGTHS:
            break
    return None


def _lengths(least: int, most: int) -> list[int]:
    """Round numbers: 8 to 15 times each power of two."""
    powers = 1 << np.arange(most.bit_length())
    lengths = np.unique(np.outer(powers, np.arange(1, 2 * _LENGTHS_A_DOUBLING)))
    return lengths[(least <= lengths) & (lengths <= most)].tolist()  # type: ignore[no-any-return]


def _start_again(
    scheme: Scheme, trees: Ragged, length: int, seed: int, start: int
) -> tuple[ByteArray, IntArray]:
    seed = derive_seed(seed, start)
    density = _DENSITIES[start % len(_DENSITIES)] * min(1, _DENSE_BITS / length)
    drawn = np.random.default_rng(seed).random((len(trees), length), np.float32)
    bits = (drawn < density).view(np.uint8)
    return bits, repair(scheme, trees, bits, _effort(length), seed)


def _effort(length: int) -> Effort:
    return Effort(16 + math.isqrt(length), _SETBACKS)
