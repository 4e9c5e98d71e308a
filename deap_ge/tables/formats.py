"""What kind of file a table is, and which options apply to that kind."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from ..errors import InputError

# Each with the value that it has when it is not given.
_TEXT_OPTIONS = {"encoding": "utf-8", "delimiter": None, "quotes": None}
_WORKBOOK_OPTIONS = {"sheet": None}

_UNPACK = "unpack it, and name the table inside"
_SIGNATURES = {
    (b"PK\x03\x04", b"PK\x05\x06"): f"a zip archive; {_UNPACK} (a workbook must be named .xlsx)",
    (b"\x1f\x8b",): f"compressed with gzip; {_UNPACK}",
    tuple(b"BZh%d1AY&SY" % level for level in range(10)): f"compressed with bzip2; {_UNPACK}",
    (b"\xfd7zXZ", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd", b"Rar!\x1a"): f"compressed; {_UNPACK}",
    (b"\xd0\xcf\x11\xe0",): "an old or encrypted Office file; save it as .xlsx or CSV",
    (b"PAR1\x15",): "Parquet; save it as CSV",
    (b"ARROW1\0", b"\x89HDF", b"\x93NUMPY", b"SQLite format 3\0"): "binary data; save it as CSV",
    (b"%PDF-",): "a PDF; save its table as CSV",
}


def is_workbook(path: Path) -> bool:
    """Whether a file is read as .xlsx, and not as text."""
    return path.suffix.lower() in (".xlsx", ".xlsm")


def misplaced_options(path: Path, options: Mapping[str, object]) -> Iterator[str]:
    """Those of the options that were given, and mean nothing for this kind of file."""
    others = _TEXT_OPTIONS if is_workbook(path) else _WORKBOOK_OPTIONS
    return (name for name, unset in others.items() if options[name] != unset)


def refuse_misplaced_options(path: Path, options: Mapping[str, object]) -> None:
    """Refuse an option that only the other kind of file has."""
    for name in misplaced_options(path, options):
        kind = "a text file" if is_workbook(path) else "an .xlsx workbook"
        raise InputError(f"--{name} is only for {kind}, so leave it out")


def refuse_other_formats(content: bytes) -> None:
    """Name a file that is not text, and that no encoding would read."""
    for signatures, advice in _SIGNATURES.items():
        if content.startswith(signatures):
            raise InputError(f"the file is {advice}")
