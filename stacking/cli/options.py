"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[
    str,
    typer.Argument(
        help="A table (CSV or .xlsx), or one of mc30, geresid, ls200, stsb, stsb-dev and stsb-test."
    ),
]
DataDir = Annotated[
    Path | None, typer.Option(help="A folder with the data sets' files, instead of downloading.")
]
Target = Annotated[
    str | None,
    typer.Option(help="The column of ratings, by name or place.  [default: rating or gold]"),
]
Columns = Annotated[
    str | None,
    typer.Option(help="The columns of scores, with commas between.  [default: all numbers]"),
]
Texts = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="The two columns of texts, if there are more than two."),
]
Metric = Annotated[str, typer.Option(help="The correlation: pearson or spearman.")]
Preset = Annotated[str | None, typer.Option(help="'paper' for the stacking paper's settings.")]
Population = Annotated[int | None, typer.Option(help="Programs in a generation.")]
Generations = Annotated[int | None, typer.Option(help="Generations after the first.")]
Seed = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")
]
