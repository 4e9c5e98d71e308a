"""What the commands that read a table and write a result share."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Out = Annotated[Path | None, typer.Option(help="The file to write.  [default: standard output]")]


def check_out(out: Path | None, *inputs: str | Path | None) -> None:
    """Refuse, before the work is done, a file that cannot be written or that is an input.

    Every module that has been imported counts as an input, and so does all of an input folder.
    """
    if out is None:
        return
    if out.is_dir():
        raise InputError(f"--out must name a file, and {out} is a folder")
    if not out.parent.is_dir():
        raise InputError(f"cannot write {out}: there is no folder {out.parent}")
    if out.suffix.lower() == ".xlsx":
        raise InputError(f"cannot write {out}: the output is text, not a workbook")
    is_device = out.exists() and not out.is_file()
    if not is_device and not os.access(Path(os.path.realpath(out)).parent, os.W_OK):
        raise InputError(f"cannot write {out}: its folder is missing or read-only")
    refuse_to_replace(out, *inputs)


def refuse_to_replace(out: Path, *inputs: str | Path | None) -> None:
    """Refuse to write over an input or an imported module, by whatever name or link."""
    if not out.is_file():
        return
    modules = [
        getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()]
    ]
    places = [place.stat() for place in (out, *out.resolve().parents)]
    for path in (*inputs, *modules):
        found = os.stat(path) if path and os.path.exists(path) else None
        if found and any(os.path.samestat(found, place) for place in places):
            raise InputError(f"--out would overwrite {out}, which this command reads")


def with_columns(rows: "pd.DataFrame", new: "pd.DataFrame") -> "pd.DataFrame":
    """The rows that got new columns, with those at the end."""
    clash = [name for name in rows if name.casefold() in map(str.casefold, new)]
    if clash:
        raise InputError(f"the table already has a column {clash[0]!r}; rename or remove it")
    return rows.loc[new.index].join(new)


def listed(names: str | None) -> list[str]:
    """The names in an option's value, which has commas between them."""
    return [name.strip() for name in (names or "").split(",") if name.strip()]
