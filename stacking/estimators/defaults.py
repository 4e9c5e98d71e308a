"""How the GP stackers search when they are given no preset. All such settings are here."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from deap_ge.contracts import Selection
from deap_ge.operators import Generational, MuPlusLambda, Tournament

# Measures rise with similarity, so `sin`, `cos` and division mostly serve to fit noise.
OPERATORS = ("add", "sub", "mul", "max", "min")


class Search(NamedTuple):
    """One stacker's settings.

    Attributes:
        vary: Keywords for the toolbox's `vary`.
        shape: Keywords for the representation.
    """

    population: int
    generations: int
    select: Tournament
    survive: Selection
    vary: Mapping[str, Any]
    shape: Mapping[str, Any]


_FEWEST_ROWS = 24  # a yet higher penalty would refuse even an exact formula of five items
_OF_FIVE = Tournament(tournsize=5)
_ELITE = Generational(elites=1)

SEARCHES = {
    "tree": Search(1000, 100, _OF_FIVE, _ELITE, {}, {"max_size": 63, "depths": (1, 4)}),
    "linear": Search(1000, 100, _OF_FIVE, _ELITE, {}, {"max_length": 32, "lengths": (2, 12)}),
    "cartesian": Search(1000, 100, _OF_FIVE, _ELITE, {}, {"columns": 40}),
    "1+lambda": Search(4, 3000, _OF_FIVE, MuPlusLambda(ties="children"), {}, {"columns": 40}),
    "grammar": Search(300, 50, _OF_FIVE, MuPlusLambda(unique="fitness"), {}, {}),
}


def parsimony(rows: int) -> float:
    """The correlation that one more item of size must gain.

    The first part follows the Bayesian information criterion. The second takes over below about
    150 rows, where a search finds chance gains far beyond what that criterion allows for.
    """
    return 0.03 * math.log(rows) / rows + 25 / max(rows, _FEWEST_ROWS) ** 2
