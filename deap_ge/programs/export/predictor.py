"""All that an export must compute."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..program import Program

Label = str | int | float | bool


@dataclass(frozen=True)
class Predictor:
    """A program with names for its columns, and the steps that turn its outputs into an answer.

    Attributes:
        fallback: What takes the place of an output that is infinite or NaN, if anything does.
        clip: The least and the greatest value that an output may then have.
        classes: A classifier's labels. One output picks the second if it is above `threshold`.
            Of several, the first greatest wins, and NaN counts as −∞.
    """

    program: Program
    columns: Sequence[str]
    fallback: float | None = None
    clip: tuple[float, float] | None = None
    classes: Sequence[Label] | None = None
    threshold: float = 0.0
