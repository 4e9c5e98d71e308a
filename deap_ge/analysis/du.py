"""DU maps (Medvet and Tušar): the diversity and usage of each position, by generation."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..evolution import Generation
from ..kernels import FloatArray, IntArray, Matrix, Ragged
from ..mappers import BitMapper
from .forms import genes_of


class DUMap(NamedTuple):
    """Two arrays of values from 0 to 1, with a row for each generation and a column a position.

    Attributes:
        diversity: 0 where all individuals have the same gene, and 1 where the commonest is no
            more common than it must be.
        usage: The mean of how often an individual reads the position, over how often it reads its
            busiest one. NaN if the representation has no `usage` method to say.
    """

    diversity: FloatArray
    usage: FloatArray


def record_du_map(generation: Generation) -> None:
    """A callback for `evolve` or `Study` that logs the survivors' `diversity` and `usage`."""
    genotypes = generation.population.genotypes
    representation: Any = generation.population.setup.representation
    genes = genes_of(representation, genotypes)
    table = genes.values if isinstance(genes, Matrix) else _padded(genes)
    generation.record["diversity"] = _diversity(representation, table)
    generation.record["usage"] = _usage(representation, genotypes, table.shape[1])


def _padded(genes: Ragged) -> IntArray:
    """Rows of one length. Having no gene at a position counts as one more value."""
    table = np.full((len(genes), genes.lengths.max()), genes.values.min(initial=0) - 1)
    table[np.arange(table.shape[1]) < genes.lengths[:, None]] = genes.values
    return table


def _diversity(representation: Any, table: IntArray) -> FloatArray:
    if isinstance(representation, BitMapper):  # for bits, this gives the same with no sorting
        return np.asarray(1 - np.abs(1 - 2 * table.mean(axis=0)))
    ordered, row = np.sort(table, axis=0), np.arange(len(table))[:, None]
    starts = np.maximum.accumulate(row * (ordered != np.roll(ordered, 1, axis=0)))
    commonest = (row + 1 - starts).max(axis=0) / len(table)
    values = getattr(representation, "codon_values", len(np.unique(table)))
    return np.asarray((1 - commonest) / (1 - 1 / np.clip(values, 2, max(2, len(table)))))


def _usage(representation: Any, genotypes: Any, positions: int) -> FloatArray:
    try:
        reads = representation.usage(genotypes) if hasattr(representation, "usage") else None
    except InputError:  # how a mapper says that it cannot count
        reads = None
    if reads is None:
        return np.full(positions, np.nan)
    return np.asarray((reads / reads.max(axis=1, keepdims=True, initial=1)).mean(axis=0))


def du_map(logbook: Sequence[Mapping[str, Any]]) -> DUMap:
    """What `record_du_map` logged. Positions that no genotype had in a generation are 0."""
    if not len(logbook) or any("diversity" not in record for record in logbook):
        raise InputError("the logbook has no DU map: run evolve with callback=record_du_map")
    width = max(len(record["diversity"]) for record in logbook)
    return DUMap(
        *(
            np.array([np.pad(record[name], (0, width - len(record[name]))) for record in logbook])
            for name in DUMap._fields
        )
    )
