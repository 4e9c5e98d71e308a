"""`read_table`: one reader for every table that a command takes."""

import os
import warnings
from collections.abc import Collection
from itertools import islice, zip_longest
from pathlib import Path

import pandas as pd

from ..errors import InputError, require_at_least, require_choice
from .delimited import text_rows
from .formats import is_workbook, refuse_misplaced_options
from .layout import ends_in_total, find_header, first_data_row
from .numbers import decimal_mark, mostly_numbers
from .rows import SAMPLE_ROWS, Rows, require_cells
from .table import Table
from .workbooks import sheet_rows


def read_table(
    path: str | os.PathLike[str],
    *,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    decimal: str | None = None,
    quotes: bool | None = None,
    header: int | None = None,
    footer: int | None = None,
    sheet: str | None = None,
    missing: str | float = "refuse",
    expect: Collection[str] = (),
) -> Table:
    """Read delimited text or an .xlsx sheet.

    An option left as None is taken from the file. Where the file leaves a doubt, the error names
    the option that settles it, as the commands spell it.

    Args:
        path: The file.
        encoding: A text file's encoding. A byte-order mark is allowed.
        delimiter: One character, "tab" or "space". Commas, semicolons and tabs are recognised.
        decimal: "." or ",". The other one may then mark thousands.
        quotes: False if quotation marks are part of the texts, and do not enclose cells.
        header: The row, from 1, that names the columns; 0 if none does.
        footer: How many rows at the end to leave out, such as totals.
        sheet: The name of a workbook's sheet.
        missing: What to do with an empty or non-numeric cell where a number is asked for:
            "refuse" it, "drop" its row, or fill it with its column's "mean" or with a number.
        expect: Names of columns that will be asked for. A row that has them is the header.

    Raises:
        InputError: If the file is not a table, or can be read in two ways, or an option is
            only for the other kind of file.
    """
    path = Path(path)
    if decimal is not None:
        require_choice("decimal mark", decimal, (".", ","))
    try:
        if path.suffix.lower() in (".xls", ".ods"):
            raise InputError("this kind of workbook cannot be read; save it as .xlsx or CSV")
        options = {"encoding": encoding, "delimiter": delimiter, "quotes": quotes, "sheet": sheet}
        refuse_misplaced_options(path, options)
        if is_workbook(path):
            rows = sheet_rows(path, sheet, decimal or ".")
        else:
            rows = text_rows(path, encoding, delimiter, quotes)
        names, body = _split_header(path, rows, header, expect)
        body = _cut_footer(body, footer)
        numeric = _number_columns(body)
        decimal = decimal or decimal_mark(
            (number, row[column])
            for number, row in body.items()
            for column in numeric
            if column < len(row)
        )
        if footer is None and ends_in_total(body, decimal):
            raise InputError(
                f"row {max(body)} looks like a total of the rows above; "
                "pass --footer 1 to leave it out, or --footer 0 to keep it"
            )
        cells = _as_frame(names, body)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    unnamed = [cells.columns[column] for column, name in enumerate(names) if not name]
    filled = [name for name in cells if name not in unnamed or cells[name].ne("").any()]
    number_names = [cells.columns[column] for column in numeric]
    return Table(str(path), cells[filled], number_names, unnamed, decimal, missing)


def _split_header(
    path: Path, rows: Rows, header: int | None, expect: Collection[str]
) -> tuple[list[str], Rows]:
    if not rows:
        raise InputError("the file is empty")
    number = find_header(rows, expect) if header is None else header
    require_at_least("--header", number, 0)
    if number and number not in rows:
        raise InputError(f"--header names row {number}, which is empty")
    start = number or first_data_row(rows)
    if header is None and not number:
        warnings.warn(f"{path} has no header; its columns are column1, column2, …", stacklevel=3)
    if not header and start > min(rows):
        warnings.warn(f"{path}: what is above row {start} was taken as a title", stacklevel=3)
    body = {each: row for each, row in rows.items() if each >= start and each != number}
    return rows.get(number, []), body


def _cut_footer(body: Rows, footer: int | None) -> Rows:
    if footer is not None:
        require_at_least("--footer", footer, 0)
        body = dict(islice(body.items(), max(len(body) - footer, 0)))
    if not body:
        raise InputError("the table has no rows of data")
    return body


def _number_columns(body: Rows) -> list[int]:
    sample = islice(body.values(), 0, None, max(len(body) // SAMPLE_ROWS, 1))
    columns = enumerate(zip_longest(*sample, fillvalue=""))
    return [column for column, cells in columns if mostly_numbers(cells)]


def _as_frame(names: list[str], body: Rows) -> pd.DataFrame:
    width = len(names) or max(map(len, body.values()))
    require_cells(width * len(body))
    for number, row in body.items():
        if len(row) > width:
            raise InputError(
                f"row {number} has {len(row)} cells and the header has {width}; put a cell that "
                "holds the delimiter in quotation marks, or check --delimiter and --header"
            )
    padded = zip_longest(range(width), names)
    columns = pd.Index([name or f"column{column + 1}" for column, name in padded], dtype=object)
    if columns.has_duplicates:
        raise InputError(
            f"two columns are named {columns[columns.duplicated()][0]!r}; "
            "rename one, or name the header's row with --header"
        )
    cells = [row + [""] * (width - len(row)) for row in body.values()]
    return pd.DataFrame(cells, index=pd.Index(body, name="row"), columns=columns, dtype=object)
