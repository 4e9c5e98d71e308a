"""The words of a text in any script, whatever its case and its Unicode form."""

import functools
import re
import unicodedata
from itertools import chain, pairwise

_HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_KANA = "\u3040-\u30ff\u31f0-\u31ff"
# Thai and Lao, Myanmar, Khmer, the Tai scripts, Balinese, Yi and Javanese.
_OTHERS_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\u1b00-\u1b7f"
    "\ua000-\ua48f\ua980-\ua9ff\uaa60-\uaadf"
)
_UNSPACED = _HAN + _KANA + _OTHERS_UNSPACED
_IDEOGRAPH = re.compile(f"[{_HAN}]")
# The soft hyphen, joiners, marks of direction, variation selectors and the byte order mark.
_INVISIBLE = re.compile(
    "[\xad\u061c\u180b-\u180f\u200c-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
    "\U000e0100-\U000e01ef]"
)
_ZERO_WIDTH_SPACE = "\u200b"
_PLANES_WITH_MARKS = 2


def folded(text: str) -> str:
    """One spelling for texts that differ only in case, Unicode form or invisible characters."""
    text = _INVISIBLE.sub("", text).replace(_ZERO_WIDTH_SPACE, " ")
    # Only letters lose their width and ligatures: "Java™" must not become one word.
    text = re.sub(r"\w+", lambda letters: unicodedata.normalize("NFKC", letters[0]), text)
    text = unicodedata.normalize("NFD", text).casefold()
    return unicodedata.normalize("NFC", text.replace("i\u0307", "i"))  # Turkish İ keeps one dot


def words(text: str) -> list[str]:
    """Runs of letters, digits and underscores with their combining marks, folded.

    Where a script has no spaces, each two letters in a row stand for a word, as does an ideograph.
    """
    run, letter = _patterns()
    found: list[str] = []
    for spaced, unspaced in run.findall(folded(text)):
        letters = letter.findall(unspaced)
        if len(letters) > 1:
            found += chain(map("".join, pairwise(letters)), _IDEOGRAPH.findall(unspaced))
        else:
            found.append(spaced or unspaced)
    return found


@functools.cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A run of one kind of script, and one letter of an unspaced run. `re` has no \\p{M}."""
    characters = map(chr, range(_PLANES_WITH_MARKS << 16))
    marks = "".join(c for c in characters if unicodedata.category(c).startswith("M"))
    spaced, unspaced = rf"[^\W{_UNSPACED}]+[{marks}]*", rf"(?=\w)[{_UNSPACED}][{marks}]*"
    return re.compile(f"((?:{spaced})+)|((?:{unspaced})+)"), re.compile(unspaced)
