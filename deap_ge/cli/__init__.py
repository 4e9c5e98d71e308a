"""The `deap-ge` command, and the frame that it shares with `gp-stack`."""

from .frame import new_app, run_app
from .models import ModelFile, export_command, write_predictions
from .output import Out, check_out, listed, with_columns
from .table_options import ReadTable, reads_tables
from .worker_options import SchedulerOption, WorkersOption

__all__ = [
    "ModelFile",
    "Out",
    "ReadTable",
    "SchedulerOption",
    "WorkersOption",
    "check_out",
    "export_command",
    "listed",
    "new_app",
    "reads_tables",
    "run_app",
    "with_columns",
    "write_predictions",
]
