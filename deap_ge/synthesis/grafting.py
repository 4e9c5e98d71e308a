"""Where programs come from: the library, and grafts onto their parents."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..contracts import Initialiser, Offspring, Population, Run, Variation
from ..kernels import IntArray, new_stream
from ..kernels.repeats import is_first
from .forest import forest_of
from .grafts import grafted
from .library import Library


@dataclass(frozen=True)
class FromLibrary(Initialiser):
    """Each program is a primitive, applied to entries of the library."""

    library: Library = field(repr=False)

    def batch(self, count: int, seed: int) -> Any:
        trees = self.library.grown(np.zeros(count, np.int64), np.random.default_rng(seed))
        return self.toolbox.setup.representation.inverse(trees, seed)


@dataclass(frozen=True)
class Graft(Variation):
    """Put new code in the place of one subtree of each parent, in one of five ways.

    It is an entry of the library; a subtree of any parent; a primitive or an entry that takes the
    subtree in; or another primitive for its arguments.
    Children that are invalid, or repeat a parent or each other, are left out.
    """

    library: Library = field(repr=False)

    def batch(self, run: Run, parents: Population, chosen: IntArray, seed: int) -> Offspring:
        mapper: Any = run.setup.representation
        old: Any = parents.phenotypes
        forest, chosen = forest_of(mapper.grammar, old.nodes), np.asarray(chosen, np.int64)
        trees = grafted(mapper.grammar.tables, self.library.stock, forest, chosen, new_stream(seed))
        genotypes = mapper.inverse(trees, seed)
        phenotypes = mapper.express(genotypes)
        is_new = is_first(np.append(old.keys, phenotypes.keys))[len(old) :]
        kept = np.flatnonzero(is_new & phenotypes.valid)
        sources = np.column_stack([chosen, np.full(len(chosen), -1)])
        names, applications = np.full(len(chosen), "vary"), np.arange(len(chosen))
        children = Offspring(genotypes, sources, names, applications, phenotypes)
        return children.take(kept) if len(kept) else children
