"""What regression and classification share: from phenotypes to fitted values on a table."""

import hashlib
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..contracts import Problem, Representation
from ..errors import InputError, require_at_least, require_choice
from ..grammar import Derivations
from ..kernels import FloatArray
from ..mappers import Mapper
from ..programs import Builder, Columns, Op, Program, Programs
from ..programs.reading.infix import FREE, WRITTEN
from ..programs.reading.lowering import Lowering
from ..programs.reading.reader import Functions
from . import examples
from .constants import fit_constants, has_constants
from .terms import split, whole
from .weights import WeightTarget, fit_weights

Loss: TypeAlias = str | Callable[[Any, Any], float]

MAX_CASES = 4096


class Supervised(Problem):
    """A table of examples that formulas should predict. `Regression` describes the arguments.

    Attributes:
        columns: The names of the inputs.
        y: The training targets, as numbers.
        has_test: Whether it has a test set.
    """

    losses: ClassVar[Mapping[str, Callable[[FloatArray, Any], FloatArray]]]
    """Each takes values by (formula, output, row), which it may overwrite, and the targets."""

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        loss: Loss | None = None,
        scaling: bool | str = False,
        fit_numbers: bool = False,
        steps: int = 10,
        functions: Functions | None = None,
        columns: Sequence[str] | None = None,
        notation: str | None = None,
        dtype: DTypeLike = np.float64,
        test: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> None:
        self.loss = next(iter(self.losses)) if loss is None else loss
        if not callable(self.loss):
            require_choice("loss", self.loss, self.losses)
        require_choice("scaling", scaling, (False, True, "terms"))
        require_at_least("steps", steps, 0)
        if not isinstance(functions, Mapping | None):
            raise InputError('functions must be a dict, such as {"cube(a)": "a*a*a"}')
        self.scaling, self.fit_numbers, self.steps = scaling, bool(fit_numbers), int(steps)
        self.functions, self.notation = dict(functions or {}), notation

        table = examples.inputs("X", X)
        names = examples.frame_names(X) if columns is None else columns
        self.columns = examples.column_names(names, table.shape[1])
        self._inputs = Columns(table, dtype)
        self.y = self._learn_targets(examples.answers("y", y, len(table)))
        self._scaling_aim = self._aim()
        self.n_cases = min(len(table), MAX_CASES)
        self._test = None if test is None else self._test_set(test, examples.frame_names(X))
        self.has_test = test is not None
        binary = ((table == 0) | (table == 1)).all(axis=0).tolist()
        self._lowering = Lowering(self.columns, binary, self.functions, notation, self._listed)

    @property
    def X(self) -> FloatArray:
        """The training inputs, a row for each example."""
        return self._inputs.values.T

    def evaluate(self, phenotypes: Derivations | Programs) -> FloatArray:
        losses = np.empty((len(phenotypes), 1))
        with np.errstate(all="ignore"):
            for rows, values in self._values(self.tuned(phenotypes)):
                losses[rows, 0] = self._losses(values, self.y)
        return losses

    def case_errors(self, phenotypes: Derivations | Programs) -> FloatArray:
        """Each formula's error on each row; past `MAX_CASES`, its mean over each run of rows."""
        errors = np.empty((len(phenotypes), self.n_cases))
        edges = np.arange(self.n_cases + 1) * len(self.y) // self.n_cases
        with np.errstate(all="ignore"):
            for rows, values in self._values(self.tuned(phenotypes)):
                by_row = self._row_errors(values)
                if len(self.y) > self.n_cases:
                    by_row = np.add.reduceat(by_row, edges[:-1], axis=1) / np.diff(edges)
                errors[rows] = by_row
        return errors

    def test(self, phenotype: Any) -> tuple[float, ...]:
        """The loss on the test set, with the weights and constants that the training set gave."""
        if self._test is None:
            raise InputError(f"{self.identity} has no test set")
        program = self.program(phenotype)
        if program is None:
            return (np.inf,)
        inputs, y = self._test
        with np.errstate(all="ignore"):
            values = program.as_batch().evaluate(inputs, program.outputs)
            return (float(self._losses(values, y)[0]),)

    def program(self, phenotype: Any) -> Program | None:
        """What is judged for a phenotype or an infix text, with its fitted weights and constants.

        Gives None for an invalid phenotype, or one that cannot be scaled as it is not finite.
        """
        if isinstance(phenotype, str):
            outputs = self._listed if phenotype.lstrip().startswith("[") else 1
            phenotype = self._lowering.infix.read(phenotype, outputs)
        if phenotype is None:
            return None
        with np.errstate(all="ignore"):
            programs = self.tuned(phenotype.as_batch())
        program = self._weighted(programs) if self.scaling else programs[0]
        return None if program is None else self._finished(program)

    def lower(self, phenotypes: Derivations | Programs) -> Programs:
        """The programs of a batch as they are written, with nothing fitted."""
        return phenotypes if isinstance(phenotypes, Programs) else self._lowering.lower(phenotypes)

    def tuned(self, phenotypes: Derivations | Programs) -> Programs:
        """The programs of a batch with their constants fitted, but not yet scaled."""
        programs, least = self.lower(phenotypes), WRITTEN if self.fit_numbers else FREE
        may_fit = isinstance(phenotypes, Programs) or self._lowering.may_fit(phenotypes.grammar)
        if not ((may_fit or self.fit_numbers) and self.steps and has_constants(programs, least)):
            return programs
        target = self._smooth_target()
        return fit_constants(programs, self._smooth_values, target, least, self.steps)

    def check(self, representation: Representation) -> None:
        if isinstance(representation, Mapper):
            self._lowering.check(representation.grammar)
        elif not isinstance(representation.express(representation.random(1, 0)), Programs):
            raise InputError(f"{type(self).__name__} judges a grammar's phenotypes, or programs")

    @property
    def identity(self) -> str:
        digest = hashlib.blake2b(self._inputs.padded.data, digest_size=8)
        digest.update(self.y.data)
        functions = [f"{name}={_label(meaning)}" for name, meaning in self.functions.items()]
        digest.update(repr([self.columns, functions, self.notation]).encode())
        settings = f"scaling={self.scaling}, fit_numbers={self.fit_numbers}, steps={self.steps}"
        kind = f"{type(self).__name__}({_label(self.loss)}, {settings}, {self._inputs.dtype}"
        return f"{kind}, data {digest.hexdigest()})"

    @property
    def _listed(self) -> int:
        """How many formulas a phenotype may list."""
        return 1

    @abstractmethod
    def _learn_targets(self, y: NDArray[Any]) -> NDArray[Any]:
        """The training targets as the losses take them."""

    @abstractmethod
    def _targets(self, what: str, y: NDArray[Any]) -> NDArray[Any]:
        """Other targets likewise."""

    @abstractmethod
    def _aim(self) -> WeightTarget:
        """What scaling fits."""

    @abstractmethod
    def _row_errors(self, values: FloatArray) -> FloatArray:
        """Errors by (formula, row), from values by (formula, output, row)."""

    @abstractmethod
    def _smooth(self, values: FloatArray) -> FloatArray:
        """A row for each formula, which constants should bring near to `_smooth_target`."""

    @abstractmethod
    def _smooth_target(self) -> FloatArray:
        """See `_smooth`."""

    @abstractmethod
    def _own_loss(self, loss: Callable[[Any, Any], float], values: FloatArray, y: Any) -> float:
        """A user's loss of one formula's values by (output, row)."""

    def _finished(self, program: Program) -> Program:
        """The program as a `Model` takes it."""
        return program

    def _contrast(self, fitted: FloatArray) -> FloatArray:
        """Turn what scaling gives on axis 1 into the outputs that are judged."""
        return fitted

    def _test_set(self, test: Any, names: tuple[str, ...] | None) -> tuple[Columns, NDArray[Any]]:
        if not isinstance(test, tuple | list) or len(test) != 2:
            raise InputError("test must be a pair, (X, y)")
        table = examples.inputs("the test X", test[0])
        if table.shape[1] != len(self.columns) or (
            names and examples.frame_names(test[0]) not in (None, names)
        ):
            raise InputError(f"the test X must have X's {len(self.columns)} columns, in order")
        y = self._targets("the test y", examples.answers("the test y", test[1], len(table)))
        return Columns(table, self._inputs.dtype), y

    def _losses(self, values: FloatArray, y: NDArray[Any]) -> FloatArray:
        if not callable(loss := self.loss):
            return self.losses[loss](values, y)
        return np.array(
            [
                self._own_loss(loss, each, y) if np.isfinite(each).all() else np.nan
                for each in values
            ]
        )

    def _smooth_values(self, programs: Programs) -> FloatArray:
        return np.concatenate([self._smooth(values) for _, values in self._values(programs)])

    def _values(self, programs: Programs) -> Iterator[tuple[slice, FloatArray]]:
        """A few formulas at a time, with their values by (formula, output, row)."""
        if not self.scaling:
            lists = self._listed > 1 and np.any(programs.code.values["op"] == Op.OUTPUT)
            yield from programs.chunks(self._inputs, self._listed if lists else 1)
            return
        terms = split(programs) if self.scaling == "terms" else whole(programs)
        for rows, values in terms.chunks(self._inputs):
            firsts = terms.firsts[rows.start : rows.stop + 1] - terms.firsts[rows.start]
            yield rows, self._contrast(fit_weights(values, firsts, self._scaling_aim).values)

    def _weighted(self, programs: Programs) -> Program | None:
        terms = split(programs) if self.scaling == "terms" else whole(programs)
        fit = fit_weights(terms.programs.evaluate(self._inputs), terms.firsts, self._scaling_aim)
        weights, intercepts = self._contrast(fit.weights), self._contrast(fit.intercepts)[0]
        if not (np.isfinite(weights).all() and np.isfinite(intercepts).all()):
            return None
        builder = Builder()
        places = [builder.include(term)[0] for term in terms.programs]
        sums = zip(weights.T.tolist(), intercepts.tolist(), strict=True)
        return builder.build(*[_weighted_sum(builder, places, *each) for each in sums])


def _weighted_sum(builder: Builder, terms: list[int], weights: list[float], level: float) -> int:
    total = None
    for term, weight in [*zip(terms, weights, strict=True), (None, level)]:
        if weight:
            item = builder.constant(weight if total is None else abs(weight))
            item = item if term is None else builder.apply("*", item, term)
            total = item if total is None else builder.apply("+-"[weight < 0], total, item)
    return builder.constant(0) if total is None else total


def _label(meaning: Any) -> str:
    return meaning if isinstance(meaning, str) else getattr(meaning, "__name__", "function")
