"""The data sets' own files: from a folder that the user names, or downloaded by checksum."""

import os
from pathlib import Path
from typing import NamedTuple

import pooch

from deap_ge.errors import InputError

Folder = str | os.PathLike[str] | None

_HOST = "https://raw.githubusercontent.com"


class _Source(NamedTuple):
    repository: str
    commit: str
    path: str
    sha256: str

    @property
    def url(self) -> str:
        host = os.environ.get("DEAP_GE_MIRROR") or _HOST
        return "/".join([host.rstrip("/"), self.repository, self.commit, self.path])


SOURCES = {
    "geresid/GeReSiD-dataset-score_means.txt": _Source(
        "ucd-spatial/Datasets",
        "222e294eb86ba891acb331f269d0e837aa4d80fb",
        "geresid-geo_relatedness_similarity_dataset/GeReSiD-dataset-score_means.txt",
        "de18ddb14e034304d03ec9f8307a2dd41c8317d5c0f07bdaf98fb917990d85a4",
    ),
    "lawsentence200/lawSentence200": _Source(
        "jorge-martinez-gil/nefusi",
        "5894a459be023dd08bdb93372c45689fe575825c",
        "datasets/lawSentence200",
        "cd93fb4404c2323ab32031823853ccc1e309a04bc7ce9163d408334924951f0a",
    ),
    "lawsentence200/lawSentence200.nn": _Source(
        "jorge-martinez-gil/nefusi2",
        "a97f8d1a5e9316f9be80c648ac6f330d5a640717",
        "datasets/lawSentence200.nn",
        "bbc7f07e2c25df8772bda7d4f0c2b02297fa85b9f050cabb9b35a294c5486fa9",
    ),
    "stsb/sts-train.csv": _Source(
        "sudha93/semanticTextualSimilarity",
        "f1ecd82418d9b84e48baef14d499d0fc23430360",
        "stsbenchmark/sts-train.csv",
        "fbe68f39a712ff9e80d48906d62547bde42a8154a37dfb5ad78002f29a810fb3",
    ),
    "stsb/sts-dev.csv": _Source(
        "sudha93/semanticTextualSimilarity",
        "f1ecd82418d9b84e48baef14d499d0fc23430360",
        "stsbenchmark/sts-dev.csv",
        "5d7e944d8b02734b07bfdb5df67db3420c64bed153fcaa1ba47ad03480cf4234",
    ),
    "stsb/sts-test.csv": _Source(
        "sudha93/semanticTextualSimilarity",
        "f1ecd82418d9b84e48baef14d499d0fc23430360",
        "stsbenchmark/sts-test.csv",
        "affe45928a66ee5a708531233c95b7dacbbdc57f974f002a3d32ea0180cf816a",
    ),
}


def fetch(file: str, data_dir: Folder) -> Path:
    """The path of a file whose checksum is right. With a folder named, nothing is downloaded."""
    folder = data_dir or os.environ.get("DEAP_GE_DATA")
    return _find(file, Path(folder)) if folder else _download(file)


def _find(file: str, folder: Path) -> Path:
    source = SOURCES[file]
    for path in (folder / file, folder / Path(file).name):
        if not path.is_file():
            continue
        if pooch.file_hash(str(path)) != source.sha256:
            raise InputError(f"{path} has the wrong checksum; replace it with {source.url}")
        return path
    raise InputError(f"{folder / file} is missing; save {source.url} there")


def _download(file: str) -> Path:
    source, path = SOURCES[file], Path(pooch.os_cache("deap-ge"), file)
    try:
        pooch.retrieve(source.url, source.sha256, fname=path.name, path=path.parent)
    except (OSError, ValueError) as error:
        raise InputError(
            f"could not download {source.url} ({_cause(error)});\n"
            f"save that file as {path}, or as DIR/{file} and pass --data-dir DIR"
        ) from error
    return path


def _cause(error: Exception) -> str:
    if not isinstance(error, OSError):
        return "its checksum is wrong"
    response = getattr(error, "response", None)
    return type(error).__name__ if response is None else f"HTTP {response.status_code}"
