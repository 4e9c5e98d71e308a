"""The fitness that a caller tells, as a judgement."""

from typing import Any

import numpy as np

from ..contracts import Judgement, Phenotypes, Setup
from ..errors import InputError
from .judging import Outcome, as_fitness, gathered


def as_judgement(setup: Setup, phenotypes: Phenotypes, values: Any, case_errors: Any) -> Judgement:
    """Check a value, and perhaps a row of errors, for each valid phenotype."""
    rows, objectives = np.flatnonzero(phenotypes.valid), len(setup.weights)
    is_sequence = np.iterable(values) and not isinstance(values, str | dict | set)
    told = list(values) if is_sequence else []
    if len(told) != len(rows) or not is_sequence:
        given = f"{len(told):,}" if is_sequence else f"{values!r:.60}"
        raise InputError(
            f"`ask` gave {len(rows):,} phenotypes, so tell as many values, not {given}"
        )
    errors: Any = [None] * len(rows)
    if case_errors is not None and len(rows):
        errors = Judgement(np.zeros(len(rows)), case_errors).checked(len(rows)).case_errors
    outcomes = []
    for place, value in enumerate(told):
        fitness = (np.nan,) * objectives if value is None else as_fitness(value, objectives)
        if fitness is None:
            wanted = f"{objectives} number(s), one for each weight"
            raise InputError(f"value {place} is {value!r:.100}, and not {wanted}")
        outcomes.append(Outcome(fitness, errors[place]))
    n_cases = None if case_errors is None else 0
    return setup.settled(gathered(outcomes, rows, len(phenotypes), objectives, n_cases), phenotypes)
