"""The grammar of formulas, with which any mapper can stack."""

from collections.abc import Sequence

from deap_ge.errors import require_at_least
from deap_ge.grammar import Grammar

from .formulas import PAPER_OPERATORS, operators_named

CONSTANTS = (-1.0, -0.5, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0)


def formula_grammar(
    inputs: int,
    operators: Sequence[str] = PAPER_OPERATORS,
    constants: Sequence[float] = CONSTANTS,
) -> Grammar:
    """Formulas in prefix notation over `x0`, `x1` and so on, such as `mul max x0 x1 x2`.

    Args:
        inputs: The number of columns that formulas may read.
        operators: Names or signs from the operator table.
        constants: Every constant that a formula may hold.
    """
    require_at_least("the number of inputs", inputs, 1)
    rows = operators_named(operators)
    rules: dict[str, list[str]] = {"<e>": []}
    for arity, rule in ((2, "<binary>"), (1, "<unary>"), (3, "<ternary>")):
        if names := [row.name for row in rows if row.arity == arity]:
            rules["<e>"].append(rule + " <e>" * arity)
            rules[rule] = names
    # Listed twice, so that a random derivation tends to end and a leaf is mostly an input.
    rules["<e>"] += ["<input>", "<input>"]
    rules["<input>"] = [f"x{column}" for column in range(inputs)]
    if len(constants):
        rules["<e>"].append("<constant>")
        rules["<constant>"] = [repr(float(constant)) for constant in constants]
    return Grammar.from_rules(rules)
