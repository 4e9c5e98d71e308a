"""How a mapper got from a genotype to its phenotype, as a table and a tree."""

import html
from dataclasses import dataclass
from typing import NamedTuple

from ..grammar import Phenotype

MAX_ROWS = 1_000


class Marked(NamedTuple):
    """A text, part of which stands out."""

    before: str
    mark: str = ""
    after: str = ""

    def __str__(self) -> str:
        return f"{self.before}«{self.mark}»{self.after}" if self.mark else self.before + self.after


Cell = int | str | Marked


@dataclass(frozen=True, repr=False)
class Trace:
    """The steps of one mapping. `str` gives them as a table, as does Jupyter.

    Attributes:
        title: The mapper and the genotype.
        phenotype: None if the genotype is invalid, and then there are no rows.
        columns: The table's headings.
        rows: One for each step, up to 1,000. Numbers are ints, and the rest are texts.
        notes: For each node of the tree in preorder, a few lines on how its option was chosen.
        ending: The phenotype, or why there is none.
    """

    title: str
    phenotype: Phenotype | None
    columns: tuple[str, ...]
    rows: list[tuple[Cell, ...]]
    notes: list[str]
    ending: str

    def lines(self, quoted: bool = False) -> list[Marked]:
        """The title, the aligned table and the ending. If `quoted`, marks hold their « and »."""
        rows = [[_marked(cell, quoted) for cell in row] for row in (self.columns, *self.rows)]
        widths = [max(len("".join(cell)) for cell in column) for column in zip(*rows, strict=True)]
        table = [_line(row, widths, self._numeric) for row in rows] if self.rows else []
        head, foot = (list(map(Marked, text.split("\n"))) for text in (self.title, self.ending))
        return [*head, Marked(""), *table, *[Marked("")] * bool(table), *foot]

    @property
    def _numeric(self) -> list[bool]:
        return [any(isinstance(c, int) for c in column) for column in zip(*self.rows, strict=True)]

    def __str__(self) -> str:
        return "\n".join("".join(line) for line in self.lines(quoted=True))

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        right = self._numeric
        rows = "".join(
            f"<tr>{''.join(map(_html_cell, [tag] * len(row), row, right))}</tr>"
            for tag, row in [("th", self.columns), *(("td", row) for row in self.rows)]
        )
        table = f'<table style="font-family:monospace">{rows}</table>' if self.rows else ""
        ending = f'<pre style="white-space:pre-wrap">{html.escape(self.ending)}</pre>'
        return f"<div><pre>{html.escape(self.title)}</pre>{table}{ending}</div>"


def _marked(cell: Cell, quoted: bool = False) -> Marked:
    if not isinstance(cell, Marked):
        return Marked(str(cell))
    return cell._replace(mark=f"«{cell.mark}»") if quoted and cell.mark else cell


def _line(cells: list[Marked], widths: list[int], right: list[bool]) -> Marked:
    before = mark = text = ""
    for cell, width, flush_right in zip(cells, widths, right, strict=True):
        padding = " " * (width - len("".join(cell)))
        text += padding * flush_right + cell.before
        if cell.mark:
            before, mark, text = text, cell.mark, ""
        text += cell.after + padding * (not flush_right) + "  "
    return Marked(before, mark, text.rstrip())


def _html_cell(tag: str, cell: Cell, right: bool) -> str:
    before, mark, after = map(html.escape, _marked(cell))
    text = f"{before}<mark>{mark}</mark>{after}" if mark else before + after
    style = f"text-align:{'right' if right else 'left'};white-space:pre;padding:1px 8px"
    return f'<{tag} style="{style}">{text}</{tag}>'
