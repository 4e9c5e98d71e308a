"""`deap-ge run`: evolve a solution to a benchmark, or to a fitness of your own."""

import math
import sys
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError
from .grammar import DialectOption, RangesOption, refuse_file_options
from .mapper_options import (
    MapperOption,
    SettingsOption,
    VariantOption,
    mapper_settings,
    read_grammar,
)
from .worker_options import MAX_THREADS

if TYPE_CHECKING:
    from ..evolution import Result


def run_command(
    benchmark: Annotated[
        str | None,
        typer.Argument(
            help="mopm3, parity5, klandscapes3, klandscapes7, text, keijzer6, nguyen7, pagie1 "
            "or vladislavleva4."
        ),
    ] = None,
    grammar: Annotated[Path | None, typer.Option(help="A BNF file.")] = None,
    fitness: Annotated[
        str | None,
        typer.Option(metavar="MODULE:FUNCTION", help="A function of the phenotype, or a Problem."),
    ] = None,
    maximise: Annotated[bool, typer.Option("--maximise", help="Higher fitness is better.")] = False,
    on_error: Annotated[
        str, typer.Option(help="If the function raises: raise, or count it as invalid.")
    ] = "raise",
    cache: Annotated[int, typer.Option(help="Phenotypes whose fitness is kept.")] = 100_000,
    as_run: Annotated[
        bool, typer.Option("--as-run", help="The benchmark as it made the paper's tables.")
    ] = False,
    mapper: MapperOption = "whge",
    bits: Annotated[int | None, typer.Option(help="The length of a genotype of bits.")] = None,
    variant: VariantOption = None,
    settings: SettingsOption = None,
    preset: Annotated[str | None, typer.Option(help="paper, for the paper's search.")] = None,
    population: Annotated[int | None, typer.Option(help="Its size.")] = None,
    generations: Annotated[int | None, typer.Option(help="Stop after so many.")] = None,
    evaluations: Annotated[int | None, typer.Option(help="Stop after so many.")] = None,
    seconds: Annotated[float | None, typer.Option(help="Stop after so many.")] = None,
    target: Annotated[float | None, typer.Option(help="Stop at this fitness.")] = None,
    patience: Annotated[
        int | None, typer.Option(help="Stop after so many idle generations.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Repeats a run exactly.")] = None,
    checkpoint: Annotated[
        Path | None, typer.Option(help="A file to save to and resume from.")
    ] = None,
    threads: Annotated[
        int, typer.Option(max=MAX_THREADS, help="Threads for a compiled fitness.")
    ] = 1,
    workers: Annotated[int | None, typer.Option(help="Processes for a Python fitness.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    dialect: DialectOption = "default",
    ranges: RangesOption = None,
) -> None:
    """Evolve a solution to a benchmark, or to --fitness in the language of --grammar."""
    from deap import base

    from ..evolution import Interrupted, evolve, register
    from ..mappers import mapper_named

    problem = _problem(benchmark, as_run, fitness)
    if grammar is None and not hasattr(problem, "grammar"):
        raise InputError("--fitness needs --grammar, the language to search")
    if grammar is None:
        refuse_file_options(dialect, ranges)
    if target is not None and math.isnan(target):
        raise InputError("--target must be a number, not nan")
    if benchmark is not None and (workers not in (None, 1) or scheduler is not None):
        advice = "a benchmark is compiled, and --threads shares its work at far less cost"
        warnings.warn(f"--workers and --scheduler are for a Python fitness: {advice}", stacklevel=1)
    rules = problem.grammar if grammar is None else read_grammar(grammar, dialect, ranges)
    keywords = mapper_settings(mapper, settings, bits=bits, variant=variant)
    mapping = mapper_named(mapper, rules, **keywords)
    toolbox = register(
        base.Toolbox(),
        mapping,
        problem,
        weights=(1.0,) if maximise else None,
        preset=preset,
        cache=cache,
        on_error=on_error,
    )
    with ExitStack() as cleanup:
        if workers is not None or scheduler is not None:
            from ..study import Portable, open_executor

            executor = cleanup.enter_context(open_executor(workers, scheduler))
            toolbox.register("map", lambda work, items: executor.map(Portable(work), items))
        try:
            result = evolve(
                toolbox,
                population,
                generations=generations,
                evaluations=evaluations,
                seconds=seconds,
                target=target,
                patience=patience,
                seed=seed,
                checkpoint=checkpoint,
                threads=threads,
            )
        except Interrupted as interrupt:
            if interrupt.result is None:
                print("Interrupted before anything was judged.", file=sys.stderr)
            else:
                _show(interrupt.result, problem)
            raise typer.Exit(130) from None
    _show(result, problem)


def _problem(name: str | None, as_run: bool, fitness: str | None) -> Any:
    if name is not None and fitness is None:
        from ..benchmarks import benchmark

        return benchmark(name, as_run)
    if fitness is not None and name is None:
        from ..study import import_named

        if as_run:
            raise InputError("--as-run is only for a benchmark, not for --fitness")
        return import_named(fitness)
    raise InputError("name either a benchmark, such as pagie1, or --fitness with --grammar")


def _show(result: "Result", problem: Any) -> None:
    print(result)
    if result.phenotype is None:
        print("warning: no individual was valid", file=sys.stderr)
    elif getattr(problem, "has_test", False):
        print(f"{'test fitness':<12} {problem.test(result.phenotype)[0]:.6g}")
