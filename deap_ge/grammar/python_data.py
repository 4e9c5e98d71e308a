"""Read rules given as Python data into a draft."""

import re
from collections.abc import Iterable, Mapping, Set
from numbers import Real
from typing import Any

from .dialects import NAME
from .draft import Draft, Word
from .source import GrammarError, Source, brief

_NAME = re.compile(NAME)
_SPACED_SYMBOL = re.compile(rf"(\s*+)({NAME}|(?:(?!{NAME})\S)++)")


def draft_from_data(rules: Mapping[str, Iterable[Any]]) -> Draft:
    """The rules of a mapping from names to options, not yet checked against each other."""
    if not isinstance(rules, Mapping):
        raise GrammarError('rules must be a dict, such as {"<bit>": ["0", "1"]}')
    draft = Draft(Source())
    for name, options in rules.items():
        if not (isinstance(name, str) and _NAME.fullmatch(name)):
            raise GrammarError(f"{brief(repr(name))} is not a rule's name, such as '<expr>'")
        # A set's order changes from one process to the next, and every mapping would with it.
        if isinstance(options, str | bytes | Set) or not isinstance(options, Iterable):
            raise GrammarError(f"give the options of {brief(name)} in a list")
        draft.add_rule(name)
        for option in options:
            draft.add_option(_words(option))
    return draft


def _words(option: Any) -> list[Word]:
    if isinstance(option, list | tuple):
        return [_word(_text(symbol)) for symbol in option]
    symbols = _SPACED_SYMBOL.findall(_text(option).strip())
    return [_word(text, "\n" * re.sub("\r\n?", "\n", s).count("\n") or s) for s, text in symbols]


def _word(text: str, gap: str = "") -> Word:
    return Word(text, bool(_NAME.fullmatch(text)), gap)


def _text(value: Any) -> str:
    if not isinstance(value, str | Real):
        raise GrammarError(f"a symbol must be text or a number, not {brief(repr(value))}")
    return str(value)
