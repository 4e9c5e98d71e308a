"""Each data set's files as a frame of `text_a`, `text_b` and `rating`."""

import csv
from importlib.resources import files

import pandas as pd

from .sources import Folder, fetch

_COLUMNS = ["text_a", "text_b", "rating"]


def carried(file: str) -> pd.DataFrame:
    """A table that ships in this package."""
    with files(__package__).joinpath(file).open("rb") as content:
        return pd.read_csv(content)


def read_mc30(data_dir: Folder) -> pd.DataFrame:
    return carried("mc30.csv")


def read_geresid(data_dir: Folder) -> pd.DataFrame:
    table = pd.read_csv(fetch("geresid/GeReSiD-dataset-score_means.txt", data_dir), sep="\t")
    return table[["TERM_A", "TERM_B", "SIMILARITY"]].set_axis(_COLUMNS, axis=1)


def read_ls200(data_dir: Folder) -> pd.DataFrame:
    lines = fetch("lawsentence200/lawSentence200", data_dir).read_text("utf-8").splitlines()
    # The ratings' file is sorted by rating, so it is not in the order of the pairs.
    ratings = pd.read_csv(fetch("lawsentence200/lawSentence200.nn", data_dir), header=None)[0]
    aligned = ratings.iloc[carried("ls200_alignment.csv")["rating_row"]].astype(float)
    return pd.DataFrame(zip(lines[::2], lines[1::2], aligned, strict=True), columns=_COLUMNS)


def read_stsb(split: str, data_dir: Folder) -> pd.DataFrame:
    # Quotation marks belong to the sentences, and some rows end in two more fields.
    path = fetch(f"stsb/sts-{split}.csv", data_dir)
    table = pd.read_csv(path, sep="\t", header=None, usecols=[4, 5, 6], quoting=csv.QUOTE_NONE)
    return table[[5, 6, 4]].set_axis(_COLUMNS, axis=1)
