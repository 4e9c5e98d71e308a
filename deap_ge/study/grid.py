"""Run what a store lacks of a grid of experiments."""

import json
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from itertools import zip_longest
from os import PathLike
from queue import SimpleQueue
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError, require_at_least
from ..evolution.editions import FIRST_EDITION
from ..evolution.identity import Identity
from ..workers.executors import next_finished, open_executor, tasks_ahead
from ..workers.place import check_place
from ..workers.portable import Portable
from .cell import Cell
from .outcome import OWN_COLUMNS, Failure, RunFunction, Success, attempt
from .release_digest import ReleaseDigest
from .results import Results
from .store import Key, Store
from .time_left import show_progress

MAX_RUNS = 10_000_000
_LARGEST_SEED = 2**63 - 1

# A run in this process may change a function's counts and memos. It is still the same work, so
# this has the digest that each function had before, under the one that it was left with.
_AS_FOUND: dict[str, str] = {}

Outcomes = list[tuple[Key, Success | Failure]]


@dataclass(frozen=True)
class Experiment:
    """One cell of a grid, run once for each seed.

    Attributes:
        function: `function(settings, seed)` gives a dict of measures, and depends on nothing
            but its arguments and what is bound to it. A number or a text becomes a column of
            `Results.runs`, and a sequence of numbers a series. Bind data, grammars and other
            objects with `functools.partial` or a closure: their content, and the code of your
            own functions, count as settings.
        settings: Values that JSON can hold. Each becomes a column of the results.
        seeds: Whole numbers from 0.
    """

    function: RunFunction
    settings: Mapping[str, Any]
    seeds: Sequence[int] = (0,)


class _Cell(NamedTuple):
    function: RunFunction
    code: str
    portable: Portable
    settings: str
    seeds: dict[int, None]


def run_grid(
    experiments: Iterable[Experiment],
    store: str | PathLike[str] | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
    label: str = "study",
) -> Results:
    """Make the runs that the store lacks, storing each as it finishes, and return them all.

    A run that raises, or whose worker dies, goes to `Results.failures` with a warning. The rest
    go on, and the next call tries it again.

    Args:
        experiments: The grid.
        store: The SQLite file, made if need be. Without one, nothing is kept.
        workers: Local processes; by default one for each core. 1 works in this process.
        scheduler: The address of a Dask scheduler, instead.
        executor: Any executor, instead. It is left open.
        progress: Whether to show progress and the time left; by default on a terminal only.
        label: What progress calls this work.
    """
    if executor is not None and (workers is not None or scheduler is not None):
        raise InputError("give an executor, or workers or a scheduler, not both")
    check_place(workers, scheduler)
    cells = _identify(experiments)
    opened = Store(store)
    cells = _as_stored(cells, opened.experiments())
    settings = {digest: cell.settings for digest, cell in cells.items()}
    opened.add_experiments(settings)
    missing = _missing(cells, opened.finished())
    done = failed = 0
    if missing:
        with (
            nullcontext(executor) if executor else open_executor(workers, scheduler) as pool,
            show_progress(label, len(missing), progress) as update,
            _noting_changes(cells.values() if executor or workers == 1 else ()),
            closing(_as_they_finish(pool, cells, missing)) as finishing,
        ):
            for outcomes in finishing:
                opened.add(outcomes)
                done += len(outcomes)
                failed += sum(isinstance(outcome, Failure) for _, outcome in outcomes)
                update(done, failed)
    keys = [(digest, seed) for digest, cell in cells.items() for seed in cell.seeds]
    results = Results(opened, settings, keys, made=done - failed)
    if failed:
        warnings.warn(results.describe_failures(), stacklevel=2)
    if len(results.versions) > 1:
        warnings.warn("these runs were made with different package versions", stacklevel=2)
    return results


def _identify(experiments: Iterable[Experiment]) -> dict[str, _Cell]:
    """The experiments by digest. One that is listed twice gets the seeds of both."""
    cells: dict[str, _Cell] = {}
    functions: dict[int, tuple[str, Portable]] = {}
    count = 0
    for experiment in experiments:
        function = experiment.function
        if id(function) not in functions:
            code = Identity(function).digest
            functions[id(function)] = _AS_FOUND.get(code, code), Portable(function)
        code, portable = functions[id(function)]
        settings = _as_json(experiment.settings)
        digest = _digest(code, settings)
        cell = cells.setdefault(digest, _Cell(function, code, portable, settings, {}))
        count += len(experiment.seeds)
        if count > MAX_RUNS:
            raise InputError(f"a study may have at most {MAX_RUNS:,} runs")
        for seed in experiment.seeds:
            require_at_least("a seed", seed, 0, _LARGEST_SEED)
            cell.seeds[int(seed)] = None
    return cells


@contextmanager
def _noting_changes(cells: Iterable[_Cell]) -> Iterator[None]:
    try:
        yield
    finally:
        for cell in {id(cell.function): cell for cell in cells}.values():
            if (left := Identity(cell.function).digest) != cell.code:
                _AS_FOUND[left] = cell.code


def _digest(code: str, settings: str) -> str:
    return Identity((code, _in_order(settings))).digest


def _in_order(settings: str) -> str:
    return json.dumps(json.loads(settings), sort_keys=True)


def _as_stored(cells: dict[str, _Cell], stored: Mapping[str, str]) -> dict[str, _Cell]:
    """The same cells, with any that an earlier version stored as that version had them."""
    unclaimed = {_in_order(settings) for digest, settings in stored.items() if digest not in cells}
    earlier: dict[int, list[_Cell]] = {}
    found = {}
    for digest, cell in cells.items():
        if digest not in stored and _in_order(cell.settings) in unclaimed:
            if id(cell.function) not in earlier:
                earlier[id(cell.function)] = _earlier_forms(cell)
            for form in earlier[id(cell.function)]:
                old = _digest(form.code, cell.settings)
                if old in stored and old not in found:
                    digest, cell = (
                        old,
                        cell._replace(function=form.function, portable=form.portable),
                    )
                    break
        found[digest] = cell
    _warn_of_two_editions(cells.values(), found.values())
    return found


def _earlier_forms(cell: _Cell) -> list[_Cell]:
    """With the first edition of the defaults; and that with the digest of release 7ed6cd6."""
    if _has_later_defaults(cell):
        first = replace(cell.function, edition=FIRST_EDITION)  # type: ignore[type-var]
        cell = cell._replace(function=first, code=Identity(first).digest, portable=Portable(first))
    return [cell, cell._replace(code=ReleaseDigest(cell.function).digest)]


def _has_later_defaults(cell: _Cell) -> bool:
    return isinstance(cell.function, Cell) and cell.function.edition != FIRST_EDITION


def _warn_of_two_editions(asked: Iterable[_Cell], found: Iterable[_Cell]) -> None:
    if 0 < sum(map(_has_later_defaults, found)) < sum(map(_has_later_defaults, asked)):
        warnings.warn(
            "the store's experiments keep an earlier default search, and the added ones have "
            "the present one: to compare like with like, name another store",
            stacklevel=4,
        )


def _as_json(settings: Mapping[str, Any]) -> str:
    def plain(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        raise InputError(f"a setting must be a number, a text, a list or a dict, not {value!r}")

    for name in settings:
        if name in OWN_COLUMNS:
            raise InputError(f"a setting cannot be called {name!r}: the results have that column")
    return json.dumps(dict(settings), default=plain)


def _missing(cells: Mapping[str, _Cell], finished: set[Key]) -> list[Key]:
    """A run of each experiment in turn, so that the pace so far predicts the time left."""
    by_cell = ([(digest, seed) for seed in cell.seeds] for digest, cell in cells.items())
    return [key for turn in zip_longest(*by_cell) for key in turn if key and key not in finished]


def _as_they_finish(
    executor: Executor, cells: Mapping[str, _Cell], keys: list[Key]
) -> Generator[Outcomes, None, None]:
    """Submit the runs a few at a time, and yield whichever have finished since the last yield."""
    pending: dict[Future[Success | Failure], Key] = {}
    ready: SimpleQueue[Future[Success | Failure]] = SimpleQueue()

    def collect() -> Outcomes:
        futures = [next_finished(ready, executor)]
        futures += [ready.get() for _ in range(ready.qsize())]
        return [(pending.pop(future), _outcome(future)) for future in futures]

    refusal = None
    try:
        for digest, seed in keys:
            cell = cells[digest]
            try:
                future = executor.submit(attempt, cell.portable, cell.settings, seed)
            except Exception as error:
                refusal = error
                break
            pending[future] = digest, seed
            future.add_done_callback(ready.put)
            if future.done() or len(pending) >= tasks_ahead(executor):
                yield collect()
        while pending:
            yield collect()
    finally:
        for future in pending:
            future.cancel()
    if refusal:
        message = f"the workers take no more runs ({refusal}); the finished ones are stored"
        raise ChildProcessError(message) from refusal


def _outcome(future: Future[Success | Failure]) -> Success | Failure:
    if future.cancelled():
        return Failure("the run was cancelled: its executor or scheduler has gone", "")
    try:
        return future.result()
    except Exception as error:
        return Failure.of(error)
