"""What a user's batch step returns is checked before a kernel reads it."""

import copy
import dataclasses
from typing import Any

import numpy as np

from ..contracts import (
    Crossover,
    Initialiser,
    Offspring,
    Phenotypes,
    Population,
    Run,
    Selection,
    Step,
    Variation,
)
from ..contracts.overriding import is_ours, owner
from ..contracts.steps import Operator
from ..errors import InputError
from ..global_random import seeded
from ..kernels import IntArray

_TRIAL_ROWS = 16


def checked(name: str, step: Step, run: Run) -> Any:
    """A step that has been held against the run, and whose results are checked if need be."""
    step.check_run(run)
    is_trusted = is_ours(owner(type(step), "batch"))
    if isinstance(step, Operator):
        if not is_trusted and step.needs is object:
            _try_out(name, step, run)
        is_trusted &= is_ours(type(run.setup.representation))
    kinds = (checker for kind, checker in _CHECKERS.items() if isinstance(step, kind))
    checker = None if is_trusted else next(kinds, None)
    return step if checker is None else checker(name, step, run)


class _Checked:
    def __init__(self, name: str, step: Any, run: Run) -> None:
        self._name, self._step, self._representation = name, step, run.setup.representation

    def __getattr__(self, name: str) -> Any:
        return getattr(self._step, name)

    def _error(self, what: object) -> InputError:
        return InputError(f"toolbox.{self._name} ({type(self._step).__name__}) {what}")

    def _genotypes(self, batch: Any, count: int | None = None) -> Any:
        try:
            batch = self._representation.check_genotypes(batch)
        except InputError as error:
            kind = type(self._representation).__name__
            raise self._error(f"does not suit {kind}: {error}") from None
        if count is not None and len(batch) != count:
            raise self._error(f"gave {len(batch):,} genotypes where {count:,} were due")
        return batch

    def _rows(self, rows: Any, least: int, count: int) -> IntArray:
        rows = np.asarray(rows)
        if rows.dtype.kind not in "iu" or not rows.size:
            raise self._error(f"must give row numbers, not {rows!r:.60}")
        if not least <= rows.min() <= rows.max() < count:
            raise self._error(f"gave a row outside the population's 0 to {count - 1:,}")
        return np.ascontiguousarray(rows, np.int64)


class _Initialiser(_Checked):
    def batch(self, count: int, seed: int) -> Any:
        return self._genotypes(self._step.batch(count, seed), count)


class _Operator(_Checked):
    def batch(self, parents: Population, *rows_and_seed: Any) -> Any:
        count = sum(map(len, rows_and_seed[:-1]))
        return self._genotypes(self._step.batch(parents, *rows_and_seed), count)


class _Selection(_Checked):
    def batch(self, population: Population, k: int, seed: int) -> IntArray:
        count = len(population)
        rows = self._rows(self._step.batch(population, k, seed), -count, count)
        if rows.ndim != 1:
            raise self._error(f"must give one sequence of rows, not the shape {rows.shape}")
        return rows % count


class _Variation(_Checked):
    def batch(self, run: Run, parents: Population, chosen: IntArray, seed: int) -> Offspring:
        made = self._step.batch(run, parents, chosen, seed)
        if not isinstance(made, Offspring):
            raise self._error(f"must give Offspring, not a {type(made).__name__}")
        sources = self._rows(made.parents, -1, len(parents))
        lengths = {len(made.operators), len(made.applications)}
        if made.phenotypes is not None:
            lengths.add(len(made.phenotypes) if isinstance(made.phenotypes, Phenotypes) else -1)
        if sources.shape[1:] != (2,) or lengths != {len(sources)}:
            raise self._error("must give each child two parents, an operator and an application")
        genotypes = self._genotypes(made.genotypes, len(sources))
        return dataclasses.replace(made, genotypes=genotypes, parents=sources)


_CHECKERS = {
    Initialiser: _Initialiser,
    Operator: _Operator,
    Selection: _Selection,
    Variation: _Variation,
}


def _try_out(name: str, step: Any, run: Run) -> None:
    """An operator that does not say what it needs is tried on a copy, before anything is judged."""
    if run.seed is None:
        return
    setup, trial = run.setup, Run(run.toolbox, run.seed)
    rows = np.arange(_TRIAL_ROWS)
    try:
        with seeded(0), trial._active():
            genotypes = setup.representation.random(_TRIAL_ROWS, 0)
            phenotypes = setup.representation.express(genotypes)
            parents = Population(
                setup, genotypes, phenotypes, np.ones((_TRIAL_ROWS, len(setup.weights)))
            )
            parents.case_errors = np.ones((_TRIAL_ROWS, getattr(setup.problem, "n_cases", 0) or 1))
            spare = copy.deepcopy(step, {id(step.representation): step.representation})
            chosen = (rows[::2], rows[1::2]) if isinstance(step, Crossover) else (rows,)
            children = spare.batch(parents, *chosen, 0)
    except Exception:  # it may need what only a real population has
        return
    _Checked(name, step, run)._genotypes(children)
