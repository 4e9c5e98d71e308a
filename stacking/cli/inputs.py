"""A command's data: a named data set or a user's table, behind one face."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from deap_ge.cli import ReadTable
from deap_ge.errors import InputError, require_choice

from ..datasets import DATASETS, load_dataset
from ..datasets.sources import SOURCES
from .options import refuse_options

_MAX_CATEGORIES = 12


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

    def number_columns(self) -> list[str]:
        return ["rating"]

    def rated_pairs(
        self, texts: Sequence[str], target: str | None
    ) -> tuple[pd.DataFrame, pd.Series]:
        return self.pairs(texts), self.examples(target, ())[1]

    def pairs(self, texts: Sequence[str], usual: Sequence[str] = ()) -> pd.DataFrame:
        if texts and list(texts) != list(self._dataset.pairs):
            raise InputError(f"--texts is only for a table: {self._dataset.name} has one pair")
        return self._dataset.pairs

    def scores(self, columns: Sequence[str]) -> pd.DataFrame:
        for column in columns:
            require_choice(f"measure of {self._dataset.name}", column.lower(), self.measures)
        return pd.DataFrame({column: self._dataset.scores[column.lower()] for column in columns})

    def examples(
        self, target: str | None, columns: Sequence[str], labels: bool = False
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

    def number_columns(self) -> list[str]:
        return [name for name in self._table.number_names if not self._table.is_identifier(name)]

    def pairs(self, texts: Sequence[str], usual: Sequence[str] = ()) -> pd.DataFrame:
        """The columns that are named, or else the usual ones, or else the two that hold texts."""
        has_usual = all(name in self._table for name in usual)
        return self._table.select(texts=self._two(texts or (usual if has_usual else ()), None))

    def rated_pairs(
        self, texts: Sequence[str], target: str | None
    ) -> tuple[pd.DataFrame, pd.Series]:
        """The pairs, and the target as numbers, or as words if it holds two."""
        table = self._table
        target = table.find(self._target(target))
        names = self._two(texts, target)
        if target in map(table.find, names):
            raise InputError(f"{target!r} is the target, so it cannot be one of the texts too")
        are_words = target not in table.number_names
        pairs, y = table.examples(target, [], labels=are_words, categories=names)
        return pairs.astype(str).set_axis(list(names), axis=1), y

    def _two(self, texts: Sequence[str], target: str | None) -> Sequence[str]:
        names = texts or self._text_columns(target)
        if len(names) != 2 or len(set(map(self._table.find, names))) != 2:
            raise InputError(
                f"name the two columns of texts with --texts A,B; "
                f"{self._table.source} has {', '.join(map(repr, self._table.names))}"
            )
        return names

    def _text_columns(self, target: str | None) -> list[str]:
        """If there are more than two, less those that hold a few categories, such as a genre."""
        table = self._table
        names = [
            name for name in table.text_names if name != target and not table.is_identifier(name)
        ]
        few = min(_MAX_CATEGORIES, len(table) // 4)
        return [name for name in names if len(names) <= 2 or table.cells[name].nunique() > few]

    def scores(self, columns: Sequence[str]) -> pd.DataFrame:
        absent = [column for column in columns if column not in self._table]
        if absent:
            raise InputError(
                f"{self._table.source} has no column {', '.join(map(repr, absent))}; its columns "
                f"are {', '.join(map(repr, self._table.names))} (gp-stack score adds measures)"
            )
        return self._table.select(numbers=columns)

    def examples(
        self, target: str | None, columns: Sequence[str], labels: bool = False
    ) -> tuple[pd.DataFrame, pd.Series]:
        from .measures import warn_of_strangers  # it loads scikit-learn, which `predict` is spared

        table, target = self._table, self._target(target)
        has_texts = len(self._text_columns(table.find(target))) >= 2
        if has_texts and not columns and self.number_columns() == [table.find(target)]:
            raise InputError(
                f"{table.source} has no column of numbers besides {table.find(target)!r}; "
                "to score its texts, add --measures auto"
            )
        X, y = table.examples(target, columns or None, labels=labels)
        if not columns:
            warn_of_strangers(table.source, list(X), has_texts)
        return X, y

    def _target(self, target: str | None) -> str:
        usual = [name for name in ("rating", "gold") if name in self._table]
        if target is None and len(usual) != 1:
            raise InputError(
                f"name the column of ratings with --target; "
                f"{self._table.source} has {', '.join(map(repr, self._table.names))}"
            )
        return target or usual[0]


def read_examples(
    source: NamedData | FileData,
    target: str | None,
    columns: Sequence[str],
    texts: Sequence[str],
    from_texts: bool,
    labels: bool | None,
) -> tuple[pd.DataFrame, pd.Series, bool]:
    """Pairs or scores, the target, and whether that holds labels."""
    if not from_texts:
        return *source.examples(target, columns, bool(labels)), bool(labels)
    refuse_options(
        "is for a table of scores, and --measures for one of texts", columns=columns or None
    )
    X, y = source.rated_pairs(texts, target)
    are_numbers = y.dtype == float
    if labels is None:
        labels = y.nunique() == 2 or not are_numbers
    if labels and are_numbers and (y % 1 == 0).all():
        y = y.astype(int)
    return X, y, labels


def require_texts_unfilled(missing: str) -> None:
    if missing not in ("refuse", "drop"):
        raise InputError("a text is never filled, so here --missing is refuse or drop")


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
    """The files that these tables and data sets may come from. Refuses an unused `--data-dir`."""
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
