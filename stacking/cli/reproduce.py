"""`gp-stack reproduce`: the stacking paper's tables and figures."""

from pathlib import Path
from typing import Annotated, Any

import typer

from deap_ge.cli import SchedulerOption, WorkersOption, listed
from deap_ge.errors import InputError

from .options import DataDir


def reproduce_command(
    out: Annotated[Path, typer.Option(help="The folder for the runs, tables, figures and report.")],
    full: Annotated[
        bool, typer.Option("--full", help="The paper's 5,000 generations: ten core-hours.")
    ] = False,
    quick: Annotated[
        bool, typer.Option("--quick", help="A few short runs, in under a minute.")
    ] = False,
    generations: Annotated[int | None, typer.Option(help="Generations for each fit.")] = None,
    runs: Annotated[int | None, typer.Option(help="Cross-validations of each method.")] = None,
    datasets: Annotated[
        str | None, typer.Option(help="Some of mc30, geresid and ls200, with commas between.")
    ] = None,
    data_dir: DataDir = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Reproduce the stacking paper, with training and held-out figures apart.

    By default the fits are shortened, so that it takes about 15 minutes on two cores. Runs are
    stored as they finish: the same command resumes after any interruption.
    """
    from dataclasses import replace

    from ..paper import FULL, QUICK, Protocol, build_report, run_protocol, summarise

    if full and quick:
        raise InputError("choose --full or --quick, not both")
    names = None if datasets is None else tuple(listed(datasets))
    given = {"generations": generations, "runs": runs, "datasets": names}
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    protocol = replace(FULL if full else QUICK if quick else Protocol(), **changes)
    made = run_protocol(
        protocol, out / "runs.sqlite", data_dir, workers=workers, scheduler=scheduler, progress=True
    )
    report = build_report(made)
    page = report.write(out)

    print(f"{protocol.runs} runs of {protocol.generations:,} generations")
    print(summarise(made.table).to_string(float_format="{:.3f}".format), end="\n\n")
    for check in report.checks:
        print(f"{'agrees   ' if check.holds else 'DISAGREES'} {check.claim}: {check.result}")
    print(f"The report is {page}")
