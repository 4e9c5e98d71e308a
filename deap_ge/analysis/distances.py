"""How far apart two genotypes, or two phenotypes, are."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..contracts import ObjectPhenotypes, Representation
from ..kernels import BoolArray, FloatArray, IntArray, Matrix, edit_distances
from .forms import genes_of, numbered, preorder, tokens_of, trees_of
from .zhang_shasha import TreePairs

_FIRST, _SECOND = np.array([0]), np.array([1])


def token_distance(first: Any, second: Any) -> int:
    """The fewest insertions, deletions and changes of tokens that turn one into the other.

    Each is a phenotype, a list of tokens or a text. None, an invalid phenotype, has no tokens.

    Examples:
        >>> token_distance(["sin", "x"], ["+", "x", "y"])
        2
    """
    pair = [getattr(phenotype, "tokens", phenotype) for phenotype in (first, second)]
    tokens = tokens_of(ObjectPhenotypes([list(p) if isinstance(p, str) else p for p in pair]))
    return int(edit_distances(tokens.take(_FIRST), tokens.take(_SECOND))[0])


def tree_distance(
    first: Any, second: Any, cost: Callable[[Any, Any], float] | None = None
) -> float:
    """Zhang and Shasha's edit distance between two phenotypes' trees.

    Args:
        first: A grammar's `Phenotype` or `Tree`, a `Program`, or None for no tree.
        second: The same.
        cost: `cost(a, b)` of changing label a to label b, where None stands for no node. With it,
            the `zss` package does the work, thousands of times more slowly. By default, each
            insertion, deletion and change costs 1.
    """
    if cost is None:
        return float(TreePairs(trees_of([first, second]), _FIRST, _SECOND).distances()[0])
    if first is None or second is None:
        removed = sum(cost(label, None) for label, _ in preorder(first)) if first is not None else 0
        added = sum(cost(None, label) for label, _ in preorder(second)) if second is not None else 0
        return float(removed + added)

    import zss

    return float(
        zss.distance(
            _zss_tree(first, zss.Node),
            _zss_tree(second, zss.Node),
            zss.Node.get_children,
            insert_cost=lambda node: cost(None, node.label),
            remove_cost=lambda node: cost(node.label, None),
            update_cost=lambda a, b: cost(a.label, b.label),
        )
    )


def _zss_tree(phenotype: Any, new_node: Callable[..., Any]) -> Any:
    built: list[Any] = []
    for label, arity in reversed(list(preorder(phenotype))):
        built.append(new_node(label, [built.pop() for _ in range(arity)]))
    return built[0]


def genotype_distances(
    representation: Representation, genotypes: Any, first: IntArray, second: IntArray
) -> FloatArray:
    """Between rows of a batch: Hamming distance, or edit distance where lengths can vary."""
    genes = genes_of(representation, genotypes)
    if isinstance(genes, Matrix):
        return np.asarray((genes.values[first] != genes.values[second]).sum(axis=1), float)
    return edit_distances(genes.take(first), genes.take(second))


def same_genotypes(representation: Representation, first: Any, second: Any) -> BoolArray:
    """Whether each genotype of one batch equals that in the same row of another."""
    if isinstance(first, Matrix):
        return np.asarray((first.values == second.values).reshape(len(first), -1).all(axis=1))
    genes = genes_of(representation, first.join(second))
    kinds = numbered([[genes[row].tobytes() for row in range(len(genes))]]).values
    return np.asarray(kinds[: len(first)] == kinds[len(first) :])
