"""Whether a grammar can lay the same tokens out in two ways, as in `11` and `1 1`."""

from functools import lru_cache
from itertools import combinations

from .model import Grammar

# Past these, the answer costs more than it saves.
_MAX_JOINTS, _MAX_OPTIONS_BY_RULES = 500, 2_000_000


@lru_cache(maxsize=16)
def tokens_settle_text(grammar: Grammar) -> bool:
    """True only if each pair of neighbouring tokens always has the same gap between them."""
    if grammar.ranges:  # all the numbers of a range are one token
        return False
    joints = {
        joint
        for rule in grammar.rules
        for option in rule
        for joint in zip(option.symbols, option.gaps[1:], option.symbols[1:], strict=False)
    }
    if len({gap for _, gap, _ in joints}) <= 1:
        return True
    work = len(grammar.rules) * sum(map(len, grammar.rules))
    if len(joints) > _MAX_JOINTS or work > _MAX_OPTIONS_BY_RULES:
        return False
    firsts, lasts = _end_tokens(grammar, 0), _end_tokens(grammar, -1)
    sides = [(_tokens(lasts, left), gap, _tokens(firsts, right)) for left, gap, right in joints]
    return not any(a[1] != b[1] and a[0] & b[0] and a[2] & b[2] for a, b in combinations(sides, 2))


def _end_tokens(grammar: Grammar, end: int) -> list[int]:
    """For each rule, the tokens that can stand at one end of it, as a bit for each."""
    found, before = [0] * len(grammar.rules), None
    while found != before:
        before = found.copy()
        for rule in reversed(range(len(found))):
            for option in grammar.rules[rule]:
                found[rule] |= _tokens(found, option.symbols[end])
    return found


def _tokens(of_rules: list[int], symbol: int) -> int:
    return of_rules[symbol] if symbol >= 0 else 1 << ~symbol
