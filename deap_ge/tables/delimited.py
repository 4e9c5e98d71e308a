"""From a delimited text file to its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..files import HALF_PAIRS, recoded
from .formats import refuse_other_formats
from .numbers import is_no_value, is_number, mostly_numbers
from .rows import MAX_BYTES, MAX_CELLS, SAMPLE_ROWS, Rows, require_cells, require_size, tidy_rows

# Ties go to the earlier: a file of decimal commas also splits evenly at its commas.
_DELIMITERS = "\t;,"
# These are also common within cells, so they are suggested and never assumed.
_RARE_DELIMITERS = {" ": "spaces", "|": "bars"}
BLOCK = 2**18  # bytes that are scanned at once, and stay in a processor's cache


class DelimitedText:
    """A text file whose rows are split only as far as they are asked for.

    Attributes:
        content: The file in UTF-8, without a byte-order mark.
        delimiter: The character between its cells.
        quotes: False if quotation marks are part of the texts.
    """

    def __init__(
        self, path: Path, encoding: str, delimiter: str | None, quotes: bool | None
    ) -> None:
        self.content, self.quotes = as_utf8(path, encoding), quotes
        delimiter = {"tab": "\t", "\\t": "\t", "space": " ", None: None}.get(delimiter, delimiter)
        if delimiter is None:
            delimiter = max(
                _DELIMITERS, key=lambda each: len(_even_rows(_lines(self.content), each, quotes))
            )
            _refuse_rare_delimiters(_lines(self.content), delimiter, quotes)
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise InputError(
                f"--delimiter must be one character, 'tab' or 'space', not {delimiter!r}"
            )
        self.delimiter = delimiter
        if len(self.content) > MAX_CELLS:
            require_cells((self.count("\n") or self.count("\r")) + self.count(delimiter))
        self._rows = _split(_lines(self.content), delimiter, quotes)

    def head(self, count: int) -> Rows:
        """The first so many rows that are not blank."""
        return _uncommented(tidy_rows(self._rows, count), self.delimiter)

    def rest(self) -> Rows:
        """The rows below the head that are not blank."""
        return tidy_rows(self._rows)

    def count(self, text: str) -> int:
        """How often some text occurs."""
        if len(wanted := text.encode(errors=HALF_PAIRS)) > 1:
            return self.content.count(wanted)
        return sum(int(np.count_nonzero(is_it)) for _, is_it in self._matches(wanted[0]))

    def places(self, character: str) -> NDArray[np.int32]:
        """Where an ASCII character is in the content."""
        found = [np.flatnonzero(is_it) + start for start, is_it in self._matches(ord(character))]
        return np.concatenate(found, dtype=np.int32)

    def _matches(self, byte: int) -> Iterator[tuple[int, NDArray[np.bool_]]]:
        data = np.frombuffer(self.content, np.uint8)
        return ((at, data[at : at + BLOCK] == byte) for at in range(0, len(data), BLOCK))

    def cells_of(self, line: bytes) -> list[str]:
        """The cells of one line of the content."""
        return tidy_rows(_split(_lines(line), self.delimiter, self.quotes)).get(1, [])


def _lines(content: bytes) -> Iterable[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", HALF_PAIRS, newline="")


def as_utf8(path: Path, encoding: str) -> bytes:
    """A text file's content, without a byte-order mark."""
    require_size(path.stat().st_size)
    with path.open("rb") as file:
        content = file.read(-1 if path.is_file() else MAX_BYTES + 1)  # a pipe states no size
    require_size(len(content))
    refuse_other_formats(content)
    return recoded(content, encoding)


def _reader(lines: Iterable[str], delimiter: str, quotes: bool | None, strict: bool) -> Any:
    quoting: Any = csv.QUOTE_NONE if quotes is False else csv.QUOTE_MINIMAL
    return csv.reader(
        lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=strict
    )


def _even_rows(lines: Iterable[str], delimiter: str, quotes: bool | None) -> list[list[str]]:
    """Those of the first rows that this delimiter splits into the commonest number of cells."""
    try:
        rows = list(islice(_reader(lines, delimiter, quotes, strict=False), SAMPLE_ROWS))
    except csv.Error:
        return []
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width = max(widths, key=widths.__getitem__, default=None)
    return [row for row in rows if len(row) == width]


def _refuse_rare_delimiters(lines: Iterable[str], usual: str, quotes: bool | None) -> None:
    """Ask about a file that has columns of numbers only if it is split at spaces or bars."""
    sample = [line.lstrip("# ").rstrip() for line in islice(lines, SAMPLE_ROWS) if line.strip()]
    if 2 * sum(is_number(line) for line in sample) >= len(sample):
        return  # one column, in which spaces may mark thousands
    split = _even_rows(sample, usual, quotes)
    if 2 * len(split) > len(sample) and (len(split) == len(sample) or usual != ","):
        return
    for delimiter, name in _RARE_DELIMITERS.items():
        rows = _even_rows(sample, delimiter, quotes)
        columns = [[cell.strip() for cell in column] for column in zip(*rows, strict=True)]
        if (
            len(rows) > max(len(split), len(sample) / 2)
            and (all if 2 * len(split) > len(sample) else any)(map(mostly_numbers, columns))
            and not any(cell.endswith(usual) for cell in rows[-1])
        ):
            raise InputError(
                f"the cells seem to be separated by {name}; pass --delimiter '{delimiter}' "
                "if they are, and otherwise --delimiter ,"
            )


def _uncommented(rows: Rows, delimiter: str) -> Rows:
    """Without the `# ` that NumPy's `savetxt` puts before a header, above rows of numbers."""
    comments = [*takewhile(lambda number: re.match("#( |$)", rows[number][0]), rows)]
    body = [*islice(rows.values(), len(comments), len(comments) + SAMPLE_ROWS)]
    if not comments or not body:
        return rows
    width = max(map(len, body))
    are_numbers = all(is_number(cell) or is_no_value(cell) for row in body for cell in row)
    for number in comments:
        first, *others = rows[number]
        if delimiter == " ":  # a comment of any other length is a title
            rows[number] = others if len(others) == width else [" ".join(rows[number])]
        elif first != "#" and " " not in first[2:] and len(others) == width - 1:
            rows[number] = [first[2:] if are_numbers else first, *others]
    return rows


def _split(lines: Iterable[str], delimiter: str, quotes: bool | None) -> Iterator[tuple[int, Any]]:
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
