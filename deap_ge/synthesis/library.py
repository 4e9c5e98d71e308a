"""A library of small subprograms, no two of which behave alike.

Most random expressions fail, are constant, or say something shorter in a longer way. So new code
comes from here. It is built in rounds: primitives are applied to what it holds, the results run on
a few probes, and the smallest of each behaviour stays.
"""

from collections import Counter
from math import prod

import numpy as np

from ..kernels import BoolArray, FloatArray, IntArray, KeyArray, Ragged, new_stream
from ..kernels.repeats import is_first
from .forest import forest_of, primitive_counts, sizes_and_keys
from .grafts import Stock, applied, wheel_of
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
        trees: The entries, with their `rules` and `sizes`, and once more as a `stock` for kernels.
        executions: The cases that were run to build it.
    """

    def __init__(self, problem: Synthesis, seed: int, thoroughness: float = 1.0) -> None:
        self._grammar, tables = problem.grammar, problem.grammar.tables
        starts, self._odds = tables.first_symbol[:-1], _odds(problem._language)
        is_own = tables.symbols == tables.option_rule.repeat(np.diff(tables.first_symbol))
        self._is_leaf = np.maximum.reduceat(tables.symbols, starts) < 0
        can_wrap = np.logical_or.reduceat(is_own, starts)
        self._options = wheel_of(tables.option_rule, np.where(self._is_leaf, _NEVER, self._odds))
        self._wrappers = wheel_of(tables.option_rule, np.where(can_wrap, self._odds, _NEVER))
        self.executions = 0
        self._fill(problem, np.random.default_rng(seed), thoroughness)

    def grown(self, rules: IntArray, rng: np.random.Generator) -> Ragged:
        """A primitive of each rule, with entries as its arguments."""
        options = self._options.bounds.searchsorted(rules + rng.uniform(1e-9, 1 - 1e-9, len(rules)))
        return self.applied(options, rng)

    def applied(self, options: IntArray, rng: np.random.Generator) -> Ragged:
        """Each of these options, with entries as its arguments."""
        stream = new_stream(int(rng.integers(2**63)))
        return applied(self._grammar.tables, self.stock, options, stream)

    def _fill(self, problem: Synthesis, rng: np.random.Generator, thoroughness: float) -> None:
        rules, probes = problem._language.options, _probes(problem, rng)
        tries = np.ceil(thoroughness * _TRIES[[len(rule.scope) for rule in rules]]).astype(np.int64)
        roots = np.repeat(np.arange(len(rules)), tries)
        # A constant in another type, such as ord(' '), is worth having although it never varies.
        converts = np.array([o.primitive in ("ord", "float") for os in rules.values() for o in os])
        tables, leaves = self._grammar.tables, np.flatnonzero(self._is_leaf)
        pairs = np.column_stack([leaves, tables.symbols[tables.first_symbol[leaves]]])
        new = Ragged(pairs.astype(np.int32).ravel(), 2 * np.arange(len(leaves) + 1))
        trees, keys, tried = new.take(np.arange(0)), np.empty(0, np.uint64), np.empty(0, np.uint64)
        for round_ in range(_ROUNDS + 1):
            if round_:
                new = self.grown(roots, rng)
            sizes, hashes = sizes_and_keys(new)
            rows = np.flatnonzero(is_first(np.append(tried, hashes))[len(tried) :])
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
        """Every leaf, and the smallest of each rule's behaviours, by rule and then by size."""
        rules, sizes = self._roots(trees)[1], primitive_counts(trees)
        order = (rules * (_LARGEST + 1) + sizes).astype(np.int16).argsort(kind="stable")
        is_smallest = is_first((keys + rules.astype(np.uint64))[order])
        return np.asarray(order[is_smallest | (sizes[order] == 1)])

    def _hold(self, trees: Ragged) -> None:
        """Make these the entries.

        Each size has a fixed share. Within it an entry counts by its root and by its best leaf,
        and for less if many others have that root.
        """
        self.trees = trees
        (options, self.rules), self.sizes = self._roots(trees), primitive_counts(trees)
        leaf_odds = np.append(self._odds * self._is_leaf, 0)[np.maximum(trees.values, -1)]
        weights = np.maximum.reduceat(leaf_odds, trees.offsets[:-1])
        weights *= np.where(self.sizes > 1, self._odds[options], 1)
        alike = options * (_LARGEST + 1) + self.sizes
        weights /= np.bincount(alike)[alike] ** 0.6
        group = self.rules * (_LARGEST + 1) + self.sizes
        weights *= _SHARES_BY_SIZE[self.sizes] / np.bincount(group, weights)[group]
        forest, entries = forest_of(self._grammar, trees), wheel_of(self.rules, weights)
        self.stock = Stock(forest, entries, self._options, self._wrappers)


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
