"""The values that examples suggest: for constants, and for bound variables."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any

from .examples import Examples
from .kinds import BOOL, CHAR, FLOAT, INT, ITEM_OF, LIST_OF, STR, items_of

_ALWAYS: list[tuple[Any, str]] = [(n, INT) for n in (0, 1, 2, -1)]
_ALWAYS += [(1.0, FLOAT), (2.0, FLOAT), ("", STR)]
_MAX_OF_A_KIND = 6


def all_constants(
    given: list[tuple[Any, str]], examples: Examples, output: int
) -> dict[str, list[Any]]:
    """The constants of each type: a few that all programs need, the user's, and the suggested."""
    found: dict[str, dict[str, Any]] = {}
    for value, kind in (*_ALWAYS, *given, *_suggested(examples, output)):
        kinds = [kind, CHAR] if kind == STR and len(value) == 1 else [kind]
        for each in kinds:
            found.setdefault(each, {})[repr(value)] = value
    return {kind: list(values.values()) for kind, values in found.items()}


def likely_values(
    examples: Examples, constants: dict[str, list[Any]]
) -> dict[str, tuple[list[Any], list[Any]]]:
    """By type, what a bound variable may well be: the constants, and some parts of the inputs."""
    items = [item for row in examples.inputs for value in row for item in items_of(value)]
    texts = [item for item in items if isinstance(item, str)]
    seen: dict[str, list[Any]] = {
        INT: [item for item in items if type(item) is int],
        FLOAT: [item for item in items if type(item) is float],
        BOOL: [False, True],
        CHAR: [*"".join(texts)] or [" "],
        STR: " ".join(texts).split(),
    }
    seen = {kind: values[:: len(values) // 200 + 1] for kind, values in seen.items()}
    seen[INT] += [*range(10)] * (len(seen[INT]) // 10 + 1)  # places and counts
    return {k: (constants.get(k, []), values or constants[k]) for k, values in seen.items()}


def _suggested(examples: Examples, output: int) -> Iterator[tuple[Any, str]]:
    kind, rows = examples.output_kinds[output], len(examples)
    outputs = [items_of(row[output]) for row in examples.outputs]
    inputs = [[item for value in row for item in items_of(value)] for row in examples.inputs]
    item_kind = ITEM_OF[kind] if kind in LIST_OF.values() else kind
    if item_kind != BOOL:  # what outputs often hold, although their inputs do not
        news = (set(out) - set(given) for out, given in zip(outputs, inputs, strict=True))
        yield from ((value, item_kind) for value in _common(news, rows / 12))

    read, written = list(map(_text, inputs)), list(map(_text, outputs))
    pairs = [(Counter(one), Counter(other)) for one, other in zip(read, written, strict=True)]
    if item_kind == STR:
        texts = [text for text in written if text]
        if len(texts) > 1:
            yield _common_start(texts), STR
            yield _common_start([text[::-1] for text in texts])[::-1], STR
        added = _common((after - before for before, after in pairs), rows / 2)
        yield from ((letter, STR) for letter in added)
    # Separators: marks that most inputs have, and more often than they have most letters.
    counts = Counter("".join(read))
    for letter in _common((before for before, _ in pairs), rows / 3):
        if not letter.isalnum() and counts[letter] * len(counts) >= counts.total():
            yield letter, STR


def _text(items: list[Any]) -> str:
    return "".join(item for item in items if isinstance(item, str))


def _common_start(texts: list[str]) -> str:
    alike = takewhile(lambda letters: len({*letters}) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in alike)


def _common(groups: Iterable[Iterable[Any]], least: float) -> list[Any]:
    """What is in at least so many groups, and in two, the commonest first."""
    counts = Counter(member for group in groups for member in sorted(group))
    return [each for each, n in counts.most_common(_MAX_OF_A_KIND) if n >= max(least, 2)]
