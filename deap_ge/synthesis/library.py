"""A library of small subprograms, no two of which behave alike.

Most random expressions fail, are constant, or say something shorter in a longer way. So new code
comes from here. It is built in rounds: primitives are applied to what it holds, the results run on
a few probes, and the smallest of each behaviour stays.
"""

from collections import Counter
from math import prod

import numpy as np

from ..kernels import BoolArray, FloatArray, IntArray, KeyArray, Ragged
from .forest import Forest, RouletteWheel, Spans, assembled, primitive_counts, sizes_and_keys
from .language import Language
from .machine import Given, Limits
from .problem import Synthesis, behaviours

_ROUNDS, _LARGEST = 4, 9
_PROBES, _MAX_FAILURES = 24, 9
_TRIES = np.array([1500, 600, 120])  # for each rule and round, by its number of variables
_SHARES_BY_SIZE = np.array([0, 35, 14, 18, 12, 9, 6, 3, 2, 1])
_NEVER = 1e-6  # the odds of an option that is drawn only where its rule has no other

# How common a primitive is in people's programs, where 1 is the usual.
_ODDS = {"if": 4, "map": 3, "power": 0.7, "zip": 0.35, "enumerate": 0.25, "pairwise": 0.15}
_ODDS |= dict.fromkeys(["add", "subtract", "concat", "less", "equal", "filter"], 2)
_ODDS |= dict.fromkeys(["sqrt", "unique", "accumulate", "product"], 0.5)
_ODDS |= dict.fromkeys(["gcd", "capitalize"], 0.3)


class Library:
    """Subprograms for each rule of a problem's grammar. `thoroughness` scales how many are tried.

    Attributes:
        trees: The entries, with their `rules` and `sizes`, and once more as a `forest`.
        nodes: The entries' nodes, and then each terminal and each option once. Spans refer to it.
        arguments: For each option and place, the rule of the symbol there, or −1.
        options: Draws a rule's primitives; `wrappers` draws those with that rule as an argument.
        executions: The cases that were run to build it.
    """

    def __init__(self, problem: Synthesis, seed: int, thoroughness: float = 1.0) -> None:
        self._grammar, tables = problem.grammar, problem.grammar.tables
        places = tables.first_symbol[:-1, None] + np.arange(np.diff(tables.first_symbol).max())
        is_symbol = places < tables.first_symbol[1:, None]
        symbols = tables.symbols.take(places, mode="clip").astype(np.int64)
        self.arguments = np.where(is_symbol, np.maximum(symbols, -1), -1)
        self._is_leaf, self._odds = (self.arguments < 0).all(axis=1), _odds(problem._language)
        can_wrap = (self.arguments == tables.option_rule[:, None]).any(axis=1)
        self.options = RouletteWheel(
            tables.option_rule, np.where(self._is_leaf, _NEVER, self._odds)
        )
        self.wrappers = RouletteWheel(tables.option_rule, np.where(can_wrap, self._odds, _NEVER))
        self.nodes = np.arange(-len(self._grammar.terminals), len(places), dtype=np.int32)
        self._singles, self.executions = self.nodes, 0
        starts = np.column_stack([np.arange(len(places)), symbols]) - self.nodes[0]
        stops = starts + np.column_stack([np.ones(len(places), np.int64), is_symbol])
        self._skeletons: Spans = np.stack([starts, stops], axis=-1)  # each option and its symbols
        self._piece_rules = np.column_stack([np.full(len(places), -1), self.arguments])
        self._fill(problem, np.random.default_rng(seed), thoroughness)
        self.forest = Forest(self._grammar, self.trees)

    def draw(self, rules: IntArray, rng: np.random.Generator) -> Spans:
        """An entry of each rule; most are very small."""
        return self._spans.take(self._entries.draw(rules, rng), axis=0)

    def applied(self, options: IntArray, rng: np.random.Generator) -> Spans:
        """The pieces of each option with entries as its arguments: itself, then each symbol."""
        pieces = self._skeletons.take(options, axis=0) + len(self.trees.values)
        rules = self._piece_rules.take(options, axis=0).ravel()
        places = np.flatnonzero(rules >= 0)
        pieces.reshape(-1, 2)[places] = self.draw(rules[places], rng)
        return pieces

    def _fill(self, problem: Synthesis, rng: np.random.Generator, thoroughness: float) -> None:
        rules, probes = problem._language.options, _probes(problem, rng)
        tries = np.ceil(thoroughness * _TRIES[[len(rule.scope) for rule in rules]]).astype(np.int64)
        roots = np.repeat(np.arange(len(rules)), tries)
        # A constant in another type, such as ord(' '), is worth having although it never varies.
        converts = np.array([o.primitive in ("ord", "float") for os in rules.values() for o in os])
        new = assembled(self.nodes, self._skeletons[self._is_leaf])
        trees, keys, tried = new.take(np.arange(0)), np.empty(0, np.uint64), np.empty(0, np.int64)
        for round_ in range(_ROUNDS + 1):
            if round_:
                new = assembled(self.nodes, self.applied(self.options.draw(roots, rng), rng))
            sizes, hashes = sizes_and_keys(new)
            rows = _first_of_each(np.append(tried, hashes))[len(tried) :] - len(tried)
            tried, rows = np.append(tried, hashes[rows]), rows[sizes[rows] <= _LARGEST]
            new = new.take(rows)
            outputs, *_, runs = problem._run(new, probes)
            self.executions += int(runs.sum())
            is_basic = sizes[rows] <= 1 + converts[self._roots(new)[0]]
            useful = np.flatnonzero(is_basic | _is_useful(outputs))
            trees, keys = trees.join(new.take(useful)), np.append(keys, behaviours(outputs[useful]))
            kept = self._smallest_of_each(trees, keys)
            trees, keys = trees.take(kept), keys[kept]
            self._hold(trees)

    def _roots(self, trees: Ragged) -> tuple[IntArray, IntArray]:
        """The option and the rule at each root."""
        options = trees.values[trees.offsets[:-1]]
        return options, self._grammar.tables.option_rule[options].astype(np.int64)

    def _smallest_of_each(self, trees: Ragged, keys: KeyArray) -> IntArray:
        """Every leaf, and the smallest of each rule's behaviours, in the order of the rules."""
        rules, sizes = self._roots(trees)[1], primitive_counts(trees)
        order = np.lexsort([sizes, keys, rules])
        is_first = np.append(True, (np.diff(keys[order]) != 0) | (np.diff(rules[order]) != 0))
        return np.asarray(order[is_first | (sizes[order] == 1)])

    def _hold(self, trees: Ragged) -> None:
        """Make these the entries.

        Each size has a fixed share. Within it an entry counts by its root and by its best leaf,
        and for less if many others have that root.
        """
        self.trees, self.nodes = trees, np.append(trees.values, self._singles)
        self._spans = np.column_stack([trees.offsets[:-1], trees.offsets[1:]])
        (options, self.rules), self.sizes = self._roots(trees), primitive_counts(trees)
        leaf_odds = np.append(self._odds * self._is_leaf, 0)[np.maximum(trees.values, -1)]
        weights = np.maximum.reduceat(leaf_odds, trees.offsets[:-1])
        weights *= np.where(self.sizes > 1, self._odds[options], 1)
        alike = options * (_LARGEST + 1) + self.sizes
        weights /= np.bincount(alike)[alike] ** 0.6
        group = self.rules * (_LARGEST + 1) + self.sizes
        weights *= _SHARES_BY_SIZE[self.sizes] / np.bincount(group, weights)[group]
        self._entries = RouletteWheel(self.rules, weights)


def _first_of_each(keys: IntArray) -> IntArray:
    """The places where a key is new, in order. `np.unique` would need a slower, stable sort."""
    order = keys.argsort()
    starts = np.flatnonzero(np.append(True, np.diff(keys[order]) != 0))
    return np.sort(np.minimum.reduceat(order, starts))


def _odds(language: Language) -> FloatArray:
    """For each option. Bound variables come before inputs, and those before constants."""
    odds = []
    for rule, options in language.options.items():
        forms = Counter(option.primitive for option in options)
        for symbols, _, primitive in options:
            if primitive:  # one with many forms is likelier than one with few, if not in proportion
                usual = prod(_ODDS.get(name, 1) for name in primitive.split())
                odds.append(usual / forms[primitive] ** 0.5)
            else:
                is_bound = symbols[0] in rule.variables
                odds.append(8 if is_bound else 2.5 if symbols[0] in language.slots else 1)
    return np.array(odds, np.float64)


def _probes(problem: Synthesis, rng: np.random.Generator) -> Given:
    """Cases on which any subprogram can run, whatever its scope. Slow ones are given up early."""
    given, kinds = problem._given, list(problem._language.slots.values())
    variables = given.variables[np.resize(rng.permutation(problem.n_cases), _PROBES)]
    for slot in range(len(problem._examples.input_kinds), len(kinds)):
        constants, seen = problem._likely[kinds[slot]]
        values = [*rng.permutation(constants)[: _PROBES // 3], *rng.choice(seen, _PROBES)]
        variables[:, slot] = rng.permutation(values[:_PROBES])
    limits = Limits(given.limits.steps // 8, given.limits.size, _MAX_FAILURES)
    return given._replace(variables=variables, wanted=np.empty(0), limits=limits)


def _is_useful(outputs: FloatArray) -> BoolArray:
    """Whether each row varies, and mostly does not fail."""
    ran = np.isfinite(outputs)
    first = np.take_along_axis(outputs, ran.argmax(axis=1, keepdims=True), axis=1)
    ones = np.ones(_PROBES, np.uint8)  # a product counts short rows faster than a sum does
    runs, others = ran @ ones, (ran & (outputs != first)) @ ones
    return np.asarray((runs >= _PROBES - _MAX_FAILURES) & (others > 0))
