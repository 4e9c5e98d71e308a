"""A file is written whole or not at all, and nothing else about it or beside it changes."""

import io
import os
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from deap_ge import InputError
from deap_ge.files import write_stdout, write_whole
from tests.conftest import ROOT


@pytest.fixture
def path(tmp_path):
    (tmp_path / "m.json").write_bytes(b"old")
    return tmp_path / "m.json"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_mode_is_kept_and_the_draft_is_never_more_open(path, mode, monkeypatch):
    path.chmod(mode)
    seen = []
    monkeypatch.setattr(os, "fsync", lambda file: seen.append(os.fstat(file).st_mode))
    write_whole(path, b"new")
    assert [stat.S_IMODE(each) for each in (*seen, path.stat().st_mode)] == [mode, mode]


def test_a_new_file_has_the_usual_mode(path):
    write_whole(path.with_name("new"), b"")
    assert path.with_name("new").stat().st_mode == path.stat().st_mode


def test_a_link_is_followed_and_a_long_name_is_allowed(path):
    link = path.with_name("link")
    link.symlink_to(path)
    write_whole(link, b"new")
    assert (link.is_symlink(), path.read_bytes()) == (True, b"new")
    write_whole(path.with_name("é" * 127), b"long")
    assert path.with_name("é" * 127).read_bytes() == b"long"
    path.with_name("loop").symlink_to("loop")
    with pytest.raises(InputError, match="cannot write"):
        write_whole(path.with_name("loop"), b"")


def test_threads_never_mix_their_contents(path):
    versions = [bytes([n]) * 1000 * (n + 1) for n in range(8)]

    def save_and_read(n):
        write_whole(path, versions[n % 8])
        return path.read_bytes()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(save_and_read, range(200))) <= set(versions)
    assert list(contents(path.parent)) == ["m.json"]


def test_a_killed_writers_draft_is_removed_by_the_next(path):
    script = "import os, sys; from deap_ge.files import write_whole; "
    script += "os.fsync = lambda _: os._exit(9); write_whole(sys.argv[1], b'cut')"
    assert subprocess.run([sys.executable, "-c", script, path], cwd=ROOT).returncode == 9
    assert sorted(contents(path.parent).values()) == [b"cut", b"old"]
    others = dict.fromkeys(["m.json.part", "m.json.001.part", "n.json.123.part"], b"mine")
    for name, content in others.items():
        path.with_name(name).write_bytes(content)
    write_whole(path, b"new")
    assert contents(path.parent) == {"m.json": b"new", **others}


def test_a_living_writers_draft_is_left_alone(path, monkeypatch):
    beside = []

    def write_meanwhile(_):
        if threading.current_thread() is threading.main_thread():
            with ThreadPoolExecutor(1) as pool:
                pool.submit(write_whole, path, b"quick").result()
            beside.append(sorted(contents(path.parent).values()))

    monkeypatch.setattr(os, "fsync", write_meanwhile)
    write_whole(path, b"slow")
    assert (beside, contents(path.parent)) == ([[b"quick", b"slow"]], {"m.json": b"slow"})


def test_standard_output_gets_all_of_it_as_utf8(monkeypatch):
    class Trickle(io.BytesIO):
        def write(self, content):
            return super().write(content[:3])

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Trickle(), encoding="ascii"))
    write_stdout("Δt,prediction\n")
    assert sys.stdout.buffer.getvalue().decode() == "Δt,prediction\n"
