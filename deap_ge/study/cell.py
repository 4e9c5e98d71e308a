"""One problem, one method and one choice of settings: what a study runs for each seed."""

import copy
import dataclasses
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from numbers import Real
from types import FunctionType
from typing import Any

import numpy as np
from deap import base

from ..benchmarks.notation import in_infix
from ..contracts import Representation, Run, Step, Toolbox
from ..contracts.overriding import is_ours
from ..errors import InputError, require_at_least
from ..evolution import Generation, Result, evolve, register
from ..evolution.editions import FIRST_EDITION, in_first_edition
from ..evolution.migration import Migration
from ..evolution.preparation import check_steps
from ..fingerprint import Fingerprint
from ..grammar import Phenotype
from ..problems.cases import with_sample
from ..regression import Classification, Regression
from .design import design_of
from .outcome import DESIGN
from .steps import STEPS, register_steps, try_initialiser

REGISTER_OPTIONS = ("preset", "weights", "cache", "on_error", "timeout", "memory", "noisy")
_COUNTS = {
    "population": 1,
    "generations": 0,
    "evaluations": 1,
    "offspring": 1,
    "patience": 1,
    "restart": 0,
}
_MIGRATION = {"islands": 1, "topology": None, "interval": None, "migrants": None}
# A limit in seconds is left out: a run would then depend on more than its settings and seed.
EVOLVE_OPTIONS = (*_COUNTS, "target", *_MIGRATION)
BEST_TREE = "best_tree"
SEARCH_SETTINGS = (*REGISTER_OPTIONS, "sample", *EVOLVE_OPTIONS, *STEPS)
# The logbook's names that a setting or a run's own figures also use.
_SERIES_NAMES = {"size": "mean_size", "evaluations": "evaluations_so_far"}


@dataclass(frozen=True)
class Cell:
    """The objects of an experiment. Called with its settings and a seed, it makes one run."""

    representation: Representation
    fitness: Callable[[Any], Any]
    test: Callable[[Any], Any] | None
    configure: Callable[[Toolbox], Any] | None
    callback: Callable[[Generation], Any] | None
    measure: Callable[[Result, Toolbox], Mapping[str, Any]] | None
    files: tuple[Any, ...]
    own_steps: tuple[type[Step], ...] = ()
    edition: int = FIRST_EDITION  # of the defaults
    claimed: tuple[str, ...] = ()  # settings that the mapper takes, though a step has their name

    def toolbox(self, settings: Mapping[str, Any]) -> Toolbox:
        """A new toolbox, with the settings' steps and then the method's own changes."""
        options = {name: settings[name] for name in REGISTER_OPTIONS if name in settings}
        fitness = with_sample(self.fitness, settings.get("sample"))
        toolbox = register(base.Toolbox(), self.representation, fitness, **options)
        if self.edition == FIRST_EDITION:
            for name, alias in list(vars(toolbox).items()):
                if (first := in_first_edition(alias)) is not alias:
                    toolbox.register(name, first)
        register_steps(toolbox, self._unclaimed(settings), self.own_steps)
        if self.configure:
            self.configure(toolbox)
        return toolbox

    def check(self, settings: Mapping[str, Any]) -> None:
        """Refuse bad settings now, rather than once in every run."""
        run = Run(self.toolbox(settings))
        check_steps(run, is_given=False)
        for name, least in _COUNTS.items():
            if settings.get(name) is not None:
                require_at_least(name, settings[name], least)
        Migration(**{name: settings.get(name, usual) for name, usual in _MIGRATION.items()})
        if not isinstance(settings.get("target"), Real | None):
            raise InputError(f"target must be a number, not {settings['target']!r}")
        try_initialiser(run, self._unclaimed(settings))

    def _unclaimed(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in settings.items() if name not in self.claimed}

    def __call__(self, settings: dict[str, Any], seed: int) -> dict[str, Any]:
        return self._unshared()._run(settings, seed)

    def _unshared(self) -> "Cell":
        """A copy for one run, so that what a mapper or a fitness learns stays with its seed."""
        names = ("representation", "fitness", "test")
        parts = [getattr(self, name) for name in names]
        owners = (getattr(part, "__self__", part) for part in parts if part is not None)
        if all(isinstance(each, FunctionType) or _is_plain(each) for each in owners):
            return self
        # A function's closure is not copied, so whatever the hooks reach must stay what it is.
        hooks = self.configure, self.callback, self.measure
        kept = {id(each): each for each in Fingerprint(hooks).reached}
        try:
            copies = copy.deepcopy(parts, kept)
        except (TypeError, ValueError, RuntimeError):  # it holds a lock or a connection
            return self
        return dataclasses.replace(self, **dict(zip(names, copies, strict=True)))

    def _run(self, settings: dict[str, Any], seed: int) -> dict[str, Any]:
        toolbox = self.toolbox(settings)
        options = {name: settings[name] for name in EVOLVE_OPTIONS if name in settings}
        design = {DESIGN: json.dumps(design_of(toolbox, settings))}
        result = evolve(toolbox, seed=seed, callback=self.callback, progress=False, **options)
        extra = self.measure(result, toolbox) if self.measure else {}
        return {**self._scalars(result), **_series(result.logbook), **extra, **design}

    def _scalars(self, result: Result) -> dict[str, Any]:
        phenotype = result.phenotype
        first, *others = result.best.fitness.values
        test = np.nan
        if self.test is not None:
            # An invalid best, or a NaN, is as bad on the test set as anything can be.
            test = np.nan if phenotype is None else float(np.ravel(self.test(phenotype))[0])
            if np.isnan(test):
                test = -np.inf * result.best.fitness.weights[0]
        batch = self.representation.express(self.representation.pack([result.best]))
        return {
            "fitness": first,
            **{f"fitness_{number}": value for number, value in enumerate(others, start=2)},
            **({} if result.standard_error is None else {"standard_error": result.standard_error}),
            "test": test,
            "size": batch.sizes[0],
            "text": None if phenotype is None else str(phenotype),
            **({BEST_TREE: phenotype.nodes} if isinstance(phenotype, Phenotype) else {}),
            **_fitted_formula(self.fitness, phenotype),
            "n_generations": result.generations,
            "n_evaluations": result.evaluations,
        }


def mapper_settings(settings: Mapping[str, Any], claimed: Collection[str] = ()) -> dict[str, Any]:
    """Those that do not go to the search."""
    return {
        name: value
        for name, value in settings.items()
        if name in claimed or (name not in SEARCH_SETTINGS and name.partition(".")[0] not in STEPS)
    }


def _fitted_formula(fitness: Any, phenotype: Any) -> dict[str, str]:
    """A formula's text lacks the weights and constants that its fitness was found with.

    It may also be in prefix notation.
    """
    kind: type = type(fitness)
    if not is_ours(kind):  # a subclass may judge something else
        return {}
    if isinstance(fitness, Regression | Classification):
        program = None if phenotype is None else fitness.program(phenotype)
        formula = None if program is None else program.formula(fitness.columns)
    elif hasattr(fitness, "problem"):
        return _fitted_formula(fitness.problem, phenotype)
    else:
        formula = in_infix(fitness, phenotype)
    return {} if formula is None else {"fitted_formula": formula}


def _is_plain(value: Any) -> bool:
    """Whether it is built in, and so learns nothing, and wraps no problem that might."""
    inner = getattr(value, "problem", None)
    kind: type = type(value)
    return is_ours(kind) and (inner is None or _is_plain(inner))


def _series(logbook: Any) -> dict[str, Any]:
    series = {}
    for name in dict.fromkeys(name for record in logbook for name in record):
        if name not in ("gen", "nevals"):
            sample = next(record[name] for record in logbook if name in record)
            absent = np.full(np.shape(sample), np.nan)
            series[_SERIES_NAMES.get(name, name)] = [record.get(name, absent) for record in logbook]
    return series
