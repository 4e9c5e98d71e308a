"""Make a weighted sum smaller at the least loss."""

import math

import numpy as np

from deap_ge.programs import Columns

from .terms import JOINING_ITEMS, Term, joined
from .weights import AnySum, Sum

_SHARED_ITEMS = 2  # what two terms save by sharing a weight

# A term stays if its squared t statistic reaches this. Beside evolved terms the bar is higher, so
# that measures which only stood in for those go.
_BAR, _BAR_BESIDE_EVOLVED = 0.1, 2.0
_FEW_MEASURES = 8


def trimmed(model: AnySum, columns: Columns, max_size: int, monotone: bool) -> AnySum:
    """Drop the terms that do nothing, then drop or join terms until the formula is small enough.

    A monotone sum first loses its terms of negative weight, from the most clearly negative on.
    """
    # Among many measures, some that are only noise reach this by chance, alone or with the others.
    chance = 2 * math.log(len(model.terms) / _FEW_MEASURES)
    while len(model.terms) > 1:
        losses = model.weights**2 / model.covariance.diagonal()
        alone = len(model.target) * (model.values @ model.target) ** 2
        idle = losses < (_BAR_BESIDE_EVOLVED if model.evolved else _BAR)
        idle |= np.maximum(losses, alone) < chance
        if monotone and (model.weights < 0).any():
            terms = _without(model, int((losses * np.sign(model.weights)).argmin()))
        elif idle.any():
            terms = _without(model, int(np.where(idle, losses, np.inf).argmin()))
        elif model.size > max_size:
            terms = _cheapest_cut(model, columns, max_size)
        else:
            break
        model = model.with_terms(terms)
    return model


def _cheapest_cut(model: Sum, columns: Columns, max_size: int) -> list[Term]:
    """Lose the least for each item saved: drop a term, or turn `v*a + w*b` into `u*(a + b)`."""
    weights, variances = model.weights, model.covariance.diagonal()
    saved = np.array([term.program.size + JOINING_ITEMS for term in model.terms])
    excess = model.size - max_size  # saving more than this is worth nothing
    dropping = weights**2 / variances / np.minimum(saved, excess)
    if excess > _SHARED_ITEMS * (len(weights) - 1):  # joining all would not do, so some must go
        return _without(model, int(dropping.argmin()))

    # Wald's statistic for each pair, that their raw weights have one magnitude.
    lengths = np.array([term.length for term in model.terms])
    first, second = np.triu_indices(len(weights), 1)
    longer = np.maximum(lengths[first], lengths[second])
    a = np.copysign(lengths[second] / longer, weights[first])
    b = np.copysign(lengths[first] / longer, weights[second])
    spread = a**2 * variances[first] + b**2 * variances[second]
    spread -= 2 * a * b * model.covariance[first, second]
    joining = (a * weights[first] - b * weights[second]) ** 2 / spread / min(_SHARED_ITEMS, excess)

    if joining.min() < dropping.min():
        i, j = first[joining.argmin()], second[joining.argmin()]
        operator = "add" if weights[i] * weights[j] > 0 else "sub"
        if term := joined(model.terms[i], operator, model.terms[j], columns):
            return [*_without(model, i, j), term]
    return _without(model, int(dropping.argmin()))


def _without(model: Sum, *places: int) -> list[Term]:
    return [term for place, term in enumerate(model.terms) if place not in places]
