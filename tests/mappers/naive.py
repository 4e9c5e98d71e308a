"""The five mappings, written to be checked against the paper by eye.

Each gives the tokens, some with the positions that were read, or raises Invalid.
"""

import math
from collections import Counter
from fractions import Fraction
from functools import cache


class Invalid(Exception):
    pass


def options(grammar, symbol):
    return [option.symbols for option in grammar.rules[symbol]]


def spelt(grammar, symbols):
    return tuple(grammar.terminals[~symbol] for symbol in symbols)


def least(grammar, combine):
    """A value for each option of each rule, by iterating to a fixed point; a terminal's is 0."""
    best = [math.inf] * len(grammar.rules)
    while True:
        values = [
            [1 + combine(best[s] if s >= 0 else 0 for s in option.symbols) for option in rule]
            for rule in grammar.rules
        ]
        if best == (best := [min(row) for row in values]):
            return values


def codons_of(bits, size):
    starts = range(0, len(bits) - size + 1, size)
    return [sum(bit << i for i, bit in enumerate(bits[s : s + size])) for s in starts]


def ge(grammar, bits, codon_bits, wraps):
    codons = codons_of(bits, codon_bits) * (wraps + 1)
    done, rest = [], [0]
    for codon in codons:
        choices = options(grammar, rest.pop())
        rest += reversed(choices[codon % len(choices)])
        while rest and rest[-1] < 0:
            done.append(rest.pop())
        if not rest:
            return spelt(grammar, done)
    raise Invalid


def pige(grammar, bits, codon_bits, wraps):
    codons = codons_of(bits, codon_bits)
    form = [0]
    for where, which in list(zip(codons[::2], codons[1::2], strict=False)) * (wraps + 1):
        open_ = [i for i, symbol in enumerate(form) if symbol >= 0]
        place = open_[where % len(open_)]
        choices = options(grammar, form[place])
        form[place : place + 1] = choices[which % len(choices)]
        if max(form) < 0:
            return spelt(grammar, form)
    raise Invalid


def sge_layout(grammar, max_depth):
    """The options of each unrolled symbol, and the length of its gene, in the genes' order."""
    heights, unrolled = least(grammar, max), {}

    def walk(symbol, ancestors):
        if symbol in unrolled:
            return
        path = [*ancestors, symbol[0]]
        unrolled[symbol] = [
            [(s, path.count(s)) for s in option]
            for option, height in zip(options(grammar, symbol[0]), heights[symbol[0]], strict=True)
            if len(ancestors) + height <= max_depth
        ]
        for option in unrolled[symbol]:
            for child in option:
                if child[0] >= 0:
                    walk(child, path)

    @cache
    def length(symbol):
        most = {parent: max(o.count(symbol) for o in rule) for parent, rule in unrolled.items()}
        return sum(times * length(parent) for parent, times in most.items() if times) or 1

    walk((0, 0), [])
    order = [(0, 0)]
    for symbol in order:
        named = [child for option in unrolled[symbol] for child in option if child[0] >= 0]
        order += [child for child in dict.fromkeys(named) if child not in order]
    return {symbol: (unrolled[symbol], length(symbol)) for symbol in order}


def sge(grammar, codons, layout):
    codons = iter(codons)
    genes = {symbol: [next(codons) for _ in range(size)] for symbol, (_, size) in layout.items()}
    read = Counter()

    def expand(symbol):
        if symbol[0] < 0:
            return [symbol[0]]
        option = layout[symbol][0][genes[symbol][read[symbol]]]
        read[symbol] += 1
        return [leaf for child in option for leaf in expand(child)]

    tokens = spelt(grammar, expand((0, 0)))
    return tokens, [int(i < read[symbol]) for symbol in genes for i in range(len(genes[symbol]))]


def equal_sizes(length, parts):
    return [length // parts + (i < length % parts) for i in range(parts)]


def weighted_sizes(length, weights, multiply):
    sizes = [math.floor(w / sum(weights) * length) if sum(weights) else 0 for w in weights]
    if multiply and sum(sizes):
        sizes = [size * (length // sum(sizes)) for size in sizes]
    for turn in range(length - sum(sizes)):
        sizes[turn % len(sizes)] += 1
    return sizes


def cut(piece, sizes):
    ends = [sum(sizes[:i]) for i in range(len(sizes) + 1)]
    return [piece[ends[i] : ends[i + 1]] for i in range(len(sizes))]


@cache
def power(grammar, symbol, levels):
    if symbol < 0:
        return 1
    if levels == 0:
        return len(grammar.rules[symbol])
    return sum(power(grammar, s, levels - 1) for option in options(grammar, symbol) for s in option)


def hierarchical(grammar, bits, variant, depth, max_nodes):
    """HGE if `depth` is None, else WHGE. A slice is a range of positions."""
    printed = variant == "printed"
    lengths = least(grammar, sum if printed else max)
    all_ones = sum(bits)

    def ones(piece):
        return bits[piece.start : piece.stop].count(1)

    def choose(symbol, piece):
        n = len(grammar.rules[symbol])
        if len(piece) >= n:
            scores = [Fraction(ones(p), len(p)) for p in cut(piece, equal_sizes(len(piece), n))]
            tie = {"released": ones(piece), "experiments": all_ones, "printed": len(piece)}
            read.append(piece)
        else:
            scores = [-length for length in lengths[symbol]]
            released = ones(piece) if piece else all_ones
            tie = {"released": released, "experiments": 0, "printed": len(piece) or len(bits)}
        best = max(scores)
        candidates = [i for i, score in enumerate(scores) if score == best]
        return grammar.rules[symbol][candidates[tie[variant] % len(candidates)]].symbols

    def share(option, piece):
        if len(option) > len(piece) and not printed:
            sizes = [0] * len(option)
        elif depth is None:
            sizes = equal_sizes(len(piece), len(option))
        else:
            weights = [math.log2(power(grammar, symbol, depth)) for symbol in option]
            weights = weights if printed else [math.ceil(weight) for weight in weights]
            sizes = weighted_sizes(len(piece), weights, not printed)
        return [part[:-1] if len(part) == len(piece) else part for part in cut(piece, sizes)]

    leaves, read, pending = [], [], [(0, range(len(bits)))]
    for _ in range(max_nodes):
        symbol, piece = pending.pop()
        if symbol < 0:
            leaves.append(symbol)
        else:
            option = choose(symbol, piece)
            pending += reversed(list(zip(option, share(option, piece), strict=True)))
        if not pending:
            return spelt(grammar, leaves), read
    raise Invalid
