"""Cut a span out of a row and graft another in: the one move behind tree and linear variation."""

from typing import TypeAlias

import numpy as np

from deap_ge.kernels import IntArray, Ragged, helper, kernel

Spans: TypeAlias = IntArray
"""A start and an end in a batch's `values`, for each of some rows."""


def whole_rows(batch: Ragged, rows: IntArray) -> Spans:
    """The spans of these rows."""
    spans = np.empty((len(rows), 2), np.int64)
    spans[:, 0], spans[:, 1] = batch.offsets[:-1][rows], batch.offsets[1:][rows]
    return spans


def partners(spans: Spans) -> Spans:
    """For the spans of first parents and then second ones, the span of each one's mate."""
    pairs = len(spans) // 2
    return np.concatenate((spans[pairs:], spans[:pairs]))


def splice(
    hosts: Ragged, rows: Spans, cuts: Spans, donors: Ragged, grafts: Spans, longest: int
) -> Ragged:
    """Each row with its cut replaced by its graft; unchanged, if that is empty or too long."""
    dtype = hosts.values.dtype
    host_words, donor_words = hosts.values.view(np.int64), donors.values.view(np.int64)
    width = dtype.itemsize // 8
    words, offsets = _splice(host_words, rows, cuts, donor_words, grafts, width, int(longest))
    return Ragged(words.view(dtype), offsets)


@kernel
def _splice(
    hosts: IntArray,
    rows: Spans,
    cuts: Spans,
    donors: IntArray,
    grafts: Spans,
    width: int,
    longest: int,
) -> tuple[IntArray, IntArray]:
    offsets, fits = np.empty(len(rows) + 1, np.int64), np.empty(len(rows), np.bool_)
    offsets[0] = 0
    for i in range(len(rows)):
        old = rows[i, 1] - rows[i, 0]
        new = old - (cuts[i, 1] - cuts[i, 0]) + (grafts[i, 1] - grafts[i, 0])
        fits[i] = 0 < new <= max(longest, old)
        offsets[i + 1] = offsets[i] + (new if fits[i] else old)

    children = np.empty(offsets[-1] * width, np.int64)
    for i in range(len(rows)):
        at, rest = offsets[i], rows[i, 0]
        if fits[i]:
            at = _copy(hosts, rest, cuts[i, 0], children, at, width)
            at = _copy(donors, grafts[i, 0], grafts[i, 1], children, at, width)
            rest = cuts[i, 1]
        _copy(hosts, rest, rows[i, 1], children, at, width)
    return children, offsets


@helper
def _copy(source: IntArray, start: int, end: int, target: IntArray, at: int, width: int) -> int:
    # Unsigned indices need no test for wrapping around, so the copy is vectorised.
    read, written = np.uint64(start * width), np.uint64(at * width)
    for word in range(np.uint64((end - start) * width)):
        target[written + word] = source[read + word]
    return at + end - start
