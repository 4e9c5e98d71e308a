"""Derivation trees. They can be very deep, so nothing here recurses."""

import html
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

# A node's symbol, option and number of children.
Entry: TypeAlias = tuple[str, int | None, int]


class Tree:
    """A node of a derivation tree.

    Attributes:
        symbol: A non-terminal's name, with its angle brackets, or a terminal's text.
        option: Which of the rule's options expanded it, from 0; None for a terminal.
        children: One node for each symbol of that option.
    """

    __slots__ = ("children", "option", "symbol")

    def __init__(self, symbol: str, option: int | None = None, children: Sequence["Tree"] = ()):
        self.symbol = symbol
        self.option = option
        self.children = tuple(children)

    @classmethod
    def from_preorder(cls, entries: Sequence[Entry]) -> "Tree":
        """The tree whose nodes, parents first and from the left, are these."""
        built: list[Tree] = []
        for symbol, option, arity in reversed(entries):
            built.append(cls(symbol, option, [built.pop() for _ in range(arity)]))
        return built[0]

    def walk(self) -> Iterator[tuple["Tree", int]]:
        """Each node with its depth, the root's being 0; parents first, and from the left."""
        pending = [(self, 0)]
        while pending:
            node, depth = pending.pop()
            yield node, depth
            pending.extend((child, depth + 1) for child in reversed(node.children))

    @property
    def height(self) -> int:
        """The depth of the deepest leaf."""
        return max(depth for _, depth in self.walk())

    @property
    def size(self) -> int:
        """The number of nodes, terminals included."""
        return sum(1 for _ in self.walk())

    def _entries(self) -> list[Entry]:
        return [(node.symbol, node.option, len(node.children)) for node, _ in self.walk()]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self._entries() == other._entries()

    def __hash__(self) -> int:
        return hash(tuple(self._entries()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree.from_preorder, (self._entries(),)

    def __repr__(self) -> str:
        return f"<Tree of {self.symbol}: {self.size} nodes, height {self.height}>"

    def __str__(self) -> str:
        lines, pending = [], [(self, "", "")]
        while pending:
            node, branch, indent = pending.pop()
            lines.append(branch + (node.symbol if node.children else repr(node.symbol)))
            for place, child in enumerate(reversed(node.children)):
                fork, rail = ("├─ ", "│  ") if place else ("└─ ", "   ")
                pending.append((child, indent + fork, indent + rail))
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return f'<pre style="line-height:1.15">{html.escape(str(self))}</pre>'
