"""`Search`: the one loop, a generation at a time."""

import os
import secrets
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..contracts import Judgement, Population, Setup, Toolbox
from ..errors import InputError, require_at_least
from ..interrupts import clean_interrupts
from ..moved import moved_name
from ..problems.cases import sample_size
from ..progress import progress_bar, show_nothing
from ..workers.place import Place
from .checkpoint import Checkpoint
from .evaluation import UNFINISHED
from .failures import warn_if_most_failed
from .generations import Generations, referee_for
from .islands import Islands
from .limits import Limits
from .logbook import Recorder
from .migration import Migration, Topology
from .preparation import check_steps, first_population, require_room, restart_after
from .referee import Referee
from .result import Interrupted, Result
from .running import ToolboxRun
from .state import Brood, Generation, State, Turn
from .told import as_judgement

__getattr__ = partial(moved_name, __name__)


class Search:
    """A run that you drive. It takes `evolve`'s settings, and gives what `evolve` would.

    `step` makes one generation, the first being the first population. Or `ask` gives its valid
    phenotypes, and `tell` takes their fitness. With `checkpoint=`, each of the three saves the run.

    Example:
        >>> from deap import base
        >>> import deap_ge as ge
        >>> mapper = ge.WHGE(ge.Grammar.from_text("<s> ::= a | a<s>"))
        >>> search = Search(ge.register(base.Toolbox(), mapper), 20, target=0, seed=1)
        >>> while not search.stopped:
        ...     _ = search.tell([abs(len(phenotype) - 3) for phenotype in search.ask()])
        >>> search.result.phenotype.text
        'aaa'
    """

    def __init__(
        self,
        toolbox: Toolbox,
        population: int | Sequence[Any] | None = None,
        *,
        generations: int | None = None,
        evaluations: int | None = None,
        seconds: float | None = None,
        target: float | None = None,
        patience: int | None = None,
        offspring: int | None = None,
        restart: int | None = None,
        seed: int | None = None,
        callback: Callable[[Generation], Any] | None = None,
        validation: Callable[[Any], Any] | None = None,
        stats: Any = None,
        halloffame: Any = None,
        checkpoint: str | os.PathLike[str] | None = None,
        threads: int = 1,
        progress: bool | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        islands: int = 1,
        topology: Topology | None = None,
        interval: int | None = None,
        migrants: int | None = None,
    ) -> None:
        setup = Setup.of(toolbox)
        self._asked_limits = Limits(generations, evaluations, seconds, target, patience)
        if generations is None and evaluations is None and seconds is None:
            generations = setup.defaults.generations
        migration = Migration(islands, topology, interval, migrants)
        size, self._given = first_population(toolbox, population, migration.islands)
        offspring = size if offspring is None else offspring
        require_at_least("offspring", offspring, 1)
        at_once = migration.islands * (size + offspring)
        require_room(setup, min(at_once, 2 * (evaluations or at_once)))
        restart = restart_after(setup, restart)
        require_at_least("threads", threads, 1, 1024)
        if seed is not None:
            require_at_least("seed", seed, 0)
            seed = int(seed)

        run = self._run = ToolboxRun(
            toolbox, secrets.randbits(32) if seed is None else seed, threads
        )
        run._place = Place(workers, scheduler)
        if run._place.is_elsewhere and run._has_own_map():
            raise InputError("give workers or a scheduler, or register your own `map`; not both")
        if setup.noisy and halloffame is not None:
            raise InputError("a hall of fame would keep the luckiest calls of a noisy fitness")
        referee = referee_for(run)
        budget = evaluations and evaluations - referee.reserve(evaluations)
        self._limits = Limits(generations, budget, seconds, target, patience)
        self._asked_limits = replace(self._asked_limits, evaluations=budget)
        self._evaluations, self._shape = evaluations, (size, migration.islands)
        self._generations = Generations(run, referee, budget, size, offspring, restart)
        self._islands = None
        if migration.islands > 1:
            self._islands = Islands(run, self._generations, migration, self._limits)
        self._recorder = Recorder(validation, stats, halloffame, callback)
        self._progress = progress
        self._show: Callable[[float, str], None] = show_nothing
        self._open: ExitStack | None = None
        self._state: State | None = None
        self._brood: Brood | None = None
        self._is_asked = self._is_told_to_stop = self._has_warned = False
        check_steps(self._run, is_given=self._given[0] is not None and not restart)
        self._file = None if checkpoint is None else Checkpoint(checkpoint, run, *self._shape)
        if self._file and self._file.path.exists():
            self._state, self._brood = self._file.load(seed, halloffame)
            self._is_asked = self._brood is not None

    @property
    def stopped(self) -> str | None:
        """The rule that ends the run here, as in `Result.stopped`; None while it goes on."""
        return self._reached(self._limits)

    @property
    def result(self) -> Result:
        """The run up to its last whole generation. A noisy fitness is called to estimate it."""
        if self._state is None:
            raise InputError("no generation has been judged yet: call `step`, or `ask` and `tell`")
        if self._run.setup.noisy and self._state.verdict is None:
            was_open = self._open is not None
            with self._at_work():
                self._give_verdict()
            if not was_open:
                self.close()
        return Result(self._state, self.stopped)

    def step(self) -> Generation:
        """Make one generation, judged by the toolbox, and give what a callback would see of it."""
        with self._at_work():
            return self._finish(self._step(is_watched=True))

    def ask(self) -> list[Any]:
        """The next generation's valid phenotypes, repeats included. Asking again gives the same."""
        if self._islands or type(self._generations.referee) is not Referee:
            raise InputError("with islands, `noisy` or `sample`, the search must judge: use `step`")
        if self._run._place.is_elsewhere:
            raise InputError("whoever calls `ask` judges, so workers would have nothing to do")
        with self._at_work():
            phenotypes = self._next_brood().phenotypes
            if not self._is_asked:
                self._is_asked = True
                self._save()
            return list(phenotypes.take(np.flatnonzero(phenotypes.valid)))

    def tell(self, values: Sequence[Any], case_errors: ArrayLike | None = None) -> Generation:
        """Finish the generation that `ask` gave.

        Args:
            values: A number, or a tuple of them, for each phenotype. None or NaN is the worst.
            case_errors: A row of errors for each phenotype, if selection is by lexicase.
        """
        if self._brood is None or not self._is_asked:
            raise InputError("there is nothing to tell: call `ask` first")
        with self._at_work():
            brood = self._next_brood()
            found = as_judgement(self._run.setup, brood.phenotypes, values, case_errors)
            turn = self._generations.turn(self._state, brood, self._population(brood, found))
            return self._finish(self._accept(turn))

    def run(self) -> Result:
        """Step until a limit is reached.

        Raises:
            Interrupted: On Ctrl-C, after saving any checkpoint. It holds the result so far.
        """
        is_interrupted = False
        with self._at_work(self._progress):
            try:
                while not self.stopped:
                    if self._file and self._state and self._file.is_due():
                        self._save()
                    self._step(self._recorder.watches)
                self._give_verdict()
                self._show(1, _note(self._state))
            except KeyboardInterrupt:
                is_interrupted, state = True, self._state or self._unfinished_start()
                raise Interrupted(None if state is None else Result(state, "interrupt")) from None
            finally:
                self._save(is_last=True, even_empty=is_interrupted)
                self._end_helpers()
        self.close()
        return self.result

    def save(self, path: str | os.PathLike[str] | None = None) -> None:
        """Write a checkpoint now, to `checkpoint` or another file, even before a `tell`."""
        if path is None and self._file is None:
            raise InputError("name a file, here or as the search's `checkpoint`")
        file = self._file if path is None else Checkpoint(path, self._run, *self._shape)
        assert file is not None
        file.write(self._state, self._brood if self._is_asked else None, self._recorder.fame)

    def close(self) -> None:
        """End the threads, the workers and the progress bar. A search does so when it stops."""
        self._end_helpers()
        if self._state is not None and not self._has_warned:
            self._warn_of_failures(self._state)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_open": None, "_show": show_nothing}

    @contextmanager
    def _at_work(self, progress: bool | None = False) -> Iterator[None]:
        if self._open is None:
            self._open, run = ExitStack(), self._run
            self._open.callback((self._islands or run._place).close)
            if run._threads > 1 and not self._islands:
                run._pool = self._open.enter_context(ThreadPoolExecutor(run._threads))
            bar = progress_bar("Evolving", 1, self._progress or progress)
            self._show = self._open.enter_context(bar)
        with clean_interrupts(), self._run._active():
            yield

    def _end_helpers(self) -> None:
        if self._open is not None:
            opened, self._open, self._run._pool, self._show = self._open, None, None, show_nothing
            opened.close()

    def _give_verdict(self) -> None:
        if self._run.setup.noisy and self._state is not None and self._state.verdict is None:
            if self._islands:
                self._islands.close()  # its workers are now needed for the fitness alone
            verdict = self._generations.referee.verdict(self._state, self._evaluations)
            self._state = replace(self._state, verdict=verdict)
            if self._islands:
                self._islands.close()

    def _require_going(self) -> None:
        if rule := self._reached(self._asked_limits):
            raise InputError(f"the search has been stopped by its `{rule}`; see `stopped`")

    def _reached(self, limits: Limits) -> str | None:
        if self._state is None or self._is_told_to_stop:
            return "callback" if self._is_told_to_stop else None
        return limits.reached(self._state)

    def _next_brood(self) -> Brood:
        if self._brood is None:
            self._require_going()
            if self._state is None:
                self._brood = self._generations.first_brood(*self._given)
            else:
                self._brood = self._generations.next_brood(self._state)
        # A judging that was cut short may have left its marks.
        self._run.generation, self._run.memory = self._brood.generation, dict(self._brood.memory)
        return self._brood

    def _step(self, is_watched: bool) -> Generation:
        if self._islands is None:
            return self._accept(self._generations.turn(self._state, self._next_brood()))
        self._require_going()
        return self._accept(self._islands.advance(self._state, self._given, is_watched))

    def _population(self, brood: Brood, found: Judgement, rows: Any = None) -> Population:
        parts = brood.genotypes, brood.phenotypes, brood.attributes
        if rows is not None:
            parts = tuple(None if part is None else part.take(rows) for part in parts)  # type: ignore[assignment]
        return Population._of(self._run.setup, parts[0], parts[1], found, parts[2])

    def _accept(self, turn: Turn) -> Generation:
        last, state = self._state, turn.state
        seen, stops = self._recorder.report(turn)
        self._state, self._brood, self._is_asked, self._is_told_to_stop = state, None, False, stops
        if self._show is not show_nothing:
            self._show(self._limits.share_done(state), _note(state))
        if last is None and state.failures and not np.isfinite(turn.children.fitness).any():
            self._warn_of_failures(state)  # at once, since a typo would waste the whole run
        return seen

    def _finish(self, seen: Generation) -> Generation:
        if self.stopped:
            self._give_verdict()
        self._save(is_last=bool(self.stopped))
        if self.stopped:
            self.close()
        return seen

    def _save(self, is_last: bool = False, even_empty: bool = False) -> None:
        brood = self._brood if self._is_asked else None
        if self._file is not None and (self._state or brood or even_empty):
            self._file.save(self._state, brood, self._recorder.fame, is_last)

    def _unfinished_start(self) -> State | None:
        """A state of those in the first population that were judged before Ctrl-C, if any were."""
        rows, found = self._run.caches.pop(UNFINISHED, ((), None))
        if self._brood is None or not len(rows) or sample_size(self._run.setup.problem):
            return None
        children = self._population(self._brood, found, rows)
        plain = replace(self._generations, referee=Referee(self._run))  # it calls no fitness
        turn = plain.turn(None, self._brood, children)
        Recorder().report(turn)
        return turn.state

    def _warn_of_failures(self, state: State) -> None:
        self._has_warned = warn_if_most_failed(state.records, state.failures, state.evaluations)


def _note(state: State | None) -> str:
    assert state is not None
    return f"generation {state.generation}, best {state.best.fitness[0, 0]:.6g}"
