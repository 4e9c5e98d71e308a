"""Stored work goes on with the default steps that it began with.

Edition 1 is the first release's defaults. In edition 2, WHGE's operators are exact and its first
population is grown, and WHGE and CFG-GP draw spare children.
"""

from functools import partial
from typing import Any

from .. import mappers
from ..contracts import Representation, Step
from ..contracts.aliases import unwrap

FIRST_EDITION, EDITION = 1, 2


def edition_of(representation: Representation, preset: str | None) -> int:
    """The edition in which these defaults last changed."""
    has_changed = preset is None and isinstance(representation, mappers.WHGE | mappers.CFGGP)
    return EDITION if has_changed else FIRST_EDITION


def in_first_edition(alias: Any) -> Any:
    """The alias with the step that its own has replaced as a default, and the same keywords."""
    step, keywords = unwrap(alias)
    if not isinstance(step, Step) or (first := step._first_edition()) is step:
        return alias
    return partial(first, **keywords)
