"""How far the reproduction agrees with the paper, in counts."""

import math

import pandas as pd

from ..report import Report
from .protocol import Reproduction
from .tables import (
    AEP_POINTS,
    AEP_SHARE,
    NEUTRALITY_TOLERANCE,
    STATIC_TOLERANCE,
    table2,
    table4,
    table5,
)


def add_checks(report: Report, made: Reproduction) -> None:
    """Each count, with the share of it that agreement takes."""
    fitness, static, dynamic = table2(made), table4(made), table5(made)
    # Rounded, so that one formula's error ties with itself in whatever order it was summed.
    medians = fitness.ours.loc["median"].round(9)
    locality = static.ours.loc["locality"]
    distance = "tree" if made.protocol.as_printed else "token"
    counts = {
        "Table II: medians within one published σ": (fitness.tally("median"), 33 / 36),
        "Table II: problems where no median beats WHGE's": (_leads(-medians, "WHGE"), 6 / 9),
        f"Table IV: invalidities and degeneracies within {STATIC_TOLERANCE}": (
            static.tally("invalidity", "degeneracy"),
            1,
        ),
        f"Table IV: problems where SGE has the highest {distance} locality": (
            _leads(locality, "SGE"),
            7 / 9,
        ),
        f"Table V: AEPs within {AEP_SHARE:.0%} or {AEP_POINTS}": (dynamic.tally("AEP"), 66 / 72),
        f"Table V: neutralities within {NEUTRALITY_TOLERANCE}": (
            dynamic.tally("neutrality"),
            60 / 72,
        ),
    }
    for claim, ((found, cells), share) in counts.items():
        needed = math.ceil(round(share * cells, 6))
        report.check(claim, f"{found} of {cells} ({needed} needed)", found >= needed)


def _leads(table: pd.DataFrame, mapper: str) -> tuple[int, int]:
    return int((table[mapper] == table.max(axis=1)).sum()), len(table)
