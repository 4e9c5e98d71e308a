"""Writing CSV that a spreadsheet shows as it is, and never runs."""

import os
import re

import pandas as pd

from ..files import write_output
from .numbers import is_number

# A text that already starts with apostrophes gets one more, so that `unguard` is exact.
_FORMULA = re.compile(r"'*\s*[=+\-@]")


def write_table(table: pd.DataFrame, path: str | os.PathLike[str] | None = None) -> None:
    """Write a data frame, without its index, as UTF-8 CSV to a file or to standard output.

    A text or a column's name that a spreadsheet would take for a formula gets an apostrophe in
    front, which `read_table` removes again.
    """
    guarded = table.rename(columns=_guard)
    for column in range(table.shape[1]):
        if not pd.api.types.is_numeric_dtype(table.iloc[:, column]):
            guarded.isetitem(column, table.iloc[:, column].astype(object).map(_guard))
    write_output(path, guarded.to_csv(index=False, lineterminator="\n"))


def _guard(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = re.sub(r"\r\n?", "\n", cell)  # a bare CR would go unquoted, and start a row
    return f"'{text}" if _FORMULA.match(text) and not is_number(text) else text


def unguard(cell: str) -> str:
    """A cell without the apostrophe that keeps it from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
