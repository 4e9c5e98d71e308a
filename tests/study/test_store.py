"""A store that was edited by hand gives a message, and not a raw error."""

import shutil
import sqlite3
from contextlib import closing

import pytest

import deap_ge as ge
from deap_ge.study import load_results
from tests.conftest import ROOT


@pytest.mark.parametrize(
    "edit",
    [
        "DELETE FROM experiments",
        "UPDATE experiments SET settings = '{'",
        "UPDATE experiments SET settings = '[]'",
        "UPDATE runs SET scalars = '{\"fitness\": '",
        "UPDATE runs SET scalars = '3'",
        "UPDATE runs SET versions = 'new'",
        "UPDATE arrays SET shape = '[999]'",
        "UPDATE arrays SET shape = ''",
        "UPDATE arrays SET data = 'text'",
        "DROP TABLE failures",
        "ALTER TABLE runs DROP COLUMN versions",
    ],
)
def test_damage_is_named(edit, tmp_path):
    store = shutil.copy(ROOT / "tests/samples/release/study-built-in.sqlite", tmp_path)
    with closing(sqlite3.connect(store)) as database, database:
        database.execute(edit)

    def read_all():
        results = load_results(store)
        return results.runs, results.versions, results.failures, results.series("best")

    with pytest.raises(ge.InputError, match=r"study-built-in\.sqlite is damaged"):
        read_all()
