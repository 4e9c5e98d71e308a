"""The forest's kernels against their naive twins."""

import numpy as np

from deap_ge.synthesis.forest import _ranks, assembled


def test_ranks_are_those_of_searchsorted():
    rng = np.random.default_rng(1)
    for size in range(40):
        ordered, values = np.sort(rng.integers(0, 30, size)), rng.integers(-2, 33, (50, 2)).T
        assert (_ranks(ordered, values) == ordered.searchsorted(values)).all()


def test_a_tree_is_its_pieces_in_order():
    rng = np.random.default_rng(1)
    nodes, pieces = rng.integers(-9, 9, 12, np.int32), np.sort(rng.integers(0, 13, (50, 3, 2)))
    trees = assembled(nodes, pieces)
    for row, spans in enumerate(pieces):
        assert trees[row].tolist() == [node for start, stop in spans for node in nodes[start:stop]]
    assert len(assembled(nodes, pieces[:0])) == 0
