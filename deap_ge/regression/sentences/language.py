"""Which formulas a grammar's sentences can mean, once their weights and constants are fitted."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...grammar import Phenotype
from ...kernels import FloatArray
from ...programs import Columns, ConstantKind, Op, Program, Programs
from ..algebra.form import BRACKETS, Base, Call, Factor, Sum, Term, column, product, scaled, total
from ..algebra.tape import FREEDOM, NUMBER, tape_of, with_numbers
from ..refinement.task import Task
from ..supervised import Supervised
from ..terms import split, whole
from .goals import Applied, Goal, Product, goal_of, times
from .phrases import Phrasebook
from .spelling import Speller

_PROBES = 128
_NONE_FREE = ConstantKind.SHARED  # `read` frees no constant from this kind up


class Sentence(NamedTuple):
    """A derivation, and its program with the constants that have been fitted."""

    nodes: list[int]
    program: Program


@dataclass(eq=False)
class Language:
    """A grammar's sentences, with the weights that a problem's `scaling` gives them.

    Attributes:
        task: Knows what the atoms of formulas stand for.
        least: Constants from this kind up may take any value.
    """

    book: Phrasebook
    problem: Supervised
    task: Task
    least: int
    _sayable: dict[Goal, bool] = field(default_factory=dict)
    _vouched: list[set[tuple[Factor, ...]] | Sum] = field(default_factory=list)

    @property
    def vocabulary(self) -> frozenset[int]:
        """The operators that sentences can make, and `~i` for each column i that they can read."""
        return self._loose.vocabulary[0]

    def sentence(self, formula: Sum) -> Sentence | None:
        """One that means a formula; or else one that has its shape, with the nearest numbers."""
        if exact := self._exactly(self._protected, formula):
            return exact
        return next(self._sentences(self._loose, formula), None)

    def may_have(self, formula: Sum) -> bool:
        """Whether some rule derives the shape of each term. This quick test guides a search."""
        for term in goal_of(formula, self.task.atoms):
            if term.factors and (shape := _shape((term,))) not in self._sayable:
                self._sayable[shape] = self._loose.has_rule_for(shape)
            if term.factors and not self._sayable[shape]:
                return False
        return True

    def has(self, formula: Sum) -> bool:
        """Whether a formula means a sentence, whatever values its free numbers are given."""
        tape = tape_of(formula)
        numbers = tape[tape[:, FREEDOM] > 0, NUMBER]
        if len(numbers) == sum(isinstance(weight, float) for weight, _ in formula):
            if not self.problem.scaling and not len(numbers) and formula in self._vouched:
                return True
            terms = {factors for _, factors in formula if factors}
            if self.problem.scaling and any(terms <= set(each) for each in self._vouched):
                return True
        shares = np.random.default_rng(0).uniform(0.01, 0.02, len(numbers))
        moved = np.where(numbers == 0, shares, numbers * (1 + shares))
        return self._exactly(self._strict, with_numbers(formula, moved.tolist())) is not None

    def weighted(self, program: Program) -> Sum:
        """A sentence's program, simplified, with only its weights free. The language `has` that."""
        if not self.problem.scaling:
            self._vouched.append(formula := self._fixed(program))
            return formula
        terms = [Term(0.0)]
        for part in self._terms(program):
            form = self._fixed(part)
            if len(form) > 1:  # its terms share one weight
                form = column(self.task.atoms.number(self.task.write(form)))
            terms.append(Term(1.0, form[0].factors))
        self._vouched.append({factors for _, factors in terms})
        return total(terms)

    def _fixed(self, program: Program) -> Sum:
        return self.task.simplified(program, self.problem.X, _NONE_FREE)

    def _terms(self, program: Program) -> list[Program]:
        terms = (split if self.problem.scaling == "terms" else whole)(program.as_batch())
        return [term for term in terms.programs if term is not None]

    @cached_property
    def _strict(self) -> Speller:
        return Speller(self.book, self.least, protects=False, is_loose=False)

    @cached_property
    def _protected(self) -> Speller:
        return Speller(self.book, self.least, protects=True, is_loose=False)

    @cached_property
    def _loose(self) -> Speller:
        return Speller(self.book, self.least, protects=True, is_loose=True)

    @cached_property
    def _probes(self) -> Columns:
        """Rows like the table's, but many and distinct however few it has."""
        X, rng = self.problem.X, np.random.default_rng(0)
        first, second = X[rng.integers(len(X), size=(2, _PROBES))].astype(np.float64)
        return Columns(first + rng.uniform(0, 0.3, first.shape) * (second - first))

    def _exactly(self, speller: Speller, formula: Sum) -> Sentence | None:
        """The values are compared, so nothing rests on the speller's algebra."""
        values = None
        for sentence in self._sentences(speller, formula):
            values = self.task.write(formula)(self._probes) if values is None else values
            if self._can_give(sentence.program, values):
                return sentence
        return None

    def _can_give(self, program: Program, values: FloatArray) -> bool:
        rows, parts = np.isfinite(values), self._terms(program)
        values, design = values[rows], Programs.of(parts).evaluate(self._probes).T[rows]
        if len(values) < len(parts) + 4 or not np.isfinite(design).all():
            return False
        if self.problem.scaling:
            design = np.column_stack([design, np.ones(len(values))])
            design /= np.abs(design).max(axis=0) + 1e-300
            design = design @ np.linalg.lstsq(design, values)[0]
        return bool(np.allclose(design.ravel(), values, 1e-9, 1e-7 * values.std()))

    def _sentences(self, speller: Speller, formula: Sum) -> Iterator[Sentence]:
        if not np.isfinite(tape_of(formula)[:, NUMBER]).all():
            return
        for goal in dict.fromkeys(self._goals(formula)):
            if goal and (found := speller.spell(goal)) and _ties_hold(found.program):
                tree = Phenotype(self.book.grammar, np.array(found.nodes, np.int32))
                read = self.problem.lower(tree.as_batch()).evaluate(self._probes)[0]
                # Text means what Python reads, which need not be what its derivation groups.
                if np.allclose(read, found.written(self._probes), 1e-7, 0, equal_nan=True):
                    yield Sentence(found.nodes, found.program)

    def _goals(self, formula: Sum) -> Iterator[Goal]:
        """What a sentence would have to say, less whatever scaling gives."""
        opened = _multiplied_out(formula)
        # a * (1 / a + b) is not 1 + a * b where a is 0.
        for form in (formula, opened) if _divisors(formula) <= _divisors(opened) else (formula,):
            goal = goal_of(form, self.task.atoms)
            varying = tuple(term for term in goal if term.factors and term.weight)
            if not self.problem.scaling:
                yield from (goal, varying)
            elif varying:
                if self.problem.scaling == "terms":
                    yield tuple(Product(1.0, factors) for _, factors in varying)
                yield times(varying, 1 / varying[0].weight)
                yield varying


def _shape(goal: Goal) -> Goal:
    """A goal with no weights, and with one number for every power that only `**` could make."""

    def base_of(base: int | Applied) -> int | Applied:
        is_column = isinstance(base, int)
        return base if is_column else base._replace(operands=tuple(map(_shape, base.operands)))  # type: ignore[union-attr]

    return tuple(
        Product(1.0, tuple((base_of(b), math.e if 4 * p % 1 else p) for b, p in factors))
        for _, factors in goal
    )


def _multiplied_out(formula: Sum) -> Sum:
    """With the first brackets of each term opened, so that what they hold gets weights."""
    terms: list[Term] = []
    for weight, factors in formula:
        for i, (base, power) in enumerate(factors):
            if isinstance(base, Call) and base.op == BRACKETS and power == 1:
                rest = (*factors[:i], *factors[i + 1 :])
                terms += [product(w, (*rest, *own)) for w, own in scaled(base.inner, weight)]
                break
        else:
            terms.append(Term(weight, factors))
    return total(terms)


def _divisors(formula: Sum) -> set[Base]:
    """What its terms divide by, and the terms in their brackets."""
    factors = [factor for term in formula for factor in term.factors]
    inner = (_divisors(b.inner) for b, _ in factors if isinstance(b, Call) and b.op == BRACKETS)
    return {base for base, power in factors if power < 0}.union(*inner)


def _ties_hold(program: Program) -> bool:
    """Whether all uses of each `c[i]` have one value."""
    code = program.code
    shared = code[(code["op"] == Op.CONSTANT) & (code["a"] >= ConstantKind.SHARED)]
    return len(set(shared[["a", "value"]].tolist())) == len(set(shared["a"].tolist()))
