"""The problem: how far each program is from the examples."""

import copy
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..contracts import Judgement, Problem, Representation
from ..errors import InputError, require_at_least, require_choice
from ..grammar import Derivations, Grammar, Phenotype
from ..kernels import FloatArray, IntArray, KeyArray, Ragged, derive_seed
from . import machine
from .constants import all_constants, likely_values
from .examples import checked_constants, checked_examples, size_of
from .heap import Heap
from .instructions import EDITION
from .kinds import CHAR, FLOAT, FLOATS, ITEM_OF, STR
from .language import Language, kinds_for
from .primitives import NAMES
from .source import function_source

# What the search is told beside the errors: a key for the outputs, a second kind of error on the
# first few cases, and the share of the limit on steps that the program takes.
BEHAVIOUR, HINTS, EFFORT = "behaviour", "hints", "effort"
HINTED_CASES = 12
DECIMALS = 4


class Synthesis(Problem):
    """Find an expression that turns each example's inputs into its output.

    A case is an example. Its error is 0 where the output is right, grows with the distance from
    it, and is infinite where the program fails. The fitness counts from 1 to 2 for each wrong case.

    Args:
        examples: Pairs of `(inputs, output)`. Several inputs, or several outputs, are a tuple.
        constants: Values that programs may use, beside those that the examples suggest.
        without: The names of primitives to leave out.
        decimals: How many decimals of a float must be right.
        output: Which of several outputs to find, from 0.

    Attributes:
        grammar: The typed grammar, for any mapper. Its sentences are Python expressions.

    Example:
        >>> import deap_ge as ge
        >>> problem = Synthesis([(([1, 2],), 3), (([5],), 5), (([],), 0)])
        >>> mapper = ge.CFGGP(problem.grammar)
        >>> problem(mapper.map(ge.genotype_for(mapper, "sum(input1)")))
        (0.0,)
    """

    compiled = True
    _without: Collection[str] = ()
    _sampled: tuple["Synthesis", bytes] | None = None  # from which problem, and which cases

    def __init__(
        self,
        examples: Iterable[tuple[Any, Any]],
        constants: Iterable[Any] = (),
        *,
        without: Collection[str] = (),
        decimals: int = DECIMALS,
        output: int | None = None,
    ) -> None:
        known = self._examples = checked_examples(examples)
        if output is None and len(known.output_kinds) > 1:
            raise InputError("the examples have several outputs: choose one, as in output=0")
        require_at_least("output", output := output or 0, 0, len(known.output_kinds) - 1)
        require_at_least("decimals", decimals, 0, 15)
        if decimals != DECIMALS and not {FLOAT, FLOATS} & {*known.output_kinds}:
            raise InputError("decimals applies to floats, and no output is one")
        if isinstance(without, str) or not isinstance(without, Collection):
            raise InputError(f"without must be a list of primitives' names, not {without!r:.60}")
        for name in without:
            require_choice("primitive", name, NAMES)
        kind = known.output_kinds[output]
        if kind == STR and all(len(row[output]) == 1 for row in known.outputs):
            kind = CHAR  # its error is then a distance, which guides better
        own = checked_constants(constants)
        leaves = all_constants(own, known, output)
        values = [
            value for row in (*known.inputs, *known.outputs, *leaves.values()) for value in row
        ]
        heap, kinds = Heap(values), kinds_for([*known.input_kinds, kind, *(k for _, k in own)])
        self._language = Language(known.input_kinds, kind, leaves, kinds, without, heap)
        self.grammar: Grammar = self._language.grammar
        self.n_cases, self._output, self._without = len(known), output, tuple(without)

        variables = np.zeros((len(known), len(self._language.slots)))
        for slots, row in zip(variables, known.inputs, strict=True):
            slots[: len(row)] = list(map(heap.add, row, known.input_kinds))
        wanted = np.array([heap.add_output(row[output], kind) for row in known.outputs])
        self._likely = {
            kind: [[heap.add(value, kind) for value in group] for group in groups]
            for kind, groups in likely_values(known, leaves).items()
        }
        longest = max(map(size_of, values))
        limits = machine.Limits(steps=10_000 + 100 * longest, size=1000 + 4 * longest)
        slack = tolerance(decimals) if kind in (FLOAT, FLOATS) else 0.0
        self._given = machine.Given(heap.array(), variables, wanted, slack, limits)
        self._decimals = decimals

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._language.edition != EDITION:
            self._language = self._language.renewed(self._without)
            self._given = self._given._replace(data=self._language._heap.array())

    def judge(self, phenotypes: Derivations, cases: bool = False) -> Judgement:
        found = self._run(self._trees(phenotypes), self._given)
        fitness = (np.sign(found.errors) + 1 - 1 / (1 + found.errors)).sum(axis=1, keepdims=True)
        some = np.arange(HINTED_CASES) % self.n_cases  # an extra has one width on every sample
        hints = found.place_errors[:, some]
        if next(iter(self._language.options)).kind not in ITEM_OF:
            hints = _residuals(found.outputs[:, some], self._given.wanted[some])
        effort = found.steps / self.n_cases / self._given.limits.steps
        extras = {BEHAVIOUR: behaviours(found.outputs), HINTS: hints, EFFORT: effort}
        return Judgement(fitness, found.errors if cases else None, extras)

    def on_cases(self, cases: IntArray) -> Self:
        some, given = copy.copy(self), self._given
        some._given = given._replace(variables=given.variables[cases], wanted=given.wanted[cases])
        some.n_cases = len(some._given.wanted)
        some._sampled = self, np.asarray(cases).tobytes()
        vars(some).pop("_digest", None)
        return some

    def check(self, representation: Representation) -> None:
        if getattr(representation, "grammar", None) != self.grammar:
            raise InputError("Synthesis needs a mapper of its own grammar: CFGGP(problem.grammar)")

    @property
    def identity(self) -> str:
        return f"Synthesis({self.n_cases:,} examples, {self._digest:016x})"

    @cached_property
    def _digest(self) -> int:
        if self._sampled:
            return derive_seed(self._sampled[0]._digest, self._sampled[1].hex())
        return derive_seed(
            repr(self._examples), self.grammar.to_bnf(), self._output, self._decimals
        )

    def _settings(self) -> dict[str, Any]:
        return {"examples": self._digest}

    def source(self, phenotype: Phenotype) -> str:
        """A phenotype as tidy Python that defines `solve(input1, ...)`."""
        if not isinstance(phenotype, Phenotype):
            raise InputError(f"expected a phenotype of this grammar, not {phenotype!r:.60}")
        self._trees(phenotype.as_batch())
        kind = self._examples.output_kinds[self._output]
        return function_source([phenotype.text], self._examples.input_kinds, [kind], self._without)

    def _trees(self, phenotypes: Derivations) -> Ragged:
        """Their nodes, if the machine can trust their types."""
        grammar = getattr(phenotypes, "grammar", None)
        if grammar is not self.grammar and grammar != self.grammar:
            raise InputError("Synthesis judges only the phenotypes of its own grammar")
        trees = phenotypes.nodes
        roots = trees.values[trees.offsets[:-1][phenotypes.valid]]
        if self.grammar.tables.option_rule[roots].any():
            raise InputError(f"a program must be derived from {self.grammar.names[0]}")
        return trees

    def _run(self, trees: Ragged, given: machine.Given) -> machine.Outcome:
        return machine.run(self._language.code, trees, given)


def tolerance(decimals: int) -> float:
    """How far a float may be from the right one: half a unit of the last decimal, and rounding."""
    return 0.500001 * 10.0**-decimals


def behaviours(outputs: FloatArray) -> KeyArray:
    """A key for each row, which programs share if they give the same outputs."""
    bits = np.where(np.isfinite(outputs), outputs + 0.0, np.inf).view(np.uint64)
    odd = np.uint64(0x9E3779B97F4A7C15) ** np.arange(1, outputs.shape[1] + 1, dtype=np.uint64)
    keys: KeyArray = (bits ^ (bits >> np.uint64(37))) @ odd
    return keys


def _residuals(outputs: FloatArray, wanted: FloatArray) -> FloatArray:
    """The errors after the best scale and offset: a number may be right but for those."""
    with np.errstate(all="ignore"):
        x, y = outputs - outputs.mean(axis=1, keepdims=True), wanted - wanted.mean()
        slopes = x @ y / (x * x).sum(axis=1)
        residuals = (np.abs(x * slopes[:, None] - y) / np.abs(y).mean()).round(6)
    return np.where(np.isnan(residuals), np.inf, residuals)
