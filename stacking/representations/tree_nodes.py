"""Trees as DEAP holds them, and their nodes as a batch holds them."""

import random
from collections.abc import Sequence
from functools import cache, partial
from numbers import Real
from typing import Any, TypeAlias

from deap import gp

from deap_ge.contracts import Individual
from deap_ge.errors import InputError
from deap_ge.programs import OPERATORS, Op, operator_named

Record: TypeAlias = tuple[int, int, int, int, float]
Range: TypeAlias = tuple[float, float]


class TreeIndividual(Individual, gp.PrimitiveTree):  # type: ignore[misc]
    """A `deap.gp.PrimitiveTree` with a fitness."""


@cache
def primitive_set(inputs: int, operators: Sequence[str], constants: Range | None) -> Any:
    """DEAP's description of these trees. Its inputs are `x0`, `x1` and so on."""
    pset = gp.PrimitiveSet("formula", inputs, prefix="x")
    for operator in map(operator_named, operators):
        pset.addPrimitive(operator.numpy, operator.arity, operator.name)
    if constants is not None:
        pset.terminals[pset.ret].append(_ephemeral(constants))
        pset.terms_count += 1
    return pset


def to_record(node: Any, inputs: int) -> Record:
    """A node of DEAP's as an instruction whose operands are yet to be filled in."""
    if isinstance(node, gp.Primitive):
        operator = operator_named(node.name)
        if operator.arity != node.arity:
            raise InputError(f"{node.name} takes {operator.arity} operands, not {node.arity}")
        return operator.code, 0, 0, 0, 0.0
    value = node.value if isinstance(node, gp.Terminal) else None
    if isinstance(value, Real):
        return Op.CONSTANT, 0, 0, 0, float(value)
    if value not in _columns(inputs):
        shown = getattr(node, "name", node)
        raise InputError(f"{shown!r} is no operator, number or input from x0 to x{inputs - 1}")
    return Op.INPUT, _columns(inputs)[value], 0, 0, 0.0


def to_node(record: Record, constants: Range | None) -> Any:
    """The node of DEAP's that `to_record` took."""
    op, column, _, _, value = record
    return _constant(constants, value) if op == Op.CONSTANT else _shared_node(op, column)


@cache
def _columns(inputs: int) -> dict[str, int]:
    return {f"x{column}": column for column in range(inputs)}


@cache
def _shared_node(op: Op, column: int) -> Any:
    if op == Op.INPUT:
        return gp.Terminal(f"x{column}", True, object)
    return gp.Primitive(OPERATORS[op].name, [object] * OPERATORS[op].arity, object)


@cache
def _ephemeral(constants: Range) -> Any:
    kind = gp.MetaEphemeral("constant", partial(_draw, *constants))
    # DEAP would make a new class for every pickle that it loads, and equal trees would differ.
    kind.__reduce__ = lambda node: (_constant, (constants, node.value))
    return kind


def _draw(low: float, high: float) -> float:
    return random.uniform(low, high)  # not the bound method, which pickles a copy of its state


def _constant(constants: Range | None, value: float) -> Any:
    if constants is None:
        return gp.Terminal(value, False, object)
    node = object.__new__(_ephemeral(constants))
    node.value = value
    return node
