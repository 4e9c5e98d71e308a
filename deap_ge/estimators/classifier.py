"""Classification by grammatical evolution, as a scikit-learn classifier."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from ..errors import InputError, require_choice
from ..kernels import FloatArray
from ..programs import Columns, Program
from ..programs.reading.reader import Functions
from ..regression import Classification, weighted_sum
from ..regression.classification import probabilities, scores_by_nearness
from ..regression.logistic import fit_logistic
from .evolving import GrammarSource, MapperSource
from .front import Candidate, front_with
from .model import Model
from .operator_rules import Nesting, Operators
from .rows import Rows
from .search import EVALUATIONS, GEEstimator, Job

# The prior variance of a standardised term's weight. Without it, classes that part cleanly in
# training would get certain predictions.
_PRIOR = 3.0
_ROWS_FOR_DIGITS = 20_000


class GEClassifier(ClassifierMixin, GEEstimator):  # type: ignore[misc]
    """Finds formulas for the log-odds of two or more classes, trading log loss against length.

    The settings and attributes are `GERegressor`'s, with `class_weight` in the place of `loss`.
    By default the classes share the evolved terms, and weigh them by logistic regression.

    Args:
        class_weight: A dict of a weight for each label, or `"balanced"` for classes that weigh
            the same in all.

    Attributes:
        classes_: The labels, sorted.
    """

    def __init__(
        self,
        grammar: GrammarSource | None = None,
        *,
        mapper: MapperSource = "cfggp",
        class_weight: Mapping[Any, float] | str | None = None,
        evaluations: int | None = EVALUATIONS,
        population: int = 400,
        seconds: float | None = None,
        parsimony: float = 0.5,
        max_size: int = 100,
        scaling: bool | str = "terms",
        fit_numbers: bool | None = None,
        functions: Functions | None = None,
        operators: Operators | None = None,
        nesting: Nesting | None = None,
        start: str | Sequence[str] | None = None,
        warm_start: bool = False,
        max_samples: int = 2_000,
        random_state: Any = None,
        n_jobs: int | None = None,
        progress: bool | None = False,
    ) -> None:
        self._store(locals())

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Evolve formulas of the columns of X."""
        data = self._training_data(X, y, numeric=False)
        try:
            check_classification_targets(data.y)
        except ValueError as error:
            raise InputError(str(error)) from None
        labels, numbers = np.unique(data.y, return_inverse=True)
        rows = Rows.of(data.X, numbers, sample_weight)
        present, firsts, numbers = np.unique(rows.y, return_index=True, return_inverse=True)
        rows, self.classes_ = Rows(rows.X, numbers, rows.weights, rows.count), labels[present]
        job = self._job(data, rows.reweighted(self._class_weights(rows, labels)[numbers]))
        evolved = self._evolved(
            job,
            partial(Classification, loss="log_loss"),
            np.positive,
            firsts,
            outputs=len(present) - 1,
            evaluations=self._budget,
            seconds=self.seconds,
        )
        candidate = partial(self._candidate, job, Columns(job.rows.X))
        with np.errstate(all="ignore"):
            found, given = (
                [each for program in programs if (each := candidate(program))]
                for programs in ([program for _, program in evolved], [*job.starts, *job.earlier])
            )
        if not found:
            raise InputError("the best formulas are not finite on every row; raise max_samples")
        best = min([found[0], *given], key=partial(self._length, job))
        self._front, self.model_ = front_with(best, found + given), best.model
        return self

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """The log-odds of the second class; of more classes, a column for each."""
        return self._fitted_model().scores(self._checked(X))

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """The probability of each class, in the order of `classes_`."""
        scores = self.decision_function(X)
        return probabilities(scores.reshape(len(scores), -1))

    def _as_start(self, candidate: Candidate) -> Program:
        if not self.scaling:
            return candidate.model.program
        return weighted_sum(candidate.terms, np.ones(len(candidate.terms)))

    def _class_weights(self, rows: Rows, labels: NDArray[Any]) -> FloatArray:
        if isinstance(self.class_weight, Mapping):
            for label, weight in self.class_weight.items():
                require_choice("class in class_weight", label, labels.tolist())
                if not (isinstance(weight, Real) and 0 < float(weight) < math.inf):
                    raise InputError(
                        f"the class_weight of {label!r} must be above 0, not {weight!r}"
                    )
            return np.array([self.class_weight.get(label, 1.0) for label in self.classes_.tolist()])
        require_choice("class_weight", self.class_weight, (None, "balanced"))
        totals = np.bincount(rows.y, rows.weights)
        return np.ones(len(totals)) if self.class_weight is None else totals.mean() / totals

    def _length(self, job: Job, candidate: Candidate) -> float:
        """The description of the classes and of the terms, each with its weights."""
        code, task = job.task.code(job.rows.count), job.task
        nats = sum(code.describe(task.read(term)).nats for term in candidate.terms)
        nats += code.number * (len(self.classes_) - 1) * len(candidate.terms)
        nats += sum(map(job.rules.surcharge, candidate.terms)) if job.rules else 0
        return job.rows.count * candidate.loss + task.price / 2 * nats

    def _candidate(self, job: Job, columns: Columns, program: Program) -> Candidate | None:
        """A formula simplified and weighted; None if it is not finite on every row."""
        rows, task, terms = job.rows, job.task, [program]
        if program.outputs == 1:
            formula = task.simplified(program, rows.X[: self.max_samples])
            terms = task.terms(formula)
            program = min(task.write(formula), program, key=len)
        if not np.isfinite(program(columns)).all() or (
            job.rules and job.rules.surcharge(program) == math.inf
        ):
            return None
        if self.scaling:
            terms = terms if self.scaling == "terms" else [program]
            program, terms = _logistic(terms, rows, columns)
        else:
            program = scores_by_nearness(program, len(self.classes_))
        totals = np.bincount(rows.y, rows.weights)
        model = Model(
            program,
            job.data.columns,
            fallback=math.log(totals[1] / totals[0]) if len(totals) == 2 else 0.0,
            classes=self.classes_.tolist(),
            target=job.data.target,
            categories=job.categories,
        ).rounded_on(rows.X[:: math.ceil(len(rows.X) / _ROWS_FOR_DIGITS)])
        loss = _log_loss(program(columns), rows)
        return Candidate(model, loss, [term for term in terms if term.outputs == 1])


def _logistic(terms: list[Program], rows: Rows, columns: Columns) -> tuple[Program, list[Program]]:
    """The terms with the weights that minimise log loss, and those of them that vary."""
    shares = rows.weights / rows.weights.sum()
    design = np.ones((len(terms) + 1, len(shares)))
    kept: list[tuple[Any, ...]] = []
    for term in terms:
        values = design[len(kept)]
        values[:] = term(columns)
        values -= (mean := shares @ values)
        if 1e-13 * abs(mean) < (spread := np.sqrt(shares @ np.square(values))) < np.inf:
            values /= spread
            kept.append((term, mean, spread))
    design[len(kept)] = 1
    terms, means, spreads = ([each[i] for each in kept] for i in range(3))
    # Two classes have one score: the difference of two, each with half the prior.
    is_binary = rows.y.max() == 1
    prior = _PRIOR / 2 if is_binary else _PRIOR
    shares *= rows.count
    fit = fit_logistic(design[: len(kept) + 1], rows.y, shares, prior)
    fit = fit[1:] - fit[:1] if is_binary else fit
    weights = (fit[:, :-1] / spreads).T
    return weighted_sum(terms, weights, fit[:, -1] - means @ weights), terms


def _log_loss(scores: FloatArray, rows: Rows) -> float:
    own = probabilities(scores.reshape(len(scores), -1))[np.arange(len(scores)), rows.y]
    return float(np.average(-np.log(np.maximum(own, 1e-300)), weights=rows.weights))
