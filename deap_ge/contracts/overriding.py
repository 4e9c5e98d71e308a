"""Who wrote what, among a class and its bases."""

from functools import lru_cache

from ..installed import OUR_PACKAGES, package_of


@lru_cache(maxsize=256)
def is_ours(kind: type) -> bool:
    """Whether a class is built in."""
    return package_of(kind.__module__) in OUR_PACKAGES


def owner(kind: type, *names: str) -> type:
    """The nearest class that defines any of these members; `object` if none does."""
    return next((base for base in kind.__mro__ if not vars(base).keys().isdisjoint(names)), object)


@lru_cache(maxsize=256)
def is_current(kind: type, name: str, *others: str) -> bool:
    """Whether a member was defined no earlier than the others that it stands for.

    A subclass that rewrites one form of a step or a problem must not be bypassed by another form.
    """
    return name in vars(owner(kind, name, *others))
