"""Read BNF text into a draft."""

import re
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from ..errors import require_at_least
from .dialects import NAME, Dialect, unescape
from .draft import Draft, Word
from .source import MAX_SYMBOLS, Source, brief

RANGE = "GE_RANGE:"

_HEAD = re.compile(rf"^[^\S\n]*+({NAME})[^\S\n]*+::=", re.MULTILINE)
_MISTYPED_HEAD = re.compile(rf"^[^\S\n]*+({NAME})[^\S\n]*+(:?=)", re.MULTILINE)

# A symbol's match, and the white space before it.
Piece: TypeAlias = tuple[re.Match[str], str]


class Reader:
    """Reads one text in one dialect."""

    def __init__(
        self, source: Source, dialect: Dialect, ranges: Mapping[str, int], pybnf: bool
    ) -> None:
        self._source, self._dialect, self._ranges, self._pybnf = source, dialect, ranges, pybnf
        self._draft = Draft(source)

    def read(self) -> Draft:
        """The rules of the text, not yet checked against each other."""
        text = self._source.text
        heads = list(_HEAD.finditer(text))
        starts = [*(head.start() for head in heads), len(text)]
        self._refuse_mistyped_heads({head[1] for head in heads}, starts[0])
        self._refuse_preamble(starts[0])
        for head, end in zip(heads, starts[1:], strict=True):
            self._draft.add_rule(head[1], head.start(1))
            for pieces in self._options(head.end(), end):
                self._add(pieces)
        return self._draft

    def _refuse_mistyped_heads(self, defined: set[str], first_rule: int) -> None:
        # Where <var> has a rule, a line `<var> = <expr>` only continues an option.
        for match in _MISTYPED_HEAD.finditer(self._source.text):
            if match[1] not in defined or match.start() < first_rule:
                problem = f"write ::= after {brief(match[1])}, not {match[2]}"
                raise self._source.error(problem, match.start(2))

    def _refuse_preamble(self, end: int) -> None:
        for match in self._dialect.scanner.finditer(self._source.text, 0, end):
            if match.lastgroup not in ("space", "comment"):
                problem = "text before the first rule, which starts with <name> ::="
                if match[0].startswith("#"):
                    problem += " (this dialect has no comments)"
                raise self._source.error(problem, match.start())

    def _options(self, start: int, end: int) -> Iterator[list[Piece]]:
        pieces: list[Piece] = []
        spaces: list[str] = []
        for match in self._dialect.scanner.finditer(self._source.text, start, end):
            if match.lastgroup == "space":
                spaces.append(match[0])
            elif match.lastgroup == "bar":
                yield pieces
                pieces = []
            elif match.lastgroup == "unclosed":
                problem = f"this quote is not closed on its line (write \\{match[0]} for the mark)"
                raise self._source.error(problem, match.start())
            elif match.lastgroup != "comment":
                self._draft.require_room(len(pieces) + 1, match.start())
                pieces.append((match, "".join(spaces)))
                spaces = []
        yield pieces

    def _add(self, pieces: list[Piece]) -> None:
        only = pieces[0][0] if len(pieces) == 1 else None
        if only and only[0].startswith(RANGE):
            for number in range(self._range_size(only)):
                self._draft.add_option([Word(str(number))])
        elif only and only[0] == self._dialect.empty_word:
            self._draft.add_option([])
        elif pieces or not self._dialect.quotes:
            self._draft.add_option([self._word(*piece) for piece in pieces])

    def _word(self, match: re.Match[str], space: str) -> Word:
        text, gap = match[0], space and self._dialect.layout(space)
        if match.lastgroup == "name":
            return Word(text, True, gap, match.start())
        if text.startswith(RANGE):
            raise self._source.error(f"{RANGE}n must be an option on its own", match.start())
        if self._dialect.quotes:
            text = unescape(text[1:-1] if match.lastgroup == "quoted" else text)
        if self._pybnf:
            text = self._dialect.pybnf_terminal(text)
        return Word(text, False, gap, match.start())

    def _range_size(self, match: re.Match[str]) -> int:
        bound = match[0].removeprefix(RANGE)
        if bound.isidentifier():
            name = brief(bound)
            if bound not in self._ranges:
                problem = f'{name} has no value: give ranges={{"{name}": N}}, or --range {name}=N'
                raise self._source.error(problem, match.start())
            size = self._ranges[bound]
            require_at_least(f"the range {name}", size, 1)
        elif re.fullmatch("0*[1-9][0-9]*", bound):
            size = int(min(float(bound), MAX_SYMBOLS + 1))  # int() refuses thousands of digits
        else:
            problem = f"{RANGE} takes a name, or a whole number from 1, as in {RANGE}10"
            raise self._source.error(problem, match.start())
        self._draft.require_room(size, match.start())
        return size
