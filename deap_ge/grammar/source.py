"""Errors that point into a grammar's text, and the limits on its size."""

import re
from dataclasses import dataclass

from ..errors import InputError

MAX_CHARACTERS = 5_000_000
MAX_RULES = 50_000
MAX_SYMBOLS = 500_000

_SHOWN_WIDTH = 100
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class GrammarError(InputError):
    """A grammar that cannot be used.

    Attributes:
        line: The line at fault, from 1; None if the fault has no place in a text.
        column: The column at fault, from 1; None likewise.
    """

    line: int | None = None
    column: int | None = None


class UnusedRangeWarning(UserWarning):
    """A value for a name that follows no `GE_RANGE:`. Several grammars may share their values."""


@dataclass(frozen=True)
class Source:
    """A grammar's text, with `\\n` for every line end, and the name of its file if it has one."""

    text: str = ""
    name: str = ""

    def error(self, problem: str, offset: int | None = None) -> GrammarError:
        """An error that names the line and column of an offset, and shows the line."""
        if offset is None:
            return GrammarError(f"{self.name}: {problem}" if self.name else problem)
        start = self.text.rfind("\n", 0, offset) + 1
        line, column = self.text.count("\n", 0, start) + 1, offset - start + 1
        file = f"{self.name}, " if self.name else ""
        shown = _excerpt(self.text[start:].partition("\n")[0], column)
        error = GrammarError(f"{file}line {line}, column {column}: {problem}\n    {shown}")
        error.line, error.column = line, column
        return error


def brief(text: str) -> str:
    """A name or a word, cut to a length that suits a message."""
    return _excerpt(text, 1)


def _excerpt(line: str, column: int) -> str:
    start = max(0, min(column - _SHOWN_WIDTH // 2, len(line) - _SHOWN_WIDTH))
    end = start + _SHOWN_WIDTH
    shown = _CONTROL.sub(" ", line[start:end])
    return ("…" if start else "") + shown + ("…" if end < len(line) else "")
