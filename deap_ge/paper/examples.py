"""Figs. 1 to 6: the grammars, and one genotype's way through each mapper."""

from typing import cast

from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis import Trace, trace
from ..benchmarks import benchmark, paper_grammar
from ..mappers import GE, SGE, WHGE, PiGE
from ..plots import plot_steps, plot_trace
from ..report import Report
from .protocol import PROBLEMS, Protocol

_BITS = "11100111 11110000 10100001 01110001 01001101 00000111"
_GENES = "0;1,0;0,2,3;3,7,2,4,0,0,0;0,1,1,0,0,0,0;1,1,0,0"


def add_traces(report: Report, protocol: Protocol) -> None:
    """Figs. 1 to 5."""
    grammar = paper_grammar("figure1")
    report.listing("Fig. 1. The grammar of the examples.", str(grammar))
    report.figure(
        "figure2",
        "Fig. 2. The steps of GE. Each expands the marked symbol by option codon % options.",
        _side_by_side(trace(GE(grammar, bits=48), _BITS)),
    )
    report.figure(
        "figure3",
        "Fig. 3. The steps of πGE. One codon picks among the open non-terminals, and the next "
        "picks the option. This takes three wraps, where the experiments allow one.",
        _side_by_side(trace(PiGE(grammar, bits=48, wraps=3), _BITS)),
    )
    report.figure(
        "figure4",
        "Fig. 4. The steps of SGE at depth 4. Each level of a recursive symbol has its own gene, "
        "which gives 24 codons; the paper shows 18 for the same phenotype.",
        _side_by_side(trace(SGE(grammar, max_depth=4), _GENES)),
    )
    variant = "printed" if protocol.as_printed else "released"
    calls = trace(WHGE(grammar, bits=48, depth=2, variant=variant), _BITS)
    report.figure(
        "figure5a",
        f"Fig. 5a. The calls of WHGE ({variant} variant, depth 2) on the genotype of Fig. 2. The "
        "part of a slice with the greatest share of ones picks the option. The option's symbols "
        "then get their shares of the slice.",
        _figure_of(plot_steps(calls)),
    )
    report.figure(
        "figure5b",
        "Fig. 5b. Its derivation tree, with each node's slice, parts and «winning part».",
        _figure_of(plot_trace(calls)),
    )


def add_grammars(report: Report, protocol: Protocol) -> None:
    """Fig. 6."""
    users: dict[str, list[str]] = {}
    for problem in protocol.problems:
        grammar = benchmark(problem, as_run=not protocol.as_printed).grammar
        users.setdefault(str(grammar), []).append(PROBLEMS[problem])
    for text, names in users.items():
        report.listing(f"Fig. 6. The grammar of {' and '.join(names)}.", text)


def _side_by_side(steps: Trace) -> Figure:
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(10.5, 3.2), layout="constrained")
    plot_steps(steps, left)
    plot_trace(steps, right)
    return figure


def _figure_of(ax: Axes) -> Figure:
    return cast(Figure, ax.figure)
