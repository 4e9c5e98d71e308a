"""A long table through pandas' parser, where that gives what reading each cell would.

That is so if each line is one row, all have as many cells, and every number is spelled plainly.
Any other file is left to the general reader, which also words every complaint.
"""

import codecs
import csv
import io
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .cells import Cells, as_frame
from .delimited import BLOCK, DelimitedText
from .layout import decimal_mark_in, number_columns, says_total
from .numbers import is_no_value
from .rows import MAX_COLUMNS, SAMPLE_ROWS, spread, tidy_cell

# Before 3.1, pandas rounds a number correctly only if it is asked to.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACT = {} if _IS_EXACT else {"float_precision": "round_trip"}
_USUAL_GAPS = {"", "NA", "N/A", "NaN", "nan", "NULL", "null", "None", "?", "#N/A"}
_FEW_WORDS = SAMPLE_ROWS // 10


class _Lines:
    """The lines of a file from its first row of data to its last."""

    def __init__(self, text: DelimitedText, first: int, footer: int) -> None:
        self.text, self.first = text, first
        content = text.content
        end = len(content)
        while content[end - 1] in b"\r\n":
            end -= 1
        breaks = text.places("\n")
        # Each line lies between two of these.
        self._edges = np.concatenate([[-1], breaks[breaks < end], [end]], dtype=np.int32)[
            first - 1 :
        ]
        self.count = len(self._edges) - 1 - footer
        self.width = 0

    def __getitem__(self, line: int) -> list[str]:
        return self.text.cells_of(self.text.content[self._edges[line] + 1 : self._edges[line + 1]])

    def hold(self, character: bytes) -> bool:
        """Whether a character is in any of them."""
        return self.text.content.find(character, self._edges[0] + 1, self._edges[self.count]) >= 0

    def are_regular(self) -> bool:
        """Whether each is a row of as many cells, which are then counted in `width`."""
        content, delimiter = self.text.content, self.text.delimiter.encode(errors="replace")
        if (
            self.count < SAMPLE_ROWS
            or not self.text.delimiter.isascii()
            or (b"\r" in content and not self._all_are(self.text.places("\r") + 1, b"\n"))
            or content.startswith(codecs.BOM_UTF8, self._edges[0] + 1)  # pandas would remove it
            or np.diff(self._edges).max() > csv.field_size_limit()
        ):
            return False
        start, stop = self._edges[0] + 1, self._edges[self.count]
        footer = range(self.count, len(self._edges) - 1)
        if not all(self[line] for line in footer):
            return False
        is_quoted = self.text.quotes is not False and self.hold(b'"')
        if is_quoted and not self._quotes_enclose_cells(start, stop, delimiter):
            return False
        others = bytes(set(range(256)) - set(delimiter + b"\n" + b'"' * is_quoted))
        blocks = (content[at : min(at + BLOCK, stop)] for at in range(start, stop, BLOCK))
        marks = b"".join(block.translate(None, others) for block in blocks)
        if is_quoted:  # the first is much quicker, and leaves little for the second
            marks = re.sub(b'"[^"\n]*"', b"", marks.replace(b'""', b""))
        self.width = marks.find(b"\n") + 1
        row = delimiter * (self.width - 1)
        return self.width <= MAX_COLUMNS and marks == (row + b"\n") * (self.count - 1) + row

    def parse(self, columns: list[int], **options: Any) -> pd.DataFrame:
        """These columns, by place."""
        file = io.BytesIO(self.text.content)
        file.seek(self._edges[0] + 1)
        return pd.read_csv(
            file,
            sep=self.text.delimiter,
            header=None,
            usecols=columns,
            nrows=self.count,
            quoting=csv.QUOTE_NONE if self.text.quotes is False else csv.QUOTE_MINIMAL,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            encoding_errors="surrogatepass",
            **options,
        )

    def _quotes_enclose_cells(self, start: int, stop: int, delimiter: bytes) -> bool:
        """Whether each quotation mark opens a cell, closes one, or is doubled within one."""
        quotes, edges = self.text.places('"'), delimiter + b'"\r\n'
        quotes = quotes[(start <= quotes) & (quotes < stop)]
        return self._all_are(quotes[::2] - 1, edges) and self._all_are(quotes[1::2] + 1, edges)

    def _all_are(self, places: NDArray[np.int32], characters: bytes) -> bool:
        # At either end of the file, a character is its own neighbour.
        found = np.frombuffer(self.text.content, np.uint8).take(places, mode="clip")
        return not found.tobytes().translate(None, characters)


class _ParsedCells(Cells):
    """Parsed columns. One of numbers is parsed again if it is asked for as text."""

    def __init__(
        self, sample: pd.DataFrame, decimal: str, lines: _Lines, parsed: pd.DataFrame
    ) -> None:
        super().__init__(sample, decimal)
        self.index = pd.RangeIndex(lines.first, lines.first + lines.count, name="row")
        self._places = {name: place for place, name in enumerate(self.names)}
        self._lines, self._numbers = lines, dict[str, pd.Series]()
        self._texts: dict[str, pd.Series] = {}
        for name, (_, column) in zip(self.names, parsed.set_axis(self.index).items(), strict=True):
            if column.dtype == float:
                self._numbers[name] = column
            else:
                self._keep(name, column)

    def frame(self) -> pd.DataFrame:
        self._read(self.names)
        texts = {name: self._texts[name] for name in self.names}
        return pd.DataFrame(texts, columns=self._frame.columns, dtype=object)

    def texts(self, name: str) -> pd.Series:
        self._read([name])
        return self._texts[name]

    def numbers(self, name: str) -> pd.Series:
        if name not in self._numbers:
            return super().numbers(name)
        values = self._numbers[name]
        return values.mask(infinite) if (infinite := np.isinf(values)).any() else values

    def respelled(self, cells: pd.Series) -> pd.Series:
        return cells if self.decimal == "." else super().respelled(cells)

    def has(self, name: str, test: Callable[[str], object] = bool) -> bool:
        return any(map(test, self._frame[name])) or super().has(name, test)

    def _read(self, names: list[str]) -> None:
        if not (wanted := {self._places[name]: name for name in names if name not in self._texts}):
            return
        for place, cells in self._lines.parse([*wanted], dtype=object, na_filter=False).items():
            self._keep(wanted[place], cells)

    def _keep(self, name: str, cells: pd.Series) -> None:
        codes, distinct = pd.factorize(cells.values)
        tidy = np.array([*map(tidy_cell, distinct)], object)
        self._texts[name] = pd.Series(tidy[codes], self.index, object, name)


def _text_kind(sample: NDArray[np.object_]) -> Any:
    """pandas reads a few repeated words faster as categories, and many distinct ones slower."""
    return "category" if len(set(sample)) <= _FEW_WORDS else object


def parse_regular(
    text: DelimitedText, names: list[str], first: int, footer: int | None, decimal: str | None
) -> tuple[Cells, list[int]] | None:
    """The cells from row `first` on and the places of the columns of numbers, if it is regular."""
    lines = _Lines(text, first, footer or 0)
    try:
        if not lines.are_regular() or (footer is None and says_total(lines[lines.count - 1])):
            return None
        sample = {first + line: lines[line] for line in spread(lines.count)}
        numeric = number_columns(sample.values())
        decimal = decimal or decimal_mark_in(sample, numeric)
        frame = as_frame(names, sample)
        if not numeric or frame.shape[1] != lines.width or decimal == text.delimiter:
            return None
        if decimal == "," and lines.hold(b"."):  # pandas may take a mark of thousands for a point
            return None
        gaps = _USUAL_GAPS | set(filter(is_no_value, frame.iloc[:, numeric].to_numpy().ravel()))
        kinds = dict(enumerate(map(_text_kind, frame.to_numpy().T))) | dict.fromkeys(numeric, float)
        options = {"na_values": dict.fromkeys(numeric, gaps), "decimal": decimal, **_EXACT}
        parsed = lines.parse([*kinds], dtype=kinds, **options)
    except ValueError:
        return None
    # A row of empty cells is no row, and only one without a number can be such.
    is_bare = np.logical_and.reduce([parsed[place].isna() for place in numeric])
    if not all(lines[line] for line in np.flatnonzero(is_bare).tolist()):
        return None
    return _ParsedCells(frame, decimal, lines, parsed), numeric
