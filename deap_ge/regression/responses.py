"""What a user's loss is handed as a classifier's predictions."""

import math
import warnings
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from ..kernels import FloatArray

RESPONSES = ("labels", "scores", "probabilities")


def response_for(loss: Callable[[Any, Any], float], labels: NDArray[Any], y: FloatArray) -> str:
    """What to hand a loss of two classes, numbered 0 and 1 in y, when the user has not said.

    Labels, as for `accuracy_score`, unless the loss reads nothing but the order of the rows, as
    `roc_auc_score` does: it finds the right order perfect, though no value is a label or above ½.
    """
    perfect, ordered, tied = (_tried(loss, labels, p) for p in (y, (y + 1) / 8, 0 * y + 1 / 8))
    if perfect == ordered < tied:
        return "scores"
    if perfect < ordered < tied:
        warnings.warn(
            "the loss is handed predicted labels, but it can read numbers between them; "
            "say which it wants by response='labels', 'probabilities' or 'scores'",
            stacklevel=2,
        )
    return "labels"


def _tried(loss: Callable[[Any, Any], float], labels: NDArray[Any], values: FloatArray) -> float:
    try:
        return float(loss(labels, values))
    except Exception:  # a loss for labels may refuse other numbers in any way
        return math.nan
