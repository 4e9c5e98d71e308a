"""Any function of two texts, as a measure."""

import math
from collections.abc import Callable

from numpy.typing import ArrayLike

from deap_ge.errors import InputError

from .base import Measure, Pairs, score_each


class FunctionMeasure(Measure):
    """A function of two texts, called once for each distinct pair.

    Args:
        function: Returns a number, or None or NaN where it has no score.
        name: The column's name. By default it is the function's.
    """

    def __init__(
        self, function: Callable[[str, str], float | None], name: str | None = None
    ) -> None:
        self.function = function
        self.name = name

    def names(self) -> list[str]:
        return [self.name or str(getattr(self.function, "__name__", "measure")).strip("<>")]

    def scores(self, pairs: Pairs) -> ArrayLike:
        return score_each(pairs, self._score, self.names()[0])

    def _score(self, first: str, second: str) -> float:
        score = self.function(first, second)
        try:
            return math.nan if score is None else float(score)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{self.names()[0]} gave {score!r:.40} for {first!r:.40} and {second!r:.40}, "
                "which is not a number"
            ) from error
