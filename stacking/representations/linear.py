"""Linear GP. A genotype is a list of statements for a register machine."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from deap_ge.contracts import Aliases, Toolbox
from deap_ge.errors import require_at_least
from deap_ge.kernels import IntArray, Matrix, Ragged, below, kernel, new_stream
from deap_ge.operators import Generational, Tournament, Vary
from deap_ge.programs import Op, Programs, operator_named

from .formulas import GENE, MAX_PLACES, PAPER_CROSSOVER, PAPER_MUTATION, FormulaGP, checked_genes
from .linear_lowering import effective_statements, lower
from .linear_operators import StatementCrossover, StatementMutation
from .linear_statements import STATEMENT, Machine, random_statements

_MAX_REGISTERS = 63  # the search for introns keeps a bit for each in one word


@dataclass(frozen=True, kw_only=True)
class LinearGP(FormulaGP):
    """Brameier and Banzhaf's register programs, whose result is r0.

    An individual is a list of `(operator, target, first, second)` tuples, which `listing` prints.
    Register i starts as input i, the inputs repeating if they are fewer. Inputs and constants are
    read-only. A false `if a > b` skips the next statement, so conditions in a row must all hold.

    Attributes:
        registers: How many registers statements can write.
        conditions: Whether there are `if` statements.
        lengths: The least and the greatest length of a random program.
        max_length: The most statements. A child that would have more is a copy of its parent.
    """

    registers: int = 6
    conditions: bool = True
    lengths: tuple[int, int] = (5, 25)
    max_length: int = 64

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("registers", self.registers, 1, _MAX_REGISTERS)
        require_at_least("max_length", self.max_length, 1, MAX_PLACES)
        require_at_least("the least length", self.lengths[0], 1)
        require_at_least("the greatest length", self.lengths[1], self.lengths[0])

    @cached_property
    def machine(self) -> Machine:
        """What the numbers in a statement refer to."""
        opcodes = np.append(self.opcodes, Op.GT) if self.conditions else self.opcodes
        counts = len(self.operators), int(self.registers), int(self.inputs)
        return Machine(opcodes, *counts, self.constant_values)

    def random(self, count: int, seed: int) -> Ragged:
        shortest, longest = (int(min(length, self.max_length)) for length in self.lengths)
        offsets = _random_offsets(count, shortest, longest, seed ^ 1)
        return Ragged(random_statements(self.machine, int(offsets[-1]), seed), offsets)

    def pack(self, individuals: Sequence[Any]) -> Ragged:
        lengths = [len(program) for program in individuals]
        require_at_least("the number of statements", min(lengths, default=1), 1)
        statements = [statement for program in individuals for statement in program]
        genes = checked_genes(statements, self._field_values, "a statement")
        return Ragged(genes.view(STATEMENT).ravel(), np.cumsum([0, *lengths], dtype=np.int64))

    def check_genotypes(self, genotypes: Any) -> Ragged:
        programs = Ragged.checked(genotypes, STATEMENT, "LinearGP's genotypes")
        require_at_least("the number of statements", programs.lengths.min(initial=1), 1)
        fields = Matrix(programs.values.view(GENE).reshape(-1, len(self._field_values)))
        Matrix.checked(fields, self._field_values, GENE, "a statement")
        return programs

    @cached_property
    def _field_values(self) -> IntArray:
        addresses = self.registers + self.inputs + len(self.constant_values)
        return np.array([len(self.machine.opcodes), self.registers, addresses, addresses])

    def express(self, genotypes: Ragged) -> Programs:
        return self._express_checked(self.check_genotypes(genotypes))

    def _express_checked(self, genotypes: Ragged) -> Programs:
        return lower(self.machine, genotypes)

    def aliases(self, toolbox: Toolbox, preset: str | None) -> Aliases:
        aliases: Aliases = {"mate": StatementCrossover(self), "mutate": StatementMutation(self)}
        if preset != "paper":
            return aliases | {"vary": Vary(toolbox, 0.4, 0.6, per="child")}
        return aliases | {
            "vary": Vary(toolbox, PAPER_CROSSOVER, PAPER_MUTATION, per="child"),
            "select": Tournament(toolbox, tournsize=4),
            "survive": Generational(toolbox, elites=1),
        }

    def listing(
        self, individual: Sequence[Any], names: Sequence[str] | None = None
    ) -> list[tuple[str, bool]]:
        """Each statement as text, and whether it is effective; the others are introns."""
        program = self.pack([individual])
        words = [
            *(f"r[{register}]" for register in range(self.registers)),
            *self.input_names(names),
            *(f"{value:g}" for value in self.constant_values),
        ]
        texts = [self._text(statement, words) for statement in program.values.tolist()]
        effective = effective_statements(self.machine, program.values, program.offsets)
        return list(zip(texts, effective.tolist(), strict=True))

    def _text(self, statement: tuple[int, int, int, int], words: Sequence[str]) -> str:
        number, target, first, second = statement
        if number == len(self.operators):
            return f"if {words[first]} > {words[second]}:"
        operator = operator_named(self.operators[number])
        operands = [words[first], words[second]][: operator.arity]
        if operator.symbol and operator.arity == 2:
            return f"{words[target]} = {f' {operator.symbol} '.join(operands)}"
        return f"{words[target]} = {operator.name}({', '.join(operands)})"


@kernel
def _random_offsets(count: int, shortest: int, longest: int, seed: int) -> IntArray:
    stream = new_stream(seed)
    offsets = np.zeros(count + 1, np.int64)
    for row in range(count):
        offsets[row + 1] = offsets[row] + shortest + below(stream, longest - shortest + 1)
    return offsets
