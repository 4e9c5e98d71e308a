"""Progress bars, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

__all__ = ["progress_bar"]


@contextmanager
def progress_bar(
    label: str, total: float | None, show: bool | None = None
) -> Iterator[Callable[[float, str], None]]:
    """Yield `update(done, note)`. With `show=None` the bar shows on a terminal only."""
    if not (_is_terminal(sys.stderr) if show is None else show):
        yield show_nothing
        return

    from rich import console, progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
        console=console.Console(stderr=True),
        redirect_stdout=_is_terminal(sys.stdout),
    )
    with bar:
        task = bar.add_task(label, total=total, note="")
        yield lambda done, note: bar.update(task, completed=done, note=note)


def show_nothing(done: float, note: str) -> None:
    """The `update` of a bar that is not shown, for which no note need be made."""


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()  # a closed standard stream is None
