"""The block marks of `.pybnf` grammars, and of PonyGE2's `progsys` grammars."""

import re
from collections.abc import Iterator

# Python itself stops at 100 levels, and a cap keeps the text linear in the tokens.
MAX_INDENT = 200

_MARK = re.compile(r"(\{:|:\})")
_STRING_OR_MARK = re.compile(r"""'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+"|(\{:|:\})""", re.DOTALL)
_COUNTER = re.compile(r"\b(loopBreak|forCounter)%")

PROGSYS_BLOCK = ":{:\n"
"""How a `progsys` grammar opens a block. Such files are named `.bnf`, so only this tells them."""


def indent_blocks(text: str) -> str:
    """Turn `{:` and `:}` into line breaks with more and less indent, and drop blank lines."""
    pieces = _MARK.split(text)
    level = 0
    for i in range(1, len(pieces), 2):
        level += 1 if pieces[i] == "{:" else -1
        pieces[i] = "\n" + "  " * min(level, MAX_INDENT)
    return "\n".join(line for line in "".join(pieces).split("\n") if line.strip())


def indent_progsys(text: str) -> str:
    """Indent every line by the blocks around it, and give each nested loop its own counter."""
    lines, level = [], 0
    for piece, change in _between_marks(text):
        for line in filter(None, map(str.strip, piece.split("\n"))):
            # A counter is set beside its loop, and is used inside.
            is_beside = line.startswith(("loopBreak% =", "for "))
            numbered = _COUNTER.sub(rf"\g<1>{max(level - (not is_beside), 0)}", line)
            lines.append("  " * min(level, MAX_INDENT) + numbered)
        level += change
    return "\n".join(lines)


def _between_marks(code: str) -> Iterator[tuple[str, int]]:
    """Each piece, and the change of level after it. In a string, `{:` and `:}` are characters."""
    start = 0
    for found in _STRING_OR_MARK.finditer(code):
        if found[1]:
            yield code[start : found.start()], 1 if found[1] == "{:" else -1
            start = found.end()
    yield code[start:], 0
