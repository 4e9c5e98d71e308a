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
Out = Annotated[Path | None, typer.Option(help="The file to write.  [default: standard output]")]


def listed(names: str | None) -> list[str]:
    """The names in an option's value, which has commas between them."""
    return [name.strip() for name in (names or "").split(",") if name.strip()]


def check_out(out: Path | None, *inputs: str | Path | None) -> None:
    """Refuse, before the work is done, a file that cannot be written or that is an input."""
    if out is None:
        return
    if out.is_dir():
        raise InputError(f"--out must name a file, and {out} is a folder")
    if not out.parent.is_dir():
        raise InputError(f"cannot write {out}: there is no folder {out.parent}")
    if out.suffix.lower() == ".xlsx":
        raise InputError(f"cannot write {out}: the output is text, not a workbook")
    if out.is_file() and any(p and Path(p).is_file() and out.samefile(p) for p in inputs):
        raise InputError(f"--out would overwrite {out}, which this command reads")
