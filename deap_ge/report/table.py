"""A table of results, with the published figures beside ours."""

import numbers
from collections.abc import Callable, Mapping
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from ..errors import InputError
from .templates import TEMPLATES

Format = str | Callable[[Any], str]
_MISSING = "–"


class Cell(NamedTuple):
    ours: str
    published: str
    disagrees: bool


class Heading(NamedTuple):
    text: str
    span: int


class Row(NamedTuple):
    labels: list[str]
    cells: list[Cell]
    starts_group: bool


class ReportTable:
    """A data frame for HTML, LaTeX and CSV. It shows itself in Jupyter.

    Args:
        caption: What the table shows.
        frame: Our figures. Its index labels the rows, unless it only numbers them. Both the
            index and the columns may have several levels.
        published: Figures or texts to show beside ours, matched by label. It may lack cells.
        agrees: False where a cell is to be marked as disagreeing, matched by label.
        formats: How to write a number: a format such as `"{:.2f}"` or a function, or a dict of
            those by column or by a level's label. By default, three significant digits.
    """

    def __init__(
        self,
        caption: str,
        frame: pd.DataFrame,
        published: pd.DataFrame | None = None,
        agrees: pd.DataFrame | None = None,
        formats: Format | Mapping[Any, Format] | None = None,
    ) -> None:
        self.caption = caption
        self.frame = frame
        self.compared = published is not None or agrees is not None
        self._published = _aligned("published", published, frame)
        self._agrees = _aligned("agrees", agrees, frame)
        self._formats = formats
        self._labelled = not isinstance(frame.index, pd.RangeIndex) or bool(frame.index.name)

    @property
    def label_names(self) -> list[str]:
        """The headings of the columns that label the rows."""
        return [str(name or "") for name in self.frame.index.names] if self._labelled else []

    @property
    def headings(self) -> list[list[Heading]]:
        """A row of headings for each level of the columns."""
        labels = [_levels(column) for column in self.frame.columns]
        return [
            [
                Heading(str(shared[-1]), len(list(run)))
                for shared, run in groupby(label[: level + 1] for label in labels)
            ]
            for level in range(self.frame.columns.nlevels)
        ]

    @property
    def rows(self) -> list[Row]:
        """The body as text. An outer label is written once for its group of rows."""
        ours, rows = self.frame.astype(object).to_numpy(), []
        last: tuple[Any, ...] = ()
        for row, key in enumerate(self.frame.index):
            levels = _levels(key) if self._labelled else ()
            labels = [
                "" if at < len(levels) - 1 and levels[: at + 1] == last[: at + 1] else str(label)
                for at, label in enumerate(levels)
            ]
            cells = list(
                map(
                    self._cell,
                    self.frame.columns,
                    ours[row],
                    self._published[row],
                    self._agrees[row],
                )
            )
            rows.append(Row(labels, cells, len(levels) > 1 and row > 0 and levels[0] != last[0]))
            last = levels
        return rows

    @property
    def is_text(self) -> list[bool]:
        """Which columns hold words, and so are set flush left."""
        return [not pd.api.types.is_numeric_dtype(kind) for kind in self.frame.dtypes]

    def to_frame(self) -> pd.DataFrame:
        """What the CSV file holds, unrounded. A comparison has one row for each cell."""
        frame = self.frame
        names = [name or "row" for name in self.label_names]
        labels = [_levels(key) if self._labelled else () for key in frame.index]
        if not self.compared:
            columns = [" ".join(map(str, _levels(column))).strip() for column in frame.columns]
            wide = zip(labels, frame.astype(object).to_numpy(), strict=True)
            return pd.DataFrame([(*key, *row) for key, row in wide], columns=names + columns)
        sides = frame.astype(object).to_numpy(), self._published, self._agrees
        cells = [
            (*key, *_levels(column), *(side[row, at] for side in sides))
            for row, key in enumerate(labels)
            for at, column in enumerate(frame.columns)
        ]
        names += [name or "column" for name in frame.columns.names]
        return pd.DataFrame(cells, columns=[*names, "ours", "published", "agrees"])

    def to_latex(self) -> str:
        """A `table` environment, for the booktabs package."""
        names = self.label_names
        alignment = "l" * len(names) + "".join("l" if text else "r" for text in self.is_text)
        caption = _latex(self.caption)
        if self.compared:
            caption += r" Published figures are in parentheses; $\dagger$ marks a disagreement."
        lines = [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}"]
        lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
        for level, headings in enumerate(self.headings, start=1):
            corner = names if level == self.frame.columns.nlevels else [""] * len(names)
            lines.append(_latex_row([*map(_latex, corner), *map(_latex_heading, headings)]))
        lines.append(r"\midrule")
        for row in self.rows:
            lines += [r"\addlinespace"] * row.starts_group
            lines.append(_latex_row([*map(_latex, row.labels), *map(_latex_cell, row.cells)]))
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])

    def to_html(self) -> str:
        """A `table` element."""
        return TEMPLATES.get_template("table.html").render(table=self)

    _repr_html_ = to_html

    def _cell(self, column: Any, ours: Any, published: Any, agrees: Any) -> Cell:
        form = self._formats
        if isinstance(form, Mapping):
            form = next((form[key] for key in (column, *_levels(column)) if key in form), None)
        disagrees = not _is_missing(agrees) and not agrees
        beside = "" if _is_missing(published) else _text(published, form)
        return Cell(_text(ours, form), beside, disagrees)


def _aligned(what: str, other: pd.DataFrame | None, frame: pd.DataFrame) -> Any:
    if other is None:
        return np.full(frame.shape, None)
    if not (other.index.isin(frame.index).any() and other.columns.isin(frame.columns).any()):
        raise InputError(f"{what} has no cell with the row and column labels of the table")
    return other.astype(object).reindex(index=frame.index, columns=frame.columns).to_numpy()


def _levels(label: Any) -> tuple[Any, ...]:
    return label if isinstance(label, tuple) else (label,)


def _is_missing(value: Any) -> bool:
    return pd.isna(value) is True


def _text(value: Any, form: Format | None) -> str:
    if _is_missing(value):
        return _MISSING
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, numbers.Real):
        return str(value)
    if form is not None:
        return form(value) if callable(form) else form.format(value)
    whole = isinstance(value, numbers.Integral) or 100 <= abs(float(value)) < 1e7
    return f"{value:,.0f}" if whole else f"{value:.3g}"


def _latex(text: str) -> str:
    one_line = " ".join(text.split())
    return str(unicode_to_latex(one_line, unknown_char_policy="unihex", unknown_char_warning=False))


def _latex_heading(heading: Heading) -> str:
    text = _latex(heading.text)
    return text if heading.span == 1 else rf"\multicolumn{{{heading.span}}}{{c}}{{{text}}}"


def _latex_cell(cell: Cell) -> str:
    ours = rf"\textbf{{{_latex(cell.ours)}}}$^\dagger$" if cell.disagrees else _latex(cell.ours)
    return f"{ours} ({_latex(cell.published)})" if cell.published else ours


def _latex_row(cells: list[str]) -> str:
    # The line break or rule before a row would take a leading [, ( or * as its own argument.
    guard = "{}" if cells and cells[0].startswith(("[", "(", "*")) else ""
    return guard + " & ".join(cells) + r" \\"
