"""Read rules given as Python data into a draft."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from numbers import Real
from typing import Any

from .dialects import NAME
from .draft import Draft, Word
from .reader import RANGE
from .source import GrammarError, Source, brief

_NO_WEIGHTS = "are not read; list the options, and repeat one to make it likelier"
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
        if isinstance(options, Mapping) and any(isinstance(v, Real) for v in options.values()):
            raise GrammarError(f"{brief(name)} gives its options weights, which {_NO_WEIGHTS}")
        draft.add_rule(name)
        added = []
        for option in options:
            draft.add_option(_words(option))
            added.append(option)
        draft.warnings += map(UserWarning, _doubts(brief(name), added))
    return draft


def _doubts(name: str, options: list[Any]) -> Iterator[str]:
    pairs = [each for each in options if isinstance(each, list | tuple) and len(each) == 2]
    shares = [last for _, last in pairs if isinstance(last, float)]
    if len(shares) == len(options) > 1 and math.isclose(sum(shares), 1, abs_tol=0.015):
        yield f"the numbers of {name} are read as symbols: weights {_NO_WEIGHTS}"
    if any(isinstance(each, str) and each.startswith(RANGE) for each in options):
        yield f"{RANGE} in {name} is read as text; give its options as range(n)"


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
