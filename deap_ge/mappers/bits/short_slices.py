"""A table of the subtrees of short slices, where over half of a typical tree's nodes lie."""

import math

import numpy as np

from .scheme import EXPERIMENTS, SUBTREE_NODES, Scheme, ShortSlices
from .slicing import derive_all

NO_TABLE = ShortSlices(-1, 1, np.zeros(1, np.int32), np.zeros(0, np.int32))

# A larger table would take longer to fill, and would not stay in the processor's cache.
_MAX_BITS, _MAX_ENTRIES, _LONGEST_PERIOD = 8, 2**15, 120


def tabulate(scheme: Scheme, bits: int) -> ShortSlices:
    """The largest table that pays, for genotypes of this length."""
    rules = len(scheme.first_option) - 1
    for longest in range(_MAX_BITS, -1, -1):
        period = _period(scheme, longest)
        if period * rules << longest + 1 <= _MAX_ENTRIES and period <= _LONGEST_PERIOD:
            return _fill(scheme, bits, longest, period)
    return NO_TABLE


def _period(scheme: Scheme, longest: int) -> int:
    """A multiple of every number of candidates that the whole genotype may have to choose among."""
    counts = set(np.diff(scheme.first_shortest).tolist())
    if scheme.variant == EXPERIMENTS:
        options = np.diff(scheme.first_option)
        counts = set(range(1, options[options <= longest].max(initial=1) + 1))
    return math.lcm(*counts)


def _fill(scheme: Scheme, bits: int, longest: int, period: int) -> ShortSlices:
    """Map one small genotype for each entry: its slice, then ones to make up the remainder."""
    shape = period, len(scheme.first_option) - 1, 2 << longest
    remainders, rules, numbers = np.indices(shape, np.int32).reshape(3, -1)
    lengths = np.frexp(numbers | 1)[1] - 1
    slices = (numbers & (1 << lengths) - 1).astype(np.uint8)[:, None]
    filler = (remainders - np.bitwise_count(slices[:, 0])) % period
    width = period + (bits - 8) % period  # the printed variant breaks ties by the length
    genotypes = np.hstack(
        [np.unpackbits(slices, axis=1, bitorder="little"), np.arange(width) < filler[:, None]]
    )
    roots = np.column_stack([rules, lengths])
    nodes, offsets = derive_all(scheme, NO_TABLE, genotypes, roots, SUBTREE_NODES)
    return ShortSlices(longest, period, offsets.astype(np.int32), np.pad(nodes, (0, SUBTREE_NODES)))
