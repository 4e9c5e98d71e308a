"""From an .xlsx workbook to its rows."""

import zipfile
from pathlib import Path
from typing import Any

from ..errors import InputError, require_choice
from .rows import Rows, require_size, tidy_rows


def sheet_rows(path: Path, sheet: str | None, decimal: str) -> Rows:
    """The rows of one sheet of an .xlsx workbook that are not blank."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            require_size(sum(member.file_size for member in archive.infolist()))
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
    return tidy_rows((number, map(as_text, cells)) for number, cells in rows)
