"""Properties of a mapping on random genotypes."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..contracts import Phenotypes, Representation
from ..errors import InputError, require_at_least, require_choice
from ..grammar import Phenotype
from ..kernels import FloatArray, IntArray, Ragged, derive_seed, edit_distances
from ..mappers.base import require_inverse
from ..progress import progress_bar
from .distances import genotype_distances
from .forms import tokens_of, trees_of
from .zhang_shasha import TreePairs

MAX_DRAWS = 1_000_000
FEWEST_PAIRS = 30  # with these, chance alone moves r by about 0.2

_PAIRS_AT_ONCE = 250
_STEPS_AT_ONCE = 2e8  # between two updates of the bar, and two chances for Ctrl-C
_STEPS_A_MINUTE = 4e10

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
        """1 − distinct phenotypes / genotypes, counting the `"valid"` genotypes or `"all"`.

        The WHGE paper defines the first, and its Table IV shows the second.
        """
        require_choice("among", among, ("valid", "all"))
        keys = self.phenotypes.keys[self.phenotypes.valid]
        genotypes = len(keys) if among == "valid" else len(self.phenotypes)
        return 1 - len(np.unique(keys)) / genotypes if genotypes else np.nan

    def expressibility(self, phenotypes: Iterable[str | Phenotype]) -> float:
        """The share of some trees, such as other runs' best, that the mapper finds a genotype for.

        Args:
            phenotypes: Texts of the mapper's grammar, or `Phenotype`s from any mapper of it.
        """
        mapper = require_inverse(self.representation)
        if isinstance(phenotypes, str | Phenotype):
            raise InputError("give the phenotypes in a list, even if there is only one")
        trees = Ragged.from_rows([mapper._parsed(each).nodes for each in phenotypes], np.int32)
        return float(mapper.encode(trees, self.seed)[1].mean()) if len(trees) else np.nan

    def locality(
        self,
        distance: Distance = "tree",
        pairs: int = 10_000,
        *,
        steps: float | None = None,
        progress: bool | None = None,
    ) -> Locality:
        """Correlate genotypes' and phenotypes' distances over random pairs of two genotypes.

        An invalid phenotype counts as an empty one. r is NaN if either distance never varies,
        and, with a warning, if `steps` cuts the pairs to fewer than 30.

        Args:
            distance: `"tree"`, `"tokens"`, or a function of two phenotypes.
            pairs: How many pairs to draw.
            steps: For `"tree"`, compare only the pairs that fit in this many steps, at one or two
                nanoseconds each. Unlike a limit in seconds, it gives the same result anywhere.
                Without it, a warning tells of work that will take over half a minute.
            progress: Whether to show a progress bar; by default, on a terminal.
        """
        if not callable(distance):
            require_choice("distance", distance, ("tree", "tokens"))
        require_at_least("pairs", pairs, 2, MAX_DRAWS)
        if steps is not None and distance != "tree":
            raise InputError('steps limits only the distance "tree"; for another, lower pairs')
        if steps is not None and not (isinstance(steps, Real) and steps >= 0):
            raise InputError(f"steps must be a number of at least 0, not {steps!r}")
        rng, count = np.random.default_rng(derive_seed(self.seed, "pairs")), len(self.phenotypes)
        first = rng.integers(count, size=pairs)
        second = (first + rng.integers(1, count, size=pairs)) % count
        if distance == "tree":
            parts = _tree_distances(self.phenotypes, first, second, steps)
        else:
            parts = _other_distances(self.phenotypes, first, second, distance)
        x, y, done = np.empty(pairs), np.empty(pairs), 0
        with progress_bar("Comparing pairs", pairs, progress) as show:
            for part in parts:
                new = slice(done, done + len(part))
                genotypes = _side_by_side(self.genotypes, first[new], second[new])
                x[new], y[new] = genotype_distances(self.representation, *genotypes), part
                done = new.stop
                show(done, "")
        if done < min(pairs, FEWEST_PAIRS):
            message = f"steps={steps:g} pays for {done} pairs of these trees, and r needs "
            warnings.warn(f'{message}{FEWEST_PAIRS}; raise it, or use "tokens"', stacklevel=2)
            return Locality(np.nan, done)
        x, y = x[:done], y[:done]
        varies = np.ptp(x) > 0 and np.ptp(y) > 0
        return Locality(float(np.corrcoef(x, y)[0, 1]) if varies else np.nan, done)


def _side_by_side(batch: Any, first: IntArray, second: IntArray) -> tuple[Any, IntArray, IntArray]:
    """A batch of only the pairs' rows, and where the first and the second of each are in it."""
    places = np.arange(len(first))
    return batch.take(np.concatenate([first, second])), places, places + len(first)


def _batches(
    phenotypes: Phenotypes, first: IntArray, second: IntArray
) -> Iterator[tuple[Phenotypes, IntArray, IntArray]]:
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        yield _side_by_side(phenotypes, first[some], second[some])


def _other_distances(
    phenotypes: Phenotypes, first: IntArray, second: IntArray, distance: Distance
) -> Iterator[FloatArray]:
    for batch, one, other in _batches(phenotypes, first, second):
        if callable(distance):
            pairs = zip(batch.take(one), batch.take(other), strict=True)
            yield np.array([distance(a, b) for a, b in pairs], float)
        else:
            tokens = tokens_of(batch)
            yield edit_distances(tokens.take(one), tokens.take(other))


def _tree_distances(
    phenotypes: Phenotypes, first: IntArray, second: IntArray, steps: float | None
) -> Iterator[FloatArray]:
    """The distances of as many pairs as the steps pay for, a moment's work at a time."""
    budget = np.inf if steps is None else steps
    for number, (batch, one, other) in enumerate(_batches(phenotypes, first, second)):
        trees = TreePairs(trees_of(batch), one, other)
        if number == 0 and steps is None:
            _warn_if_long(trees.steps.mean() * len(first), len(first))
        spent = trees.steps.cumsum()
        paid = spent[spent <= budget]
        starts = np.unique(paid // _STEPS_AT_ONCE, return_index=True)[1]
        for start, stop in pairwise([*starts, len(paid)]):
            yield trees.distances(slice(start, stop))
        budget -= spent[-1]
        if budget <= 0:
            return


def _warn_if_long(steps: float, pairs: int) -> None:
    if steps > _STEPS_A_MINUTE / 2:
        warnings.warn(
            f"{pairs:,} pairs of these trees take about {steps:.0e} steps, or "
            f"{steps / _STEPS_A_MINUTE:,.1f} minutes; to take less, lower pairs, set steps or use "
            '"tokens"',
            stacklevel=4,
        )
