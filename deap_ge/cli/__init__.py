"""The `deap-ge` command, and the frame that it shares with `gp-stack`."""

from .frame import new_app, run_app

__all__ = ["new_app", "run_app"]
