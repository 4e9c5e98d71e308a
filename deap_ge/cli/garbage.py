"""Sparing the garbage collector the million objects that importing and compiling make."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MORE_THAN_IMPORTS_MAKE = 1_000_000


@contextmanager
def collecting_less() -> Iterator[None]:
    """Collect only what is made after the last kernel was loaded, and nothing as Python exits.

    This is not for a user's code, whose files may be closed only by that last collection.
    """
    usual = gc.get_threshold()

    def rest(*_: object) -> None:
        gc.set_threshold(_MORE_THAN_IMPORTS_MAKE)

    def keep_all_so_far() -> None:
        gc.freeze()
        gc.set_threshold(*usual)

    atexit.register(gc.freeze)
    rest()
    from ..kernels.events import COMPILING_OR_LOADING, listen

    stop = listen(COMPILING_OR_LOADING, rest, keep_all_so_far)
    try:
        yield
    finally:
        stop()
        keep_all_so_far()
        gc.unfreeze()  # they are now the oldest generation, which is seldom collected
