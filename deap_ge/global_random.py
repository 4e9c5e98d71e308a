"""Plain functions draw from the global `random` and `numpy.random`: make a seed govern them."""

import random
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .kernels.randomness import seed_of

_LOCK = threading.RLock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed both global generators, for this thread alone, and put them back afterwards."""
    with _LOCK, _restored():
        _seed_globals(seed)
        yield


class _Task:
    """An item with its seed. Dask would run a tuple that starts with a `Program` as a call."""

    __slots__ = ("item", "seed")

    def __init__(self, item: Any, seed: int) -> None:
        self.item, self.seed = item, seed

    def __reduce__(self) -> tuple[Any, ...]:
        return _Task, (self.item, self.seed)  # half the time of the default for slots

    def __dask_tokenize__(self) -> str:
        return secrets.token_hex()


def map_seeded(
    map_: Callable[..., Iterable[Any]] | None,
    function: Callable[[Any], Any],
    items: Iterable[Any],
    seeds: Iterable[int],
    results: list[Any],
) -> None:
    """Call a function on each item under its own seed, so that any worker gives the same.

    Each result is appended as it comes, so that those before an interruption are kept.
    """
    if map_ is None:
        with _LOCK, _restored():
            for item, seed in zip(items, seeds, strict=True):
                _seed_globals(seed)
                results.append(function(item))
        return
    tasks = [_Task(item, seed) for item, seed in zip(items, seeds, strict=True)]
    with _restored():  # workers get no lock, since they may be threads that take it
        for result in map_(_Seeded(function), tasks):
            results.append(result)


@contextmanager
def _restored() -> Iterator[None]:
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def _seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed_of(str(seed)) % 2**32)


class _Seeded:
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __call__(self, task: _Task) -> Any:
        _seed_globals(task.seed)
        return self._function(task.item)

    def __dask_tokenize__(self) -> str:
        return secrets.token_hex()
