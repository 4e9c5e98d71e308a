"""A command's data: a named data set or a user's table, behind one face."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from deap_ge.cli import ReadTable
from deap_ge.errors import InputError, require_choice

from ..datasets import DATASETS, load_dataset
from ..datasets.sources import SOURCES


class NamedData:
    """One of the package's data sets."""

    def __init__(self, name: str, data_dir: Path | None) -> None:
        self._dataset = load_dataset(name, data_dir)
        self.measures = self._dataset.measures
        self.training_set = self._dataset.training_set
        self.test_set = self._dataset.test_set

    def rows(self) -> pd.DataFrame:
        """What a command passes through to its output."""
        return self._dataset.pairs.assign(rating=self._dataset.ratings)

    def pairs(self, texts: Sequence[str]) -> pd.DataFrame:
        if texts and list(texts) != list(self._dataset.pairs):
            raise InputError(f"--texts is only for a table: {self._dataset.name} has one pair")
        return self._dataset.pairs

    def scores(self, columns: Sequence[str]) -> pd.DataFrame:
        for column in columns:
            require_choice(f"measure of {self._dataset.name}", column.lower(), self.measures)
        return pd.DataFrame({column: self._dataset.scores[column.lower()] for column in columns})

    def examples(
        self, target: str | None, columns: Sequence[str]
    ) -> tuple[pd.DataFrame, pd.Series]:
        require_choice("target", target or "rating", ("rating", "gold"))
        return self.scores(columns or self.measures), self._dataset.ratings


class FileData:
    """A user's table."""

    def __init__(self, path: str, read: ReadTable, expect: Sequence[str]) -> None:
        self._table = read(path, expect=expect)
        self.measures = ["jaccard", "tfidf", "char3"]
        self.training_set = path
        self.test_set: str | None = None

    def rows(self) -> pd.DataFrame:
        return self._table.tidy()

    def pairs(self, texts: Sequence[str]) -> pd.DataFrame:
        table = self._table
        names = texts or [name for name in table.text_names if not table.is_identifier(name)]
        if len(set(names)) != 2:
            raise InputError(
                f"name the two columns of texts with --texts A,B; "
                f"{table.source} has {', '.join(map(repr, table.names))}"
            )
        return table.select(texts=names)

    def scores(self, columns: Sequence[str]) -> pd.DataFrame:
        absent = [column for column in columns if column not in self._table]
        if absent:
            raise InputError(
                f"{self._table.source} has no column {', '.join(map(repr, absent))}; its columns "
                f"are {', '.join(map(repr, self._table.names))} (gp-stack score adds measures)"
            )
        return self._table.select(numbers=columns)

    def examples(
        self, target: str | None, columns: Sequence[str]
    ) -> tuple[pd.DataFrame, pd.Series]:
        usual = [name for name in ("rating", "gold") if name in self._table]
        if target is None and len(usual) != 1:
            raise InputError(
                f"name the column of ratings with --target; "
                f"{self._table.source} has {', '.join(map(repr, self._table.names))}"
            )
        return self._table.examples(target or usual[0], columns or None)


def open_data(
    data: str, read: ReadTable, data_dir: Path | None, expect: Sequence[str | None] = ()
) -> NamedData | FileData:
    """The data set of this name, unless a file has it."""
    if _is_named(data):
        return NamedData(data, data_dir)
    if not Path(data).exists():
        raise InputError(f"{data} is neither a file nor a data set ({', '.join(DATASETS)})")
    return FileData(data, read, [name for name in expect if name])


def input_files(data_dir: Path | None, *data: str | None) -> list[Path]:
    """The files that these tables and data sets may be read from. Refuses an idle `--data-dir`."""
    if "" in data:  # as from a shell's variable that is not set
        raise InputError("the name of a table or a data set is empty")
    files = [Path(each) for each in data if each and not _is_named(each)]
    if any(each and _is_named(each) for each in data):
        if folder := data_dir or os.environ.get("DEAP_GE_DATA"):
            files += [Path(folder, name) for file in SOURCES for name in (file, Path(file).name)]
    elif data_dir is not None and all(map(os.path.exists, files)):
        raise InputError(f"--data-dir is only for a named data set ({', '.join(DATASETS)})")
    return [file for file in files if not os.path.isdir(file)]


def _is_named(data: str) -> bool:
    return data in DATASETS and not Path(data).is_file()
