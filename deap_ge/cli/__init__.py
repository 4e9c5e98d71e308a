"""The `deap-ge` command, and the frame that it shares with `gp-stack`."""

from .frame import new_app, run_app
from .table_options import ReadTable, reads_tables
from .worker_options import SchedulerOption, WorkersOption

__all__ = ["ReadTable", "SchedulerOption", "WorkersOption", "new_app", "reads_tables", "run_app"]
