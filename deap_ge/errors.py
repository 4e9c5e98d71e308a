"""The errors that bad input raises."""

import difflib
from collections.abc import Collection

__all__ = ["InputError", "require_at_least", "require_choice", "require_probability"]


class InputError(ValueError):
    """Bad input or settings. The message names the cause; a command prints it and exits with 2."""


def require_choice(what: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that is not among the choices, and suggest the nearest."""
    if value in list(choices):
        return
    names = [str(choice) for choice in choices]
    nearest = difflib.get_close_matches(str(value), names, n=1)
    hint = f" (did you mean {nearest[0]}?)" if nearest else ""
    raise InputError(f"unknown {what} {value!r}{hint}; choose from {', '.join(names)}")


def require_at_least(what: str, value: object, least: int, most: int | None = None) -> None:
    """Refuse anything but a whole number from `least` up, to `most` if that is given."""
    number = value.__index__() if hasattr(value, "__index__") else None
    if number is None or number < least or (most is not None and number > most):
        bounds = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise InputError(f"{what} must be a whole number {bounds}, not {value!r}")


def require_probability(what: str, value: float) -> None:
    """Refuse a number outside 0 to 1."""
    if not hasattr(value, "__float__") or not 0 <= value <= 1:
        raise InputError(f"{what} must be a probability from 0 to 1, not {value!r}")
