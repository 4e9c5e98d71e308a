"""The `vary` alias that adds a local search to the evolution of formulas."""

from dataclasses import dataclass, replace

import numpy as np

from ...contracts import Offspring, Population, Run
from ...errors import InputError, require_at_least, require_probability
from ...grammar import Derivations
from ...kernels import FloatArray, IntArray, KeyArray, Ragged, derive_seed
from ...mappers import Mapper
from ...mappers.base import require_inverse
from ...operators import VaryUntilNew
from ...programs import ConstantKind
from ..algebra.fitting import Fitter
from ..algebra.reading import Atoms
from ..constants import count_constants
from ..front import front_rows
from ..refinement.refiner import WORK_AN_EVALUATION
from ..refinement.task import Task
from ..regression import Regression
from .archive import SentenceArchive
from .reviser import Reviser
from .tree_edits import edited

_LEADERS, _MAX_ROWS, _MAX_SIZE = 6, 2000, 100
_MAX_CONSTANTS = 4
_REMEMBERED = 2**15  # phenotypes


@dataclass(frozen=True)
class VaryAndRefine(VaryUntilNew):
    """As `VaryUntilNew`, but some children of a `Regression` run come from a local search.

    The run keeps an archive of the best sentence of each size. Every `interval` generations the
    search simplifies those, fits their numbers with exact derivatives, edits them and looks for
    closed forms. What it finds becomes children if the grammar can say it. The mapper must have
    an inverse.

    Attributes:
        interval: The generations between two stages of the search. A stage does about as much work
            as it takes to judge their children.
        edits: The share of each generation that are single edits of the archive's trees.
    """

    cxpb: float = 0.5
    mutpb: float = 0.5
    interval: int = 10
    edits: float = 0.25

    needs = Mapper

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("interval", self.interval, 1)
        require_probability("edits", self.edits)

    def check_run(self, run: Run) -> None:
        super().check_run(run)
        require_inverse(run.setup.representation)
        self._reviser(run)

    def batch(self, run: Run, parents: Population, chosen: IntArray, seed: int) -> Offspring:
        reviser = self._reviser(run)
        with np.errstate(all="ignore"):
            archive, found = self._revise(run, reviser, parents, derive_seed(seed, "revise"))
        run.memory.update(archive.as_memory())
        count = round(self.edits * len(chosen))
        edits = edited(reviser.mapper, _breeders(archive), count, derive_seed(seed, "edit"))
        own = _children(run, reviser.mapper, found, edits, len(chosen) - 1, seed)
        others = super().batch(run, parents, chosen[len(own) :], seed)
        if not len(own):
            return others
        own = replace(own, applications=own.applications + others.applications.max() + 1)
        return replace(others.join(own), redraws=others.redraws)

    def _revise(
        self, run: Run, reviser: Reviser, parents: Population, seed: int
    ) -> tuple[SentenceArchive, Ragged]:
        """The archive, and the trees that a stage has found if one is due."""
        archive = SentenceArchive.recalled(run.memory, reviser.book.functions)
        # DEAP's own loops have no memory and count no generations, so there the seed decides.
        turn, wait = divmod(seed % 1000 if run.seed is None else run.generation - 1, self.interval)
        if archive is not None and wait:
            return archive, Ragged.from_rows([], np.int32)
        leaders = reviser.judged(_leaders(parents))
        archive = leaders.join(archive).front()
        if wait:
            return archive, Ragged.from_rows([], np.int32)
        known = leaders.programs.join(archive.programs.take(_thinned(archive.costs[:, 0])))
        work = 10 * WORK_AN_EVALUATION * self.interval * len(parents)
        found = reviser.revised(known, turn, work, seed)
        return archive.join(found).front(), _breeders(found)

    def _reviser(self, run: Run) -> Reviser:
        if not isinstance(problem := run.setup.problem, Regression):
            raise InputError(f"{type(self).__name__} needs a Regression as the toolbox's problem")
        if "reviser" not in run.caches:
            rows = np.random.default_rng(0).permutation(len(problem.y))[:_MAX_ROWS]
            X, y = problem.X[rows].astype(np.float64), problem.y[rows].astype(np.float64)
            quantile = 0.5 if problem.loss in ("mae", "sae") else None
            sample = Fitter(X, y, np.ones(len(y)), len(y), quantile)
            mapper = require_inverse(run.setup.representation)
            task = Task(Atoms(X.shape[1]), 1.0, _MAX_SIZE)
            run.caches["reviser"] = Reviser(mapper, problem, sample, task, problem._least_kind)
        reviser: Reviser = run.caches["reviser"]
        return reviser


def _leaders(parents: Population) -> Derivations:
    """The best few, and those that are better than all shorter ones."""
    phenotypes, cost = parents.phenotypes, parents.cost
    assert isinstance(phenotypes, Derivations)
    front = front_rows(np.column_stack([phenotypes.sizes, cost]))
    best = np.unique(cost, return_index=True)[1][:_LEADERS]
    rows = np.union1d(best, front[_thinned(phenotypes.sizes[front])])
    return phenotypes.take(rows[phenotypes.valid[rows]])


def _breeders(archive: SentenceArchive) -> Ragged:
    """A tree holds no value for a `c`, and to fit many afresh is slow and seldom succeeds."""
    counts = count_constants(archive.programs, ConstantKind.FREE)
    return archive.trees.take(np.flatnonzero(counts <= _MAX_CONSTANTS))


def _thinned(sizes: IntArray | FloatArray) -> IntArray:
    """Of rising sizes, the place of the last in each band."""
    return np.flatnonzero(np.diff(np.rint(5 * np.log1p(sizes)), append=np.inf))


def _children(
    run: Run, mapper: Mapper, found: Ragged, edits: Ragged, most: int, seed: int
) -> Offspring:
    """Those of these trees that the mapper can hold, and that have not been children before."""
    trees = found.join(edits)
    keys: KeyArray = Derivations(mapper.grammar, trees).keys
    tried = run.memory.get("refined", keys[:0])
    rows = np.sort(np.unique(keys, return_index=True)[1])
    rows = rows[~np.isin(keys[rows], tried)][:most]
    run.memory["refined"] = np.concatenate([tried, keys[rows]])[-_REMEMBERED:]
    genotypes, fits = mapper.encode(trees.take(rows), derive_seed(seed, "encode"))
    genotypes, rows = genotypes.take(np.flatnonzero(fits)), rows[fits]
    names = np.where(rows < len(found), "refine", "edit")
    phenotypes = run.express(genotypes) if len(rows) else None
    return Offspring(genotypes, np.full((len(rows), 2), -1), names, rows, phenotypes)
