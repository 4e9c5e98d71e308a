"""From a file to its rows of text cells, numbered as an editor or a spreadsheet shows them."""

import csv
import io
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import InputError, require_choice
from .writing import unguard

Rows = dict[int, list[str]]

MAX_BYTES = 250_000_000
MAX_CELLS = 20_000_000
MAX_COLUMNS = 16_384
SAMPLE_ROWS = 1_000

# Ties go to the earlier: a file of decimal commas also splits evenly at its commas.
_DELIMITERS = "\t;,"


def text_rows(path: Path, encoding: str, delimiter: str | None, quotes: bool | None) -> Rows:
    """The rows of a delimited text file that are not blank."""
    _require_size(path.stat().st_size)
    lines = io.StringIO(_decode(path, encoding), newline="").readlines()
    delimiter = {"tab": "\t", "\\t": "\t", None: None}.get(delimiter, delimiter)
    if delimiter is None:
        delimiter = max(_DELIMITERS, key=lambda each: _even_rows(lines, each, quotes))
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"--delimiter must be one character or 'tab', not {delimiter!r}")
    require_cells(len(lines) + sum(line.count(delimiter) for line in lines))
    return _tidy(_split(lines, delimiter, quotes))


def sheet_rows(path: Path, sheet: str | None, decimal: str) -> Rows:
    """The rows of one sheet of an .xlsx workbook that are not blank."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            _require_size(sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as file:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            pages = {page.title: page for page in book.worksheets}
            if sheet is not None:
                require_choice("sheet", sheet, pages)
                return _page_rows(pages[sheet], decimal)
            filled = {name: rows for name in pages if (rows := _page_rows(pages[name], decimal))}
    except (InputError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:  # a damaged workbook fails in zipfile, zlib, the XML or openpyxl
        raise InputError(f"not an .xlsx workbook ({error})") from error
    return _only_table(filled)


def _only_table(sheets: dict[str, Rows]) -> Rows:
    """The one sheet with rows of several cells. Sheets of notes have single cells."""
    tables = [name for name, rows in sheets.items() if any(len(r) > 1 for r in rows.values())]
    if len(sheets) > 1 and len(tables) != 1:
        raise InputError(f"there are several sheets ({', '.join(sheets)}); name one with --sheet")
    return sheets[tables[0]] if tables else next(iter(sheets.values()), {})


def _page_rows(page: Any, decimal: str) -> Rows:
    def as_text(value: object) -> str:
        if isinstance(value, float):
            return repr(value).replace(".", decimal)
        return "" if value is None else str(value)

    page.reset_dimensions()  # some writers state a smaller sheet than they wrote
    rows = enumerate(page.iter_rows(values_only=True), start=1)
    return _tidy((number, map(as_text, cells)) for number, cells in rows)


def require_cells(count: int) -> None:
    """Refuse a table that would take too much memory."""
    if count > MAX_CELLS:
        raise InputError(f"the table has more than the limit of {MAX_CELLS:,} cells")


def _require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"the table takes {size:,} bytes, and the limit is {MAX_BYTES:,}")


def _decode(path: Path, encoding: str) -> str:
    advice = "name its encoding with --encoding (cp1252 and utf-16 are common), or save it as UTF-8"
    try:
        text = path.read_bytes().decode(encoding)
    except LookupError as error:
        raise InputError(f"unknown encoding {encoding!r}") from error
    except UnicodeError as error:
        raise InputError(f"the file is not {encoding.upper()} text; {advice}") from error
    if "\0" in text:
        raise InputError(f"the file has NUL bytes, so is not {encoding.upper()} text; {advice}")
    return text.removeprefix("\ufeff")


def _reader(lines: list[str], delimiter: str, quotes: bool | None, strict: bool) -> Any:
    quoting: Any = csv.QUOTE_NONE if quotes is False else csv.QUOTE_MINIMAL
    return csv.reader(
        lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=strict
    )


def _even_rows(lines: list[str], delimiter: str, quotes: bool | None) -> int:
    """How many of the first rows this delimiter splits into the same number of cells."""
    try:
        rows = list(islice(_reader(lines, delimiter, quotes, strict=False), SAMPLE_ROWS))
    except csv.Error:
        return 0
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _split(lines: list[str], delimiter: str, quotes: bool | None) -> Iterator[tuple[int, Any]]:
    reader = _reader(lines, delimiter, quotes, strict=True)
    advice = "if quotation marks are part of the texts, pass --no-quotes"
    line = 1
    try:
        for cells in reader:
            # Two stray quotation marks would swallow the rows between them.
            spans_lines = quotes is None and reader.line_num > line
            if spans_lines and any(_holds_a_row(cell, delimiter, len(cells)) for cell in cells):
                raise InputError(
                    f"a quotation mark in row {line} joins it with the rows down to "
                    f"{reader.line_num}; {advice}, and otherwise --quotes"
                )
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"row {line} cannot be split into cells ({error}); {advice}") from error


def _holds_a_row(cell: str, delimiter: str, width: int) -> bool:
    return len(cell.splitlines()) > 1 and cell.count(delimiter) >= max(width - 1, 1)


def _tidy(rows: Iterable[tuple[int, Iterable[str]]]) -> Rows:
    tidy = {}
    for number, raw in rows:
        cells = [unguard(unicodedata.normalize("NFC", cell.strip())) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) > MAX_COLUMNS:
            raise InputError(f"row {number} has more than the limit of {MAX_COLUMNS:,} cells")
        if cells:
            tidy[number] = cells
    return tidy
