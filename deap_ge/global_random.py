"""Plain functions draw from the global `random` and `numpy.random`: make a seed govern them."""

import random
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from .kernels import derive_seed

_LOCK = threading.RLock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed both global generators, for this thread alone, and put them back afterwards."""
    with _LOCK, _restored():
        _seed_globals(seed)
        yield


def map_seeded(
    map_: Callable[..., Iterable[Any]] | None,
    function: Callable[[Any], Any],
    items: Iterable[Any],
    seeds: Iterable[int],
) -> list[Any]:
    """Call a function on each item under its own seed, so that any worker gives the same."""
    call, pairs = partial(_call_seeded, function), list(zip(items, seeds, strict=True))
    if map_ is None:
        with _LOCK, _restored():
            return [call(pair) for pair in pairs]
    with _restored():  # no lock: the workers may be threads that take it
        return list(map_(call, pairs))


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
    np.random.seed(derive_seed(seed) % 2**32)


def _call_seeded(function: Callable[[Any], Any], pair: tuple[Any, int]) -> Any:
    item, seed = pair
    _seed_globals(seed)
    return function(item)
