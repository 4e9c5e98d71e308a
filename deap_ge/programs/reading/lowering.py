"""From a grammar's phenotypes to programs, whether they are infix or prefix."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError, require_choice
from ...grammar import Derivations, Grammar
from ...grammar.numbers import tokens_and_numbers
from ..instructions import Code, ConstantKind
from ..program import Programs
from ..table import OPERATORS, Op
from .names import as_function, column_spellings
from .prefix import lower_prefix, prefix_table
from .reader import Functions, InfixReader
from .witnesses import witnesses

NOTATIONS = ("infix", "prefix")


class _Reading(NamedTuple):
    """How one grammar is read: by a table of prefix tokens, or else as infix text."""

    table: Code | None
    outputs: int = 1
    may_fit: bool = True


class Lowering:
    """Reads the phenotypes of any grammar over one table's columns.

    Args:
        columns: The names of the inputs.
        binary_columns: Whether each holds only 0 and 1.
        functions: The user's functions, as `InfixReader` takes them.
        notation: One of `NOTATIONS`; with None, the one in which more of a grammar reads.
        listed: The length of a list of formulas, if a phenotype may be such a list.
    """

    def __init__(
        self,
        columns: Sequence[str],
        binary_columns: Sequence[bool],
        functions: Functions,
        notation: str | None,
        listed: int = 1,
    ) -> None:
        require_choice("notation", notation, (None, *NOTATIONS))
        self._arguments = columns, binary_columns, functions, notation, listed
        self._columns, self._binary, self._functions, self._notation, self._listed = self._arguments
        self._calls = [
            as_function(name, f) for name, f in functions.items() if not isinstance(f, str)
        ]
        self._readings: dict[Grammar, _Reading] = {}

    @cached_property
    def infix(self) -> InfixReader:
        """The reader of infix text. A prefix grammar never needs it compiled."""
        return InfixReader(self._columns, self._functions, self._binary)

    def lower(self, phenotypes: Derivations) -> Programs:
        """A program for each phenotype; invalid where that is not a formula."""
        return self._lower(phenotypes, self._reading(phenotypes.grammar))

    def lower_like(self, grammar: Grammar, phenotypes: Derivations) -> Programs:
        """The programs of another grammar's phenotypes, read in this one's notation."""
        table = None if self.is_infix(grammar) else self._prefix_table(phenotypes.grammar)
        return self._lower(phenotypes, _Reading(table))

    def is_infix(self, grammar: Grammar) -> bool:
        """Whether a grammar is read as infix text."""
        return self._reading(grammar).table is None

    def may_fit(self, grammar: Grammar) -> bool:
        """False if no phenotype of a grammar has a constant `c` to fit, so none need be sought."""
        return self._reading(grammar).may_fit

    def _is_prefix(self, grammar: Grammar) -> bool:
        return self._reading(grammar).table is not None

    def samples(self, grammar: Grammar) -> Programs:
        """Short programs that between them use every option of a grammar."""
        return self.lower(witnesses(grammar))

    def check(self, grammar: Grammar) -> None:
        """Refuse a grammar that uses an unknown name, or in which nothing reads as a formula."""
        reading, samples = self._reading(grammar), witnesses(grammar)
        texts = [str(sample) for sample in samples]
        if reading.table is not None:
            names = [*self._columns, *(call.name for call in self._calls)]
            names += [operator.name for operator in OPERATORS.values()]
            for token, op in zip(grammar.terminals, reading.table["op"], strict=True):
                if token.strip() and op < 0:
                    require_choice("token of a prefix formula", token, names)
            if texts and not self._lower(samples, reading).valid.any():
                raise InputError(f"the grammar gives no prefix formulas: it gives {texts[0]!r}")
            return
        complaints = self.infix.complaints(texts, reading.outputs)
        for complaint in complaints:
            if complaint.is_mistake:
                raise InputError(f"the grammar cannot be used: {complaint.message}")
        if texts and len(complaints) == len(texts):
            raise InputError(f"the grammar gives no formulas: {complaints[0].message}")

    def _lower(self, phenotypes: Derivations, reading: _Reading) -> Programs:
        if reading.table is None:
            return self.infix.lower(phenotypes.characters, reading.outputs)
        tokens, table = phenotypes.tokens, reading.table
        if phenotypes.grammar.ranges:
            tokens, numbers = tokens_and_numbers(phenotypes.grammar, phenotypes.nodes)
            table = np.concatenate([table, prefix_table(numbers, ())])
        return Programs(lower_prefix(tokens, table).code, self._calls)

    def _reading(self, grammar: Grammar) -> _Reading:
        if grammar not in self._readings:
            self._readings[grammar] = self._best_reading(grammar)
        return self._readings[grammar]

    def _best_reading(self, grammar: Grammar) -> _Reading:
        table = self._prefix_table(grammar)
        kinds = table["a"][table["op"] == Op.CONSTANT]
        prefix = _Reading(table, may_fit=ConstantKind.FREE in kinds)
        if self._notation == "prefix":
            return prefix
        samples = witnesses(grammar)
        if self._notation is None and len(samples) and self._lower(samples, prefix).valid.all():
            return prefix
        readings = [_Reading(None, outputs) for outputs in sorted({1, self._listed})]
        if self._notation is None and _has_prefix_operation(self._lower(samples, prefix)):
            readings.append(prefix)
        return max(readings, key=lambda reading: self._lower(samples, reading).valid.sum())

    def _prefix_table(self, grammar: Grammar) -> Code:
        table = prefix_table(grammar.terminals, ())
        own: dict[str, tuple[int, int, int, int, float]] = {}
        own |= {text: (Op.CONSTANT, 0, 0, 0, 0.0) for _, text in grammar.ranges}
        own["c"] = Op.CONSTANT, ConstantKind.FREE, 0, 0, 1.0
        own |= {call.name: (call.code, 0, 0, 0, i) for i, call in enumerate(self._calls)}
        own |= {name: (Op.INPUT, i, 0, 0, 0) for name, i in column_spellings(self._columns).items()}
        for i, token in enumerate(grammar.terminals):
            table[i] = own.get(token.strip(), table[i])
        return table

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), *self._arguments), ()


def _has_prefix_operation(programs: Programs) -> bool:
    """A lone variable or number reads in both notations, so it speaks for neither."""
    return bool(np.any(programs.code.lengths > 1))
