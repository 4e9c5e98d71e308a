"""WHGE's first population."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...contracts import Setup
from ...contracts.aliases import built_in
from ...grammar import Derivations
from ...kernels import Ragged, derive_seed
from ...operators import RandomIndividual, RandomPopulation
from .base import BitMapper
from .grafts import graft
from .repair import NEARBY, repair
from .slice_operators import Sliced


@dataclass(frozen=True)
class GrownPopulation(RandomPopulation):
    """Random bits, repaired to give low trees. Left as they are, they give far larger ones.

    An `individual` alias of your own, or a mapper's own `random`, is used as it is.
    """

    needs = Sliced

    def batch(self, count: int, seed: int) -> Any:
        mapper: Any = Setup.of(self.toolbox).representation
        genotypes = super().batch(count, seed)
        is_uniform = type(built_in(self.toolbox.individual)) is RandomIndividual
        if is_uniform and type(mapper).random is BitMapper.random:
            nodes = Ragged(np.empty(0, np.int32), np.zeros(count + 1, np.int64))
            none, each = Derivations(mapper.grammar, nodes, check=False), np.arange(count)
            bits = genotypes.values
            trees = graft(mapper, none, bits, each, None, 1, derive_seed(seed, "trees"))
            repair(mapper.scheme, trees, bits, NEARBY, derive_seed(seed, "bits"))
        return genotypes

    def _first_edition(self) -> RandomPopulation:
        return RandomPopulation(self.toolbox, n=self.n)
