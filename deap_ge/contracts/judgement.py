"""What judging a batch of phenotypes finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..kernels import FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Judgement:
    """Arrays with a row for each phenotype of a batch.

    Attributes:
        fitness: A column for each objective. NaN is the worst value.
        case_errors: A column for each case, lower being better; None if no step reads them.
        extras: Whatever else was found, by name, such as fitted constants or a behaviour. They
            are arrays of numbers or texts, and stay with the individuals for as long as they live.
    """

    fitness: FloatArray
    case_errors: FloatArray | None = None
    extras: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.fitness)

    def checked(self, count: int) -> "Judgement":
        """The same as arrays of floats, if each has a row for each of `count` phenotypes."""
        fitness = _rows("the fitness", self.fitness, count, np.float64)
        errors = self.case_errors
        if errors is not None:
            errors = _rows("the errors by case", errors, count, np.float64)
            if errors.ndim != 2 or not errors.shape[1]:
                raise InputError(
                    f"the errors by case have shape {errors.shape}, but need a row for each of "
                    f"the {count:,} phenotype(s) and a column for each case"
                )
        extras = {name: _rows(f"the extra {name!r}", v, count) for name, v in self.extras.items()}
        return Judgement(fitness[:, None] if fitness.ndim == 1 else fitness, errors, extras)

    def take(self, rows: IntArray) -> "Judgement":
        """The given rows, in order, with any repeats."""
        errors = None if self.case_errors is None else self.case_errors.take(rows, axis=0)
        extras = {name: values.take(rows, axis=0) for name, values in self.extras.items()}
        return Judgement(self.fitness.take(rows, axis=0), errors, extras)

    def join(self, *others: "Judgement") -> "Judgement":
        """These rows, then the others'. An extra that a part lacks is NaN, 0 or empty there."""
        if not others:
            return self
        parts = (self, *others)
        if self.case_errors is None and not any(part.extras for part in parts):
            return Judgement(np.concatenate([part.fitness for part in parts]))
        errors = [part.case_errors for part in parts if part.case_errors is not None]
        is_whole = len(errors) == len(parts) and len({each.shape[1] for each in errors}) == 1
        names = dict.fromkeys(name for part in parts for name in part.extras)
        return Judgement(
            np.concatenate([part.fitness for part in parts]),
            np.concatenate(errors) if is_whole else None,
            {name: _joined_extra(name, parts) for name in names},
        )


def _rows(what: str, values: Any, count: int, dtype: Any = None) -> NDArray[Any]:
    try:
        array = np.asarray(values, dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must be an array with rows of one length: {error}") from None
    if array.dtype.hasobject:
        raise InputError(f"{what} must hold numbers or texts, which a checkpoint can save")
    if array.shape[:1] != (count,):
        raise InputError(
            f"{what} has shape {array.shape}, but needs a row for each of the {count:,} phenotypes"
        )
    return array


def _joined_extra(name: str, parts: Sequence[Judgement]) -> NDArray[Any]:
    like = next(part.extras[name] for part in parts if name in part.extras)
    blank = np.nan if like.dtype.kind == "f" else np.zeros((), like.dtype)
    arrays = [
        part.extras[name]
        if name in part.extras
        else np.full((len(part), *like.shape[1:]), blank, like.dtype)
        for part in parts
    ]
    if len(shapes := {array.shape[1:] for array in arrays}) > 1:
        raise InputError(f"the extra {name!r} must have one shape for all phenotypes: {shapes}")
    return np.concatenate(arrays)
