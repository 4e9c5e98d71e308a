"""What both commands do around their work: short errors, and a word when compiling."""

import sys
import warnings
from collections.abc import Callable
from typing import Any

import typer

from ..errors import InputError
from ..interrupts import clean_interrupts


def new_app(help_text: str, *commands: Callable[..., None]) -> typer.Typer:
    """An app with one command for each function, named after it less any `_command`."""
    app = typer.Typer(
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_announce_compiling)
    for command in commands:
        app.command(command.__name__.removesuffix("_command").replace("_", "-"))(command)
    return app


def run_app(app: typer.Typer) -> None:
    """Run an app. Bad input, or a file that cannot be used, prints its cause and exits with 2."""
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        with clean_interrupts():
            app()
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def _announce_compiling() -> None:
    if "--help" in sys.argv:  # importing Numba would make help wait
        return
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
