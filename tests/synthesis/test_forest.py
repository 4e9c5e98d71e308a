"""The forest's kernels against their naive twins."""

import numpy as np

from deap_ge.kernels.repeats import is_first
from deap_ge.synthesis.forest import assembled


def test_the_first_keys_are_those_of_unique():
    rng = np.random.default_rng(1)
    for size in range(70):
        keys = rng.choice(rng.integers(0, 2**64, 30, np.uint64), size)
        firsts = np.unique(keys, return_index=True)[1]
        assert np.flatnonzero(is_first(keys)).tolist() == sorted(firsts)


def test_a_tree_is_its_pieces_in_order():
    rng = np.random.default_rng(1)
    nodes, pieces = rng.integers(-9, 9, 12, np.int32), np.sort(rng.integers(0, 13, (50, 3, 2)))
    trees = assembled(nodes, pieces)
    for row, spans in enumerate(pieces):
        assert trees[row].tolist() == [node for start, stop in spans for node in nodes[start:stop]]
    assert len(assembled(nodes, pieces[:0])) == 0
