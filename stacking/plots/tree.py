"""A formula as a tree."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from deap_ge.errors import InputError
from deap_ge.plots import method_colours, plot_tree, tint
from deap_ge.programs import ARITY, OPERATORS, Op, Program

_MAX_NODES = 2_000


def plot_formula(
    program: Program, names: Sequence[str] | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a formula as a tree, with its measures coloured. A result used twice is drawn twice.

    Args:
        program: A formula with one output, such as `stacker.model_.program`.
        names: The columns' names; by default `x0`, `x1` and so on.
        ax: Where to draw; by default a new figure of the tree's own size.
    """
    if names is not None and len(names) <= max(program.inputs, default=-1):
        raise InputError(f"the formula reads x{program.inputs[-1]}, but has {len(names)} names")
    code, waiting = program.code.tolist(), [len(program.code) - 1]
    fill = tint(method_colours(["tree"])["tree"])
    labels, arities, colours = [], [], []
    while waiting:
        op, a, b, c, value = code[waiting.pop()]
        if op == Op.INPUT:
            labels.append(f"x{a}" if names is None else names[a])
        elif op == Op.CONSTANT:
            labels.append(f"{value:.3g}")
        elif op in OPERATORS:
            labels.append(OPERATORS[op].symbol or OPERATORS[op].name)
        elif op == Op.OUTPUT:
            raise InputError(f"a tree has one output, and this formula has {program.outputs}")
        else:
            labels.append(program.functions[int(value)].name)
        arities.append(int(ARITY[op]))
        colours.append(fill if op == Op.INPUT else None)
        waiting += reversed((a, b, c)[: ARITY[op]])
        if len(labels) > _MAX_NODES:
            raise InputError(f"as a tree this formula has over {_MAX_NODES:,} nodes")
    return plot_tree(labels, arities, ax, colours=colours)
