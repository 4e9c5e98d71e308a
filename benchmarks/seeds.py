"""`python -m benchmarks.seeds`: how the count of Table II's medians that agree moves with seeds."""

import argparse
from collections import Counter

import numpy as np
import pandas as pd

from deap_ge.paper import Protocol
from deap_ge.paper.protocol import Reproduction
from deap_ge.paper.tables import table2

RUNS, DRAWS = 30, 1000


def misses(made: Reproduction, seeds: np.ndarray) -> list[str]:
    """The cells whose median over these seeds is more than one published σ away."""
    some = Reproduction(made.protocol, made.evolution, made.samples, made.du_maps)
    vars(some)["runs"] = made.runs[made.runs["seed"].isin(seeds)]
    agrees = table2(some).agrees.loc["median"].stack()
    return [" ".join(cell) for cell in agrees.index[~agrees.astype(bool)]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=3, help="how many sets of thirty seeds")
    parser.add_argument("--store", help="a file that keeps finished runs, to resume from")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    protocol, seeds = Protocol(), np.arange(RUNS * options.sets)
    study = protocol._study(protocol.problems, len(seeds))
    results = study.run(options.store, workers=options.workers, progress=True)
    made = Reproduction(protocol, results, results, results)
    for some in (*seeds.reshape(-1, RUNS), seeds):
        missed = misses(made, some)
        print(f"seeds {some[0]} to {some[-1]}: {36 - len(missed)} of 36; not {', '.join(missed)}")
    draw = np.random.default_rng(0)
    drawn = [misses(made, draw.choice(seeds, RUNS)) for _ in range(DRAWS)]
    print(f"\nIn {DRAWS:,} draws of {RUNS} seeds with replacement, the share with each count:")
    print(pd.Series([36 - len(each) for each in drawn]).value_counts(normalize=True).sort_index())
    print("\nThe share in which each cell is missed:")
    print(pd.Series(Counter(cell for each in drawn for cell in each)).sort_values() / DRAWS)


if __name__ == "__main__":
    main()
