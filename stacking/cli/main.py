"""The entry point of `gp-stack`."""

from deap_ge.cli import new_app, run_app

from .compare import compare_command
from .export import export_command
from .fit import fit_command
from .predict import predict_command
from .reproduce import reproduce_command
from .score import score_command
from .search import search_command

app = new_app(
    "Combine similarity measures into one short formula, by genetic programming.",
    score_command,
    fit_command,
    compare_command,
    predict_command,
    search_command,
    export_command,
    reproduce_command,
    rehearsals={"fit": "stacking.cli.rehearsals:evolving_trees"},
)


def main() -> None:
    run_app(app)
