"""Twelve problems unlike the WHGE paper's: two of each kind, one to tune on and one held out.

Every fitness is an error, and 0 is perfect.
"""

import functools
import heapq
import itertools
import math
import operator

import numpy as np

import deap_ge as ge

LETTERS = " | ".join("abcdefghijklmnopqrstuvwxyz")


def problem(bnf: str, fitness, **reading) -> dict[str, object]:
    return {"grammar": ge.Grammar.from_text(bnf, **reading), "fitness": fitness}


def target_text(bnf: str, target: str) -> dict[str, object]:
    return problem(bnf, ge.TargetText(target, ge.Grammar.from_text(bnf)))


def prefix_value(phenotype, leaves, functions):
    """The value of a prefix expression. `functions` gives each one's arity and itself."""
    stack: list = []
    push, pop = stack.append, stack.pop
    for word in reversed(phenotype.text.split()):
        if word in leaves:
            push(leaves[word])
            continue
        arity, function = functions[word]
        if arity == 2:
            push(function(pop(), pop()))
        else:
            push(function(pop()) if arity == 1 else function(pop(), pop(), pop()))
    return pop()


def as_mask(truths) -> int:
    return sum(1 << place for place, truth in enumerate(truths) if truth)


# Strings: a file's path, and a regular expression for the texts that are decimal numbers.

PATH = f"""
<path>   ::= <name>/<path> | <name>.<name>
<name>   ::= <letter> | <letter><name>
<letter> ::= {LETTERS}
"""
REGEX = """
<r>    ::= then <r> <r> | or <r> <r> | some <char> | maybe <r> | <char>
<char> ::= digit | sign | dot | e | x
"""
CHARACTERS = {"digit": "7", "sign": "-", "dot": ".", "e": "e", "x": "x"}
NUMBERS = [
    f"{sign}{whole}{part}{power}"
    for sign, whole, part, power in itertools.product(
        ["", "-"], ["7", "777"], ["", ".7", ".77"], ["", "e7", "e-77"]
    )
]
NEAR_MISSES = [
    spoil(text)
    for text, spoil in zip(
        NUMBERS,
        itertools.cycle(
            ["{}.".format, "{}e".format, "--{}".format, "{}-7".format, "7.7.{}".format]
        ),
    )
]
TEXTS = "".join(f"^{text}$" for text in NUMBERS + NEAR_MISSES)
PLACES = {mark: as_mask(each == mark for each in TEXTS) for mark in "^$7-.ex"}
NUMBER_ENDS = PLACES["$"] & (1 << sum(len(text) + 2 for text in NUMBERS)) - 1


def repeated(step, places: int) -> int:
    """A pattern takes the places in `TEXTS` where it may start to those where it may end."""
    reached = new = step(places)
    while new := step(new) & ~reached:
        reached |= new
    return reached


def one_of(mask: int):
    return lambda places: (places & mask) << 1


SINGLES = {name: one_of(PLACES[character]) for name, character in CHARACTERS.items()}
PATTERNS = {
    "then": (2, lambda a, b: lambda places: places and b(a(places))),
    "or": (2, lambda a, b: lambda places: places and a(places) | b(places)),
    "some": (1, lambda a: functools.partial(repeated, a)),
    "maybe": (1, lambda a: lambda places: places and places | a(places)),
}


def wrong_matches(phenotype) -> int:
    ends = prefix_value(phenotype, SINGLES, PATTERNS)(PLACES["^"] << 1) & PLACES["$"]
    return (ends ^ NUMBER_ENDS).bit_count()


# Nested structures: a JSON value, and the shape of the best prefix code for twenty symbols.

JSON = """
<value>  ::= [<values>] | {<pairs>} | <atom>
<values> ::= <value> | <value>,<values>
<pairs>  ::= <key>:<value> | <key>:<value>,<pairs>
<key>    ::= a | b | c | d
<atom>   ::= 0 | 1 | 2 | 3 | 4 | 5
"""
CODE = "<code> ::= ( <code> <code> ) | leaf"
FREQUENCIES = [round(1000 / rank) for rank in range(1, 21)]


def huffman_cost(weights: list[int]) -> int:
    heap, cost = sorted(weights), 0
    while len(heap) > 1:
        heapq.heappush(heap, joined := heapq.heappop(heap) + heapq.heappop(heap))
        cost += joined
    return cost


LEAST_COST = huffman_cost(FREQUENCIES)


def wasted_bits(phenotype) -> int:
    """The symbols take the leaves from the left, and one without a leaf costs 20 bits."""
    depth, lengths = 0, []
    for word in phenotype.text.split():
        if word == "leaf":
            lengths.append(depth)
        else:
            depth += 1 if word == "(" else -1
    return sum(map(operator.mul, FREQUENCIES, lengths + [20] * 20)) - LEAST_COST


# Programs: the median of three numbers in Python, and a turtle that is to draw a staircase.

PYTHON = """
<body>      ::= <statement> | <statement>"\\n"<body>
<statement> ::= <name>" = "<value> | "if "<value>" < "<value>":{:"<body>":}"
<value>     ::= <name> | (<value> <op> <value>) | min(<value>, <value>) | 1
<op>        ::= + | -
<name>      ::= a | b | c | out
"""
TRIPLES = [*itertools.permutations((2, 5, 11)), *itertools.permutations((-7, 1, 4))]
TURTLE = """
<steps> ::= <step> | then <step> <steps>
<step>  ::= forward | left | right | repeat <count> <steps>
<count> ::= 2 | 3 | 4 | 5
"""
MOVES = {"forward": "f", "left": "l", "right": "r", "2": 2, "3": 3, "4": 4, "5": 5}
MAX_MOVES = 100
BLOCKS = {
    "then": (2, lambda a, b: (a + b)[:MAX_MOVES]),
    "repeat": (2, lambda count, body: (count * body)[:MAX_MOVES]),
}


def wrong_medians(phenotype) -> int:
    body = phenotype.text.replace("\n", "\n ")
    names: dict = {}
    exec(f"def f(a, b, c, out=0):\n {body}\n return out", names)
    return sum(abs(names["f"](*triple) - sorted(triple)[1]) for triple in TRIPLES)


def drawn(moves: str) -> set[complex]:
    place, heading, cells = 0j, 1, set()
    for move in moves:
        if move == "f":
            cells.add(place := place + heading)
        else:
            heading *= 1j if move == "l" else -1j
    return cells


STAIRCASE = drawn("ffflffr" * 5 + "r" + "f" * 10)


def wrong_cells(phenotype) -> int:
    return len(drawn(prefix_value(phenotype, MOVES, BLOCKS)) ^ STAIRCASE)


# Numbers: a large one from a few small ones, and the least point of Rosenbrock's valley.

SUMS = """
<n>     ::= + <n> <n> | - <n> <n> | * <n> <n> | <small>
<small> ::= 2 | 3 | 7 | 25
"""
SMALL = {word: int(word) for word in ("2", "3", "7", "25")}
ARITHMETIC = {"+": (2, operator.add), "-": (2, operator.sub), "*": (2, operator.mul)}
POINT = """
<point>  ::= <x> <x> <x> <x>
<x>      ::= <sign><whole>.<digits>
<sign>   ::= + | -
<whole>  ::= 0 | 1 | 2
<digits> ::= <digit> | <digit><digits>
<digit>  ::= GE_RANGE:10
"""


def digits_off(phenotype) -> float:
    return math.log10(1 + abs(prefix_value(phenotype, SMALL, ARITHMETIC) - 987_654_321))


def rosenbrock(phenotype) -> float:
    """Shifted, so that the least point is not a round number."""
    point = [float(word) + 0.3719 for word in phenotype.text.split()]
    return sum(100 * (y - x * x) ** 2 + (1 - x) ** 2 for x, y in itertools.pairwise(point))


# Formulas: waves in Pagie-1's grammar, and a damped swing in infix with written constants.

X, Y = POINTS = np.random.default_rng(7).uniform(-1, 1, (40, 2)).T
INFIX = """
<e> ::= (<e> <op> <e>) | <f>(<e>) | <v> | <d>.<d>
<op> ::= + | - | *
<f> ::= sin | exp
<v> ::= x | y
<d> ::= GE_RANGE:10
"""


def regression(grammar: ge.Grammar, values, **settings) -> dict[str, object]:
    fitness = ge.Regression(POINTS.T, values, loss="sae", columns=["x", "y"], **settings)
    return {"grammar": grammar, "fitness": fitness}


# Logic: the multiplexer of eleven bits, and a decision tree for the points inside a ring.

GATES = """
<b>   ::= and <b> <b> | or <b> <b> | not <b> | if <b> <b> <b> | <bit>
<bit> ::= a0 | a1 | a2 | d0 | d1 | d2 | d3 | d4 | d5 | d6 | d7
"""
BIT_NAMES = ["a0", "a1", "a2", *(f"d{line}" for line in range(8))]
BITS = {name: as_mask(row >> at & 1 for row in range(2048)) for at, name in enumerate(BIT_NAMES)}
SELECTED, ALL_ROWS = as_mask(row >> 3 + row % 8 & 1 for row in range(2048)), (1 << 2048) - 1
LOGIC = {
    "and": (2, operator.and_),
    "or": (2, operator.or_),
    "not": (1, ALL_ROWS.__xor__),
    "if": (3, lambda test, yes, no: test & yes | ~test & no),
}
DECISIONS = """
<tree> ::= if <test> <tree> <tree> | <class>
<test> ::= <axis>"<"<level>
<axis> ::= u | v
<level> ::= 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9
<class> ::= in | out
"""
GRID = list(itertools.product(range(10), repeat=2))
RING = as_mask(4 < (u - 4.5) ** 2 + (v - 4.5) ** 2 < 16 for u, v in GRID)
TESTS = {"in": (1 << len(GRID)) - 1, "out": 0} | {
    f"{axis}<{level}": as_mask(point[at] < level for point in GRID)
    for at, axis in enumerate("uv")
    for level in range(1, 10)
}


def wrong_rows(phenotype) -> int:
    return (prefix_value(phenotype, BITS, LOGIC) ^ SELECTED).bit_count()


def wrong_points(phenotype) -> int:
    return (prefix_value(phenotype, TESTS, LOGIC) ^ RING).bit_count()


def tuning_problems() -> dict[str, dict[str, object]]:
    waves = np.sin(3 * X) * np.cos(Y) + Y / (2 + X)
    return {
        "path": target_text(PATH, "usr/lib/deap.so"),
        "JSON": target_text(JSON, "{a:[1,2,{b:3}],c:[[4],5],d:0}"),
        "median": problem(PYTHON, wrong_medians, pybnf=True),
        "large number": problem(SUMS, digits_off),
        "waves": regression(ge.paper_grammar("pagie1"), waves, notation="prefix"),
        "multiplexer": problem(GATES, wrong_rows),
    }


def held_out_problems() -> dict[str, dict[str, object]]:
    swing = np.exp(-1.5 * X) * np.sin(4 * Y) + 0.7
    return {
        "regex": problem(REGEX, wrong_matches),
        "prefix code": problem(CODE, wasted_bits),
        "turtle": problem(TURTLE, wrong_cells),
        "Rosenbrock": problem(POINT, rosenbrock),
        "swing": regression(ge.Grammar.from_text(INFIX), swing),
        "ring": problem(DECISIONS, wrong_points),
    }
