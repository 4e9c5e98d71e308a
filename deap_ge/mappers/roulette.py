"""Choosing an option by weight: with a codon, or with a random number."""

import numpy as np

from ..grammar import Grammar
from ..kernels import BoolArray, FloatArray, IntArray, helper, natural

NO_BOUNDS = np.zeros((1, 0), np.int64)


def has_weights(grammar: Grammar) -> BoolArray:
    """Whether each rule has weights, in a grammar that has some."""
    return np.array([bool(weights) for weights in grammar.weights])


def running_shares(weights: FloatArray, firsts: IntArray) -> FloatArray:
    """The share of its rule's weight that lies up to and with each option, along the last axis."""
    counts, starts = np.diff(firsts), firsts[:-1]
    shares = weights / np.add.reduceat(weights, starts, axis=-1).repeat(counts, axis=-1)
    sums = shares.cumsum(axis=-1)
    running: FloatArray = sums - (sums - shares)[..., starts].repeat(counts, axis=-1)
    running[..., firsts[1:] - 1] = 1
    return np.clip(running, 0, 1)


def draw_options(
    weights: FloatArray, firsts: IntArray, rules: IntArray, rng: np.random.Generator
) -> IntArray:
    """An option of each of these rules, by weight. Rule r has those from `firsts[r]` on."""
    owners = np.arange(len(firsts) - 1).repeat(np.diff(firsts))
    ends = owners + running_shares(weights, firsts)
    drawn = ends.searchsorted(rules + rng.random(rules.shape), side="right")
    return np.minimum(drawn, firsts[rules + 1] - 1)


def codon_bounds(grammar: Grammar, values: int) -> IntArray:
    """A row with the codon at which each option's share stops; 0 in a rule without weights.

    Each option has at least one value, as long as there are enough.
    """
    if not grammar.weights:
        return NO_BOUNDS
    firsts, values = grammar.tables.first_option, int(values)
    bounds = np.rint(running_shares(grammar.probabilities, firsts) * values).astype(np.int64)
    for rule, weights in enumerate(grammar.weights):
        own = bounds[firsts[rule] : firsts[rule + 1]]
        if weights and len(own) <= values:
            least = np.arange(1, len(own) + 1)
            own[:] = least + np.maximum.accumulate(np.clip(own - least, 0, values - len(own)))
        elif not weights:
            own[:] = 0
    return bounds[None]


@helper
def option_for(codon: int, first: int, count: int, bounds: IntArray) -> int:
    """The option that a codon picks: by its remainder, or by the share that it falls in."""
    last = first + count - 1
    if len(bounds) == 0 or bounds[last] == 0:
        if np.uint64(codon) < np.uint64(count):  # always so in CFG-GP, and a division is slow
            return natural(first + natural(codon))
        return natural(first + natural(np.uint64(codon) % np.uint64(count)))
    point, low, high = np.int64(codon) % bounds[last], natural(first), natural(last)
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if point < bounds[middle] else (middle + 1, high)
    return natural(low)
