from functools import partial

import pytest

from tests.commands import call, inputs_in


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    """Run a line of either command, among the inputs of `tests.commands`."""
    with inputs_in(tmp_path, monkeypatch):
        yield partial(call, monkeypatch=monkeypatch, capsys=capsys)
