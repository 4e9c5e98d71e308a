"""Make a program smaller while it stays as good on every case."""

import numpy as np

from ..grammar import Derivations, Phenotype
from ..kernels import FloatArray
from .forest import assembled, forest_of, primitive_counts
from .library import Library
from .problem import Synthesis

_ENTRIES = 300  # of the library, that are tried in the place of one subtree
_FIRST_CASES = 6


def shrunk(problem: Synthesis, library: Library, program: Phenotype) -> tuple[Phenotype, int]:
    """The program once no subtree can give way to a smaller one; and the cases that were run."""
    errors, executions = problem.case_errors(program.as_batch())[0], problem.n_cases
    if is_mostly_right(errors):
        errors[errors > 0] = np.inf
    while True:
        smaller, start = _smaller(library, program), 0
        while start < problem.n_cases and len(smaller):  # few pass the first cases
            cases = np.arange(start, min(problem.n_cases, 4 * start + _FIRST_CASES))
            is_as_good = problem.on_cases(cases).case_errors(smaller) <= errors[cases]
            executions += is_as_good.size
            smaller, start = smaller.take(np.flatnonzero(is_as_good.all(axis=1))), cases[-1] + 1
        if not len(smaller):
            return program, executions
        best = smaller.nodes[int(primitive_counts(smaller.nodes).argmin())]
        program = Phenotype(problem.grammar, best.copy(), check=False)


def is_mostly_right(errors: FloatArray) -> bool:
    """Then it is not worth any code to be nearer on the other cases, which may well be mistakes."""
    return bool(np.mean(errors == 0) > 0.5)


def _smaller(library: Library, program: Phenotype) -> Derivations:
    """The program with a subtree replaced by a smaller one of its own, or of the library."""
    own, entries = forest_of(program.grammar, program.as_batch().nodes), library.trees
    places, shift = np.arange(len(own.nodes)), len(entries.values)
    subtrees, pieces = (
        np.column_stack([places, places + own.sizes]),
        [np.empty((0, 3, 2), np.int64)],
    )
    sizes = np.diff(np.append(0, np.cumsum(own.rules >= 0))[subtrees]).ravel()
    for point in np.flatnonzero(sizes > 1):
        rule, size = own.rules[point], sizes[point]
        fitting = np.flatnonzero((library.rules == rule) & (library.sizes < size))[:_ENTRIES]
        inner = subtrees[(own.rules == rule) & (sizes < size)] + shift
        new = np.concatenate([inner, entries.offsets[fitting[:, None] + np.arange(2)]])
        before, after = np.array([[0, point], [subtrees[point, 1], len(places)]]) + shift
        pieces.append(np.stack(np.broadcast_arrays(before, new, after), axis=1))
    trees = assembled(np.append(entries.values, program.nodes), np.concatenate(pieces))
    return Derivations(program.grammar, trees, check=False)
