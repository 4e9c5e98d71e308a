"""The one call that judges phenotypes, whatever kind of fitness is inside. It can travel."""

import functools
import re
from dataclasses import dataclass
from itertools import chain
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from ..contracts import Judgement, ObjectPhenotypes, Phenotypes, Problem
from ..contracts.problem import NO_CASES, defines, judged
from ..errors import InputError
from ..fingerprint import Fingerprint
from ..kernels import FloatArray, IntArray
from ..workers.wire import Lost

ERROR = "error"  # the extra that says what a failed call raised

_SHOWN, _ERROR_SHOWN = 1000, 200  # characters of a phenotype and of an exception


class FitnessError(InputError):
    """A fitness function raised, or returned something that is no fitness."""


class Outcome(NamedTuple):
    """One row of a `Judgement`, as a cache keeps it."""

    fitness: tuple[float, ...]
    case_errors: FloatArray | None = None
    extras: dict[str, Any] | None = None

    @property
    def failed(self) -> bool:
        return self.extras is not None and ERROR in self.extras


@dataclass(frozen=True)
class Judge:
    """Gives an outcome for each phenotype of a batch, or in a list for one phenotype.

    Attributes:
        sample: The cases to judge on; None for all.
        is_watched: Whether running out of memory is for a watchdog to handle.
    """

    problem: Any
    objectives: int
    on_error: str
    cases: bool
    takes_batches: bool
    sample: IntArray | None = None
    is_watched: bool = False

    @property
    def n_cases(self) -> int:
        """How many cases one phenotype is judged on."""
        return getattr(self.problem, "n_cases", 0) if self.sample is None else len(self.sample)

    def __call__(self, work: Any) -> list[Outcome]:
        try:
            found = self.call(work) if self.takes_batches else self._call_on_one(work)
        except (Exception, SystemExit) as error:
            if self.is_watched and isinstance(error, MemoryError):
                raise
            return self._after(error, work)
        if isinstance(found, Judgement):
            return self._outcomes(found.checked(len(work) if self.takes_batches else 1))
        result, errors = found
        fitness = as_fitness(result, self.objectives)
        if fitness is None:
            wanted = f"{self.objectives} number(s), one for each weight"
            raise _error(f"returned {result!r:.100} and not {wanted},", work)
        return [Outcome(fitness)] if errors is None else self._outcomes(_one(fitness, errors))

    def call(self, phenotypes: Phenotypes) -> Judgement:
        """What the problem says of a batch."""
        problem = self.problem if self.sample is None else self.problem.on_cases(self.sample)
        found = judged(problem, phenotypes, self.cases)
        if not isinstance(found, Judgement):
            raise InputError(f"`judge` must return a Judgement, not a {type(found).__name__}")
        if self.cases and found.case_errors is None:
            raise no_cases(self.problem)
        return found

    def _call_on_one(self, phenotype: Any) -> Any:
        if type(self.problem) is FunctionType and not self.cases:
            return self.problem(phenotype), None
        batch = getattr(phenotype, "as_batch", None)
        if batch and isinstance(self.problem, Problem) and not defines(self.problem, "__call__"):
            return self.call(batch())
        result = self.problem(phenotype)
        if not self.cases:
            return result, None
        return result, self.problem.case_errors(batch() if batch else ObjectPhenotypes([phenotype]))

    def _after(self, error: BaseException, work: Any) -> list[Outcome]:
        raises = self.on_error == "raise"
        if raises and self.takes_batches and isinstance(error, InputError):
            raise error
        if self.takes_batches and len(work) > 1:  # find whose fault it was
            outcomes = [self(work.take(np.array([row])))[0] for row in range(len(work))]
            if raises:
                raise FitnessError(f"the fitness raised {error!r} on a whole batch") from error
            return outcomes
        if raises:
            phenotype = work[0] if self.takes_batches else work
            raise _error(f"raised {type(error).__name__} ({error})", phenotype) from error
        return self._failure(f"{type(error).__name__}: {error}")

    def after_loss(self, lost: Lost, work: Any) -> list[Outcome]:
        """The outcome of one phenotype's call that never returned."""
        if self.on_error == "raise":
            raise _error(lost.detail, work[0] if self.takes_batches else work)
        return self._failure(f"{lost.cause}: it {lost.detail}")

    def _failure(self, error: str) -> list[Outcome]:
        return [Outcome((np.nan,) * self.objectives, None, {ERROR: error[:_ERROR_SHOWN]})]

    def _outcomes(self, found: Judgement) -> list[Outcome]:
        if found.fitness.shape[1:] != (self.objectives,):
            raise InputError(
                f"the fitness has shape {found.fitness.shape}, but the weights need "
                f"{self.objectives} value(s) for each phenotype"
            )
        errors = found.case_errors
        return [
            Outcome(
                tuple(fitness),
                None if errors is None else errors[row].copy(),
                {name: values[row].copy() for name, values in found.extras.items()} or None,
            )
            for row, fitness in enumerate(found.fitness.tolist())
        ]


def _one(fitness: tuple[float, ...], errors: Any) -> Judgement:
    return Judgement(np.array([fitness]), errors).checked(1)


def as_fitness(result: Any, objectives: int) -> tuple[float, ...] | None:
    """A number or a sequence as a fitness; None if it is not one number for each objective."""
    try:
        if objectives == 1 and isinstance(result, (float, int)):
            return (float(result),)
        values = tuple(map(float, result if np.iterable(result) else (result,)))
    except (TypeError, ValueError, OverflowError):
        return None
    return values if len(values) == objectives and not isinstance(result, str) else None


def gathered(
    outcomes: list[Outcome], rows: Any, count: int, objectives: int, n_cases: int | None
) -> Judgement:
    """The outcomes in the given rows of `count`. All else is blank, or NaN."""
    fitness = np.full((count, objectives), np.nan)
    values = chain.from_iterable([outcome.fitness for outcome in outcomes])
    fitness[rows] = np.fromiter(values, np.float64).reshape(-1, objectives)
    by_name: dict[str | None, dict[int, Any]] = {}
    for row, outcome in zip(rows.tolist(), outcomes, strict=True):
        if outcome.case_errors is not None:
            by_name.setdefault(None, {})[row] = outcome.case_errors
        if outcome.extras:
            for name, value in outcome.extras.items():
                by_name.setdefault(name, {})[row] = value
    arrays = {name: _spread(name, values, count) for name, values in by_name.items()}
    errors = arrays.pop(None, None if n_cases is None else np.full((count, n_cases or 1), np.nan))
    return Judgement(fitness, errors, {str(name): array for name, array in arrays.items()})


def _spread(name: str | None, values: dict[int, Any], count: int) -> Any:
    try:
        known = np.array(list(values.values()))
    except ValueError:
        what = "the errors by case" if name is None else f"the extra {name!r}"
        raise InputError(f"{what} must have one shape for all phenotypes") from None
    array = np.zeros((count, *known.shape[1:]), known.dtype)
    if known.dtype.kind == "f":
        array.fill(np.nan)
    array[list(values)] = known
    return array


def require_cases(problem: Any) -> None:
    """Refuse a fitness that cannot give errors by case."""
    if not isinstance(problem, Problem):
        raise InputError(NO_CASES)
    if not defines(problem, "case_errors") and not defines(problem, "judge"):
        raise no_cases(problem)


def no_cases(problem: Problem) -> InputError:
    """The error for a problem without cases."""
    return InputError(f"{problem.identity} has no errors by case, which lexicase selection needs")


def may_read_trees(problem: Problem) -> bool:
    """Whether a problem's code speaks of trees, so that two of one text must be judged apart."""
    found = [problem]
    for outer in found:  # it grows by the problems that each one wraps
        held = (each for each in vars(outer).values() if isinstance(each, Problem))
        found += [each for each in held if not any(each is known for known in found)]
    return any(_speaks_of_trees(type(each)) for each in found)


@functools.lru_cache(maxsize=64)
def _speaks_of_trees(kind: Any) -> bool:
    return any(re.search("tree|node", name) for name in _Mentions(kind).names)


class _Mentions(Fingerprint):
    def __init__(self, value: object) -> None:
        self.names: set[str] = set()
        super().__init__(value)

    def _contents(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            self.names.update(value.co_names)
        return [] if isinstance(value, np.ndarray) else super()._contents(value)


def shown(phenotype: Any) -> str:
    """A phenotype's text, cut short for a message."""
    text = str(phenotype)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}… ({len(text):,} characters)"


def _error(what: str, phenotype: Any) -> FitnessError:
    return FitnessError(f"the fitness function {what} on the phenotype:\n{shown(phenotype)}")
