"""The named data sets."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import pandas as pd

from deap_ge.errors import require_choice

from .readers import carried, read_geresid, read_ls200, read_mc30, read_stsb
from .sources import Folder


@dataclass(frozen=True, eq=False)
class Dataset:
    """Pairs of texts, people's ratings of them, and measures' scores, all in one order.

    Attributes:
        name: What `load_dataset` calls it.
        pairs: The columns `text_a` and `text_b`.
        ratings: On the data set's own scale.
        measures: The names of the scores that the package carries.
        paper_measures: Those that the stacking paper used, or that stand in for them.
        training_set: The data set whose texts gave `tfidf` its weights.
        test_set: The name of its own test split, if it has one.
    """

    name: str
    pairs: pd.DataFrame = field(repr=False)
    ratings: pd.Series = field(repr=False)
    measures: list[str]
    paper_measures: list[str]
    training_set: str
    test_set: str | None

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A column for each measure, as `gp-stack score NAME --scores-only` computed it."""
        return carried(f"{self.name}_scores.csv")[self.measures]


class _Entry(NamedTuple):
    read: Callable[[Folder], pd.DataFrame]
    paper_measures: list[str]
    other_measures: list[str]
    training_set: str | None = None
    test_set: str | None = None


_BERTS = ["bert_nli", "bert_raw", "distiluse"]
_LIGHT = ["minilm", "jaccard", "tfidf", "char3"]
_ENTRIES = {
    "mc30": _Entry(read_mc30, ["jcn", "lch", "lin", "res"], []),
    "geresid": _Entry(read_geresid, _BERTS, _LIGHT),
    "ls200": _Entry(read_ls200, _BERTS, _LIGHT),
    "stsb": _Entry(partial(read_stsb, "train"), [], _LIGHT, test_set="stsb-test"),
    "stsb-dev": _Entry(partial(read_stsb, "dev"), [], _LIGHT, training_set="stsb"),
    "stsb-test": _Entry(partial(read_stsb, "test"), [], _LIGHT, training_set="stsb"),
}

DATASETS = tuple(_ENTRIES)


def load_dataset(name: str, data_dir: Folder = None) -> Dataset:
    """One of `mc30`, `geresid`, `ls200`, `stsb` (its training split), `stsb-dev` and `stsb-test`.

    Args:
        name: The data set. Only `mc30` ships with its texts and ratings.
        data_dir: A folder that holds the others' files; by default `DEAP_GE_DATA`. If neither is
            set, they are downloaded once, into the user's cache.
    """
    require_choice("data set", name, DATASETS)
    entry = _ENTRIES[name]
    table = entry.read(data_dir)
    return Dataset(
        name,
        pairs=table[["text_a", "text_b"]],
        ratings=table["rating"],
        measures=entry.paper_measures + entry.other_measures,
        paper_measures=list(entry.paper_measures),
        training_set=entry.training_set or name,
        test_set=entry.test_set,
    )
