"""The notations of parser generators and standards, known only so that an error can name them."""

import re

_NAME = r"[A-Za-z_][\w-]*+"
_LINE = r"^[^\S\n]*+"
# The first that matches names the file, so the most telling signs come first.
_SIGNS = {
    "ANTLR": rf"{_LINE}(?:(?:lexer |parser )?grammar \w++ *+;|fragment \w)",
    "Yacc": r"^%(?:%|token\b)",
    "Lark": rf"^%(?:import|ignore)\b|^[?!]{_NAME} *+:",
    "EBNF": rf"{_LINE}(?:\[\w++\] *+)?{_NAME} *+::=",
    "ISO EBNF": rf"{_LINE}[A-Za-z][\w -]*+=.*;[^\S\n]*+$|{_LINE}\(\*",
    "ABNF": rf"{_LINE}{_NAME} *+=(?:/|[^\n|/%*]*+(?: ?/ |%[xd]|\*[\w(]))",
    "ABNF or ISO EBNF": rf"{_LINE}{_NAME} *+=",
    "ANTLR or Yacc": rf"{_LINE}{_NAME}\s*+:[^;:]*+;[^\S\n]*+$",
    "Lark or ANTLR": rf"{_LINE}{_NAME} *+:",
    "PEG": rf"{_LINE}{_NAME} *+(?:<-|←)",
    "arrow notation": rf"{_LINE}<?{_NAME}>? *+(?:->|→)",
}
_SAMPLE_CHARACTERS = 4_000


def foreign_notation(text: str) -> str | None:
    """What a text without a rule of BNF seems to be written in."""
    sample = text[:_SAMPLE_CHARACTERS]
    return next((name for name, sign in _SIGNS.items() if re.search(sign, sample, re.M)), None)
