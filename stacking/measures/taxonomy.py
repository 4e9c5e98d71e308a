"""WordNet's nouns: the senses of a word, their ancestors, and how informative each is."""

import functools
import math
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from deap_ge.errors import InputError

_DEBIAN_FOLDER = "/usr/share/wordnet"
_FILES = ("data.noun", "index.noun", "noun.exc", "cntlist.rev")
_ENDINGS = {
    "s": "",
    "ses": "s",
    "xes": "x",
    "zes": "z",
    "ches": "ch",
    "shes": "sh",
    "men": "man",
    "ies": "y",
}


class Taxonomy:
    """The nouns of a WordNet database. A sense is its synset's offset, as the files spell it.

    Attributes:
        most_information: ln N, where N is the root's count.
    """

    def __init__(self, folder: Path) -> None:
        self._parents = {row[0]: _parents(row) for row in _records(folder / "data.noun")}
        self._senses = {row[0]: row[-int(row[2]) :] for row in _records(folder / "index.noun")}
        self._irregular = {row[0]: row[1:] for row in _records(folder / "noun.exc")}
        self._counts = self._count(folder / "cntlist.rev")
        self.most_information = math.log(max(self._counts.values()))

    def senses(self, text: str) -> list[str]:
        """The senses of a noun or a phrase, and of the nouns of which it is a plural."""
        words = text.lower().replace("’", "'").split()
        spellings = ["_".join(words), "-".join(words), "_".join(words).replace("-", "_")]
        forms = [form for word in spellings for form in (word, *self._singulars(word))]
        return list(dict.fromkeys(sense for form in forms for sense in self._senses.get(form, ())))

    def ancestors(self, sense: str) -> dict[str, int]:
        """A sense and all above it, each with the fewest edges that lead up to it."""
        edges = {sense: 0}
        queue = [sense]
        for lower in queue:
            for parent in self._parents[lower]:
                if parent not in edges:
                    edges[parent] = edges[lower] + 1
                    queue.append(parent)
        return edges

    def information(self, sense: str) -> float:
        """The information content, ln(N / count)."""
        return self.most_information - math.log(self._counts[sense])

    def _singulars(self, word: str) -> list[str]:
        head, gap, last = word.rpartition("_")
        if word in self._irregular:
            return self._irregular[word]
        if last in self._irregular:
            return [head + gap + singular for singular in self._irregular[last]]
        if word.endswith("ss") or len(word) < 3:  # "boss" is no plural of the genus Bos
            return []
        return [word.removesuffix(end) + new for end, new in _ENDINGS.items() if word.endswith(end)]

    def _count(self, path: Path) -> Counter[str]:
        """A sense counts its words' tags plus one, for itself and once for each ancestor."""
        nouns = ((key.partition("%"), number, tags) for key, number, tags in _records(path))
        tagged = {(word, int(n)): int(tags) for (word, _, kind), n, tags in nouns if kind[0] == "1"}
        own = Counter(self._parents.keys())
        for word, senses in self._senses.items():
            for number, sense in enumerate(senses, start=1):
                own[sense] += tagged.get((word, number), 0)
        counts: Counter[str] = Counter()
        for sense, count in own.items():
            for ancestor in self.ancestors(sense):
                counts[ancestor] += count
        return counts


def load_taxonomy(folder: str | os.PathLike[str] | None) -> Taxonomy:
    """WordNet from this folder, or else from `WNSEARCHDIR`, or else from where Debian puts it."""
    return _load(Path(folder or os.environ.get("WNSEARCHDIR") or _DEBIAN_FOLDER).resolve())


@functools.lru_cache(maxsize=1)
def _load(folder: Path) -> Taxonomy:
    absent = [name for name in _FILES if not (folder / name).is_file()]
    if absent:
        raise InputError(
            f"{folder} lacks WordNet's {', '.join(absent)}; install Debian's wordnet-base, "
            "or name WordNet 3.0's dict folder with --wordnet or WNSEARCHDIR"
        )
    try:
        return Taxonomy(folder)
    except (LookupError, ValueError) as error:
        raise InputError(f"the files in {folder} are not a whole WordNet database") from error


def _records(path: Path) -> Iterator[list[str]]:
    """The fields of each line, less the licence (which is indented) and the gloss."""
    with path.open(encoding="utf-8") as lines:
        yield from (line.partition("|")[0].split() for line in lines if not line[0].isspace())


def _parents(synset: list[str]) -> list[str]:
    """The targets of the pointers to hypernyms, of classes (@) and of instances (@i)."""
    pointers = synset[5 + 2 * int(synset[3], 16) :]
    kinds, targets = pointers[::4], pointers[1::4]
    return [target for kind, target in zip(kinds, targets, strict=True) if kind in ("@", "@i")]
