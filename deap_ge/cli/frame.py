"""What both commands do around their work: short errors, and a shorter wait for kernels."""

import io
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache

import typer

from ..interrupts import clean_interrupts
from .ahead import compiling_ahead
from .failures import cut_work_short, describe
from .garbage import collecting_less

_WAITED_FOR = ("run", "fit", "predict", "export")
_USERS_CODE = ("--fitness", "--measures")  # the options by which those commands may import it


def new_app(
    help_text: str, *commands: Callable[..., None], rehearsals: Mapping[str, str] | None = None
) -> typer.Typer:
    """An app with one command for each function, named after it less any `_command`.

    `rehearsals` gives some commands a tiny job, as `MODULE:FUNCTION`. While the command compiles,
    a second process runs that job, for the kernels that the command will need later. A command may
    be followed by flags, and the first entry that matches counts.
    """
    app = typer.Typer(
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )

    @app.callback()
    def prepare(context: typer.Context) -> None:
        _prepare_command(context, rehearsals or {})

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


def _prepare_command(context: typer.Context, rehearsals: Mapping[str, str]) -> None:
    if "--help" in sys.argv:  # importing Numba would make help wait
        return
    command = context.invoked_subcommand or ""
    if command in _WAITED_FOR and not any(word.startswith(_USERS_CODE) for word in sys.argv):
        context.with_resource(collecting_less())
    from ..kernels.events import COMPILING, listen

    notice = "Compiling kernels; later runs reuse them if they can be cached."
    say_once = cache(lambda: print(notice, file=sys.stderr))
    context.call_on_close(listen(COMPILING, lambda _: say_once()))
    for line, job in rehearsals.items():
        name, *flags = line.split()
        if name == command and set(flags) <= set(sys.argv):
            context.with_resource(compiling_ahead(job))
            break
