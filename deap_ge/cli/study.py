"""`deap-ge study`: a grid of runs from a TOML file."""

from pathlib import Path
from typing import Annotated

import typer

from .worker_options import SchedulerOption, WorkersOption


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
