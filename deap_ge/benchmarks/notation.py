"""A formula as people read it, where its grammar spells it in prefix notation."""

from typing import Any

from ..grammar import Phenotype
from ..regression.supervised import Supervised
from .boolean import Circuit, circuit_in_infix


def in_infix(problem: Any, phenotype: Any) -> str | None:
    """What a problem judges for a prefix phenotype; None for a phenotype of any other kind."""
    while not isinstance(problem, Supervised | Circuit) and hasattr(problem, "problem"):
        problem = problem.problem  # as in `WithSize`
    if not isinstance(problem, Supervised | Circuit) or not isinstance(phenotype, Phenotype):
        return None
    if isinstance(problem, Circuit):
        return circuit_in_infix(phenotype.tokens)
    is_prefix = problem._lowering._is_prefix(phenotype.grammar)
    program = problem.program(phenotype) if is_prefix else None
    return None if program is None else program.formula(problem.columns)
