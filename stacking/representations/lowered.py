"""The batch of programs that a kernel lowers genotypes to.

Children often differ only in code that has no effect, so a kernel writes such a program once.
"""

from typing import Any

from numpy.typing import NDArray

from deap_ge.kernels import IntArray, Ragged
from deap_ge.programs import Programs


def with_repeats(code: NDArray[Any], offsets: IntArray, sources: IntArray) -> Programs:
    """A program for each of the `sources`, which are rows of those that were written."""
    written = Programs(Ragged(code, offsets))
    if len(written) == len(sources):
        return written
    _ = written.keys  # found here, so that the repeats take them over
    return written.take(sources)
