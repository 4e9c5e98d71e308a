"""The paper's Tables 1 and 2, and the figures behind its plots."""

import pandas as pd

from deap_ge.analysis import compare_methods

from .protocol import DATASETS, METRICS, PAPER_METHODS

CRITERIA = ("median", "maximum", "variability", "time", "size")
_HIGHER_IS_BETTER = ("median", "maximum")
# Correlations that differ by less than this are a tie: their difference is rounding.
_DIGITS = 9


def _published(*rows: list[int]) -> pd.DataFrame:
    return pd.DataFrame(rows, index=list(CRITERIA), columns=list(PAPER_METHODS))


PUBLISHED = {
    "best": _published([0, 2, 1, 3], [0, 1, 3, 2], [5, 0, 0, 1], [5, 1, 0, 0], [4, 2, 0, 0]),
    "worst": _published([2, 1, 3, 0], [2, 2, 1, 1], [0, 2, 3, 1], [0, 0, 6, 0], [0, 0, 6, 0]),
}


def labelled(table: pd.DataFrame) -> pd.DataFrame:
    """The runs, with `experiment` as the name of their data set and correlation."""
    return table.assign(experiment=table.dataset.map(DATASETS) + ", " + table.metric.map(METRICS))


def summarise(table: pd.DataFrame) -> pd.DataFrame:
    """For each experiment and method, the median correlations and the mean size and time."""
    groups = labelled(table).groupby(["experiment", "method"], sort=False)
    medians = groups[["training", "held_out", "pooled"]].median()
    return medians.join(groups[["size", "fit_seconds"]].mean())


def criteria(table: pd.DataFrame, rows: str) -> pd.DataFrame:
    """The paper's five criteria by experiment and method, on `training` or `held_out` rows."""
    runs = labelled(table[table.method.isin(PAPER_METHODS)])
    groups = runs.groupby(["experiment", "method"], sort=False)
    correlations = groups[rows]
    values = (
        correlations.median(),
        correlations.max(),
        correlations.max() - correlations.min(),
        groups["fit_seconds"].mean(),
        groups["size"].mean(),
    )
    return pd.DataFrame(dict(zip(CRITERIA, values, strict=True)))


def count_extremes(table: pd.DataFrame, extreme: str, rows: str = "held_out") -> pd.DataFrame:
    """In how many experiments each method was `"best"` (Table 1) or `"worst"` (Table 2).

    A tie counts for every method in it.
    """
    signs = [1 if name in _HIGHER_IS_BETTER else -1 for name in CRITERIA]
    merit = (criteria(table, rows) * signs).round(_DIGITS)
    ends = merit.groupby("experiment").transform({"best": "max", "worst": "min"}[extreme])
    return (merit == ends).groupby("method", sort=False).sum().T.rename_axis("criterion")


def effect_sizes(table: pd.DataFrame) -> pd.DataFrame:
    """Vargha and Delaney's A for each pair's held-out correlations, starred if significant."""
    runs = labelled(table[table.method.isin(PAPER_METHODS)])
    tests = compare_methods(runs, "held_out", within="experiment")
    tests["pair"] = tests["first"] + " over " + tests["second"]
    tests["cell"] = tests.a12.map("{:.2f}".format) + tests.significant.map({True: "*", False: ""})
    return tests.set_index(["experiment", "pair"]).cell.unstack(sort=False)


def by_generation(curve: pd.DataFrame) -> pd.DataFrame:
    """The mean correlations of the GP methods at each stage of the long runs."""
    means = curve[curve.generation > 0].groupby(["generation", "method"], sort=False).mean()
    return means[["training", "held_out"]].unstack(sort=False)
