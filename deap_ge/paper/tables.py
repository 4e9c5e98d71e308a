"""Tables II to V, each beside the published figures."""

from collections.abc import Mapping
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..analysis import compare_methods, lilliefors
from .protocol import MAPPERS, PROBLEMS, Reproduction

STATIC_TOLERANCE = 0.03
AEP_SHARE, AEP_POINTS = 0.2, 0.3
NEUTRALITY_TOLERANCE = 0.1
_SMALLEST_SIGMA = 0.005  # what a σ that is printed as 0.00 can be
_ROUNDING = 1e-9
_CELL = ["problem", "method"]


class Comparison(NamedTuple):
    """Frames with the same labels: a row for each measure and problem, a column for each mapper."""

    ours: pd.DataFrame
    published: pd.DataFrame
    agrees: pd.DataFrame

    def tally(self, *measures: str) -> tuple[int, int]:
        """How many cells agree, and how many there are, of the measures that start like these."""
        names = self.agrees.index.get_level_values("measure")
        cells = self.agrees[names.str.startswith(measures)]
        return int(cells.eq(True).sum(axis=None)), cells.size


def published(table: int) -> pd.DataFrame:
    """The paper's Table II, IV or V, with a row for each problem and mapper."""
    with (resources.files(__package__) / f"published_table{table}.csv").open("rb") as file:
        return pd.read_csv(file, index_col=[0, 1]).rename_axis(_CELL)


def table2(made: Reproduction) -> Comparison:
    """The final best fitness. A median agrees if it is within one published σ."""
    fitness = made.runs.groupby(_CELL, sort=False)["fitness"]
    ours = pd.DataFrame({"median": fitness.median(), "σ": fitness.std()})
    theirs = published(2).reindex(ours.index).set_axis(ours.columns, axis=1)
    return _compared(ours, theirs, {"median": theirs["σ"].clip(lower=_SMALLEST_SIGMA)})


def table3(made: Reproduction, column: str = "p") -> pd.DataFrame:
    """A column of `compare_methods`, such as `p` or `a12`, for each pair of mappers."""
    tests = compare_methods(made.runs, "fitness", within="problem")
    tests["mappers"] = tests["first"].map(MAPPERS) + " vs " + tests["second"].map(MAPPERS)
    table = tests.pivot(index="problem", columns="mappers", values=column)
    return table.loc[tests["problem"].unique(), tests["mappers"].unique()].rename(index=PROBLEMS)


def normality(made: Reproduction) -> pd.DataFrame:
    """The p-value of Lilliefors' test on each sample of Table II."""
    fitness = made.runs.groupby(_CELL, sort=False)["fitness"]
    return _laid_out(fitness.agg(lilliefors).to_frame("p")).loc["p"]


def table4(made: Reproduction, as_printed: bool | None = None) -> Comparison:
    """The static properties, as the text defines them or as they were computed for the paper."""
    printed = made.protocol.as_printed if as_printed is None else as_printed
    own = (
        ("degeneracy_valid", "locality_tree") if printed else ("degeneracy_all", "locality_tokens")
    )
    ours = made.samples.runs.set_index(_CELL)[["invalidity", *own]]
    theirs = published(4).reindex(ours.index)
    tolerances = dict.fromkeys(theirs.columns, STATIC_TOLERANCE)
    return _compared(ours.set_axis(theirs.columns, axis=1), theirs, tolerances)


def tree_pairs(made: Reproduction) -> pd.DataFrame:
    """How many pairs each locality by tree distance rests on."""
    return _laid_out(made.samples.runs.set_index(_CELL)[["tree_pairs"]]).loc["tree_pairs"]


def table5(made: Reproduction, as_printed: bool | None = None) -> Comparison:
    """The dynamic properties, as the text defines them or as they match the paper's table."""
    printed = made.protocol.as_printed if as_printed is None else as_printed
    span, neutrality = ("whole", "neutrality") if printed else ("early", "full_neutrality")
    names = {
        f"{span}_aep_mutate": "AEP, mutation",
        f"{span}_aep_mate": "AEP, crossover",
        f"{span}_{neutrality}_mutate": "neutrality, mutation",
        f"{span}_{neutrality}_mate": "neutrality, crossover",
    }
    shares = made.runs.set_index(_CELL).reindex(columns=list(names)).rename(columns=names)
    ours = shares.groupby(_CELL, sort=False).median() * [100, 100, 1, 1]
    theirs = published(5).reindex(ours.index).set_axis(ours.columns, axis=1)
    tolerances = {
        name: np.maximum(AEP_SHARE * column, AEP_POINTS) if "AEP" in name else NEUTRALITY_TOLERANCE
        for name, column in theirs.items()
    }
    return _compared(ours, theirs, tolerances)


def _compared(
    ours: pd.DataFrame, theirs: pd.DataFrame, tolerances: Mapping[str, Any]
) -> Comparison:
    agrees = pd.DataFrame(None, ours.index, ours.columns, object)
    for name, tolerance in tolerances.items():
        close = (ours[name] - theirs[name]).abs() <= tolerance + _ROUNDING
        agrees[name] = close.astype(object).where(theirs[name].notna())
    return Comparison(*map(_laid_out, (ours, theirs, agrees)))


def _laid_out(cells: pd.DataFrame) -> pd.DataFrame:
    """From a row for each problem and mapper to a column for each mapper."""
    problems, methods = (cells.index.unique(level) for level in _CELL)
    blocks = {name: cells[name].unstack("method").loc[problems, methods] for name in cells}
    table = pd.concat(blocks, names=["measure", "problem"]).rename_axis(columns="mapper")
    return table.rename(index=PROBLEMS, columns=MAPPERS)
