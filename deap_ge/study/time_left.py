"""A study's progress: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from ..progress import progress_bar

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def show_progress(
    label: str, total: int, show: bool | None
) -> Iterator[Callable[[int, int], None]]:
    """Yield `update(done, failed)`. With `show=None`, progress shows on a terminal only."""
    terminal = sys.stderr.isatty()
    started = last_line = time.monotonic()

    with progress_bar(label, total, show=terminal and show is not False) as move_bar:

        def update(done: int, failed: int) -> None:
            nonlocal last_line
            note = f"{done:,} of {total:,} runs" + (f", {failed:,} failed" if failed else "")
            move_bar(done, note)
            now = time.monotonic()
            due = done in (1, total) or now - last_line >= _SECONDS_BETWEEN_LINES
            if show and not terminal and due:
                last_line = now
                left = timedelta(seconds=round((now - started) / done * (total - done)))
                # One run, which may have compiled the kernels, says little about the rest.
                estimate = f", about {left} left" if 1 < done < total else ""
                print(f"{label}: {note}{estimate}", file=sys.stderr, flush=True)

        yield update
