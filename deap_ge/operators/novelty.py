"""Variation that does not spend evaluations on phenotypes that the run has seen."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ..contracts import Offspring, Population, Run
from ..errors import require_at_least, require_choice
from ..kernels import BoolArray, IntArray, KeyArray, derive_seed
from .variation import Vary

_REMEMBERED = 2**16  # phenotypes in each of the two halves of the memory
_NONE = np.empty(0, np.uint64)


class _Draws(NamedTuple):
    """The batches of a generation, which children of each are kept, and how many more it took."""

    batches: list[Offspring]
    kept: list[BoolArray]
    redraws: int


@dataclass(frozen=True)
class VaryUntilNew(Vary):
    """As `Vary`, but a child that is invalid, or has a phenotype seen before, is drawn again.

    No fitness is looked at for that. The run remembers at least its last 65,536 phenotypes.

    Attributes:
        redraws: The most times that one child is drawn again; then it stays as it is.
        spares: Draw as many children at once as the last generation would have needed, and keep
            the first new ones. That takes one batch in place of several, and is much quicker.
            `redraws` then limits their mean, and a spare may have another selected parent.
    """

    redraws: int = 4
    spares: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("redraws", self.redraws, 0)
        require_choice("value of spares", self.spares, (False, True))

    def _first_edition(self) -> Self:
        return replace(self, spares=False) if self.spares else self

    def batch(self, run: Run, parents: Population, chosen: IntArray, seed: int) -> Offspring:
        if "seen" not in run.memory:
            run.memory["seen"] = np.unique(parents.phenotypes.keys)
        draw = self._with_spares if self.spares and self.redraws else self._one_by_one
        (first, *others), kept, redraws = draw(run, parents, chosen, seed)
        children = first.join(*others) if others else first
        return replace(children.take(np.concatenate(kept).nonzero()[0]), redraws=redraws)

    def _one_by_one(self, run: Run, parents: Population, chosen: IntArray, seed: int) -> _Draws:
        batches, kept, redraws = [], [], 0
        for attempt in range(self.redraws + 1):
            children = super().batch(run, parents, chosen, derive_seed(seed, attempt))
            children, keys, valid = _expressed(run, children, 2 * redraws)
            unseen = _unseen(run, keys)
            _remember(run, keys[unseen])
            batches.append(children)
            kept.append(unseen & valid | (attempt == self.redraws))
            if not len(chosen := children.parents[~kept[-1], 0]):
                break
            redraws += len(chosen)
        return _Draws(batches, kept, redraws)

    def _with_spares(self, run: Run, parents: Population, chosen: IntArray, seed: int) -> _Draws:
        batches, kept = [], []
        missing, most, drawn, found = len(chosen), len(chosen) * (self.redraws + 1), 0, 0
        share = float(run.memory["share of new"][0]) if "share of new" in run.memory else 1.0
        while missing:
            # The root is a margin for chance, since another batch costs more than a few spares.
            count = min(math.ceil((missing + math.sqrt(missing)) / share), most - drawn)
            rows = chosen.take(np.arange(drawn, drawn + count), mode="wrap")
            children = self._apply_all(run, parents, rows, derive_seed(seed, drawn))
            children, keys, valid = _expressed(run, children, drawn)
            new = _unseen(run, keys) & valid
            n_new = int(np.count_nonzero(new))
            drawn, found = drawn + count, found + n_new
            share = (found + 1) / (drawn + 1)
            is_last = most - drawn < missing - n_new
            # Children are grouped by operator, so the first are those of the first applications.
            order = np.lexsort((children.applications, ~new))
            taken = order[: missing if is_last else min(missing, n_new)]
            _remember(run, keys[taken[:n_new]])
            batches.append(children)
            kept.append(np.bincount(taken, minlength=len(keys)) > 0)
            missing -= len(taken)
        run.memory["share of new"] = np.array([share])
        return _Draws(batches, kept, drawn - len(chosen))


def _expressed(run: Run, children: Offspring, first: int) -> tuple[Offspring, KeyArray, BoolArray]:
    """With phenotypes, and applications counted from `first`; their keys; and which are valid."""
    run._packed = children.genotypes, children.attributes
    phenotypes = run.express(children.genotypes)
    expressed = Offspring(
        children.genotypes,
        children.parents,
        children.operators,
        children.applications + first,
        phenotypes,
        attributes=run._attributes(children.genotypes),
    )
    return expressed, phenotypes.keys, phenotypes.valid


def _unseen(run: Run, keys: KeyArray) -> BoolArray:
    """Which keys the run does not remember; of repeats, only the first."""
    order = keys.argsort(kind="stable")
    ordered, unseen = keys[order], np.empty(len(keys), np.bool_)
    unseen[:1], unseen[1:] = True, ordered[1:] != ordered[:-1]
    for seen in (run.memory["seen"], run.memory.get("seen earlier", _NONE)):
        if len(seen):
            unseen &= seen.take(seen.searchsorted(ordered), mode="clip") != ordered
    unseen[order] = unseen.copy()
    return unseen


def _remember(run: Run, keys: KeyArray) -> None:
    recent = run.memory["seen"]
    if len(recent) >= _REMEMBERED:
        run.memory["seen earlier"], recent = recent, _NONE
    run.memory["seen"] = joined = np.concatenate((recent, keys))
    joined.sort(kind="stable")  # which only merges, since the first part is in order
