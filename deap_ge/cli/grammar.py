"""`deap-ge grammar`: the rules of a file as they were read."""

import math
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError

DialectOption = Annotated[
    str, typer.Option(help="Whose BNF this is: default (PonyGE2), grape, sge3 or tokens (alogos).")
]
RangesOption = Annotated[
    list[str] | None,
    typer.Option("--range", metavar="NAME=N", help="The value of a name after GE_RANGE:."),
]


def grammar_command(
    file: Annotated[Path, typer.Argument(help="A .bnf or .pybnf file.")],
    dialect: DialectOption = "default",
    ranges: RangesOption = None,
    depth: Annotated[int, typer.Option(help="How many levels a power looks down.")] = 3,
) -> None:
    """Check a grammar, and print its rules as read, with their heights and powers.

    The output is BNF in the default dialect, so this also converts from the other dialects.
    """
    from ..grammar import Grammar

    with warnings.catch_warnings(action="ignore"):  # each is printed in full below
        grammar = Grammar.from_file(file, dialect=dialect, ranges=parse_ranges(ranges))
    powers = grammar.powers(depth)
    print(f"# rules: {len(grammar.rules)}, terminals: {len(grammar.terminals)}")
    for rule, options in enumerate(grammar.rules):
        height, power = grammar.heights[rule], _short(powers[rule])
        print(f"\n# options: {len(options)}, height: {height}, power at depth {depth}: {power}")
        print(grammar.rule_to_bnf(rule))
    for warning in grammar.warnings:
        print(f"warning: {warning}", file=sys.stderr)


def parse_ranges(settings: list[str] | None) -> dict[str, int]:
    """The values that `--range NAME=N` options give."""
    ranges = {}
    for setting in settings or []:
        name, _, value = setting.partition("=")
        try:
            ranges[name] = int(value)
        except ValueError:
            raise InputError(f"--range takes NAME=N, such as n_vars=5, not {setting!r}") from None
    return ranges


def _short(power: int) -> str:
    return str(power) if power < 10**15 else f"about 10^{math.log10(power):.0f}"
