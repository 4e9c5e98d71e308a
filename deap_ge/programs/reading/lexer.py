"""Split the text of formulas into Python's tokens.

A name is one token with its attributes and its subscript, as `np.sin` and `x[:, 0]` are. Names and
signs are known by a hash of their characters, less any white space outside quotes.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...grammar.spelling import text_of
from ...kernels import IntArray, Ragged, helper, kernel

TOKEN = np.dtype([("key", "i8"), ("value", "f8"), ("start", "i8"), ("stop", "i8")])
Tokens: TypeAlias = NDArray[Any]

# The keys that are not hashes. Every row closes with END.
MALFORMED, NUMBER, END = 0, 1, 2

_TAB, _NEWLINE, _SPACE, _QUOTE, _APOSTROPHE, _BACKSLASH = map(ord, "\t\n \"'\\")
_OPEN, _CLOSE, _OPEN_SQUARE, _CLOSE_SQUARE = map(ord, "()[]")
_STAR, _SLASH, _PLUS, _MINUS, _DOT, _UNDERSCORE = map(ord, "*/+-._")
_LESS, _GREATER, _EQUALS, _BANG = map(ord, "<>=!")
_ZERO, _A, _E, _Z = map(ord, "0aez")
_LOWER_CASE = 0x20

# A whole number and a power of ten up to these are exact, so their product is rounded only once.
_EXACT_DIGITS = 2**53
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])


def tokenise(texts: Ragged) -> Ragged:
    """The `TOKEN`s of each row of int32 code points. `start` and `stop` index `texts.values`."""
    tokens, offsets, long_numbers = _tokenise(texts.values, texts.offsets)
    if long_numbers:
        for at in np.flatnonzero(np.isnan(tokens["value"])).tolist():
            tokens["value"][at] = float(spelling(texts, tokens[at]))
    return Ragged(tokens, offsets)


def spelling(texts: Ragged, token: Any) -> str:
    """A token as it was written."""
    return text_of(texts.values[token["start"] : token["stop"]])


@kernel
def _tokenise(characters: IntArray, offsets: IntArray) -> tuple[Tokens, IntArray, bool]:
    tokens = np.empty(len(characters) + len(offsets), TOKEN)
    new_offsets = np.empty(len(offsets), np.int64)
    new_offsets[0] = count = 0
    long_numbers = False
    for row in range(len(offsets) - 1):
        at, end = offsets[row], offsets[row + 1]
        depth, key = 0, MALFORMED
        while key != END:
            start, broke_line = _skip_space(characters, at, end)
            first, value = _peek(characters, start, end), 0.0
            if start == end:
                key, at = END, end
            elif broke_line and depth == 0 and count > new_offsets[row]:
                key, at = MALFORMED, start + 1
            elif _is_digit(first) or (
                first == _DOT and _is_digit(_peek(characters, start + 1, end))
            ):
                key, value, at = _number(characters, start, end)
                long_numbers |= value != value
            elif _is_letter(first):
                key, at = _name(characters, start, end)
            else:
                key, at = _sign(characters, start, end)
                depth += (first == _OPEN) + (first == _OPEN_SQUARE)
                depth -= (first == _CLOSE) + (first == _CLOSE_SQUARE)
            token = tokens[count]
            token["key"], token["value"], token["start"], token["stop"] = key, value, start, at
            count += 1
        new_offsets[row + 1] = count
    return tokens[:count], new_offsets, long_numbers


@helper
def _number(text: IntArray, start: int, end: int) -> tuple[int, float, int]:
    """A decimal literal's key, value and end. The value is NaN if Python must work it out."""
    digits, _, at = _digits(text, start, end, 0)
    whole_end, power = at, 0
    if _peek(text, at, end) == _DOT:
        digits, places, at = _digits(text, at + 1, end, digits)
        power = -places
    if _peek(text, at, end) | _LOWER_CASE == _E:
        sign = _peek(text, at + 1, end)
        exponent, places, after = _digits(text, at + 1 + (sign == _PLUS) + (sign == _MINUS), end, 0)
        if places:
            power, at = power + (-exponent if sign == _MINUS else exponent), after
    if at == whole_end and text[start] == _ZERO and digits:  # such as 07
        return MALFORMED, 0.0, at
    if digits >= _EXACT_DIGITS or abs(power) >= len(_POWERS_OF_TEN):
        return NUMBER, np.nan, at
    scale = _POWERS_OF_TEN[abs(power)]
    return NUMBER, digits / scale if power < 0 else digits * scale, at


@helper
def _digits(text: IntArray, at: int, end: int, value: int) -> tuple[int, int, int]:
    """Append a run of digits to a number. Gives the number, how many there were, and their end."""
    count = 0
    while _is_digit(_peek(text, at, end)):
        value = min(10 * value + (text[at] - _ZERO), _EXACT_DIGITS)
        count += 1
        at += 1
        if _peek(text, at, end) == _UNDERSCORE and _is_digit(_peek(text, at + 1, end)):
            at += 1
    return value, count, at


@helper
def _name(text: IntArray, at: int, end: int) -> tuple[int, int]:
    key = 0
    while True:
        while at < end and (_is_letter(text[at]) or _is_digit(text[at])):
            key = _hashed(key, text[at])
            at += 1
        after, _ = _skip_space(text, at, end)
        if _peek(text, after, end) == _OPEN_SQUARE:
            return _subscript(text, after, end, key)
        if _peek(text, after, end) != _DOT:
            return key, at
        after, _ = _skip_space(text, after + 1, end)
        if not _is_letter(_peek(text, after, end)):
            return key, at
        key, at = _hashed(key, _DOT), after


@helper
def _subscript(text: IntArray, start: int, end: int, key: int) -> tuple[int, int]:
    quote, last, escaped = 0, 0, False
    for at in range(start, end):
        character = text[at]
        if quote:
            quote = 0 if character == quote and not escaped else quote
            escaped = character == _BACKSLASH and not escaped
        elif _is_space(character):
            continue
        elif character == _CLOSE_SQUARE:
            return _hashed(key, character), at + 1
        elif character in (_QUOTE, _APOSTROPHE):
            quote = character
        elif _is_digit(character) and _is_digit(last) and text[at - 1] != last:  # such as x[1 0]
            break
        key, last = _hashed(key, character), character
    return MALFORMED, end


@helper
def _sign(text: IntArray, at: int, end: int) -> tuple[int, int]:
    first, second = _peek(text, at, end), _peek(text, at + 1, end)
    compares = second == _EQUALS and first in (_LESS, _GREATER, _EQUALS, _BANG)
    if compares or (second == first and first in (_STAR, _SLASH)):
        return _hashed(_hashed(0, first), second), at + 2
    return _hashed(0, first), at + 1


@helper
def _skip_space(text: IntArray, at: int, end: int) -> tuple[int, bool]:
    broke_line = False
    while at < end and _is_space(text[at]):
        broke_line |= text[at] == _NEWLINE
        at += 1
    return at, broke_line


@helper
def _hashed(key: int, character: int) -> int:
    mixed = (np.uint64(key) + np.uint64(character + 1)) * np.uint64(0x9E3779B97F4A7C15)
    return int(np.int64(mixed ^ (mixed >> np.uint64(32))))


@helper
def _peek(text: IntArray, at: int, end: int) -> int:
    return int(text[np.uint64(at)]) if at < end else 0


@helper
def _is_space(character: int) -> bool:
    return character in (_SPACE, _TAB, _NEWLINE)


@helper
def _is_digit(character: int) -> bool:
    return _ZERO <= character < _ZERO + 10


@helper
def _is_letter(character: int) -> bool:
    return _A <= character | _LOWER_CASE <= _Z or character == _UNDERSCORE or character > 127
