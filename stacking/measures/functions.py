"""Any function of two texts, as a measure."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from .base import Measure, Pairs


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
        known = {pair: self.function(*pair) for pair in dict.fromkeys(pairs)}
        return [float("nan") if (score := known[pair]) is None else score for pair in pairs]
