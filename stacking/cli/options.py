"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from deap_ge.errors import InputError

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
MEASURES_HELP = (
    "With commas between: auto, a built-in measure such as lin or tfidf, minilm, a model as "
    "OWNER/NAME or ./FOLDER, a file of word vectors, or MODULE:FUNCTION."
)
Measures = Annotated[
    str | None, typer.Option(help=f"Read texts, and score them with these. {MEASURES_HELP}")
]
OwnMeasures = Annotated[
    str | None,
    typer.Option(help="Your own functions that the model names, as MODULE:FUNCTION with commas."),
]
WordNet = Annotated[Path | None, typer.Option(help="WordNet 3.0's dict folder.")]
Labels = Annotated[
    bool | None,
    typer.Option(
        "--labels/--ratings",
        help="What the target holds.  [default: labels if it has two values and texts are read]",
    ),
]
MaxSize = Annotated[
    int | None, typer.Option(help="The most items in the formula.  [default: 40; from texts, 60]")
]
Monotone = Annotated[
    bool, typer.Option("--monotone", help="Never let a rating fall as a measure rises.")
]


def refuse_options(why: str, **options: object) -> None:
    """Refuse whichever of these options was given."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise InputError(f"--{name.replace('_', '-')} {why}")
