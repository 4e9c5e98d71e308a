"""`gp-stack export`: a model's formula as source code, whether or not the model reads texts."""

from typing import Annotated

import typer

from deap_ge.cli import ModelFile, Out, check_out
from deap_ge.files import write_output


def export_command(
    model: ModelFile,
    to: Annotated[str, typer.Option(help="python, c, java, latex or sympy.")] = "python",
    out: Out = None,
) -> None:
    """Write a model's formula as source code or as mathematics. The code takes scores."""
    from deap_ge.estimators import Model

    from .measures import load_rater

    check_out(out, model)
    rater = load_rater(model, None, None)
    source = (rater.model_ if rater else Model.load(model)).export(to.lower()).rstrip("\n")
    write_output(out, f"{source}\n")
