"""Which cells are numbers, and what they are worth."""

import math
import re
from collections.abc import Iterable

from ..errors import InputError

_SPACES = " \u00a0\u202f"


def _number(mark: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}{_SPACES}]\d{{3}})+)"
    return re.compile(rf"[-+−]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?")


_NUMBER = {".": _number(".", thousands=","), ",": _number(",", thousands=".")}
_AS_PYTHON = {
    ".": str.maketrans("−", "-", "," + _SPACES),
    ",": str.maketrans("−,", "-.", "." + _SPACES),
}
_NO_VALUE = re.compile(r"|[-–—?.]|n/?a|nan|null|none|[-+]?inf(inity)?|#.*[!?]|#n/a", re.IGNORECASE)


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def is_no_value(cell: str) -> bool:
    """Whether a cell is what people put where a number is lacking, such as `NA` or `#DIV/0!`."""
    return _NO_VALUE.fullmatch(cell) is not None


def mostly_numbers(cells: Iterable[str]) -> bool:
    """Whether at least half of the cells that say anything are numbers."""
    verdicts = [is_number(cell) for cell in cells if not is_no_value(cell)]
    return any(verdicts) and 2 * sum(verdicts) >= len(verdicts)


def decimal_mark(cells: Iterable[tuple[int, str]]) -> str:
    """The one decimal mark that cells, given with their rows, can be using."""
    marked = [(row, cell) for row, cell in cells if not cell.isdigit()]
    commas = [(row, cell) for row, cell in marked if "," in cell and is_number(cell)]
    if not commas:
        return "."
    point = next(((row, cell) for row, cell in marked if "." in cell and is_number(cell)), None)
    row, cell = commas[0]
    settle = "name the decimal mark with --decimal , or --decimal ."
    if point == (row, cell):
        raise InputError(f"{cell!r} in row {row} has both a comma and a point; {settle}")
    if point:
        raise InputError(f"row {row} has {cell!r} and row {point[0]} has {point[1]!r}; {settle}")
    if all(_NUMBER["."].fullmatch(cell) for _, cell in commas):
        raise InputError(f"the comma of {cell!r} in row {row} may mark thousands; {settle}")
    return ","


def respell(cell: str, mark: str) -> str:
    """A number with a decimal point and no thousands marks. Any other cell stays as it is."""
    return cell.translate(_AS_PYTHON[mark]) if _NUMBER[mark].fullmatch(cell) else cell


def to_number(cell: str, mark: str) -> float:
    """A cell's value, or NaN unless it is a finite number."""
    if not _NUMBER[mark].fullmatch(cell):
        return math.nan
    plain = mark == "." and cell.isascii() and "," not in cell and " " not in cell
    value = float(cell if plain else cell.translate(_AS_PYTHON[mark]))  # translating is slow
    return value if math.isfinite(value) else math.nan
