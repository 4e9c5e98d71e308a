"""The options of every command that reads a user's table."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError

if TYPE_CHECKING:
    from ..tables import Table

ReadTable = Callable[..., "Table"]

Encoding = Annotated[str, typer.Option(help="The table's encoding, such as cp1252 or utf-16.")]
Delimiter = Annotated[str | None, typer.Option(help="One character, 'tab' or 'space'.")]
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
_TABLE_PARAMETERS = ("data", "test", "fit_on")


def reads_tables(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the table options in place of its first parameter.

    The command receives `read_table` there, with the user's options already applied. Its
    parameters `data`, `test` and `fit_on` name its tables: each gets the options for its kind of
    file, and an option that is for none of them is refused.
    """

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        options = {name: arguments.pop(name) for name in _OPTIONS}
        tables = [arguments[name] for name in _TABLE_PARAMETERS if arguments.get(name)]
        _refuse_unused(options, tables)
        command(functools.partial(_read, options), **arguments)

    _, *parameters = inspect.signature(command).parameters.values()
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=alias)
        for name, (alias, default) in _OPTIONS.items()
    ]
    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options


def _read(options: dict[str, Any], path: str | Path, **more: Any) -> "Table":
    from ..tables import read_table
    from ..tables.formats import misplaced_options

    misplaced = set(misplaced_options(Path(path), options))
    own = {name: value for name, value in options.items() if name not in misplaced}
    return read_table(path, **own | more)


def _refuse_unused(options: dict[str, Any], tables: list[str | Path]) -> None:
    from ..tables.formats import misplaced_options

    # Any other name is that of a data set.
    files = [path for path in map(Path, tables) if path.suffix or path.exists()]
    for name, (_, default) in _OPTIONS.items():
        unused = all(name in misplaced_options(file, options) for file in files)
        if tables and options[name] != default and unused:
            kind = "a workbook" if name == "sheet" else "a text file" if files else "a file"
            named = " and ".join(map(str, tables))
            raise InputError(f"--{name} is only for a table in {kind}, not for {named}")
