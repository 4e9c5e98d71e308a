"""Symbolic regression by grammatical evolution, as a scikit-learn regressor."""

import math
import time
from collections.abc import Iterator, Sequence
from itertools import islice, permutations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from threadpoolctl import threadpool_limits

from ..errors import InputError, require_choice
from ..grammar import Phenotype
from ..programs import OPERATORS, InfixReader, Program, Programs
from ..programs.reading.names import arities
from ..programs.reading.reader import Functions
from ..progress import progress_bar
from ..regression import require_moderate
from ..regression.algebra.fitting import Fitter
from ..regression.algebra.form import Sum
from ..regression.refinement.choosing import choose
from ..regression.refinement.pieces import IN_PIECES
from ..regression.refinement.refiner import OPENING, WORK_AN_EVALUATION, Refiner
from .evolving import GrammarSource, MapperSource
from .front import Candidate, front_with
from .losses import Loss
from .model import Model
from .operator_rules import Nesting, Operators
from .refining import Refining
from .rows import Rows
from .search import EVALUATIONS, FINAL_STEPS, GEEstimator, Job

# With the built grammar, evolution gets this share of the budget and the local search the rest.
_EVOLUTION = 0.15
_ROWS_TO_CHOOSE_ON = 10_000
_CALLS_A_FUNCTION, _JOINED_COLUMNS = 20, 3


class GERegressor(RegressorMixin, GEEstimator):  # type: ignore[misc]
    """Finds a formula that predicts y, trading its error against its length.

    Args:
        grammar: A `Grammar`, BNF text or a file's path. The formula is one of its sentences,
            weighted and simplified. By default one is built from the columns.
        mapper: A mapper's name, a function of the grammar, or a mapper with its own grammar. With
            any but the default, the built grammar too evolves for the whole budget.
        loss: `mse`, `mae`, `huber`, `quantile`, or `relative` (the mean of |error / y|).
        quantile: The one that `loss="quantile"` predicts.
        evaluations: The budget: how many formulas to evolve, or as much work in the local search.
        population: Its size.
        seconds: A budget of time, which takes the place of the default `evaluations`. The result
            then depends on the machine.
        parsimony: The price of length. 0 ignores length.
        max_size: The most operators, variables and numbers in a formula, before its weights.
        scaling: `"terms"` fits a weight to each term of the outermost sum, True one to the whole
            formula, and False none.
        fit_numbers: Whether to tune the numbers in formulas, and snap them to simple ones. By
            default, only for a grammar built from the columns.
        local_search: Whether to edit formulas and look for closed forms, as far as the grammar has
            them. By default, if the mapper has an inverse.
        functions: Further functions, as `Regression` takes them. The built grammar gains them.
        operators: The names of those that formulas may use beside `+`, `-` and `*`; or a dict of
            their prices, in which 1 is the usual price.
        nesting: How deep an operator may stand inside another, as `{"sin": {"sin": 0}}`.
        start: A formula to start from, or a list of them.
        warm_start: Whether to go on from the formulas of the last fit.
        max_samples: The most rows that the search sees. Its formulas are then fitted on all.
        random_state: Decides the whole fit.
        n_jobs: How many threads share the evolution; −1 for one a core.
        progress: Whether to show a progress bar; None for on a terminal.

    Attributes:
        model_: The fitted `Model`.
        grammar_: The grammar that was evolved.
        phenotype_: The best sentence that evolved, before anything was fitted or edited.
        logbook_: The logbook of that run, whose fitness is the description length.
    """

    local_search: bool | None

    def __init__(
        self,
        grammar: GrammarSource | None = None,
        *,
        mapper: MapperSource = "cfggp",
        loss: str = "mse",
        quantile: float = 0.5,
        evaluations: int | None = EVALUATIONS,
        population: int = 400,
        seconds: float | None = None,
        parsimony: float = 0.5,
        max_size: int = 100,
        scaling: bool | str = "terms",
        fit_numbers: bool | None = None,
        local_search: bool | None = None,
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
        """Find a formula of the columns of X."""
        data, loss = self._training_data(X, y), Loss(self.loss, self.quantile)
        require_moderate("the values of y", data.y)
        rows = Rows.of(data.X, data.y, sample_weight)
        job = self._job(data, loss.weighted(rows))
        everything = loss.fitter(job.rows)
        order = np.random.default_rng(job.seed).permutation(len(rows.y))
        sample = everything.take(order[: self.max_samples])
        with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
            if self._searches_freely:
                formulas, refines = self._refined(job, loss, sample), True
            else:
                settings = self.local_search, self._tunes, self._budget, self.population
                refining = Refining(job.task, sample, *settings)
                formulas = self._of_the_grammar(job, loss, refining)
                refines = bool(refining.is_wanted)
            snaps = self._tunes or (refines and self.fit_numbers is None)
            line = refines and (self.scaling == "terms" or not self._is_built)
            some = everything.take(order[: max(self.max_samples, _ROWS_TO_CHOOSE_ON)])
            choice = choose(job.task, some, formulas, job.seed, snaps=snaps, line=line)
            found = _fitted(job, rows, loss, [choice.best, *choice.others]) if choice else []
        if not found:
            raise InputError("the best formulas are not finite on every row; raise max_samples")
        floor = loss.mean(rows.y + 1e-9 * rows.y.std(), rows)
        self._front, self.model_ = front_with(found[0], found[1:], floor), found[0].model
        return self

    @property
    def _searches_freely(self) -> bool:
        """Whether nothing is asked of evolution, so that the local search can take the lead."""
        is_usual = self.mapper == "cfggp" and self._tunes and self.scaling == "terms"
        return self._is_built and is_usual and self._searches_locally

    @property
    def _searches_locally(self) -> bool:
        return self.local_search is None or bool(self.local_search)

    def _check_settings(self) -> None:
        super()._check_settings()
        require_choice("local_search", self.local_search, (None, True, False))

    def _as_start(self, candidate: Candidate) -> Program:
        return candidate.model.program

    def _evolve(
        self, job: Job, loss: Loss, **options: Any
    ) -> list[tuple[Phenotype | None, Program]]:
        extremes = np.array([job.rows.y.argmin(), job.rows.y.argmax()])
        return self._evolved(job, loss.problem, loss.neg_log_likelihood, extremes, **options)

    def _of_the_grammar(self, job: Job, loss: Loss, refining: Refining) -> list[Sum]:
        """The best formulas of one run, with the weights that `scaling` gives them."""
        limits = {"evaluations": self._budget, "seconds": self.seconds}
        evolved = self._evolve(job, loss, refining=refining, **limits)
        sentences = [*(program for _, program in evolved), *refining.sentences, *job.starts]
        if self._is_built:
            return refining.unrestricted([*sentences, *job.earlier])
        return refining.kept_to_the_grammar(sentences, job.earlier)

    def _refined(self, job: Job, loss: Loss, sample: Fitter) -> list[Sum]:
        """The best formulas of the local search, which is given those that evolve."""
        budget, seconds, task = self._budget, self.seconds, job.task
        task.centre_far_columns(job.rows.X)
        task.offer_calls(_calls(job, self.functions), job.rows.X)
        # Edits leave a call whole, so it takes evolution to nest it and to tune the numbers in it.
        has_calls = len(task.atoms) > task.atoms.width and bool(self.functions or job.rules)
        share = _EVOLUTION * (3 if has_calls else 1)

        def spent(work: float) -> float:
            by_work = work / (budget * WORK_AN_EVALUATION) if budget else 0.0
            done = max(by_work, (time.monotonic() - began) / seconds if seconds else 0.0)
            show(min(done, 1), "")
            return done

        refiner = Refiner(task, sample, spent, job.seed)
        refiner.offer(task.forms_to_edit([*job.starts, *job.earlier], sample.X))
        if job.starts and len(task.atoms) > task.atoms.width:
            refiner.offer(task.forms_to_edit(self._tuned_starts(job, loss), sample.X))
        began = time.monotonic()
        with progress_bar("Looking for a law", OPENING, self.progress) as show:
            refiner.closed_forms(OPENING, is_fresh=not (job.starts or job.earlier))
        limits: dict[str, Any] = {"evaluations": budget and max(round(share * budget), 1)}
        limits |= {"seconds": seconds and share * seconds}
        limits = {"evaluations": 1} if refiner.is_solved else limits
        evolved = self._evolve(job, Loss("mse"), is_seeding=True, tunes=has_calls, **limits)
        refiner.offer(task.forms_to_edit([program for _, program in evolved], sample.X))
        with progress_bar("Refining", 1, self.progress) as show:
            refiner.run(is_patient=budget is None)
            show(1, "")
        return refiner.finalists()

    def _tuned_starts(self, job: Job, loss: Loss) -> list[Program]:
        """With all their numbers fitted, even those in calls that the local search leaves whole."""
        rows = job.rows.drawn(self.max_samples, job.seed)
        settings = {"scaling": "terms", "fit_numbers": True, "steps": FINAL_STEPS}
        problem = loss.problem(job.rows.X[rows], job.rows.y[rows], **settings)
        return [each for each in problem.tuned(Programs.of(job.starts)) if each is not None]


def _calls(job: Job, functions: Functions | None) -> Iterator[Program]:
    """Each function of the user's, and each operator that no edit brings in, on a few columns.

    One of a single operand also gets sums, differences, products and quotients of two.
    """
    X, counts = job.rows.X, arities(functions)
    listed = (OPERATORS[op] for op in job.rules.listed or () if op not in IN_PIECES)
    counts |= {operator.infix_name: operator.arity for operator in listed}
    if not counts:
        return
    strengths = np.nan_to_num([abs(np.corrcoef(values, job.rows.y)[0, 1]) for values in X.T])
    order = np.argsort(-strengths, kind="stable")
    reader = InfixReader(job.data.columns, functions)
    for name, count in counts.items():
        width = max(count, math.ceil(_CALLS_A_FUNCTION ** (1 / count)))
        strongest = [f"x[{i}]" for i in sorted(order[:width])]
        pairs = permutations([f"x[{i}]" for i in order[:_JOINED_COLUMNS]], 2) if count == 1 else ()
        joined = [[f"{a} {sign} {b}"] for a, b in pairs for sign in "+-*/"]
        for operands in (*islice(permutations(strongest, count), _CALLS_A_FUNCTION), *joined):
            yield reader.read(f"{name}({', '.join(operands)})")


def _fitted(job: Job, rows: Rows, loss: Loss, formulas: list[Sum]) -> list[Candidate]:
    """Models of the formulas that are finite on all the rows, fitted to those."""
    task, data = job.task, job.data
    loss = loss.suited_to(rows.y - task.write(formulas[0])(rows.X), rows)
    fitter, found = task.archive(loss.fitter(job.rows)).fitter, list[Candidate]()
    for formula in dict.fromkeys(formulas):
        fit = fitter.settled(formula, 1e-5 if found else 1e-10)
        if fit.loss < np.inf:
            program = task.write(formula := fit.formula)
            terms = task.terms(formula)
            model = Model(
                program,
                data.columns,
                fallback=fitter.level,
                target=data.target,
                categories=job.categories,
            ).rounded_on(rows.X[:_ROWS_TO_CHOOSE_ON])
            found.append(Candidate(model, loss.mean(program(rows.X), rows), terms))
    return found
