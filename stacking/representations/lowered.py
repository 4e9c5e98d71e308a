"""The batch of programs that a kernel lowers genotypes to.

Children often differ only in code that has no effect. Such a row repeats an earlier one, and takes
over its size and its key.
"""

from typing import NamedTuple

import numpy as np

from deap_ge.kernels import IntArray, KeyArray, Ragged, helper
from deap_ge.kernels.arrays import copy_items
from deap_ge.programs import Programs
from deap_ge.programs.instructions import Code, summary_of


class Rows(NamedTuple):
    """What is known of each program, and room for the `hashes` of one's instructions."""

    offsets: IntArray
    sizes: IntArray
    keys: KeyArray
    hashes: KeyArray

    @classmethod
    def empty(cls, count: int, longest: int) -> "Rows":
        """For so many programs, of at most so many instructions."""
        offsets, sizes = np.zeros(count + 1, np.int64), np.empty(count, np.int64)
        return cls(offsets, sizes, np.empty(count, np.uint64), np.zeros(longest + 1, np.uint64))

    def programs(self, code: Code) -> Programs:
        """The batch, once every row has been ended or repeated."""
        programs = Programs(Ragged(code[: self.offsets[-1]], self.offsets))
        programs._known = self.sizes, self.keys
        return programs


@helper
def end_row(rows: Rows, code: Code, row: int, end: int) -> None:
    """Close a row whose instructions have been written."""
    rows.offsets[row + 1] = end
    rows.sizes[row], rows.keys[row] = summary_of(code, rows.offsets[row], end, rows.hashes)


@helper
def repeat_row(rows: Rows, code: Code, row: int, earlier: int) -> None:
    """Make a row the same as an earlier one."""
    start, length = rows.offsets[earlier], rows.offsets[earlier + 1] - rows.offsets[earlier]
    copy_items(code, start, code, rows.offsets[row], length)
    rows.offsets[row + 1] = rows.offsets[row] + length
    rows.sizes[row], rows.keys[row] = rows.sizes[earlier], rows.keys[earlier]
