"""Compiling in another process, by rehearsing a tiny job that needs the same kernels."""

import functools
import os
import pkgutil
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from ..installed import OUR_PACKAGES, package_of
from .garbage import collecting_less


def rehearse(name: str) -> None:
    """Run the function that `MODULE:FUNCTION` names, for the kernels that it leaves cached."""
    # So short a search gives cause for some warnings.
    with warnings.catch_warnings(action="ignore"), collecting_less():
        pkgutil.resolve_name(name)()


@contextmanager
def compiling_ahead(rehearsal: str) -> Iterator[None]:
    """If the work within has to compile, let an idle core start on kernels that it needs later.

    The two processes share only the cache, so the work never waits for the other, nor minds if it
    fails.

    Args:
        rehearsal: `MODULE:FUNCTION`, a tiny job that uses those kernels.
    """
    import numba

    from ..kernels import new_stream
    from ..kernels.events import COMPILING, listen

    cache: Any = None if numba.config.DISABLE_JIT else new_stream._cache  # type: ignore[attr-defined]

    def start_if_ours(compiling: Any) -> None:
        if package_of(compiling["dispatcher"].__module__) in OUR_PACKAGES:
            start_once()

    @functools.cache
    def start_once() -> None:
        if cache.cache_path is not None:
            _start(rehearsal, opened)

    with ExitStack() as opened:
        opened.callback(listen(COMPILING, start_if_ours))
        if cache is not None and cache.is_unused:  # so the work's imports need not come first
            start_once()
        yield


def _start(rehearsal: str, opened: ExitStack) -> None:
    import loky

    from ..workers.executors import open_executor

    if loky.cpu_count() > 1:
        with suppress(RuntimeError):  # no thread could be started
            opened.enter_context(open_executor(2)).submit(_rehearse_when_idle, rehearsal)


def _rehearse_when_idle(name: str) -> None:
    if hasattr(os, "nice"):
        os.nice(19)
    rehearse(name)
