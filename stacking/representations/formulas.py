"""What the three kinds of GP share: the parts that their formulas are made of."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from deap_ge.contracts import Defaults, Representation
from deap_ge.errors import InputError, require_at_least
from deap_ge.kernels import FloatArray, IntArray
from deap_ge.programs import Operator, operator_named

# `gdiv` is gplearn's protected division: 1 where the divisor is within 0.001 of 0.
PAPER_OPERATORS = ("add", "sub", "mul", "gdiv", "sin", "cos", "max", "min")
PAPER_RUN = Defaults(population=1000, generations=5000)
PAPER_CROSSOVER = 0.7
PAPER_MUTATION = 0.1

GENE = np.uint16
MAX_PLACES = 10_000  # of inputs, registers or nodes, so that any address fits a gene
_CONSTANT_STEPS = 200


def operators_named(names: Sequence[str], most_operands: int = 3) -> tuple[Operator, ...]:
    """Look a list of operators up in the table."""
    if isinstance(names, str) or len(names) == 0:
        raise InputError(f"operators must be a list of names, such as ['add', 'mul']: {names!r}")
    operators = tuple(map(operator_named, names))
    for operator in operators:
        if operator.arity > most_operands:
            raise InputError(f"{operator.name} has {operator.arity} operands; only trees allow it")
    return operators


@dataclass(frozen=True)
class FormulaGP(Representation):
    """A representation whose phenotypes are `Program`s.

    Attributes:
        inputs: The number of columns that formulas may read.
        operators: Names or signs from the operator table. One listed twice is twice as likely.
        constants: The least and the greatest random constant, or None for no constants.
    """

    inputs: int
    _: KW_ONLY
    operators: Sequence[str] = PAPER_OPERATORS
    constants: tuple[float, float] | None = (-1.0, 1.0)

    most_operands: ClassVar[int] = 2

    def __post_init__(self) -> None:
        require_at_least("the number of inputs", self.inputs, 1, MAX_PLACES)
        names = [row.name for row in operators_named(self.operators, self.most_operands)]
        object.__setattr__(self, "operators", tuple(names))
        if self.constants is not None:
            object.__setattr__(self, "constants", _checked_range(self.constants))

    @cached_property
    def opcodes(self) -> IntArray:
        """The opcode of each operator."""
        return np.array([operator_named(name).code for name in self.operators], np.int64)

    @cached_property
    def constant_values(self) -> FloatArray:
        """The evenly spaced constants that an integer gene chooses among."""
        if self.constants is None:
            return np.empty(0)
        values = np.linspace(*self.constants, _CONSTANT_STEPS + 1)
        steps = abs(values[1] - values[0])
        # Rounded, so that a formula shows 0.33 and not 0.33000000000000007.
        return values.round(6 - math.floor(math.log10(steps))) if steps else values[:1].copy()

    def input_names(self, names: Sequence[str] | None = None) -> list[str]:
        """The given names, if there is one for each input; by default `x0`, `x1` and so on."""
        if names is None:
            return [f"x{column}" for column in range(self.inputs)]
        if len(names) != self.inputs:
            raise InputError(f"there are {self.inputs} inputs, but {len(names)} names")
        return list(names)

    def defaults(self, preset: str | None) -> Defaults:
        return PAPER_RUN if preset == "paper" else Defaults()

    @property
    def identity(self) -> str:
        return repr(self)


def _checked_range(constants: tuple[float, float]) -> tuple[float, float]:
    try:
        low, high = map(float, constants)
    except (TypeError, ValueError):
        low = high = math.nan
    if not 0 <= high - low < math.inf:
        raise InputError(f"constants must be (least, greatest) or None, not {constants!r}")
    return low, high


def checked_genes(genes: Sequence[Any], counts: IntArray, what: str) -> IntArray:
    """Rows of whole numbers, each from 0 to below its column's count, as an array of genes."""
    try:
        table = np.array(genes) if len(genes) else np.empty((0, len(counts)), GENE)
    except ValueError:  # rows of different lengths
        table = np.empty(0)
    if table.shape != (len(genes), len(counts)) or table.dtype.kind not in "iub":
        raise InputError(f"{what} must be {len(counts)} whole numbers")
    outside = (table < 0) | (table >= counts)
    if outside.any():
        row, gene = np.argwhere(outside)[0]
        raise InputError(
            f"gene {gene} of {what} must be from 0 to {counts[gene] - 1}, not {table[row, gene]}"
        )
    return table.astype(GENE, order="C")
