"""A grammar without its recursion, as SGE needs it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from ...errors import InputError
from ...grammar import Grammar

MAX_CODONS = 1_000_000
_MAX_SYMBOLS = 1_000_000

# A rule's index, and how many of its ancestors have the same rule.
Unrolled: TypeAlias = tuple[int, int]
# An option's number in the grammar's tables, and its symbols: unrolled, or `~terminal`.
Choice: TypeAlias = tuple[int, list[Unrolled | int]]


class Gene(NamedTuple):
    """One gene of an SGE genotype.

    Attributes:
        symbol: The non-terminal whose expansions read it.
        level: The number of that symbol's ancestors with the same name.
        codons: Its length: the most expansions that any tree can need.
        options: The number of values that a codon can have.
    """

    symbol: str
    level: int
    codons: int
    options: int


def unroll(
    grammar: Grammar, max_depth: int
) -> tuple[list[Gene], list[list[tuple[int, list[int]]]]]:
    """The genes in order, and for each its options, whose non-terminals are genes' indices."""
    if max_depth < grammar.heights[0]:
        raise InputError(
            f"max_depth={max_depth} is too small: the lowest tree of {grammar.names[0]} "
            f"has height {grammar.heights[0]}"
        )
    choices = _walk(grammar, max_depth)
    codons = _count_codons(choices, max_depth)
    order = [(0, 0)]
    index = {(0, 0): 0}
    for symbol in order:
        for child in _children(choices[symbol]):
            if child not in index:
                index[child] = len(order)
                order.append(child)
    genes = [Gene(grammar.names[s[0]], s[1], codons[s], len(choices[s])) for s in order]
    return genes, [
        [(n, [s if isinstance(s, int) else index[s] for s in body]) for n, body in choices[symbol]]
        for symbol in order
    ]


def _children(choices: list[Choice]) -> Iterator[Unrolled]:
    return (symbol for _, body in choices for symbol in body if isinstance(symbol, tuple))


def _walk(grammar: Grammar, max_depth: int) -> dict[Unrolled, list[Choice]]:
    """Each unrolled symbol's options, fixed by its first visit. Children come before parents."""
    first_option, heights = grammar.tables.first_option.tolist(), grammar.tables.option_height
    ancestors = [0] * len(grammar.rules)
    finished: dict[Unrolled, list[Choice]] = {}
    path: list[tuple[Unrolled, list[Choice], Iterator[Unrolled]]] = []
    written = 0
    visit: Unrolled | None = (0, 0)
    while visit or path:
        if visit:
            rule = visit[0]
            ancestors[rule] += 1
            choices: list[Choice] = [
                (number, [s if s < 0 else (s, ancestors[s]) for s in option.symbols])
                for number, option in enumerate(grammar.rules[rule], first_option[rule])
                if len(path) + heights[number] <= max_depth
            ]
            path.append((visit, choices, _children(choices)))
            written += sum(len(body) for _, body in choices)
            if written > _MAX_SYMBOLS:
                raise InputError(
                    f"at max_depth={max_depth} the unrolled grammar has more than "
                    f"{_MAX_SYMBOLS:,} symbols: lower it, or use another mapper"
                )
        symbol, choices, children = path[-1]
        visit = next((child for child in children if child not in finished), None)
        if visit is None:
            finished[symbol] = choices
            ancestors[symbol[0]] -= 1
            path.pop()
    return finished


def _count_codons(choices: dict[Unrolled, list[Choice]], max_depth: int) -> Counter[Unrolled]:
    codons = Counter({(0, 0): 1})
    total = 0
    for symbol in reversed(choices):
        total += codons[symbol]
        if total > MAX_CODONS:
            raise InputError(
                f"at max_depth={max_depth} an SGE genotype needs more than {MAX_CODONS:,} codons: "
                "lower it, or use another mapper"
            )
        most: dict[Unrolled, int] = {}
        for choice in choices[symbol]:
            for child, times in Counter(_children([choice])).items():
                most[child] = max(times, most.get(child, 0))
        codons.update({child: times * codons[symbol] for child, times in most.items()})
    return codons
