"""What users put in a logbook or on an individual, as JSON can hold it."""

import warnings
from array import array
from collections.abc import Mapping
from typing import Any

import numpy as np

_SET, _PAIRS = "$set", "$pairs"


def to_plain(value: Any) -> Any:
    """Numbers, texts, lists and dicts. Any other sequence becomes a list."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    if isinstance(value, Mapping):
        if all(isinstance(key, str) for key in value):
            return {key: to_plain(item) for key, item in value.items()}
        return {_PAIRS: to_plain(list(value.items()))}
    if isinstance(value, set | frozenset):
        return {_SET: to_plain(list(value))}
    if isinstance(value, list | tuple | array | bytearray):
        return [to_plain(item) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        return to_plain(value.tolist())
    if isinstance(value, str | int | float):
        return value
    kind = type(value).__name__
    warnings.warn(f"a checkpoint keeps only the text of a {kind}", stacklevel=1)
    return str(value)


def from_plain(table: dict[str, Any]) -> Any:
    """JSON's `object_hook`, which undoes what `to_plain` did to sets and to keys."""
    if table.keys() == {_SET}:
        return set(map(_hashable, table[_SET]))
    if table.keys() == {_PAIRS}:
        return {_hashable(key): item for key, item in table[_PAIRS]}
    return table


def _hashable(value: Any) -> Any:
    if isinstance(value, set):
        return frozenset(value)
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
