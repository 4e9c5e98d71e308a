"""`deap-ge reproduce`: the WHGE paper's tables and figures."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from .worker_options import SchedulerOption, WorkersOption


def reproduce_command(
    out: Annotated[Path, typer.Option(help="The folder for the runs, tables, figures and report.")],
    as_printed: Annotated[
        bool,
        typer.Option("--as-printed", help="Follow the paper's text, not the authors' code."),
    ] = False,
    quick: Annotated[
        bool, typer.Option("--quick", help="3 runs and 1,000 pairs, in under a minute.")
    ] = False,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Reproduce the WHGE paper, and set the results beside the published ones.

    It takes a few minutes on two cores. Runs are stored as they finish: the same command resumes
    after any interruption.
    """
    from ..paper import QUICK, Protocol, run_protocol

    protocol = replace(QUICK if quick else Protocol(), as_printed=as_printed)
    store = out / "runs.sqlite"
    made = run_protocol(protocol, store, workers=workers, scheduler=scheduler, progress=True)

    from ..paper import build_report
    from ..tables import write_table

    write_table(made.runs, out / "runs.csv")
    print("Drawing the figures.", file=sys.stderr)
    report = build_report(made)
    page = report.write(out)
    print(f"Median best fitness of {protocol.runs} runs")
    medians = report.tables["table2"].frame.loc["median"]
    print(
        medians.rename_axis(index=None, columns=None).to_string(float_format="{:.3g}".format),
        end="\n\n",
    )
    for check in report.checks:
        print(f"{'agrees   ' if check.holds else 'DISAGREES'} {check.claim}: {check.result}")
    print(f"The report is {page}")
