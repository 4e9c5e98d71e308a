"""Children before they are judged."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..kernels import IntArray
from .individuals import Attributes, joined_attributes
from .phenotypes import Phenotypes


@dataclass(frozen=True)
class Offspring:
    """Children before evaluation, and where each came from.

    Attributes:
        parents: Two rows of the parent population for each child; the second is −1 if the
            operator took one parent.
        operators: The alias that made each child, or `"copy"`.
        applications: The same number for children that one application of an operator made.
        phenotypes: The children's phenotypes, if the step has expressed them already.
        redraws: How many children the step drew again, before any fitness was looked at.
        attributes: What plain operators set on each child; None if children have their parents'.
    """

    genotypes: Any
    parents: IntArray
    operators: np.typing.NDArray[np.str_]
    applications: IntArray
    phenotypes: Phenotypes | None = None
    redraws: int = 0
    attributes: Attributes = None

    def __len__(self) -> int:
        return len(self.parents)

    def take(self, rows: IntArray) -> "Offspring":
        """The given children, in order."""
        return Offspring(
            self.genotypes.take(rows),
            self.parents[rows],
            self.operators[rows],
            self.applications[rows],
            None if self.phenotypes is None else self.phenotypes.take(rows),
            attributes=None if self.attributes is None else self.attributes[rows],
        )

    def join(self, *others: "Offspring") -> "Offspring":
        """These children, then the others'. Their applications must be numbered apart."""
        parts = (self, *others)
        expressed = [part.phenotypes for part in parts if part.phenotypes is not None]
        return Offspring(
            self.genotypes.join(*(other.genotypes for other in others)),
            np.concatenate([part.parents for part in parts]),
            np.concatenate([part.operators for part in parts]),
            np.concatenate([part.applications for part in parts]),
            expressed[0].join(*expressed[1:]) if len(expressed) == len(parts) else None,
            attributes=joined_attributes([(part.attributes, len(part)) for part in parts]),
        )
