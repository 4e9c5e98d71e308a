"""The options that say where a study's runs are made."""

from typing import Annotated

import typer

MAX_THREADS = 1024

WorkersOption = Annotated[
    int | None, typer.Option(help="Local processes.  [default: one for each core]")
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="A Dask scheduler, in place of local processes."),
]
