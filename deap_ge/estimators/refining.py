"""The regressor's local search as a step of its evolution, and the formulas that come of both."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..contracts import Run, Toolbox
from ..evolution import Generation
from ..mappers import Mapper
from ..mappers.base import has_inverse
from ..programs import ConstantKind, Program
from ..regression import VaryAndRefine
from ..regression.algebra.fitting import Fitter
from ..regression.algebra.form import Sum, Term, column, scaled, total
from ..regression.constants import has_constants
from ..regression.refinement.task import Task
from ..regression.sentences.archive import SentenceArchive
from ..regression.sentences.language import Language
from ..regression.sentences.reviser import Reviser
from ..regression.supervised import Supervised

_STAGES, _MAX_BETWEEN = 12, 4000  # in a budget, and the evaluations between two of them
_EXACT, _CLOSE = 1e-20, 0.008  # losses, as shares of y's spread
_PLAIN_ENOUGH, _AN_ITEM = 16, 200  # an exact sentence gets evaluations for each further item
# To fit the `c` of every child is slow, and the local search fits the best again on all its rows.
_ROWS_FOR_C, _STEPS_FOR_C = 128, 4


@dataclass(frozen=True, kw_only=True)
class _Step(VaryAndRefine):
    """With an estimator's rows, weights and limits in the place of a problem's."""

    reviser: Reviser = field(repr=False)

    def _reviser(self, run: Run) -> Reviser:
        return self.reviser


@dataclass(eq=False)
class Refining:
    """Joins one run of evolution, and keeps the sentences that the local search finds in it.

    Attributes:
        sample: The rows that the search sees.
        is_wanted: Whether to search; None for if the mapper has an inverse.
        tunes: Whether the numbers that sentences spell out are fitted too.
    """

    task: Task
    sample: Fitter
    is_wanted: bool | None
    tunes: bool
    evaluations: int | None
    population: int
    _archive: SentenceArchive | None = None
    _least: float = math.inf  # the shortest description in the archive
    _gained: int = 0  # the evaluations at which that last fell

    def prepare(self, mapper: Mapper, problem: Supervised) -> Supervised:
        """Learn the run's grammar and problem, and give the problem that evolution judges by."""
        problem.check(mapper)
        self._reviser = Reviser(mapper, problem, self.sample, self.task, self._kinds[-1])
        self.is_wanted = has_inverse(mapper) if self.is_wanted is None else self.is_wanted
        samples = problem._lowering.samples(mapper.grammar)
        if not (self.is_wanted and has_constants(samples, ConstantKind.FREE)):
            return problem
        some = problem.on_cases(np.arange(0, problem.n_cases, -(-len(problem.y) // _ROWS_FOR_C)))
        some.steps = _STEPS_FOR_C
        return some

    def register(self, toolbox: Toolbox) -> None:
        """Add the step, if it is wanted."""
        if self.is_wanted:
            between = min((self.evaluations or math.inf) / _STAGES, _MAX_BETWEEN)
            interval = max(round(between / self.population), 1)
            step = _Step(toolbox, redraws=1, interval=interval, reviser=self._reviser)
            toolbox.register("vary", step)

    def is_over(self, generation: Generation) -> bool:
        """Whether the fit is close, and has gained nothing for a while.

        It also keeps the run's archive, which a restart would forget.
        """
        run = Run.current()
        if not (self.is_wanted and run):
            return False
        if archive := SentenceArchive.recalled(run.memory, self._reviser.book.functions):
            self._archive = archive.join(self._archive).front()
        if self._archive is None or not len(self._archive.costs):
            return False
        sizes, losses = self._archive.costs.T
        lengths = self.sample.count / 2 * np.log(losses + _EXACT) + self.task.price * sizes
        best = lengths.argmin()
        if lengths[best] < self._least - 1:
            self._least, self._gained = lengths[best], generation.evaluations
        waited = generation.evaluations - self._gained
        if losses[best] <= _EXACT:  # all that is left to gain is a shorter way to write it
            return bool(waited >= _AN_ITEM * (sizes[best] - _PLAIN_ENOUGH))
        patience = np.clip(sizes[best] / 50, 0.2, 0.5) * (self.evaluations or math.inf)
        return bool(losses[best] < _CLOSE and waited > patience)

    @property
    def sentences(self) -> list[Program]:
        """The best of each size, with their constants."""
        return [each for each in self._archive.programs if each] if self._archive else []

    def unrestricted(self, programs: Sequence[Program]) -> list[Sum]:
        """Formulas to choose from, if the grammar was only a means to find them."""
        plain = map(self._reviser.unprotected, programs)
        return self._weighted(dict.fromkeys([*plain, *programs]))

    def kept_to_the_grammar(
        self, sentences: Sequence[Program], others: Sequence[Program]
    ) -> list[Sum]:
        """Formulas to choose from. From now on, the task admits only those that the grammar has.

        A normal form may free numbers that a sentence ties, as in `c*(a+b)`, and is then turned
        down. Such a sentence comes with its constants as they stand.
        """
        task, reviser = self.task, self._reviser
        language = Language(reviser.book, reviser.problem, task, reviser.least)
        forms = self._weighted(others)
        for program in dict.fromkeys(sentences):
            forms += self._weighted([program])
            if not language.has(forms[-1]):
                forms.append(language.weighted(program))
        straight = {i for i in range(task.atoms.width) if language.has(column(i))}
        task.admits, task.unusable = language.has, {*range(len(task.atoms))} - straight
        return list({repr(form): form for form in forms}.values())  # to ==, 1 is the same as 1.0

    def _weighted(self, programs: Iterable[Program]) -> list[Sum]:
        """Their normal forms, with a weight wherever `scaling` gives one to such a form."""
        task, scaling, X = self.task, self._reviser.problem.scaling, self.sample.X
        forms = [task.simplified(each, X, least) for each in programs for least in self._kinds]
        if not scaling:
            return forms
        if scaling is True:
            forms = [f if len(f) == 1 else column(task.atoms.number(task.write(f))) for f in forms]
        return [(Term(0.0),), *(total((*scaled(form, 1.0), Term(0.0))) for form in forms)]

    @property
    def _kinds(self) -> list[ConstantKind]:
        return [ConstantKind.FREE, *[ConstantKind.WRITTEN] * self.tunes]
