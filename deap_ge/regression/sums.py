"""A weighted sum of formulas, as one program."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..programs import Builder, Program


def weighted_sum(
    terms: Sequence[Program], weights: ArrayLike, intercepts: ArrayLike = 0.0
) -> Program:
    """The program `w0 * term0 + w1 * term1 + ... + intercept`, less the parts that are 0.

    Args:
        terms: Programs with one output each.
        weights: One for each term; for several outputs, a row for each term.
        intercepts: A number, or one for each output.

    Example:
        >>> from deap_ge.programs import InfixReader
        >>> terms = map(InfixReader(["a", "b"]).read, ["a", "b", "a * b"])
        >>> str(weighted_sum(list(terms), [2, 0, -3], 1))
        '2.0 * x0 - 3.0 * (x0 * x1) + 1.0'
    """
    table = np.asarray(weights, np.float64)
    if table.ndim not in (1, 2) or len(table) != len(terms):
        raise InputError(f"there are {len(terms)} terms, but the weights' shape is {table.shape}")
    by_output = np.atleast_2d(table.T)
    levels = np.broadcast_to(np.asarray(intercepts, np.float64), len(by_output))
    builder = Builder()
    places = [builder.include(term)[0] for term in terms]
    sums = zip(by_output.tolist(), levels.tolist(), strict=True)
    return builder.build(*[_sum(builder, places, *each) for each in sums])


def _sum(builder: Builder, terms: list[int], weights: list[float], level: float) -> int:
    total = None
    for term, weight in [*zip(terms, weights, strict=True), (None, level)]:
        if weight:
            item = builder.constant(weight if total is None else abs(weight))
            item = item if term is None else builder.apply("*", item, term)
            total = item if total is None else builder.apply("+-"[weight < 0], total, item)
    return builder.constant(0) if total is None else total
