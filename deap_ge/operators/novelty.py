"""Variation that does not spend evaluations on phenotypes that the run has seen."""

import math
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from ..contracts import Offspring, Phenotypes, Population, Run
from ..errors import require_at_least, require_choice
from ..grammar import Derivations
from ..kernels import IntArray, derive_seed
from .drafts import Encoder, can_draft, draft
from .seen import remember, unseen
from .variation import Vary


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
        return draw(run, parents, chosen, seed)

    def _one_by_one(self, run: Run, parents: Population, chosen: IntArray, seed: int) -> Offspring:
        batches, kept, redraws = [], [], 0
        for attempt in range(self.redraws + 1):
            children = super().batch(run, parents, chosen, derive_seed(seed, attempt))
            children, phenotypes = _expressed(run, children, 2 * redraws)
            is_unseen = unseen(run, phenotypes.keys)
            remember(run, phenotypes.keys[is_unseen])
            batches.append(children)
            kept.append(is_unseen & phenotypes.valid | (attempt == self.redraws))
            if not len(chosen := children.parents[~kept[-1], 0]):
                break
            redraws += len(chosen)
        return replace(_joined(batches).take(np.concatenate(kept).nonzero()[0]), redraws=redraws)

    def _with_spares(self, run: Run, parents: Population, chosen: IntArray, seed: int) -> Offspring:
        names = [name for name, rate in self._rates().items() if rate]
        draw_new = self._draft_new if can_draft(run, names) else self._breed_new
        batches, missing, drawn, found = [], len(chosen), 0, 0
        share = float(run.memory["share of new"][0]) if "share of new" in run.memory else 1.0
        while missing:
            # The root is a margin for chance, since another batch costs more than a few spares.
            count = math.ceil((missing + math.sqrt(missing)) / share)
            spares = min(count, len(chosen) * (self.redraws + 1) - drawn - missing)
            count = spares if spares > 0 else missing
            rows = chosen.take(np.arange(drawn, drawn + count), mode="wrap")
            if spares > 0:
                children, n_new = draw_new(run, parents, rows, derive_seed(seed, drawn), missing)
                found += n_new
                share = (found + 1) / (drawn + count + 1)
            else:  # the last are kept as they are
                children = super().batch(run, parents, rows, derive_seed(seed, drawn))
                children, phenotypes = _expressed(run, children, 0)
                remember(run, phenotypes.keys[unseen(run, phenotypes.keys)])
            children.applications[:] += drawn
            batches.append(children)
            drawn, missing = drawn + count, missing - len(children)
        run.memory["share of new"] = np.array([share])
        return replace(_joined(batches), redraws=drawn - len(chosen))

    def _breed_new(
        self, run: Run, parents: Population, rows: IntArray, seed: int, most: int
    ) -> tuple[Offspring, int]:
        """The first new children of these rows, and how many were new."""
        children, phenotypes = _expressed(run, self._apply_all(run, parents, rows, seed), 0)
        new = _new_rows(run, phenotypes, children.applications)
        remember(run, phenotypes.keys[new[:most]])
        return children.take(new[:most]), len(new)

    def _draft_new(
        self, run: Run, parents: Population, rows: IntArray, seed: int, most: int
    ) -> tuple[Offspring, int]:
        """The same, with genotypes found only for the children that are kept."""
        mapper = cast(Encoder, run.setup.representation)
        drafts = self._apply_all(run, parents, rows, seed, draft)
        trees = Derivations(mapper.grammar, drafts.genotypes, check=False)
        new = _new_rows(run, trees, drafts.applications)
        sources = drafts.parents[new, 0]
        genotypes, fits = mapper._encode_drafts(
            trees.nodes, new, parents.genotypes, sources, most, seed
        )
        kept = new[: len(fits)][fits]
        children = Offspring(
            genotypes,
            drafts.parents.take(kept, axis=0),
            drafts.operators[kept],
            drafts.applications[kept],
            trees.take(kept),
            attributes=None if drafts.attributes is None else drafts.attributes[kept],
        )
        remember(run, trees.keys[kept])
        return children, len(new) * len(kept) // max(len(fits), 1)


def _expressed(run: Run, children: Offspring, first: int) -> tuple[Offspring, Phenotypes]:
    """With their phenotypes, and with applications counted from `first`."""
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
    return expressed, phenotypes


def _new_rows(run: Run, phenotypes: Phenotypes, applications: IntArray) -> IntArray:
    # Children are grouped by operator, so the first are those of the first applications.
    order = applications.argsort(kind="stable")
    return order[(unseen(run, phenotypes.keys) & phenotypes.valid)[order]]


def _joined(batches: list[Offspring]) -> Offspring:
    return batches[0].join(*batches[1:]) if len(batches) > 1 else batches[0]
