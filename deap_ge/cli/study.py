"""`deap-ge study`: a grid of runs from a TOML file."""

import os
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from .output import refuse_to_replace
from .worker_options import SchedulerOption, WorkersOption

_OUTPUTS = (
    *("runs.csv", "runs.sqlite", "report.html"),
    *(f"tables/{name}.{kind}" for name in ("summary", "tests") for kind in ("csv", "tex")),
    *(f"figures/problem[0-9]*.{kind}" for kind in ("png", "pdf")),
)


def study_command(
    file: Annotated[Path, typer.Argument(help="A TOML file of problems, methods and settings.")],
    out: Annotated[Path, typer.Option(help="The folder for the runs, tables, figures and report.")],
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Run problems × methods × settings × seeds, and compare the methods.

    Runs are stored as they finish, and the same command makes only those that are missing. If a
    run fails the rest go on, and the exit status is 1.
    """
    from ..study import Study

    study = Study.from_file(file)
    inputs = [file, *_named_files(tomllib.loads(file.read_text("utf-8-sig")), file.parent)]
    for pattern in _OUTPUTS:
        for output in out.glob(pattern):
            refuse_to_replace(output, *inputs)
    results = study.run(out / "runs.sqlite", workers=workers, scheduler=scheduler, progress=True)

    from ..report import study_report
    from ..tables import write_table

    write_table(results.runs, out / "runs.csv")
    report = study_report(results, title=file.stem)
    page = report.write(out)
    if "summary" in report.tables:
        print(report.tables["summary"].frame.to_string(float_format="{:.4g}".format))
    print(f"{len(results.runs):,} runs, {results.made:,} of them new. The report is {page}")
    if len(results.failures):
        raise typer.Exit(1)


def _named_files(value: Any, folder: Path) -> Iterator[Path]:
    """Every file that a text in a study names, under whatever key."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _named_files(item, folder)
    elif isinstance(value, str) and os.path.isfile(folder / value):
        yield folder / value
