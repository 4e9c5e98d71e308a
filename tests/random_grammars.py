"""Seeded random grammars, and the awkward ones that every kernel must survive."""

import random
import warnings

from deap_ge import Grammar

FIGURE_1 = Grammar.from_text("""
<expr> ::= ( <expr> <op> <expr> ) | <num> | <var>
<op>   ::= + | - | * | /
<var>  ::= x | y
<num>  ::= 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9
""")

AWKWARD = {
    name: Grammar.from_text(text)
    for name, text in {
        "one terminal": "<a> ::= x",
        "only the empty string": '<a> ::= ""',
        "left recursion": "<a> ::= <a> x | y",
        "right recursion": "<a> ::= x <a> | y",
        "nesting": "<a> ::= ( <a> ) | b",
        "mutual recursion": "<a> ::= <b> x | y\n<b> ::= <a> z | <b><a>",
        "unit cycle": "<a> ::= <b> | x\n<b> ::= <c>\n<c> ::= <a> | <c> | y",
        "empty strings": '<a> ::= <b><a><b> | ""\n<b> ::= "" | x | "" ""',
        "one-option rules": "<a> ::= <b> <c>\n<b> ::= <c>\n<c> ::= x <d> | y\n<d> ::= z",
        "repeated options": "<a> ::= x | x | <a><a> | x",
        "hundreds of options": "<a> ::= <n> | <n> , <a>\n<n> ::= GE_RANGE:700",
        "hundreds of symbols": f"<a> ::= {'<b> t ' * 150} | <b>\n<b> ::= x | y | ( <b> )",
        "explosive": "<a> ::= <a><a><a><a> | <a><a><a> | x",
        "layout and unicode": "<a> ::= √(<a>)  '|'\n   <a> | \" \" | π",
    }.items()
}


def doubling_grammar(depth=60):
    """Its only tree has 2 ** depth leaves."""
    rules = {f"<r{i}>": [f"<r{i + 1}><r{i + 1}>"] for i in range(depth)}
    return Grammar.from_rules(rules | {f"<r{depth}>": ["x", "y"]})


def random_rules(seed, wide=True):
    """Options, as lists of symbols, by name. Every rule can finish; some may be out of reach.

    With `wide`, one grammar in ten has hundreds of options, and one in ten hundreds of symbols.
    """
    rng = random.Random(seed)
    names = [f"<r{i}>" for i in range(rng.randint(1, 6))]
    terminals = [*"abcdef"[: rng.randint(1, 6)], *rng.choice([[], [""], ["", "ab", " "]])]
    share = rng.uniform(0.2, 0.6)

    def option(allowed, length):
        pools = (allowed if allowed and rng.random() < share else terminals for _ in range(length))
        return [rng.choice(pool) for pool in pools]

    rules = {}
    for i, name in enumerate(names):
        rules[name] = [option(names, rng.randint(1, 4)) for _ in range(rng.randint(0, 4))]
        way_out = option(names[i + 1 :], rng.randint(1, 3))
        rules[name].insert(rng.randint(0, len(rules[name])), way_out)
    if len(names) > 1:
        rng.choice(rules[names[0]]).append(names[1])
    if wide and rng.random() < 0.1:
        rules[rng.choice(names)] += [option(names, rng.randint(1, 2)) for _ in range(300)]
    if wide and rng.random() < 0.1:
        rules[rng.choice(names)].append(option(names[-1:], 300))
    return rules


def random_grammar(seed, wide=True):
    """The grammar of `random_rules`, with random layout between its symbols."""
    rng = random.Random(seed)

    def written(option):
        return "".join(rng.choice(["", "", " "]) + (s if "<" in s else f'"{s}"') for s in option)

    rules = random_rules(seed, wide).items()
    text = "\n".join(f"{name} ::= {' | '.join(map(written, options))}" for name, options in rules)
    with warnings.catch_warnings(action="ignore"):
        return Grammar.from_text(text)


def grammars(count, wide=True):
    """The paper's Fig. 1, every awkward grammar, and `count` random ones."""
    return [FIGURE_1, *AWKWARD.values(), *(random_grammar(seed, wide) for seed in range(count))]
