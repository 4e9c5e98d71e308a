"""One stage of the local search, from sentences to sentences."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...grammar import Derivations
from ...kernels import Ragged
from ...mappers import Mapper
from ...programs import INSTRUCTION, Op, Program, Programs
from ..algebra.fitting import Fitter
from ..refinement.refiner import Refiner
from ..refinement.task import Task
from ..supervised import Supervised
from .archive import SentenceArchive
from .language import Language
from .phrases import Phrasebook
from .spelling import UNPROTECTED

# The normal form writes its sums with these, which a grammar may make in other ways.
_ALWAYS = (Op.INPUT, Op.CONSTANT, Op.ADD, Op.SUB, Op.MUL, Op.NEG)


@dataclass(eq=False)
class Reviser:
    """What the local search needs to know of a run. It keeps nothing from one stage to the next.

    Attributes:
        problem: Reads and judges sentences.
        sample: The rows on which formulas are edited.
        task: Has the price of length and the limits on formulas.
        least: Constants from this kind up may take any value.
    """

    mapper: Mapper
    problem: Supervised
    sample: Fitter
    task: Task
    least: int

    @cached_property
    def book(self) -> Phrasebook:
        """The grammar's phrases."""
        return Phrasebook(self.mapper.grammar, self.problem._lowering)

    def judged(self, phenotypes: Derivations) -> SentenceArchive:
        """Those of some sentences that are within the limits, with the problem's own constants."""
        return self._within_limits(phenotypes.nodes, self.problem.tuned(phenotypes))

    def revised(self, known: Programs, turn: int, work: float, seed: int) -> SentenceArchive:
        """The best sentences of one stage, which starts from these programs of sentences.

        `turn` counts the stages, and `work` is what ten of them may do.
        """
        task = self.task.afresh()
        language = Language(self.book, self.problem, task, self.least)
        words, atoms = language.vocabulary, task.atoms
        atoms.operators = {op for op in (*words, *_ALWAYS) if op >= 0 and atoms.allows(op)}
        task.unusable = {i for i in range(atoms.width) if ~i not in words}
        task.admits = language.may_have
        refiner = Refiner(task, self.sample, lambda done: done / work, seed)
        programs = [self.unprotected(each) for each in known if each is not None]
        refiner.take_turn(turn, task.forms_to_edit(programs, self.sample.X))
        found = [each for formula in refiner.plainest() if (each := language.sentence(formula))]
        trees = Ragged.from_rows([each.nodes for each in found], np.int32)
        code = Ragged.from_rows([each.program.code for each in found], INSTRUCTION)
        return self._within_limits(trees, Programs(code, self.book.functions))

    def unprotected(self, program: Program) -> Program:
        """With `/` for `pdiv` and so on, which can be edited, unless the rows tell them apart."""
        code = program.code.copy()
        code["op"] = [UNPROTECTED.get(op, op) for op in code["op"].tolist()]
        plain, X = Program(code, program.functions), self.sample.X
        return plain if plain == program or np.array_equal(plain(X), program(X)) else program

    def _within_limits(self, trees: Ragged, programs: Programs) -> SentenceArchive:
        task, stats = self.task, self.mapper.subtree_stats(trees)
        rows = [
            row
            for row, program in enumerate(programs)
            if program is not None
            and program.size <= task.max_size
            and stats.heights[trees.offsets[row]] < self.mapper.depth_limit
            and (task.surcharge is None or task.surcharge(program) < math.inf)
        ]
        kept = np.array(rows, np.int64)
        return SentenceArchive.judged(trees.take(kept), programs.take(kept), self.problem)
