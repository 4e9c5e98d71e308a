"""The block marks of `.pybnf` grammars."""

import re

# Python itself stops at 100 levels, and a cap keeps the text linear in the tokens.
MAX_INDENT = 200

_MARK = re.compile(r"(\{:|:\})")


def indent_blocks(text: str) -> str:
    """Turn `{:` and `:}` into line breaks with more and less indent, and drop blank lines."""
    pieces = _MARK.split(text)
    level = 0
    for i in range(1, len(pieces), 2):
        level += 1 if pieces[i] == "{:" else -1
        pieces[i] = "\n" + "  " * min(level, MAX_INDENT)
    return "\n".join(line for line in "".join(pieces).split("\n") if line.strip())
