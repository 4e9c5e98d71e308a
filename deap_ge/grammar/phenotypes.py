"""What a mapper derives: one phenotype, and a batch of them."""

import html
from collections.abc import Hashable, Iterator
from itertools import pairwise
from typing import Any, Self

import numpy as np

from ..cached import cached_property
from ..contracts import Phenotypes
from ..errors import InputError
from ..kernels import BoolArray, IntArray, KeyArray, Ragged, kernel, scramble
from .layout import tokens_settle_text
from .model import Grammar
from .numbers import numbers_in, range_tables, without_digits
from .preorder import SubtreeStats, checked_trees, stats_of_sound
from .spelling import spell, text_of
from .tree import Entry, Tree


class Phenotype:
    """A sentence of a grammar. Two are equal if their text and tokens are, whatever their trees.

    Attributes:
        nodes: The derivation tree in preorder, as int32: the number of the option that expands a
            non-terminal (see `Tables`), or `~index` of a terminal.
    """

    def __init__(self, grammar: Grammar, nodes: IntArray, *, check: bool = True) -> None:
        self.grammar = grammar
        self.nodes = checked_trees(grammar, _alone(nodes)).values if check else nodes

    @cached_property
    def text(self) -> str:
        """The terminals, with the layout that the grammar has between them."""
        return text_of(self.as_batch().characters.values)

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        """The terminals, from left to right. A range's number is one."""
        if self.grammar.ranges:
            return tuple([text for text, option, _ in self._entries() if option is None])
        terminals = self.grammar.terminals
        return tuple([terminals[~node] for node in self.nodes.tolist() if node < 0])

    @cached_property
    def tree(self) -> Tree:
        """The derivation tree. A range's only child is its number."""
        return Tree.from_preorder(self._entries())

    @cached_property
    def _tree_of_nodes(self) -> Tree:
        """The tree with an entry for each of `nodes`, and so with the digits of ranges."""
        return Tree.from_preorder(self._entries(with_digits=True))

    def _entries(self, with_digits: bool = False) -> list[Entry]:
        entries = [self._entry(node) for node in self.nodes.tolist()]
        if not self.grammar.ranges:
            return entries
        digits = range_tables(self.grammar).digits[np.maximum(self.nodes, -1)]
        numbers = zip(np.flatnonzero(digits), numbers_in(self.grammar, self.nodes), strict=True)
        for start, number in reversed(list(numbers)):
            last = start + 2 * digits[start]
            entries[last] = number, None, 0
            if with_digits:
                entries[start + 2 : last : 2] = [("", None, 0)] * (digits[start] - 1)
            else:
                entries[start:last] = [(*entries[start][:2], 1)]
        return entries

    def _entry(self, node: int) -> Entry:
        if node < 0:
            return self.grammar.terminals[~node], None, 0
        rule = int(self.grammar.tables.option_rule[node])
        option = node - int(self.grammar.tables.first_option[rule])
        return self.grammar.names[rule], option, len(self.grammar.rules[rule][option].symbols)

    def as_batch(self) -> "Derivations":
        """A batch of just this phenotype."""
        return Derivations(self.grammar, _alone(self.nodes), check=False)

    def __len__(self) -> int:
        if self.grammar.ranges:
            return len(self.tokens)
        return int(np.count_nonzero(self.nodes < 0))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Phenotype) or self.text != other.text:
            return False
        same_tree = self.grammar is other.grammar and self.nodes.tobytes() == other.nodes.tobytes()
        return same_tree or self.tokens == other.tokens

    def __hash__(self) -> int:
        return hash(self.text)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.grammar, self.nodes.tolist(), self.text)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Phenotype({self.text!r})"

    def _repr_html_(self) -> str:
        return f'<pre style="white-space:pre-wrap">{html.escape(self.text)}</pre>'


def _alone(nodes: IntArray) -> Ragged:
    return Ragged(nodes, np.array([0, len(nodes)]))


def _unpickle(grammar: Grammar, nodes: list[int], text: str) -> Phenotype:
    phenotype = Phenotype(grammar, np.array(nodes, np.int32), check=False)
    phenotype.text = text  # so a worker that only reads the text needs no kernel
    return phenotype


class Derivations(Phenotypes):
    """A batch of one grammar's phenotypes.

    Attributes:
        nodes: Each row is a `Phenotype`'s nodes, or empty where the genotype is invalid.
            Kernels trust them, so only trees that a kernel has made may have `check=False`.
    """

    def __init__(self, grammar: Grammar, nodes: Ragged, *, check: bool = True) -> None:
        self.grammar = grammar
        self.nodes = checked_trees(grammar, nodes) if check else nodes

    @cached_property
    def tokens(self) -> Ragged:
        """Each phenotype's tokens, as int32 indices into the grammar's `terminals`.

        All the numbers of a range have one index, whose terminal is the range as it was written.
        """
        trees = without_digits(self.grammar, self.nodes)
        return Ragged(*_leaves(trees.values, trees.offsets))

    @cached_property
    def characters(self) -> Ragged:
        """Each phenotype's text, as int32 code points."""
        return spell(self.grammar, self.nodes)

    @cached_property
    def _stats(self) -> SubtreeStats:
        return stats_of_sound(self.grammar, self.nodes)

    @property
    def valid(self) -> BoolArray:
        return self.nodes.lengths > 0

    @cached_property
    def sizes(self) -> IntArray:
        return self.tokens.lengths

    @cached_property
    def keys(self) -> KeyArray:
        keys = _hashes(self.tokens.values, self.tokens.offsets)
        if tokens_settle_text(self.grammar):
            return keys
        return keys * np.uint64(3) + _hashes(self.characters.values, self.characters.offsets)

    def take(self, rows: IntArray) -> Self:
        taken = self._with(self.nodes.take(rows))
        vars(taken).update({name: getattr(self, name)[rows] for name in self._computed()})
        return taken

    def join(self, *others: Self) -> Self:
        self._require_one_grammar(*others)
        joined = self._with(self.nodes.join(*(other.nodes for other in others)))
        for name in self._computed():
            vars(joined)[name] = np.concatenate([getattr(part, name) for part in (self, *others)])
        return joined

    def take_joined(self, other: Self, rows: IntArray) -> Self:
        """`join(other).take(rows)`, copying only the rows that are taken."""
        self._require_one_grammar(other)
        taken = self._with(self.nodes.take_joined(other.nodes, rows))
        for name in self._computed():
            vars(taken)[name] = np.concatenate([getattr(self, name), getattr(other, name)])[rows]
        return taken

    def _with(self, nodes: Ragged) -> Self:
        options = {"check": False} if type(self) is Derivations else {}
        return type(self)(self.grammar, nodes, **options)

    def _require_one_grammar(self, *others: Any) -> None:
        for other in others:
            grammar = getattr(other, "grammar", None)
            if grammar is not self.grammar and grammar != self.grammar:
                raise InputError("only phenotypes of one grammar can be joined in a batch")

    def _cache_keys(self) -> list[Hashable]:
        return list(self.keys.tolist())

    def _computed(self) -> list[str]:
        # Survivors keep these, so that each is computed once in an individual's life.
        return [name for name in ("sizes", "keys") if name in vars(self)]

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, row: int) -> Phenotype | None:
        nodes = self.nodes[row]
        return Phenotype(self.grammar, nodes.copy(), check=False) if len(nodes) else None

    def __iter__(self) -> Iterator[Phenotype | None]:
        text, nodes = text_of(self.characters.values), self.nodes.values
        spans = (pairwise(each.offsets.tolist()) for each in (self.nodes, self.characters))
        for (start, stop), (first, last) in zip(*spans, strict=True):
            if start == stop:
                yield None
            else:
                phenotype = Phenotype(self.grammar, nodes[start:stop].copy(), check=False)
                phenotype.text = text[first:last]
                yield phenotype

    def __repr__(self) -> str:
        return f"<Derivations: {len(self):,} phenotypes, {np.count_nonzero(self.valid):,} valid>"


@kernel
def _leaves(nodes: IntArray, offsets: IntArray) -> tuple[IntArray, IntArray]:
    tokens, new_offsets = np.empty(len(nodes), np.int32), np.zeros(len(offsets), np.int64)
    end = np.uint64(0)
    for row in range(len(offsets) - 1):
        for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            tokens[end] = ~nodes[i]  # always written and sometimes kept: no branch to mispredict
            end += np.uint64(nodes[i] < 0)
        new_offsets[row + 1] = end
    return tokens[: new_offsets[-1]], new_offsets


@kernel
def _hashes(tokens: IntArray, offsets: IntArray) -> KeyArray:
    keys = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(keys)):
        key = np.uint64(0)
        for token in tokens[offsets[row] : offsets[row + 1]]:
            key = (key + np.uint64(token + 1)) * np.uint64(0x9E3779B97F4A7C15)
            key ^= key >> np.uint64(32)
        keys[row] = scramble(key)
    return keys
