"""How a mapper got from a genotype to its phenotype, as a table and a tree."""

import html
from dataclasses import dataclass
from typing import NamedTuple

from ..grammar import Phenotype

MOST_ROWS = 1_000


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

    def table(self) -> list[str]:
        """The headings and rows as aligned lines, with `«` and `»` around what stands out."""
        if not self.rows:
            return []
        columns = []
        for heading, *cells in zip(self.columns, *self.rows, strict=True):
            texts = [str(heading), *map(str, cells)]
            width, pad = max(map(len, texts)), str.rjust if _numeric(cells) else str.ljust
            columns.append([pad(text, width) for text in texts])
        return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]

    def __str__(self) -> str:
        return "\n".join([self.title, "", *self.table(), *[""] * bool(self.rows), self.ending])

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        right = [_numeric(list(cells)) for cells in zip(*self.rows, strict=True)]
        rows = "".join(
            f"<tr>{''.join(map(_html_cell, [tag] * len(row), row, right))}</tr>"
            for tag, row in [("th", self.columns), *(("td", row) for row in self.rows)]
        )
        table = f'<table style="font-family:monospace">{rows}</table>' if self.rows else ""
        ending = f'<pre style="white-space:pre-wrap">{html.escape(self.ending)}</pre>'
        return f"<div><pre>{html.escape(self.title)}</pre>{table}{ending}</div>"


def _numeric(cells: list[Cell]) -> bool:
    return any(isinstance(cell, int) for cell in cells)


def _html_cell(tag: str, cell: Cell, right: bool) -> str:
    before, mark, after = map(html.escape, cell if isinstance(cell, Marked) else Marked(str(cell)))
    text = f"{before}<mark>{mark}</mark>{after}" if mark else before + after
    style = f"text-align:{'right' if right else 'left'};white-space:pre;padding:1px 8px"
    return f'<{tag} style="{style}">{text}</{tag}>'
