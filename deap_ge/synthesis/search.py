"""`synthesize`: from examples to a Python function."""

import html
import secrets
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from numbers import Real
from typing import Any

import numpy as np

from ..errors import InputError, require_at_least
from ..kernels import derive_seed
from ..progress import progress_bar
from .attempts import Attempts
from .checking import failed_rows, function_of
from .examples import checked_constants, checked_examples, require_kinds
from .instructions import PAST_LIMIT
from .problem import DECIMALS, Synthesis, tolerance
from .source import function_source


@dataclass(frozen=True)
class Synthesized:
    """The best function that was found. Call it as you would call `solve`.

    Attributes:
        source: Python that defines `solve(input1, input2, ...)`.
        failures: The training examples on which that source is wrong, as `(inputs, output)`.
        executions: How many times a program, or a part of one, was run on a case.
        seconds: The processor time that the search took.
        seed: The seed that repeats this run, also where none was given.
    """

    source: str
    failures: list[tuple[Any, Any]] = field(repr=False)
    executions: int
    seconds: float
    seed: int
    _kinds: tuple[tuple[str, ...], tuple[str, ...]] = field(repr=False)
    _decimals: int = field(repr=False)

    @property
    def solved(self) -> bool:
        """Whether `source` itself was run on all the training examples, and was right on each."""
        return not self.failures

    def test(self, examples: Iterable[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
        """Those of some other examples that it fails. Each runs in a worker, for up to 2 s."""
        known = checked_examples(examples)
        require_kinds(known, *self._kinds)
        rows = failed_rows(self.source, known, tolerance(self._decimals), is_safe=False)
        return [known.pair(row) for row in rows]

    def __call__(self, *inputs: Any) -> Any:
        return function_of(self.source)(*inputs)

    def __str__(self) -> str:
        return self.source

    def _repr_html_(self) -> str:
        verdict = "" if self.solved else f"# It fails {len(self.failures):,} of the examples.\n"
        return f"<pre>{html.escape(verdict + self.source)}</pre>"


def synthesize(
    examples: Iterable[tuple[Any, Any]],
    constants: Iterable[Any] = (),
    *,
    seconds: float = 20,
    seed: int | None = None,
    without: Collection[str] = (),
    decimals: int = DECIMALS,
    progress: bool | None = None,
) -> Synthesized:
    """Find a short Python function that turns each example's inputs into its output.

    Args:
        examples: Pairs of `(inputs, output)`. Several inputs, or several outputs, are a tuple.
            Values are integers, floats, Booleans, strings, and lists of one of those.
        constants: Values that the function may use, beside those that the examples suggest.
        seconds: Stop after the generation in which this much processor time has been used.
            Compiling, on first use, does not count.
        seed: Decides the whole run, unless the time runs out.
        without: The names of primitives to leave out.
        decimals: How many decimals of a float must be right.
        progress: Whether to show a progress bar; by default, on a terminal.

    Example:
        >>> found = synthesize([([3, 1, 2], 6), ([5, 9], 14), ([], 0), ([-4], -4)], seed=1)
        >>> print(found.source, end="")
        def solve(input1: list[int]) -> int:
            return sum(input1)
        >>> found.solved, found([10, 20])
        (True, 30)
    """
    if not (isinstance(seconds, Real) and 0 < seconds < np.inf):
        raise InputError(f"seconds must be a number above 0, not {seconds!r}")
    require_at_least("seed", seed := secrets.randbits(32) if seed is None else seed, 0)
    known, values = checked_examples(examples), [value for value, _ in checked_constants(constants)]
    problems = [
        Synthesis(known, values, without=without, decimals=decimals, output=output)
        for output in range(len(known.output_kinds))
    ]
    _compile()
    started = time.thread_time()
    outputs = [Attempts(problem, derive_seed(seed, problem._output)) for problem in problems]
    with progress_bar("Synthesizing", seconds, progress) as show:
        for attempts in outputs:
            attempts.step()
        while (going := _going(outputs)) and (spent := time.thread_time() - started) < seconds:
            show(spent, "looking for a shorter solution" if going[0].fitness == 0 else "")
            for attempts in going:
                attempts.step()
    for attempts in outputs:
        attempts.close()
    kinds = known.input_kinds, known.output_kinds
    source = function_source([attempts.best.text for attempts in outputs], *kinds, without)
    rows = failed_rows(source, known, tolerance(decimals), all(map(_is_safe, outputs)))
    executions, spent = sum(each.executions for each in outputs), time.thread_time() - started
    failures = [known.pair(row) for row in rows]
    return Synthesized(source, failures, executions, spent, int(seed), kinds, decimals)


def _going(outputs: list[Attempts]) -> list[Attempts]:
    """The outputs that have no solution; or else those that may have a shorter one."""
    unsolved = [attempts for attempts in outputs if attempts.fitness > 0]
    return unsolved or [attempts for attempts in outputs if not attempts.is_over]


def _is_safe(attempts: Attempts) -> bool:
    """Whether the best program keeps to the machine's limits, and so ends soon in Python too."""
    found = attempts.problem._run(attempts.best.as_batch().nodes, attempts.problem._given)
    return not (found.outputs == PAST_LIMIT).any()


@cache
def _compile() -> None:
    """Use every kernel once, before the clock starts."""
    attempts = Attempts(Synthesis([(n, n**n % 7) for n in range(20)]), 0, scale=0.01)
    attempts.step()
    attempts.step()
    attempts.close()
