"""`python -m benchmarks.defaults [TABLE ...]`: the default search against the paper's best."""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd

import deap_ge as ge
from benchmarks.other_problems import held_out_problems, tuning_problems
from deap_ge.analysis import MappingSample

# The best median of any of the paper's four mappers, from its Table II.
PAPERS_BEST = pd.Series([38, 0, 0.19, 0.59, 5, 5.0, 0.33, 1.8, 138], ge.BENCHMARKS)
AS_RUN = {name: {"benchmark": name, "as_run": True} for name in ge.BENCHMARKS}
# No fitness here is below 0, so stopping there changes no result.
BUDGET = {"evaluations": 25_000, "target": 0.0}
# The defaults were chosen on seeds from 1000 to 1029.
SEEDS, FEWER_SEEDS, FEWEST_SEEDS = range(1, 31), range(1, 11), range(1, 6)
LEARNING = 0.0, 0.01


ON_BITS = {
    "mapper": "whge",
    "initialiser": "RandomPopulation",
    "mate": "SliceCrossover",
    "mutate": "SliceMutation",
    "vary.spares": False,
}
SEARCHES = {
    "paper preset": {"mapper": "whge", "preset": "paper"},
    "WHGE": "whge",
    "WHGE on bits": ON_BITS,
    "CFG-GP": "cfggp",
}
WITHOUT = {
    "nothing": {},
    "slice operators": {"mate": "SegmentCrossover", "mutate": "FlipBits"},
    "redraws": {"vary.redraws": 0},
    "lexicase": {"select.lexicase": 0.0},
    "diverse survivors": {"survive.holders": 100},
    "restarts": {"restart": 0},
}
Tables = Iterator[tuple[str, pd.DataFrame]]


def medians(runs: pd.DataFrame, value: str) -> pd.DataFrame:
    """A row for each method and a column for each problem, in the study's order."""
    table = runs.groupby(["method", "problem"])[value].median().unstack()
    return table.loc[runs["method"].unique(), runs["problem"].unique()].dropna(axis=1, how="all")


def with_ratio(table: pd.DataFrame, reference: pd.Series) -> pd.DataFrame:
    """Add the geometric mean of the ratios to a reference, each counted as at least 0.1.

    A problem on which the reference has no error is left out.
    """
    ratios = (table / reference).loc[:, reference > 0].clip(lower=0.1)
    return table.assign(ratio=np.exp(np.log(ratios).mean(axis=1)))


def mappers(**running) -> Tables:
    methods = {"WHGE": "whge", "WHGE on bits": ON_BITS, "HGE": "hge", "GE": "ge"}
    methods |= {"πGE": "pige", "SGE": "sge", "CFG-GP": "cfggp"}
    runs = ge.Study(AS_RUN, methods, BUDGET, SEEDS).run(**running).runs
    best = PAPERS_BEST.to_frame("paper's best").T
    yield "fitness", with_ratio(pd.concat([best, medians(runs, "fitness")]), PAPERS_BEST)
    yield "test error", medians(runs, "test")
    yield "tokens", medians(runs, "size")


def others(**running) -> Tables:
    for title, problems, seeds in (
        ("held out", held_out_problems(), FEWER_SEEDS),
        ("tuned on", tuning_problems(), FEWEST_SEEDS),
    ):
        table = medians(ge.Study(problems, SEARCHES, BUDGET, seeds).run(**running).runs, "fitness")
        yield title, with_ratio(table, table.loc["paper preset"])


def expressibility(**running) -> Tables:
    runs = ge.Study(AS_RUN, {"CFG-GP": "cfggp"}, BUDGET, FEWEST_SEEDS).run(**running).runs
    table = {}
    for name, texts in runs.groupby("problem", sort=False)["text"]:
        grammar = ge.benchmark(name, as_run=True).grammar
        trees = [ge.grammar.parse(grammar, text) for text in texts]
        held = {f"WHGE, {bits:,} bits": ge.WHGE(grammar, bits) for bits in (2**10, 2**13, 2**16)}
        held |= {"HGE": ge.HGE(grammar), "GE": ge.GE(grammar), "πGE": ge.PiGE(grammar)}
        held |= {"SGE": ge.SGE(grammar), "DSGE": ge.DSGE(grammar), "CodonGE": ge.CodonGE(grammar)}
        table[name] = {
            label: MappingSample(mapper, 2).expressibility(trees) for label, mapper in held.items()
        }
    yield "CFG-GP's best trees", pd.DataFrame(table)


def ideas(**running) -> Tables:
    methods = {label: ON_BITS | change for label, change in WITHOUT.items()}
    runs = ge.Study(AS_RUN, methods, BUDGET, FEWER_SEEDS).run(**running).runs
    yield "without", with_ratio(medians(runs, "fitness"), PAPERS_BEST)


def pge(**running) -> Tables:
    methods = {f"PGE, {rate}": {"mapper": "pge", "learning_factor": rate} for rate in LEARNING}
    study = ge.Study(AS_RUN, methods | {"CodonGE": "codon-ge"}, BUDGET, FEWER_SEEDS)
    yield "fitness", with_ratio(medians(study.run(**running).runs, "fitness"), PAPERS_BEST)


TABLES = {each.__name__: each for each in (mappers, others, expressibility, ideas, pge)}


def print_table(title: str, table: pd.DataFrame) -> None:
    print(f"\n| {title} | {' | '.join(table.columns)} |\n|---|{'--:|' * table.shape[1]}")
    for label, row in table.iterrows():
        print(f"| {label} | {' | '.join(f'{value:.3g}' for value in row)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES), help=", ".join(TABLES))
    parser.add_argument("--store", help="a file that keeps finished runs, to resume from")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    if not set(options.tables) <= set(TABLES):
        parser.error(f"choose tables from {', '.join(TABLES)}")
    for name in options.tables:
        for table in TABLES[name](store=options.store, workers=options.workers, progress=True):
            print_table(*table)


if __name__ == "__main__":
    main()
