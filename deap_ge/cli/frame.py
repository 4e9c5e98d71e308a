"""What both commands do around their work: short errors, and a word when compiling."""

import atexit
import gc
import io
import os
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import typer

from ..interrupts import clean_interrupts
from .failures import cut_work_short, describe


def new_app(help_text: str, *commands: Callable[..., None]) -> typer.Typer:
    """An app with one command for each function, named after it less any `_command`."""
    app = typer.Typer(
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_prepare_command)
    for command in commands:
        app.command(command.__name__.removesuffix("_command").replace("_", "-"))(command)
    return app


def run_app(app: typer.Typer) -> None:
    """Run an app. Whatever fails, a write of its output included, prints why and exits with 2."""
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    _prepare_output()
    try:
        try:
            with clean_interrupts():
                app()
        finally:
            _flush_output()
    except (Exception, SystemExit) as error:
        if isinstance(error, SystemExit) and not cut_work_short(error):
            raise
        if isinstance(error, BrokenPipeError):  # `| head` has all that it wants
            sys.exit(1)
        if sys.flags.dev_mode:
            traceback.print_exception(error)
        with suppress(OSError):
            print(f"error: {describe(error)}", file=sys.stderr)
        sys.exit(2)


def _prepare_output() -> None:
    """Make `print` fail when it cannot write, and never over a character."""
    if sys.stdout is None:  # closed by the shell, so `print` would drop the results
        sys.stdout = open(os.open(os.devnull, os.O_RDONLY), "w")  # noqa: SIM115
    if not isinstance(sys.stdout, io.TextIOWrapper):
        return
    if sys.stdout is sys.__stdout__ and isinstance(sys.stdout.buffer, io.RawIOBase):
        # With PYTHONUNBUFFERED, Python takes a short write for a whole one.
        buffered = io.BufferedWriter(sys.stdout.buffer)
        sys.stdout = io.TextIOWrapper(buffered, sys.stdout.encoding, line_buffering=True)
    sys.stdout.reconfigure(errors="backslashreplace")


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError as error:
        # Or Python would try again as it exits, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise OSError(error.errno, f"cannot write the output: {error.strerror}") from error


def _prepare_command(context: typer.Context) -> None:
    if context.invoked_subcommand in ("predict", "export"):
        atexit.register(gc.freeze)  # or a quarter of their time goes on a last collection
    if "--help" not in sys.argv:  # importing Numba would make help wait
        _announce_compiling()


def _announce_compiling() -> None:
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, _: Any) -> None:
            if not self.said:
                print(
                    "Compiling kernels; later runs reuse them if they can be cached.",
                    file=sys.stderr,
                )
            self.said = True

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Notice())
