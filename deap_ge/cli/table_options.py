"""The options of every command that reads a user's table."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ..tables import Table

ReadTable = Callable[..., "Table"]

Encoding = Annotated[str, typer.Option(help="The table's encoding, such as cp1252 or utf-16.")]
Delimiter = Annotated[str | None, typer.Option(help="One character, or 'tab'.")]
DecimalMark = Annotated[str | None, typer.Option(help="The decimal mark: '.' or ','.")]
Quotes = Annotated[
    bool | None,
    typer.Option("--quotes/--no-quotes", help="Whether quotation marks enclose cells."),
]
Header = Annotated[int | None, typer.Option(help="The header's row, from 1; 0 if there is none.")]
Footer = Annotated[int | None, typer.Option(help="How many rows at the end to leave out.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet of an .xlsx workbook.")]
Missing = Annotated[
    str,
    typer.Option(
        help="For an empty or non-numeric cell: 'refuse' it, 'drop' its row, "
        "or fill it with its column's 'mean' or with a number."
    ),
]

_OPTIONS: dict[str, tuple[Any, str | None]] = {
    "missing": (Missing, "refuse"),
    "encoding": (Encoding, "utf-8"),
    "delimiter": (Delimiter, None),
    "decimal": (DecimalMark, None),
    "quotes": (Quotes, None),
    "header": (Header, None),
    "footer": (Footer, None),
    "sheet": (Sheet, None),
}


def reads_tables(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the table options in place of its first parameter.

    The command receives `read_table` there, with the user's options already applied.
    """

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        from ..tables import read_table

        options = {name: arguments.pop(name) for name in _OPTIONS}
        command(functools.partial(read_table, **options), **arguments)

    _, *parameters = inspect.signature(command).parameters.values()
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=alias)
        for name, (alias, default) in _OPTIONS.items()
    ]
    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options
