"""What the paper concludes, set against the runs."""

from collections.abc import Iterator

import pandas as pd

from .protocol import BEST_MEASURE, GP_METHODS
from .tables import PUBLISHED, count_extremes, summarise

ROWS = {"training": "training", "held_out": "held-out"}
_ROUNDING = 1e-9

Claim = tuple[str, str, bool]


def claims(table: pd.DataFrame) -> Iterator[Claim]:
    """Each claim, what was found, and whether the two agree."""
    summary = summarise(table)
    for rows, name in ROWS.items():
        best = count_extremes(table, "best", rows)
        worst = count_extremes(table, "worst", rows)
        yield _leads(best, "median", "CGP", f"has the best {name} median most often")
        yield _leads(best, "maximum", "LGP", f"has the best {name} maximum most often")
        yield _leads(best, "variability", "LR", f"varies least on {name} rows most often")
        never = best.at["median", "LR"] == PUBLISHED["best"].at["median", "LR"]
        yield f"LR never has the best {name} median", _counts(best, "median"), never

        medians = summary[rows].unstack()
        kept_up = medians[list(GP_METHODS)].ge(medians[BEST_MEASURE] - _ROUNDING, axis=0).sum()
        yield (
            f"No GP stacker's {name} median is below the best single measure's",
            "at least as good: " + ", ".join(f"{m} in {n}" for m, n in kept_up.items()),
            bool((kept_up == len(medians)).all()),
        )
    yield _leads(best, "time", "LR", "is the fastest most often")
    yield _leads(worst, "time", "LGP", "is the slowest most often")
    yield _leads(best, "size", "LR", "is the smallest most often")
    yield _leads(worst, "size", "LGP", "is the largest most often")


def _leads(counts: pd.DataFrame, criterion: str, method: str, what: str) -> Claim:
    row = counts.loc[criterion]
    return f"{method} {what}", _counts(counts, criterion), row[method] > row.drop(method).max()


def _counts(counts: pd.DataFrame, criterion: str) -> str:
    return ", ".join(f"{method} {count}" for method, count in counts.loc[criterion].items())
