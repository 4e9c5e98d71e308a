"""Properties of a mapping and its operators during a run."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..contracts import Offspring, Population
from ..errors import InputError, require_at_least
from ..evolution import Generation
from ..kernels import BoolArray, IntArray
from .distances import same_genotypes

_MEASURES = ("aep", "neutrality", "full_neutrality")


def record_dynamics(generation: Generation) -> None:
    """A callback for `evolve` or `Study` that logs each operator's AEP and neutrality.

    For an operator's alias, such as `mate`, the logbook gains three shares in each generation
    that applies it:

    - `aep_mate`: of applications, those whose best child is strictly fitter than the best parent;
    - `neutrality_mate`: of children, those with a parent's phenotype and no parent's genotype;
    - `full_neutrality_mate`: of applications, those in which every child is such a one.

    Two invalid individuals count as having the same phenotype.
    """
    parents, children, lineage = generation.parents, generation.children, generation.lineage
    if parents is None or lineage is None:
        return
    sources = np.where(lineage.parents < 0, lineage.parents[:, :1], lineage.parents)
    # Ranks of several objectives mean something only within one population.
    both = parents.join(children) if len(parents.setup.weights) > 1 else None
    cost = both.cost if both else np.concatenate([parents.cost, children.cost])
    fitter = cost[len(parents) :] < cost[sources].min(axis=1)
    neutral = _neutral(parents, children, sources)
    for operator in np.unique(lineage.operators).tolist():
        shares = _shares(lineage, lineage.operators == operator, fitter, neutral)
        for measure, share in zip(_MEASURES, shares, strict=True):
            generation.record[f"{measure}_{operator}"] = float(share)


def _neutral(parents: Population, children: Population, sources: IntArray) -> BoolArray:
    old, new = parents.phenotypes, children.phenotypes
    old_keys, new_keys = old.keys * old.valid, new.keys * new.valid
    neutral: BoolArray = (old_keys[sources] == new_keys[:, None]).any(axis=1)
    for parent in sources.T:
        if len(rows := np.flatnonzero(neutral)):
            pair = children.genotypes.take(rows), parents.genotypes.take(parent[rows])
            neutral[rows] = ~same_genotypes(parents.setup.representation, *pair)
    return neutral


def _shares(
    lineage: Offspring, own: BoolArray, fitter: BoolArray, neutral: BoolArray
) -> tuple[float, float, float]:
    application = np.unique(lineage.applications[own], return_inverse=True)[1]
    escaped = np.bincount(application, fitter[own]) > 0
    wholly_neutral = np.bincount(application, ~neutral[own]) == 0
    return escaped.mean(), float(neutral[own].mean()), wholly_neutral.mean()


def mean_dynamics(
    logbook: Sequence[Mapping[str, Any]], generations: int | None = None
) -> dict[str, float]:
    """The mean of each share that `record_dynamics` logged.

    Args:
        logbook: A run's logbook.
        generations: Use only this many steps after the first population. The WHGE paper's
            Table V matches 24, which is its first 25 generations.
    """
    if generations is not None:
        require_at_least("generations", generations, 1)
    prefixes = tuple(f"{measure}_" for measure in _MEASURES)
    shares: dict[str, list[float]] = {}
    for record in list(logbook)[: None if generations is None else generations + 1]:
        for name, share in record.items():
            if name.startswith(prefixes):
                shares.setdefault(name, []).append(share)
    if not shares:
        raise InputError("the logbook has no shares: run evolve with callback=record_dynamics")
    return {name: float(np.mean(values)) for name, values in shares.items()}
