"""Writing a result whole, without risk to the file that it replaces; and reading JSON and text."""

import codecs
import errno
import json
import os
import re
import secrets
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from .errors import InputError

__all__ = ["write_whole"]

HALF_PAIRS = "surrogatepass"  # a few encodings, such as UTF-7, can give half of a pair

# With its ending, a draft's name stays within the 255 bytes that file systems allow.
_MAX_DRAFT_STEM = 58
_DRAFT_ENDING = re.compile(r"\.[1-9][0-9]+\.part")


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Write all of it or none: after a kill or a full disk, a file that was there is as it was.

    That file's permissions are kept. Of several writers at once, the last to finish wins. A draft
    that a killed writer left behind is removed by the next one.
    """
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
            target.write_bytes(content)
            return
        target = Path(os.path.realpath(target))
        _remove_abandoned_drafts(target)
        while not _replace(target, content):
            pass
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def write_json(path: str | os.PathLike[str], content: dict[str, Any], max_bytes: int) -> None:
    """Save a model's content whole, a field a line."""
    lines = [f'  "{name}": {json.dumps(value, allow_nan=False)}' for name, value in content.items()]
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    if len(text) > max_bytes:
        raise InputError(f"cannot save a model of more than {max_bytes >> 20} MB")
    write_whole(path, text.encode())


def read_json(path: str | os.PathLike[str], max_bytes: int) -> Any:
    """What a file holds. An error gives the cause, and leaves the file for its caller to name."""
    try:
        with open(path, "rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(error.strerror) from None
    if len(data) > max_bytes:
        raise InputError(f"it is larger than {max_bytes >> 20} MB")
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON ({error})") from None


def recoded(content: bytes, encoding: str) -> bytes:
    """A text file's content in UTF-8, without a byte-order mark. An error does not name it."""
    advice = "name its encoding with --encoding (cp1252 and utf-16 are common), or save it as UTF-8"
    try:
        if encoding != "utf-8" or not content.isascii():
            content = content.decode(encoding).encode(errors=HALF_PAIRS)
    except LookupError as error:
        raise InputError(f"unknown encoding {encoding!r}") from error
    except UnicodeError as error:
        raise InputError(f"the file is not {encoding.upper()} text; {advice}") from error
    if b"\0" in content:
        raise InputError(f"the file has NUL bytes, so is not {encoding.upper()} text; {advice}")
    return content.removeprefix(codecs.BOM_UTF8)


def write_stdout(text: str) -> None:
    """Write all of it to standard output, as UTF-8 whatever the locale, or raise `OSError`."""
    if sys.stdout is None:
        raise OSError(errno.EBADF, "standard output is closed")
    if not hasattr(sys.stdout, "buffer"):  # a notebook's, or a StringIO
        sys.stdout.write(text)
        return
    sys.stdout.flush()
    rest = memoryview(text.encode())
    while rest:  # an unbuffered stream may take only a part, and says so by the count alone
        rest = rest[sys.stdout.buffer.write(rest) or 0 :]
    sys.stdout.flush()


def write_output(path: str | os.PathLike[str] | None, text: str) -> None:
    """Write it as UTF-8 to a file, whole; or to standard output if there is no path."""
    if path is None:
        write_stdout(text)
    else:
        write_whole(path, text.encode())


def _replace(target: Path, content: bytes) -> bool:
    """False if another writer, in the instant that the draft was not locked, removed it."""
    draft = target.with_name(f"{target.name[:_MAX_DRAFT_STEM]}.{10 + secrets.randbits(48)}.part")
    try:
        old = target.stat()
    except FileNotFoundError:
        old = None
    mode = 0o666 if old is None else 0o600
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            with suppress(OSError):  # not every file system has locks, or owners and modes
                _lock(file.fileno(), to_write=True)
            with suppress(OSError):
                if old is not None:
                    _inherit(draft, old)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        try:
            draft.replace(target)
        except FileNotFoundError:
            return False
        return True
    finally:
        draft.unlink(missing_ok=True)


def _inherit(draft: Path, old: os.stat_result) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # only root may give a file away, but a member may set its group
            os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
    draft.chmod(stat.S_IMODE(old.st_mode))


def _lock(descriptor: int, to_write: bool) -> None:
    """Lock an open draft, or raise if a writer has it. Windows removes no open file anyway."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(descriptor, (fcntl.LOCK_EX if to_write else fcntl.LOCK_SH) | fcntl.LOCK_NB)


def _remove_abandoned_drafts(target: Path) -> None:
    stem = target.name[:_MAX_DRAFT_STEM]
    with suppress(OSError):
        for name in os.listdir(target.parent):
            if name.startswith(stem) and _DRAFT_ENDING.fullmatch(name, len(stem)):
                with suppress(OSError):
                    with target.with_name(name).open("rb") as file:
                        _lock(file.fileno(), to_write=False)
                    target.with_name(name).unlink()
