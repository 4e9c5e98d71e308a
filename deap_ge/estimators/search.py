"""What `GERegressor` and `GEClassifier` share: their settings, and the search."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from deap import base
from numpy.typing import NDArray

from ..contracts import Toolbox
from ..errors import InputError, require_at_least, require_choice
from ..evolution import evolve, register
from ..grammar import Grammar
from ..kernels import FloatArray, IntArray
from ..mappers import CFGGP, Mapper, SubtreeMutation, mapper_named
from ..operators import MuPlusLambda, Tournament, VaryUntilNew
from ..programs import Program
from ..programs.reading.names import arities
from ..programs.reading.reader import Functions
from ..regression.supervised import Supervised
from .base import ModelEstimator, TrainingData
from .column_grammar import column_grammar
from .description import OVERSIZE, DescriptionLength

GrammarSource: TypeAlias = Grammar | str | os.PathLike[str]
MapperSource: TypeAlias = Mapper | str | Callable[[Grammar], Mapper]

_FINALISTS = 10
_FINAL_STEPS = 20


class GEEstimator(ModelEstimator, ABC):
    """Evolves the formula with the shortest description. `GERegressor` describes the settings."""

    def __init__(
        self,
        grammar: GrammarSource | None = None,
        *,
        mapper: MapperSource = "cfggp",
        evaluations: int = 50_000,
        population: int = 400,
        seconds: float | None = None,
        parsimony: float = 0.5,
        max_size: int = 100,
        scaling: bool | str = "terms",
        fit_numbers: bool | None = None,
        functions: Functions | None = None,
        max_samples: int = 2_000,
        random_state: Any = None,
        n_jobs: int | None = None,
        progress: bool | None = False,
    ) -> None:
        self.grammar = grammar
        self.mapper = mapper
        self.evaluations = evaluations
        self.population = population
        self.seconds = seconds
        self.parsimony = parsimony
        self.max_size = max_size
        self.scaling = scaling
        self.fit_numbers = fit_numbers
        self.functions = functions
        self.max_samples = max_samples
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    @abstractmethod
    def _problem(self, X: FloatArray, y: NDArray[Any], **settings: Any) -> Supervised:
        """The problem on some rows, whose loss `_neg_log_likelihood` takes."""

    @staticmethod
    @abstractmethod
    def _neg_log_likelihood(losses: FloatArray) -> FloatArray:
        """The negative log-likelihood of one row, up to a constant."""

    def _search(self, data: TrainingData, needed: IntArray, outputs: int = 1) -> Program:
        """The fitted formula. The search sees at least the `needed` rows."""
        self._check_settings()
        seed, (mapper, is_built) = self._seed(), self._mapper(data.X)
        settings = {"scaling": self.scaling, "functions": self.functions, "columns": data.columns}
        rows = _sample(len(data.y), self.max_samples, needed, seed)
        problem = partial(self._problem, data.X[rows], data.y[rows], **settings)
        fitness = DescriptionLength(
            problem(), self._neg_log_likelihood, self.parsimony, self.max_size, outputs
        )
        toolbox = _toolbox(mapper, fitness)
        result = evolve(
            toolbox,
            self.population,
            evaluations=self.evaluations,
            seconds=self.seconds,
            seed=seed,
            threads=self._threads(),
            progress=self.progress,
        )
        if not _length(result.best) < OVERSIZE:
            raise InputError(
                f"none of {result.evaluations:,} formulas was finite on every row and within "
                f"max_size={self.max_size}; try protected functions, such as pdiv and plog"
            )
        finalists = mapper.map_many(sorted(result.population, key=_length)[:_FINALISTS])
        finalists = result.phenotype.as_batch().join(finalists)
        tunes = is_built if self.fit_numbers is None else self.fit_numbers
        tuner = problem(fit_numbers=True, steps=_FINAL_STEPS) if tunes else None
        on_all_rows = self._problem(data.X, data.y, steps=0, **settings)
        for phenotype, program in fitness.ranked(finalists, tuner):
            if (fitted := on_all_rows.program(program)) is not None:
                self.grammar_, self.phenotype_ = mapper.grammar, phenotype
                self.logbook_ = result.logbook
                return fitted
        raise InputError("the best formulas are not finite on every row; raise max_samples")

    def _check_settings(self) -> None:
        require_at_least("evaluations", self.evaluations, 1)
        require_at_least("max_size", self.max_size, 1)
        require_at_least("max_samples", self.max_samples, 2)
        require_choice("fit_numbers", self.fit_numbers, (None, True, False))
        if not (isinstance(self.parsimony, Real) and 0 <= float(self.parsimony) < math.inf):
            raise InputError(f"parsimony must be a number from 0 up, not {self.parsimony!r}")

    def _mapper(self, X: FloatArray) -> tuple[Mapper, bool]:
        """The mapper, and whether its grammar was built from the columns."""
        if isinstance(self.mapper, Mapper):
            if self.grammar not in (None, self.mapper.grammar):
                raise InputError("this mapper has a grammar of its own, so leave out grammar=")
            return self.mapper, False
        if self.grammar is None:
            grammar = column_grammar(X, arities(self.functions))
        else:
            grammar = _read(self.grammar, X.shape[1])
        if callable(self.mapper):
            return self.mapper(grammar), self.grammar is None
        return mapper_named(self.mapper, grammar), self.grammar is None


def _toolbox(mapper: Mapper, fitness: DescriptionLength) -> Toolbox:
    """The default search, made greedier: here the budget is time, and a redraw costs time."""
    toolbox = register(base.Toolbox(), mapper, fitness)
    toolbox.register("select", Tournament(toolbox, tournsize=5))
    toolbox.register("vary", VaryUntilNew(toolbox, cxpb=0.5, mutpb=0.5, redraws=1))
    toolbox.register("survive", MuPlusLambda(toolbox, ties="children", unique="fitness"))
    if isinstance(mapper, CFGGP):
        toolbox.register("mutate", SubtreeMutation(mapper, headroom=2))
    return toolbox


def _read(source: GrammarSource, width: int) -> Grammar:
    if isinstance(source, Grammar):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"grammar must be a Grammar, BNF or a file's path, not {source!r}")
    ranges = {"dataset_n_vars": width}  # as in PonyGE2
    if isinstance(source, str) and "::=" in source:
        return Grammar.from_text(source, ranges=ranges)
    return Grammar.from_file(source, ranges=ranges)


def _sample(rows: int, most: int, needed: IntArray, seed: int) -> IntArray:
    if rows <= most:
        return np.arange(rows)
    return np.union1d(np.random.default_rng(seed).choice(rows, most, replace=False), needed)


def _length(individual: Any) -> float:
    return float(individual.fitness.values[0])
