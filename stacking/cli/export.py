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
    from deap_ge.kernels import without_compiling

    from ..raters.format import read_outline

    check_out(out, model)
    with without_compiling():
        source = read_outline(model)[0].export(to.lower()).rstrip("\n")
    write_output(out, f"{source}\n")
