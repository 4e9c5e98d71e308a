"""The outcomes that are kept, so that a phenotype is judged once."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import TypeAlias

from ..contracts import Phenotypes
from ..grammar import Derivations
from ..workers.wire import KILLED
from .judging import ERROR, Judge, Outcome, may_read_trees

Cache: TypeAlias = OrderedDict[Hashable, Outcome]

_CACHED_ERRORS = 2**25  # errors by case, which take 256 MB


def cache_keys(judge: Judge, batch: Phenotypes) -> list[Hashable]:
    """What each phenotype is known by."""
    if judge.takes_batches and isinstance(batch, Derivations) and may_read_trees(judge.problem):
        return [batch.nodes[row].tobytes() for row in range(len(batch))]
    return batch._cache_keys()


def recalled(known: Cache, keys: list[Hashable], cases: bool) -> dict[Hashable, Outcome]:
    """The outcomes that are known, with their errors by case if those are wanted."""
    found = zip(keys, map(known.get, keys), strict=True)
    return {
        key: outcome
        for key, outcome in found
        if outcome and (not cases or outcome.case_errors is not None or outcome.failed)
    }


def remember(known: Cache, found: dict[Hashable, Outcome], most: int) -> None:
    """Keep these outcomes, and forget those that have gone unused for longest."""
    for key, outcome in found.items():
        if outcome.extras and str(outcome.extras.get(ERROR)).startswith(f"{KILLED}:"):
            continue
        known[key] = outcome
        known.move_to_end(key)
        if outcome.case_errors is not None:
            most = min(most, _CACHED_ERRORS // len(outcome.case_errors) + 1)
    while len(known) > most:
        known.popitem(last=False)
