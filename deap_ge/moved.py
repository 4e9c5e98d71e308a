"""Where private modules and names have gone, since pickles know a class by its old path.

Whoever moves or renames something that a pickle can hold adds a line here. A line never changes:
if its target moves in turn, that gets a line of its own.
"""

import importlib
import importlib.machinery
import sys
from functools import partial
from types import ModuleType
from typing import Any

MODULES = {
    "deap_ge.study.portable": "deap_ge.workers.portable",
    "deap_ge.contracts.seeding": "deap_ge.global_random",
    "deap_ge.contracts.wrapped": "deap_ge.contracts.aliases",
    "deap_ge.mappers.bit_codons": "deap_ge.mappers.bits.codons",
    "deap_ge.mappers.bit_strings": "deap_ge.mappers.bits.base",
    "deap_ge.mappers.cfggp": "deap_ge.mappers.trees.cfggp",
    "deap_ge.mappers.dsge": "deap_ge.mappers.structured.dsge",
    "deap_ge.mappers.encoding": "deap_ge.mappers.choices",
    "deap_ge.mappers.ge": "deap_ge.mappers.bits.ge",
    "deap_ge.mappers.hierarchical": "deap_ge.mappers.bits.hierarchical",
    "deap_ge.mappers.initialisers": "deap_ge.mappers.trees.initialisers",
    "deap_ge.mappers.integer_codons": "deap_ge.mappers.codons.mappers",
    "deap_ge.mappers.pige": "deap_ge.mappers.bits.pige",
    "deap_ge.mappers.seeding": "deap_ge.mappers.trees.seeding",
    "deap_ge.mappers.sge": "deap_ge.mappers.structured.sge",
    "deap_ge.mappers.short_slices": "deap_ge.mappers.bits.short_slices",
    "deap_ge.mappers.slice_operators": "deap_ge.mappers.bits.slice_operators",
    "deap_ge.mappers.slicing": "deap_ge.mappers.bits.slicing",
    "deap_ge.mappers.subtrees": "deap_ge.mappers.trees.operators",
    "deap_ge.mappers.unrolling": "deap_ge.mappers.structured.unrolling",
    "deap_ge.operators.bits": "deap_ge.mappers.bits.operators",
    "deap_ge.operators.codons": "deap_ge.mappers.codons.operators",
    "deap_ge.operators.dynamic_genes": "deap_ge.mappers.structured.dsge_operators",
    "deap_ge.operators.genes": "deap_ge.mappers.structured.sge_operators",
    "deap_ge.problems.base": "deap_ge.benchmarks.base",
    "deap_ge.problems.boolean": "deap_ge.benchmarks.boolean",
    "deap_ge.problems.classification": "deap_ge.regression.classification",
    "deap_ge.problems.constants": "deap_ge.regression.constants",
    "deap_ge.problems.curves": "deap_ge.benchmarks.curves",
    "deap_ge.problems.examples": "deap_ge.regression.examples",
    "deap_ge.problems.java_random": "deap_ge.benchmarks.java_random",
    "deap_ge.problems.landscapes": "deap_ge.benchmarks.landscapes",
    "deap_ge.problems.lowering": "deap_ge.programs.reading.lowering",
    "deap_ge.problems.named": "deap_ge.benchmarks.named",
    "deap_ge.problems.regression": "deap_ge.regression.regression",
    "deap_ge.problems.scaling": "deap_ge.regression.weights",
    "deap_ge.problems.supervised": "deap_ge.regression.supervised",
    "deap_ge.problems.terms": "deap_ge.regression.terms",
    "deap_ge.problems.text": "deap_ge.benchmarks.text",
    "deap_ge.problems.witnesses": "deap_ge.programs.reading.witnesses",
    "deap_ge.programs.infix": "deap_ge.programs.reading.infix",
    "deap_ge.programs.lexer": "deap_ge.programs.reading.lexer",
    "deap_ge.programs.names": "deap_ge.programs.reading.names",
    "deap_ge.programs.prefix": "deap_ge.programs.reading.prefix",
    "deap_ge.programs.reader": "deap_ge.programs.reading.reader",
    "deap_ge.programs.words": "deap_ge.programs.reading.words",
    "deap_ge.synthesis.lowering": "deap_ge.synthesis.sharing",
}
# Names that did not go with the rest of their module.
NAMES = {
    "deap_ge.contracts.population:Offspring": "deap_ge.contracts.offspring:Offspring",
    "deap_ge.contracts.run:batch_map": "deap_ge.evolution.running:batch_map",
    "deap_ge.evolution.search:_show_nothing": "deap_ge.progress:show_nothing",
    "deap_ge.mappers.bit_codons:Reading": "deap_ge.mappers.reading:Reading",
    "deap_ge.problems.scaling:Aim": "deap_ge.regression.weights:WeightTarget",
}


def install() -> None:
    """Let the old modules be imported, after all the real ones have had their turn."""
    sys.meta_path.append(_OldModules())


def moved_name(module: str, name: str) -> Any:
    """What a module once had under a name. A module that lost one makes this its `__getattr__`."""
    path = f"{module}:{name}"
    if path not in NAMES and (module not in MODULES or name.startswith("__")):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    module, name = (NAMES.get(path) or f"{MODULES[module]}:{name}").split(":")
    return getattr(importlib.import_module(module), name)


class _OldModules:
    def find_spec(self, name: str, *where: Any, **target: Any) -> Any:
        loader: Any = self
        return importlib.machinery.ModuleSpec(name, loader) if name in MODULES else None

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(moved_name, module.__name__)
