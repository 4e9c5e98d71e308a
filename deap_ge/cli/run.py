"""`deap-ge run`: evolve a solution to a benchmark, or to a fitness of your own."""

import math
import re
import sys
import warnings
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
        str, typer.Option(help="If a call of the fitness fails: raise, or count it as invalid.")
    ] = "raise",
    timeout: Annotated[float | None, typer.Option(help="The most seconds for one call.")] = None,
    memory: Annotated[
        str | None, typer.Option(metavar="BYTES", help="The most for one call, such as 500M or 2G.")
    ] = None,
    noisy: Annotated[bool, typer.Option("--noisy", help="Average repeated calls.")] = False,
    sample: Annotated[
        float | None, typer.Option(help="Select by lexicase, on this share of the cases.")
    ] = None,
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
        int, typer.Option(max=MAX_THREADS, help="Threads for a compiled fitness, or islands.")
    ] = 1,
    islands: Annotated[int, typer.Option(help="Populations that evolve apart.")] = 1,
    topology: Annotated[
        str | None, typer.Option(help="Of the islands: ring (the default), complete or random.")
    ] = None,
    interval: Annotated[
        int | None, typer.Option(help="Generations between migrations.  [default: 10]")
    ] = None,
    migrants: Annotated[
        int | None, typer.Option(help="How many go to each neighbour.  [default: 1]")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(help="Processes for a Python fitness, or islands.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    dialect: DialectOption = "default",
    ranges: RangesOption = None,
) -> None:
    """Evolve a solution to a benchmark, or to --fitness in the language of --grammar."""
    from deap import base

    from ..evolution import Interrupted, evolve, register
    from ..mappers import mapper_named
    from ..problems.cases import with_sample

    problem = _problem(benchmark, as_run, fitness)
    if grammar is None and not hasattr(problem, "grammar"):
        raise InputError("--fitness needs --grammar, the language to search")
    if grammar is None:
        refuse_file_options(dialect, ranges)
    if target is not None and math.isnan(target):
        raise InputError("--target must be a number, not nan")
    if (
        benchmark is not None
        and islands == 1
        and (workers not in (None, 1) or scheduler is not None)
    ):
        advice = "a benchmark is compiled, and --threads shares its work at far less cost"
        warnings.warn(f"--workers and --scheduler are for a Python fitness: {advice}", stacklevel=1)
    rules = problem.grammar if grammar is None else read_grammar(grammar, dialect, ranges)
    keywords = mapper_settings(mapper, settings, bits=bits, variant=variant)
    mapping = mapper_named(mapper, rules, **keywords)
    toolbox = register(
        base.Toolbox(),
        mapping,
        with_sample(problem, sample),
        weights=(1.0,) if maximise else None,
        preset=preset,
        cache=cache,
        on_error=on_error,
        timeout=timeout,
        memory=None if memory is None else _bytes(memory),
        noisy=noisy,
    )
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
            workers=workers,
            scheduler=scheduler,
            islands=islands,
            topology=topology,
            interval=interval,
            migrants=migrants,
        )
    except Interrupted as interrupt:
        if interrupt.result is None:
            print("Interrupted before anything was judged.", file=sys.stderr)
        else:
            _show(interrupt.result, problem)
        raise typer.Exit(130) from None
    _show(result, problem)


def _bytes(text: str) -> int:
    found = re.fullmatch(r"(\d+\.?\d*(?:E\d\d?)?) ?(?:([KMGT])I?)?B?", text.strip().upper())
    if found is None:
        raise InputError(f"--memory must be a number of bytes, or such as 500M or 2G, not {text!r}")
    return int(float(found[1]) * 1024 ** " KMGT".index(found[2] or " "))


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
    if result.failures:
        causes = ", ".join(dict.fromkeys(example["cause"] for example in result.failures))
        print(f"{'failed':<12} {sum(result.logbook.select('failed')):,} ({causes})")
    if result.phenotype is None:
        print("warning: no individual was valid", file=sys.stderr)
    elif getattr(problem, "has_test", False):
        print(f"{'test fitness':<12} {problem.test(result.phenotype)[0]:.6g}")
