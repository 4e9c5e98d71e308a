"""Read BNF text into a draft."""

import re
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from ..errors import require_at_least
from .dialects import NAME, Dialect, unescape
from .doubts import Doubt, find_doubts
from .draft import Draft, Word
from .notations import foreign_notation
from .outline import A_NAME, Recursion, TypedOption, TypedRule
from .source import MAX_SYMBOLS, Source, UnusedRangeWarning, brief

RANGE = "GE_RANGE:"

_HEAD = re.compile(rf"^[^\S\n]*+({NAME})[^\S\n]*+::=", re.MULTILINE)
_MISTYPED_HEAD = re.compile(rf"^[^\S\n]*+({NAME})[^\S\n]*+(:?=)", re.MULTILINE)
_MISNAMED_HEAD = re.compile(rf"""^[^\S\n]*+(?!{NAME})(<[^<>"'\n]*+>)[^\S\n]*+::=""", re.MULTILINE)
_OPTIONAL_NAME = re.compile(rf"{A_NAME}\)?[?*](?!\S)|(?<!\S)[\[{{][^\[\]{{}}]*+(?<!:)[\]}}]")
_DROPPED = (
    'its empty option is dropped; write "" for the empty string, '
    "or use the dialect grape, sge3 or tokens"
)
# PonyGE2 gives these to every grammar, so its users do too.
_USUAL_RANGES = ("dataset_n_vars", "dataset_n_is", "dataset_n_os")

# A symbol's match, and the white space before it.
Piece: TypeAlias = tuple[re.Match[str], str]


class Reader:
    """Reads one text in one dialect."""

    def __init__(
        self, source: Source, dialect: Dialect, ranges: Mapping[str, int], pybnf: bool
    ) -> None:
        self._source, self._dialect, self._ranges, self._pybnf = source, dialect, ranges, pybnf
        self._draft = Draft(source)
        self._unused_ranges = [name for name in ranges if name not in _USUAL_RANGES]
        self._doubts: list[Doubt] = []

    def read(self) -> Draft:
        """The rules of the text, with a warning for whatever may have been misread."""
        text = self._source.text
        heads = list(_HEAD.finditer(text))
        starts = [*(head.start() for head in heads), len(text)]
        self._refuse_mistyped_heads({head[1] for head in heads}, starts[0])
        self._refuse_misnamed_heads()
        self._refuse_preamble(starts[0])
        typed = [self._rule(head, end) for head, end in zip(heads, starts[1:], strict=True)]
        names, _, rules = self._draft.numbered
        for offset, problem in sorted(
            [*self._doubts[:1], *find_doubts(typed, Recursion(names, rules))]
        ):
            self._draft.warnings.append(UserWarning(str(self._source.error(problem, offset))))
        for name in self._unused_ranges:
            problem = f"the range {brief(str(name))} is not used: it follows no {RANGE}"
            self._draft.warnings.append(UnusedRangeWarning(str(self._source.error(problem))))
        return self._draft

    def _rule(self, head: re.Match[str], end: int) -> TypedRule:
        self._draft.add_rule(head[1], head.start(1))
        options, has_empty = [], False
        for pieces in self._options(head.end(), end):
            self._add(pieces)
            if pieces:
                options.append(TypedOption.of([match for match, _ in pieces]))
            has_empty |= not pieces
        if has_empty and self._dialect.quotes:
            self._draft.explain_if_endless(_DROPPED)
            body = self._source.text[head.end() : end].strip()
            # In a long rule, or beside a comment, a spare bar is left over from editing.
            if len(options) <= 2 and not re.search("[\n#]", body):
                self._doubts.append(Doubt(head.start(1), f"{brief(head[1])}: {_DROPPED}"))
        if any(_OPTIONAL_NAME.search(option.masked) for option in options):
            self._draft.explain_if_endless(
                "give it an option that does not recur; no dialect reads EBNF's ?, *, [ ] or { }"
            )
        return TypedRule(head[1], options)

    def _refuse_misnamed_heads(self) -> None:
        if match := _MISNAMED_HEAD.search(self._source.text):
            name = re.sub(r"[\s|]+", "_", match[1][1:-1].strip()) or "name"
            problem = (
                f"{brief(match[1])} is not a name: in every dialect a name has no white space or "
                f"bar, so write {brief(f'<{name}>')} here and wherever it is used"
            )
            raise self._source.error(problem, match.start(1))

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
                if end == len(match.string) and (notation := foreign_notation(match.string)):
                    problem += f" (this looks like {notation}, which no dialect reads: use BNF)"
                elif match[0].startswith("#"):
                    problem += " (this dialect has no comments; default and sge3 have them)"
                elif match[0].startswith(("//", "/*", "(*", ";", "--", "%")):
                    problem += " (a comment starts with #, in the dialects default and sge3)"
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
                problem = f"this quote is not closed on its line (write \\{match[0]} for the mark"
                problem += ", or use the dialect grape, sge3 or tokens, which have no quotes)"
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
            self._unused_ranges = [each for each in self._unused_ranges if each != bound]
            require_at_least(f"the range {name}", size, 1)
        elif re.fullmatch("0*[1-9][0-9]*", bound):
            size = int(min(float(bound), MAX_SYMBOLS + 1))  # int() refuses thousands of digits
        else:
            problem = f"{RANGE} takes a name, or a whole number from 1, as in {RANGE}10"
            raise self._source.error(problem, match.start())
        self._draft.require_room(size, match.start())
        return size
