"""What a search for formulas is asked for, whatever rows it looks at."""

import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from ...kernels import FloatArray
from ...programs import Builder, ConstantKind, Program
from ..algebra.fitting import Fitter
from ..algebra.form import Sum, Term, column, exact, freed, substituted, total
from ..algebra.reading import Atoms, read
from ..algebra.writing import in_order, write
from .archive import Archive
from .length import Code

_FAR = 300  # a column this many deviations from 0 is measured from its middle


@dataclass(eq=False)
class Task:
    """The price of length, the limits on formulas, and what their columns stand for.

    Attributes:
        price: What a formula's length is multiplied by.
        max_size: The most items, less the weights of the outermost sum.
        surcharge: The nats that a program's operators add; infinite if they are not allowed.
        admits: Whether a grammar has a formula, if there is one to keep to.
        unusable: Columns and atoms that are not to be brought into formulas.
    """

    atoms: Atoms
    price: float
    max_size: int
    surcharge: Callable[[Program], float] | None = None
    admits: Callable[[Sum], bool] | None = None
    unusable: Collection[int] = ()
    _centred: dict[int, Sum] = field(default_factory=dict)

    def afresh(self) -> "Task":
        """The same price and limits, with no atoms yet and no grammar."""
        atoms = Atoms(self.atoms.width, self.atoms.operators)
        return Task(atoms, self.price, self.max_size, self.surcharge)

    def centre_far_columns(self, X: FloatArray) -> None:
        """Put `x - middle` in the place of a column such as a date, which is all but constant."""
        means, spreads = X.mean(axis=0), X.std(axis=0)
        for i in np.flatnonzero(
            (np.abs(means) > _FAR * spreads) & (np.ptp(X, axis=0) > 0)
        ).tolist():
            middle = round(float(means[i]), 1 - math.floor(math.log10(spreads[i])))
            builder = Builder()
            place = builder.apply("-+"[middle < 0], builder.input(i), builder.constant(abs(middle)))
            self._centred[i] = (
                *column(self.atoms.number(builder.build(place))),
                Term(exact(middle)),
            )

    def usable(self, table: FloatArray) -> list[int]:
        """The columns of a table of all atoms that are worth bringing into a formula."""
        with np.errstate(all="ignore"):
            varies = (np.ptp(table, axis=0) > 0) & (table.std(axis=0) < np.inf)
        barred = {*self._centred, *self.unusable}
        return [i for i in np.flatnonzero(varies).tolist() if i not in barred]

    def read(self, program: Program, least: int = ConstantKind.FREE) -> Sum:
        """The normal form of a program."""
        formula = read(program, self.atoms, least)
        if not self._centred:
            return formula
        meanings = [self._centred.get(i, column(i)) for i in range(len(self.atoms))]
        return substituted(formula, meanings)

    def simplified(self, program: Program, X: FloatArray, least: int = ConstantKind.FREE) -> Sum:
        """Its normal form, if that is allowed and has its values on these rows; else one atom."""
        formula = self.read(program, least)
        rewritten, values = self.write(formula), program(X)
        is_same = np.allclose(rewritten(X), values, 1e-7, 1e-7 * values.std())
        if is_same and (self.surcharge is None or self.surcharge(rewritten) < math.inf):
            return formula
        return column(self.atoms.number(program))

    def forms_to_edit(self, programs: Iterable[Program], X: FloatArray) -> list[Sum]:
        """Their normal forms, with a constant term and with every number free."""
        forms = (self.simplified(each, X, ConstantKind.WRITTEN) for each in programs)
        return [freed(total((*form, Term(0.0)))) for form in forms]

    def write(self, formula: Sum) -> Program:
        """The program of a normal form."""
        return write(formula, self.atoms)

    def terms(self, formula: Sum) -> list[Program]:
        """The terms of a formula without their weights, in the order in which they are written."""
        return [self.write((Term(1, term.factors),)) for term in in_order(formula) if term.factors]

    def is_within(self, formula: Sum) -> bool:
        """Whether the sum of those terms has at most `max_size` items, and the grammar has it."""
        size = sum(term.size + 1 for term in self.terms(formula)) - 1
        return size <= self.max_size and (self.admits is None or self.admits(formula))

    def offer_calls(self, calls: Iterable[Program], X: FloatArray) -> None:
        """Make atoms of those calls that are finite on these rows, so that edits can use them."""
        seen = set()  # `max(b, a)` would only repeat `max(a, b)`
        for program in calls:
            is_allowed = self.surcharge is None or self.surcharge(program) < math.inf
            values = program(X)
            if is_allowed and np.isfinite(values).all() and hash(values.tobytes()) not in seen:
                seen.add(hash(values.tobytes()))
                self.atoms.number(program)

    def archive(self, fitter: Fitter, earlier: Archive | None = None) -> Archive:
        """An archive for rows of the table's own columns. It goes on from an earlier one."""
        archive = self.archive_on(replace(fitter, X=self.atoms.table(fitter.X)))
        return replace(archive, entries=earlier.entries, best=earlier.best) if earlier else archive

    def archive_on(self, fitter: Fitter) -> Archive:
        """An empty archive for rows that have a column for each atom."""
        code, surcharge = self.code(fitter.count), self.surcharge and self._surcharge
        return Archive(fitter, code, self.price, self.max_size, surcharge, self.admits)

    def code(self, count: float) -> Code:
        """The lengths of a formula's parts, for so many examples."""
        return Code.of(count, self.atoms.width, self.atoms.sizes)

    def _surcharge(self, formula: Sum) -> float:
        assert self.surcharge is not None
        return self.surcharge(self.write(formula))
