"""Knowing when Numba is at work."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba.core import event

COMPILING = "numba:compile"
COMPILING_OR_LOADING = "numba:compiler_lock"


def listen(
    kind: str, begin: Callable[[Any], object], end: Callable[[], object] = lambda: None
) -> Callable[[], None]:
    """Call `begin` with each event's data as it starts, and `end` after it; not for one in another.

    Returns a function that stops this.
    """
    listener = _Outermost(begin, end)
    event.register(kind, listener)
    return partial(event.unregister, kind, listener)


class _Outermost(event.Listener):  # type: ignore[misc]
    def __init__(self, begin: Callable[[Any], object], end: Callable[[], object]) -> None:
        self._begin, self._end, self._depth = begin, end, 0

    def on_start(self, started: Any) -> None:
        self._depth += 1
        if self._depth == 1:
            self._begin(started.data)

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._end()
