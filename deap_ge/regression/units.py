"""Keep a fit from depending on the units of its data."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..errors import InputError
from ..kernels import FloatArray
from ..programs import Builder, Program

_WIDEST = 1e100  # beyond it, or below its inverse, squares and slopes leave the range of a float
_ROUNDING = 16 * np.finfo(np.float64).eps
_ALIKE = 1.5  # ranges within this factor of each other get one unit
_FAR = 1.5  # a column this many ranges from 0 gets another origin


def require_moderate(what: str, values: FloatArray) -> None:
    """Refuse values that vary, and are so large or small that their squares would not be floats."""
    size = float(np.abs(values).max())
    if values.min() < values.max() and not 1 / _WIDEST <= size <= _WIDEST:
        bounds = f"from {1 / _WIDEST:g} to {_WIDEST:g}"
        raise InputError(f"{what} reach {size:g} in size; rescale them to a size {bounds}")


@dataclass(frozen=True, eq=False)
class Rescaling:
    """Round numbers that bring each column x near 0 to 1, as `(x - origin) / unit`.

    A search runs on `apply(X)`, and `restore` turns what it finds into a formula of X itself.

    Example:
        >>> X = np.array([[0.2, 5e6], [0.9, 2e6], [0.1, 1e6]])
        >>> builder = Builder()
        >>> product = builder.build(builder.apply("*", builder.input(0), builder.input(1)))
        >>> str(Rescaling.of(X, slack=5).restore(product))
        'x0 * (x1 / 4000000.0)'
    """

    origins: FloatArray
    units: FloatArray

    @classmethod
    def of(cls, X: FloatArray, slack: float) -> Self:
        """The rescaling of a table, which changes nothing if all its columns are ordinary.

        A column is ordinary if its range is within a factor of `slack` of 1, with or without its
        outer tenths, and it lies within `slack` ranges of 0. Where one origin and one unit make
        all columns ordinary they share those, so that `max(a, b)` and `a - b` keep their meaning.
        """
        origins, units = np.zeros(X.shape[1]), np.ones(X.shape[1])
        used = np.flatnonzero(np.ptp(X, axis=0) > _ROUNDING * np.abs(X).max(axis=0))
        quantiles = np.quantile(X, [0, 0.1, 0.9, 1], axis=0)[:, used]
        if _are_ordinary(quantiles, slack):
            return cls(origins, units)

        lows, ranges = quantiles[0], quantiles[-1] - quantiles[0]
        usual = np.argsort(ranges, kind="stable")[(len(used) - 1) // 2]
        is_far = _gaps(quantiles) > _FAR * ranges
        origins[used] = _origin(lows[usual], ranges[usual]) if is_far[usual] else 0
        units[used] = _unit(ranges[usual])
        if _are_ordinary((quantiles - origins[used]) / units[used], slack):
            return cls(origins, units)

        for column, low, extent in zip(used, lows, ranges, strict=True):
            if not 1 / _ALIKE <= extent / ranges[usual] <= _ALIKE:
                units[column] = _unit(extent)
            # Once one column's 0 is arbitrary, the columns compare best from their least values.
            origins[column] = _origin(low, extent) if is_far.any() else 0
        return cls(origins, units)

    def apply(self, X: FloatArray) -> FloatArray:
        """A table in the new units."""
        return np.asarray((X - self.origins) / self.units)

    def restore(self, program: Program) -> Program:
        """The program that gives on X, to the bit, what this one gives on `apply(X)`."""
        builder, places = Builder(), {}
        for column in program.inputs:
            origin, unit = self.origins[column], self.units[column]
            if (origin, unit) == (0, 1):
                continue
            place = builder.input(column)
            if origin:
                place = builder.apply("-+"[int(origin < 0)], place, builder.constant(abs(origin)))
            if unit != 1:
                place = builder.apply("/", place, builder.constant(unit))
            places[column] = place
        return builder.build(*builder.include(program, places)) if places else program


def _unit(extent: float) -> float:
    if 1 / _ALIKE <= extent <= _ALIKE:
        return 1.0
    rough = float(f"{extent:.1g}")
    return rough if math.isclose(rough, extent, rel_tol=0.05) else float(f"{extent:.2g}")


def _origin(low: float, extent: float) -> float:
    if abs(low) < extent / 4:
        return 0.0
    return round(float(low), 1 - math.floor(math.log10(extent)))


def _are_ordinary(quantiles: FloatArray, slack: float) -> bool:
    low, tenth, ninth, high = quantiles
    ranges, inner = high - low, np.where(ninth > tenth, ninth - tenth, high - low)
    is_near = _gaps(quantiles) / slack <= ranges
    return bool(np.all((inner <= slack) & (ranges >= 1 / slack) & is_near))


def _gaps(quantiles: FloatArray) -> FloatArray:
    """How far each column lies from 0."""
    return np.asarray(np.maximum(np.maximum(quantiles[0], -quantiles[-1]), 0))
