"""The whole paper again, as a report."""

import math

from ..report import Report
from .checks import add_checks
from .examples import add_grammars, add_traces
from .figures import du_figure, final_fitness_figure, length_figure, progress_figure
from .protocol import MAPPERS, Protocol, Reproduction
from .tables import normality, table2, table3, table4, table5, tree_pairs

_ALPHA = 0.05
_PAIRS = math.comb(len(MAPPERS), 2)

# Keyed by `as_printed`.
_READING = {
    False: "They follow the authors' code where it differs from their text, since the code made "
    "the tables.",
    True: "They follow the paper's text: WHGE as in Algorithms 1 and 2, ordinary tournaments, and "
    "the problems as the field knows them. The paper's tables were made otherwise, so expect "
    "disagreement.",
}
_STATIC = {
    False: "Degeneracy is among all genotypes, and locality is by the edit distance of tokens.",
    True: "Degeneracy is among the valid genotypes, and locality is by tree edit distance.",
}
_DYNAMIC = {
    False: "Each run's mean is over its first 25 generations, and a crossover is neutral if both "
    "of its children are.",
    True: "Each run's mean is over all its generations, and neutrality counts children.",
}


def build_report(made: Reproduction) -> Report:
    """Tables II to V, Figs. 1 to 9 and DU maps, with the counts of cells that agree on top."""
    protocol = made.protocol
    report = Report("Weighted Hierarchical Grammatical Evolution, reproduced", _intro(protocol))
    add_checks(report, made)
    report.section("Mappings")
    add_traces(report, protocol)
    report.section("Grammars")
    add_grammars(report, protocol)
    report.section("Fitness")
    _add_fitness(report, made)
    report.section("Static properties")
    _add_static(report, made)
    report.section("Dynamic properties")
    _add_dynamic(report, made)
    return report


def _intro(protocol: Protocol) -> str:
    intro = (
        "The experiments of Bartoli, Castelli and Medvet, made again: for each problem and mapper, "
        f"{protocol.runs} runs (seeds 0 to {protocol.runs - 1}) of {protocol.population:,} "
        f"individuals and {protocol.generations + 1} generations, the first included. "
        f"{_READING[protocol.as_printed]} Lower fitness is better."
    )
    if protocol != Protocol(as_printed=protocol.as_printed):
        intro += " This is not the paper's full protocol, so the counts are only a rough guide."
    return intro


def _add_fitness(report: Report, made: Reproduction) -> None:
    report.table(
        "table2",
        "Table II. The final best fitness. A median is marked if it lies more than one published "
        "σ from the paper's. An invalid best counts as 65 on MOPM-3 and 33 on Parity-5.",
        *table2(made),
    )
    report.table(
        "table3",
        "Table III. Two-sided Mann-Whitney p-values for the final best fitness. A star marks "
        f"significance at {_ALPHA}, with Bonferroni's correction for a problem's {_PAIRS} tests.",
        table3(made),
        formats=lambda p: ("<0.001" if p < 0.001 else f"{p:.3f}") + "*" * (p < _ALPHA / _PAIRS),
    )
    report.table(
        "table3_effects",
        "Vargha and Delaney's A: the chance that the first mapper's run ends worse than the "
        "second's, with a tie as half.",
        table3(made, "a12"),
        formats="{:.2f}",
    )
    report.table(
        "table3_normality",
        "Lilliefors' p-values, from 0.001 to 0.99. Low ones reject normality. The test needs four "
        "runs, not all alike.",
        normality(made),
        formats="{:.3f}",
    )
    report.figure(
        "figure7",
        "Fig. 7. The final best fitness, and its fitness on the test set where there is one. A "
        "count after an arrow is of runs above the panel.",
        final_fitness_figure(made),
    )
    report.figure(
        "figure8", "Fig. 8. The median of the best fitness, by generation.", progress_figure(made)
    )
    report.figure(
        "figure9",
        "Fig. 9. The fitness and length of each run's best phenotype, if it is valid.",
        length_figure(made),
    )


def _add_static(report: Report, made: Reproduction) -> None:
    protocol, printed = made.protocol, made.protocol.as_printed
    report.table(
        "table4",
        f"Table IV. Properties of {protocol.genotypes:,} random genotypes. {_STATIC[printed]} "
        "Cells more than 0.03 from the paper's are marked.",
        *table4(made),
        formats=_hundredths,
    )
    report.text(
        "The paper's localities rest on pairs that were far from independent, so only their "
        "pattern can be expected again: SGE's are the highest. Ours by tokens rest on "
        f"{protocol.pairs:,} random pairs. With n pairs, chance alone moves a locality by about "
        "1/√n."
    )
    report.table(
        "table4_other",
        f"Table IV by the other definitions. {_STATIC[not printed]}",
        table4(made, not printed).ours.drop("invalidity", level="measure"),
        formats=_hundredths,
    )
    report.table(
        "table4_pairs",
        "The pairs behind each locality by tree edit distance. Large trees get fewer.",
        tree_pairs(made),
    )


def _add_dynamic(report: Report, made: Reproduction) -> None:
    printed = made.protocol.as_printed
    report.table(
        "table5",
        f"Table V. The median AEP (× 100) and neutrality. {_DYNAMIC[printed]} Marked are AEPs more "
        "than 20% and 0.3 from the paper's, and neutralities more than 0.1.",
        *table5(made),
        formats=_hundredths,
    )
    report.table(
        "table5_other",
        f"Table V by the other definitions. {_DYNAMIC[not printed]}",
        table5(made, not printed).ours,
        formats=_hundredths,
    )
    report.figure(
        "du_maps",
        "DU maps of the runs with seed 0. Blue positions vary in the population but are not read, "
        "orange ones are read but do not vary, and white ones do both.",
        du_figure(made),
    )


def _hundredths(value: float) -> str:
    return f"{value:z.2f}"
