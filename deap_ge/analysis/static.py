"""Properties of a mapping on random genotypes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..contracts import Phenotypes, Representation
from ..errors import InputError, require_at_least, require_choice
from ..kernels import FloatArray, IntArray, derive_seed, edit_distances
from ..progress import progress_bar
from .distances import genotype_distances
from .forms import tokens_of, trees_of
from .zhang_shasha import TreePairs

MAX_DRAWS = 1_000_000
_PAIRS_AT_ONCE = 250

Distance = str | Callable[[Any, Any], float]


class Locality(NamedTuple):
    """Pearson's r between genotypes' and phenotypes' distances, and how many pairs gave it."""

    r: float
    pairs: int


class MappingSample:
    """Random genotypes of any representation, with the properties that they show.

    Args:
        representation: A mapper, or any other representation.
        genotypes: How many to draw.
        seed: Decides the genotypes and the pairs.

    Examples:
        >>> from deap_ge import WHGE, paper_grammar
        >>> MappingSample(WHGE(paper_grammar("pagie1")), genotypes=100).invalidity
        0.0
    """

    def __init__(self, representation: Representation, genotypes: int = 10_000, seed: int = 0):
        if not isinstance(representation, Representation):
            kind = type(representation).__name__
            raise InputError(f"expected a representation, such as WHGE(grammar), not a {kind}")
        require_at_least("genotypes", genotypes, 2, MAX_DRAWS)
        require_at_least("seed", seed, 0)
        self.representation, self.seed = representation, seed
        self.genotypes = representation.random(genotypes, seed)
        self.phenotypes: Phenotypes = representation.express(self.genotypes)

    @property
    def invalidity(self) -> float:
        """The share of the genotypes that have no phenotype."""
        return float(np.mean(~self.phenotypes.valid))

    def degeneracy(self, among: str = "valid") -> float:
        """1 less the number of distinct phenotypes over that of the `"valid"` or `"all"` genotypes.

        The WHGE paper defines the first, and its Table IV shows the second.
        """
        require_choice("among", among, ("valid", "all"))
        keys = self.phenotypes.keys[self.phenotypes.valid]
        genotypes = len(keys) if among == "valid" else len(self.phenotypes)
        return 1 - len(np.unique(keys)) / genotypes if genotypes else np.nan

    def locality(
        self,
        distance: Distance = "tree",
        pairs: int = 10_000,
        *,
        steps: float | None = None,
        progress: bool | None = None,
    ) -> Locality:
        """Correlate genotypes' and phenotypes' distances over random pairs of two genotypes.

        An invalid phenotype counts as an empty one. r is NaN if either distance never varies.

        Args:
            distance: `"tree"`, `"tokens"`, or a function of two phenotypes.
            pairs: How many pairs to draw.
            steps: For `"tree"`, take no more pairs than this many steps pay for, at one or two
                nanoseconds each. Unlike a limit in seconds, it gives the same result anywhere.
            progress: Whether to show a progress bar; by default, on a terminal.
        """
        if not callable(distance):
            require_choice("distance", distance, ("tree", "tokens"))
        require_at_least("pairs", pairs, 2, MAX_DRAWS)
        rng, count = np.random.default_rng(derive_seed(self.seed, "pairs")), len(self.phenotypes)
        first = rng.integers(count, size=pairs)
        second = (first + rng.integers(1, count, size=pairs)) % count
        genotypic, phenotypic = [], []
        budget = np.inf if steps is None else steps
        with progress_bar("Comparing pairs", pairs, progress) as show:
            for start in range(0, pairs, _PAIRS_AT_ONCE):
                rows = np.concatenate([side[start:][:_PAIRS_AT_ONCE] for side in (first, second)])
                one, other = np.split(np.arange(len(rows)), 2)
                found, budget = _distances(self.phenotypes.take(rows), one, other, distance, budget)
                apart = genotype_distances(
                    self.representation, self.genotypes.take(rows), one, other
                )
                phenotypic.append(found)
                genotypic.append(apart[: len(found)])
                show(start + len(found), "")
                if budget <= 0:
                    break
        x, y = np.concatenate(genotypic), np.concatenate(phenotypic)
        varies = len(x) > 1 and np.ptp(x) > 0 and np.ptp(y) > 0
        return Locality(float(np.corrcoef(x, y)[0, 1]) if varies else np.nan, len(x))


def _distances(
    phenotypes: Phenotypes, first: IntArray, second: IntArray, distance: Distance, budget: float
) -> tuple[FloatArray, float]:
    """The distances of as many pairs as the budget pays for, and what is left of it."""
    if callable(distance):
        pairs = zip(phenotypes.take(first), phenotypes.take(second), strict=True)
        return np.array([distance(a, b) for a, b in pairs], float), budget
    if distance == "tokens":
        tokens = tokens_of(phenotypes)
        return edit_distances(tokens.take(first), tokens.take(second)), budget
    trees = TreePairs(trees_of(phenotypes), first, second)
    spent = trees.steps.cumsum()
    return trees.distances(int(np.count_nonzero(spent <= budget))), budget - spent[-1]
