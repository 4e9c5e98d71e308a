"""The SQLite file that holds a study's runs. Each write is a transaction, so a kill is harmless."""

import errno
import json
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .outcome import Failure, Success

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"dpGE")
_WAIT_FOR_LOCK_SECONDS = 120
_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE IF NOT EXISTS experiments (experiment TEXT PRIMARY KEY, settings TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS runs (
    experiment TEXT, seed INTEGER, scalars TEXT NOT NULL, versions TEXT NOT NULL,
    PRIMARY KEY (experiment, seed));
CREATE TABLE IF NOT EXISTS arrays (
    name TEXT, experiment TEXT, seed INTEGER, shape TEXT NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (name, experiment, seed));
CREATE TABLE IF NOT EXISTS failures (
    experiment TEXT, seed INTEGER, error TEXT NOT NULL, traceback TEXT NOT NULL,
    PRIMARY KEY (experiment, seed));
COMMIT;
"""

# A run is known by its experiment's digest and its seed.
Key = tuple[str, int]


class Store:
    """An open store; with no path, one in memory."""

    def __init__(self, path: str | PathLike[str] | None, create: bool = True) -> None:
        self.path = None if path is None else Path(path).absolute()
        if self.path is not None:
            if self.path.is_dir():
                raise InputError(f"{path} is a folder; a study's store is a file")
            if create:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            elif not self.path.exists():
                raise InputError(f"there is no store at {path}")
        with self._explaining_errors():
            self._db = sqlite3.connect(
                self.path or ":memory:", timeout=_WAIT_FOR_LOCK_SECONDS, check_same_thread=False
            )
            weakref.finalize(self, self._db.close)
            if create and not self._rows("SELECT 1 FROM sqlite_master"):
                self._db.executescript(_SCHEMA)
        self._check_format()

    def add_experiments(self, settings: Mapping[str, str]) -> None:
        """Record each experiment's settings, as JSON, under its digest."""
        new = settings.keys() - self.experiments().keys()
        rows = [item for item in settings.items() if item[0] in new]
        with self._explaining_errors(), self._db:
            for row in rows:
                self._db.execute("INSERT OR IGNORE INTO experiments VALUES (?, ?)", row)

    def add(self, outcomes: Iterable[tuple[Key, Success | Failure]]) -> None:
        """Store some outcomes: all of them or, if the disk is full, none."""
        with self._explaining_errors(), self._db:
            for key, outcome in outcomes:
                if isinstance(outcome, Failure):
                    self._db.execute("REPLACE INTO failures VALUES (?, ?, ?, ?)", key + outcome)
                else:
                    self._add_run(key, outcome)

    def experiments(self) -> dict[str, str]:
        rows = self._rows("SELECT experiment, settings FROM experiments ORDER BY rowid")
        for digest, settings in rows:
            with self.explaining_damage(f"the row of `experiments` for {digest}"):
                json.loads(settings).keys()
        return dict(rows)

    def finished(self) -> set[Key]:
        return set(self._rows("SELECT experiment, seed FROM runs"))

    def runs(self) -> dict[Key, tuple[str, str]]:
        """Each run's scalars and package versions, as JSON."""
        rows = self._rows("SELECT experiment, seed, scalars, versions FROM runs")
        return {row[:2]: row[2:] for row in rows}

    def failures(self) -> dict[Key, Failure]:
        rows = self._rows("SELECT experiment, seed, error, traceback FROM failures")
        return {row[:2]: Failure(*row[2:]) for row in rows}

    def array_names(self) -> list[str]:
        return [name for (name,) in self._rows("SELECT DISTINCT name FROM arrays")]

    def arrays(self, name: str) -> dict[Key, NDArray[np.float64]]:
        rows = self._rows("SELECT experiment, seed, shape, data FROM arrays WHERE name = ?", name)
        with self.explaining_damage(f"a row of the array {name!r}"):
            shapes = {text: json.loads(text) for text in {row[2] for row in rows}}
            return {row[:2]: np.frombuffer(row[3], "<f8").reshape(shapes[row[2]]) for row in rows}

    @contextmanager
    def explaining_damage(self, what: str) -> Iterator[None]:
        """Turn the errors that an edited row causes into one that names it."""
        try:
            yield
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(
                f"{self.path} is damaged: {what} cannot be read ({error}). "
                "Delete that row, and the study will make it again"
            ) from error

    def _add_run(self, key: Key, run: Success) -> None:
        self._db.execute("REPLACE INTO runs VALUES (?, ?, ?, ?)", (*key, run.scalars, run.versions))
        self._db.execute("DELETE FROM failures WHERE experiment = ? AND seed = ?", key)
        for name, array in run.arrays.items():
            row = (name, *key, json.dumps(array.shape), array.astype("<f8").tobytes())
            self._db.execute("REPLACE INTO arrays VALUES (?, ?, ?, ?, ?)", row)

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        with self._explaining_errors():
            return self._db.execute(query, parameters).fetchall()

    def _check_format(self) -> None:
        if self._rows("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise InputError(f"{self.path} is not a study's store")
        [(version,)] = self._rows("PRAGMA user_version")
        if version != FORMAT_VERSION:
            raise InputError(
                f"{self.path} has store format {version}, and this deap-ge reads format "
                f"{FORMAT_VERSION}; upgrade deap-ge"
            )

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            if str(error).startswith(("no such", "Could not decode")):
                raise InputError(f"{self.path} is damaged: {error}") from error
            full = error.sqlite_errorcode == sqlite3.SQLITE_FULL
            raise OSError(
                errno.ENOSPC if full else errno.EIO,
                f"cannot use the store {self.path}: {error}. The runs stored so far are kept; "
                "make sure that the disk has room and can be written, then run again",
            ) from error
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path} is damaged, or not a study's store: {error}") from error
