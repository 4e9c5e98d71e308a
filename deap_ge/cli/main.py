"""The `deap-ge` command."""

from .compile import compile_command
from .fit import fit_command
from .frame import new_app, run_app
from .grammar import grammar_command
from .map import map_command
from .models import export_command, predict_command
from .reproduce import reproduce_command
from .run import run_command
from .study import study_command
from .synthesize import synthesize_command

app = new_app(
    "Grammatical evolution for DEAP.",
    run_command,
    fit_command,
    predict_command,
    export_command,
    synthesize_command,
    map_command,
    grammar_command,
    reproduce_command,
    study_command,
    compile_command,
    rehearsals={
        "run": "deap_ge.cli.rehearsals:curve_fitting",
        "fit --classify": "deap_ge.cli.rehearsals:evolving_terms",
        "fit": "deap_ge.cli.rehearsals:refining_terms",
    },
)


def main() -> None:
    """The entry point."""
    run_app(app)
