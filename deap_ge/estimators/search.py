"""What `GERegressor` and `GEClassifier` share: their settings, evolution, and the front."""

import copy
import inspect
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import TransformerMixin

from ..errors import InputError, require_at_least, require_choice
from ..evolution import Generation, evolve
from ..grammar import Grammar, Phenotype
from ..kernels import FloatArray, IntArray, derive_seed
from ..mappers import Mapper, mapper_named
from ..programs import Columns, InfixReader, Program, Programs
from ..programs.reading.names import arities
from ..programs.reading.reader import Functions
from ..regression.algebra.reading import Atoms
from ..regression.refinement.task import Task
from ..regression.supervised import Supervised
from ..regression.terms import split
from .base import ModelEstimator, TrainingData
from .categories import Categories
from .column_grammar import column_grammar
from .description import OVERSIZE, DescriptionLength
from .evolving import BestBySize, GrammarSource, MapperSource, read_grammar, toolbox_for
from .front import Candidate, front_html
from .operator_rules import Nesting, OperatorRules, Operators
from .refining import Refining
from .rows import Rows

if TYPE_CHECKING:
    import pandas as pd

_FINALISTS, _SURVIVORS = 10, 50
FINAL_STEPS = 20
_ROWS_FOR_SEEDS = 400


class _DefaultBudget(int):
    """A number of evaluations that nobody asked for. Unlike a plain number, `seconds` lifts it."""

    def __call__(self, seconds: float | None) -> int | None:
        return int(self) if seconds is None else None


EVALUATIONS = _DefaultBudget(50_000)


@dataclass(frozen=True)
class Job:
    """One fit's data and checked settings.

    Attributes:
        rows: With all weights applied.
        starts: The user's starting formulas.
        earlier: Those of the last fit, for a warm start.
    """

    data: TrainingData
    categories: Categories | None
    rows: Rows
    rules: OperatorRules
    task: Task
    starts: list[Program]
    earlier: list[Program]
    seed: int


class GEEstimator(TransformerMixin, ModelEstimator, ABC):  # type: ignore[misc]
    """Finds the formula with the shortest description. `GERegressor` describes the settings."""

    grammar: GrammarSource | None
    mapper: MapperSource
    evaluations: int | None
    population: int
    seconds: float | None
    parsimony: float
    max_size: int
    scaling: bool | str
    fit_numbers: bool | None
    functions: Functions | None
    operators: Operators | None
    nesting: Nesting | None
    start: str | Sequence[str] | None
    warm_start: bool
    max_samples: int
    progress: bool | None
    grammar_: Grammar

    _reads_categories = True
    _front: Sequence[Candidate] = ()
    _survivors: tuple[Mapper | None, Sequence[Any]] = (None, ())
    _fits = 0

    @property
    def front_(self) -> "pd.DataFrame":
        """The best formula at each size: its `size`, its `loss` in training, and the `formula`."""
        import pandas as pd

        rows = [(each.model.size, each.loss, str(each.model)) for each in self._fitted_front()]
        return pd.DataFrame(rows, columns=["size", "loss", "formula"])

    def select(self, row: int | None = None, *, max_size: int | None = None) -> Self:
        """A fitted copy whose model is a row of `front_`, or the best within `max_size`."""
        front = self._fitted_front()
        if (row is None) == (max_size is None):
            raise InputError("select takes either a row of front_ or a max_size")
        if max_size is not None:
            require_at_least("max_size", max_size, front[0].model.size)
            row = sum(each.model.size <= max_size for each in front) - 1
        require_at_least("row", row, -len(front), len(front) - 1)
        assert row is not None
        other = copy.copy(self)
        other.model_ = front[row].model
        return other

    def transform(self, X: ArrayLike) -> FloatArray:
        """The formula's terms without their weights, a column for each, as features."""
        terms, table = self._terms(), self._checked(X)
        self.model_.scores(table)  # it refuses gaps in the columns that the formula reads
        return Programs.of(terms).evaluate(Columns(table)).T if terms else table[:, :0]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """The text of each column that `transform` gives."""
        return np.array([term.formula(self.model_.columns, 4) for term in self._terms()], object)

    def _store(self, settings: dict[str, Any]) -> None:
        """Keep the arguments of `__init__` as they are, as scikit-learn requires."""
        for name in sorted(settings.keys() - {"self"}):
            setattr(self, name, settings[name])

    def __setstate__(self, state: dict[str, Any]) -> None:
        settings = inspect.signature(type(self)).parameters.values()
        later = {each.name: each.default for each in settings if each.default is not each.empty}
        super().__setstate__(later | state)  # an older pickle lacks the settings added since

    def _repr_html_(self) -> str:
        shown = super()._repr_html_()
        is_shown = self.__sklearn_is_fitted__() and self._front
        return shown + front_html(self._front, self.model_) if is_shown else shown

    def _fitted_front(self) -> Sequence[Candidate]:
        self._fitted_model()
        if not self._front:
            raise AttributeError("this estimator was fitted before there were fronts; fit it again")
        return self._front

    def _terms(self) -> Sequence[Program]:
        return next(each.terms for each in self._fitted_front() if each.model == self.model_)

    def _job(self, data: TrainingData, rows: Rows) -> Job:
        self._check_settings()
        rules = OperatorRules(self.operators, self.nesting, self.functions)
        atoms, surcharge = (
            Atoms(len(data.columns), rules.allowed),
            rules.surcharge if rules else None,
        )
        task = Task(atoms, 2 * float(self.parsimony), self.max_size, surcharge)
        earlier, seed = self._earlier(data, rules), self._seed()
        self._fits = self._fits + 1 if earlier else 0
        seed = derive_seed(seed, self._fits) if earlier else seed
        starts = self._starts(data, rules)
        return Job(data, self._categories, rows, rules, task, starts, earlier, seed)

    def _starts(self, data: TrainingData, rules: OperatorRules) -> list[Program]:
        reader = InfixReader(data.columns, self.functions)
        programs = [reader.read(text) for text in self._start_texts()]
        for text, program in zip(self._start_texts(), programs, strict=True):
            if rules and rules.surcharge(program) == math.inf:
                raise InputError(f"the start {text!r} goes against operators= or nesting=")
            if program.size > self.max_size:
                raise InputError(f"the start {text!r} is larger than max_size={self.max_size}")
            if not np.isfinite(program(data.X)).all():
                raise InputError(f"the start {text!r} is not finite on every row")
        return programs

    def _start_texts(self) -> list[str]:
        given = () if self.start is None else self.start
        texts = [given] if isinstance(given, str) or not np.iterable(given) else list(given)
        if not all(isinstance(text, str) for text in texts):
            raise InputError(f"start must be a formula or a list of them, not {self.start!r}")
        return texts

    def _earlier(self, data: TrainingData, rules: OperatorRules) -> list[Program]:
        """For a warm start, the last fit's formulas that the settings still allow."""
        if not (self.warm_start and self._front):
            return []
        if tuple(self._front[0].model.columns) != data.columns:
            raise InputError("warm_start needs the columns and the categories of the last fit")
        if not self._is_built and self._own_grammar(len(data.columns)) != self.grammar_:
            return []
        return [
            self._as_start(each)
            for each in self._front
            if sum(term.size + 1 for term in each.terms) - 1 <= self.max_size
            and not (rules and math.inf in map(rules.surcharge, each.terms))
        ]

    @abstractmethod
    def _as_start(self, candidate: Candidate) -> Program:
        """A formula of the last fit, as one to start from."""

    @property
    def _is_built(self) -> bool:
        return self.grammar is None and not isinstance(self.mapper, Mapper)

    @property
    def _tunes(self) -> bool:
        return self._is_built if self.fit_numbers is None else self.fit_numbers

    @property
    def _searches_locally(self) -> bool:
        """Whether a local search improves on what evolves."""
        return False

    @property
    def _budget(self) -> int | None:
        """The evaluations. `seconds` lifts their default."""
        given = EVALUATIONS if self.evaluations is None else self.evaluations
        return given(self.seconds) if isinstance(given, _DefaultBudget) else given

    def _evolved(
        self,
        job: Job,
        problem: Callable[..., Supervised],
        neg_log_likelihood: Callable[[FloatArray], FloatArray],
        needed: IntArray,
        *,
        outputs: int = 1,
        is_seeding: bool = False,
        tunes: bool | None = None,
        refining: Refining | None = None,
        **limits: Any,
    ) -> list[tuple[Phenotype | None, Program]]:
        """Evolve on a sample with the `needed` rows. Gives unweighted formulas, the best first.

        A run that `is_seeding` the local search leaves it to use the starts. `tunes` says whether
        the best formulas' numbers are fitted, if that is not left to `fit_numbers`.
        With `refining`, that search may be a step of the run.
        """
        most = min(self.max_samples, _ROWS_FOR_SEEDS) if is_seeding else self.max_samples
        mapper, rows = self._mapper(job, is_seeding), job.rows.drawn(most, job.seed)
        rows = np.append(rows, np.setdiff1d(needed, rows))
        settings: dict[str, Any] = {"scaling": self.scaling, "functions": self.functions}
        if self._is_built and isinstance(self.mapper, str):
            settings["notation"] = "infix"  # or the reader of prefix is compiled, only to be tried
        problem = partial(problem, job.rows.X[rows], job.rows.y[rows], columns=job.data.columns)
        fitness = DescriptionLength(
            refining.prepare(mapper, problem(**settings)) if refining else problem(**settings),
            neg_log_likelihood,
            self.parsimony,
            self.max_size,
            outputs,
            job.rules,
        )
        texts = [] if self._is_built else self._start_texts()
        last, survivors = self._survivors
        survivors = survivors if job.earlier and last == mapper else ()
        toolbox = toolbox_for(mapper, fitness, texts, survivors[: self.population // 2])
        by_size = BestBySize()
        if refining:
            refining.register(toolbox)

        def callback(generation: Generation) -> bool:
            by_size(generation)
            return refining is not None and refining.is_over(generation)

        result = evolve(
            toolbox,
            self.population,
            seed=job.seed,
            threads=self._threads(),
            progress=self.progress,
            callback=callback,
            **limits,
        )
        self.grammar_, self.phenotype_ = mapper.grammar, result.phenotype
        self.logbook_ = result.logbook
        if not _length(result.best) < OVERSIZE:
            if is_seeding:
                return []
            rules = ", operators= and nesting=" if job.rules else ""
            raise InputError(
                f"none of {result.evaluations:,} formulas was finite on every row and within "
                f"max_size={self.max_size}{rules}; try protected functions, such as pdiv and plog"
            )
        leaders = sorted(result.population, key=_length)
        self._survivors = mapper, [list(each) for each in leaders[:_SURVIVORS]]
        finalists = mapper.map_many(leaders[:_FINALISTS])
        finalists = result.phenotype.as_batch().join(finalists, *by_size.batches())
        tunes = self._tunes if tunes is None else tunes
        tuner = problem(fit_numbers=True, steps=FINAL_STEPS, **settings) if tunes else None
        ranked: dict[Program, Phenotype | None] = {}
        for phenotype, program in fitness.ranked(finalists, tuner):
            if program is not None:
                ranked.setdefault(program, phenotype)
        return [(phenotype, program) for program, phenotype in ranked.items()]

    def _check_settings(self) -> None:
        if self.evaluations is not None:
            require_at_least("evaluations", self.evaluations, 1)
        if self.seconds is not None and not (isinstance(self.seconds, Real) and self.seconds > 0):
            raise InputError(f"seconds must be a number above 0, not {self.seconds!r}")
        require_at_least("max_size", self.max_size, 1)
        require_at_least("max_samples", self.max_samples, 2)
        require_choice("fit_numbers", self.fit_numbers, (None, True, False))
        require_choice("warm_start", self.warm_start, (True, False))
        arities(self.functions)
        if not (isinstance(self.parsimony, Real) and 0 <= float(self.parsimony) < math.inf):
            raise InputError(f"parsimony must be a number from 0 up, not {self.parsimony!r}")

    def _mapper(self, job: Job, is_seeding: bool) -> Mapper:
        if self._is_built:
            known = [] if is_seeding else _terms_of([*job.starts, *job.earlier])
            own, laws = arities(self.functions), self._searches_locally and not is_seeding
            grammar = column_grammar(job.rows.X, own, job.rules.listed, known, laws)
        else:
            grammar = self._own_grammar(job.rows.X.shape[1])
        if isinstance(self.mapper, Mapper):
            return self.mapper
        return self.mapper(grammar) if callable(self.mapper) else mapper_named(self.mapper, grammar)

    def _own_grammar(self, width: int) -> Grammar:
        if not isinstance(self.mapper, Mapper):
            assert self.grammar is not None
            return read_grammar(self.grammar, width)
        if self.grammar not in (None, self.mapper.grammar):
            raise InputError("this mapper has a grammar of its own, so leave out grammar=")
        return self.mapper.grammar


def _terms_of(programs: list[Program]) -> list[str]:
    """The text of each distinct term that a phenotype could spell."""
    terms = split(Programs.of(programs)).programs if programs else ()
    texts = (
        term.formula([f"x{i}" for i in range(max(term.inputs) + 1)])
        for term in terms
        if term is not None and term.inputs
    )
    return [
        re.sub(r"\bx(\d+)\b", r"x[\1]", text) for text in dict.fromkeys(texts) if ";" not in text
    ]


def _length(individual: Any) -> float:
    return float(individual.fitness.values[0])
