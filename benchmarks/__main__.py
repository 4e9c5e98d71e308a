"""`python -m benchmarks [TOPIC ...]`: time us beside the peers, and print the ratios."""

import importlib
import os
import sys

TOPICS = [
    "mapping",
    "search",
    "calls",
    "gp",
    "evaluation",
    "formulas",
    "tables",
    "memory",
    "classes",
    "cores",
    "workers",
]


def duration(seconds: float) -> str:
    """Three figures, in the unit that suits."""
    scale, unit = next(
        (pair for pair in ((1, "s"), (1e3, "ms"), (1e6, "µs")) if seconds * pair[0] >= 1),
        (1e9, "ns"),
    )
    return f"{seconds * scale:.3g} {unit}"


def amount(value: float, unit: str) -> str:
    """A row's seconds or bytes."""
    return duration(value) if unit == "s" else f"{value / 1e6:,.0f} MB"


def main() -> None:
    topics = sys.argv[1:] or TOPICS
    if not set(topics) <= set(TOPICS):
        sys.exit(f"usage: python -m benchmarks [{' | '.join(TOPICS)} ...]")
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads
    print("| work | peer | ours | theirs | ratio | range | goal | note |")
    print("|---|---|--:|--:|--:|--:|--:|---|")
    for topic in topics:
        print(f"Timing {topic}", file=sys.stderr)
        for row in importlib.import_module(f".{topic}", __package__).rows():
            ours, theirs = (
                amount(sorted(t)[len(t) // 2], row.unit) for t in (row.ours, row.theirs)
            )
            ratio, low, high = (
                f"{r:,.0f}" if r >= 100 else f"{r:.3g}"
                for r in (row.ratio, min(row.ratios), max(row.ratios))
            )
            goal = f"{row.target:.3g}×" + ("" if row.ratio >= row.target else " missed")
            cells = (
                row.work,
                row.peer,
                ours,
                theirs,
                f"**{ratio}×**",
                f"{low}–{high}",
                goal,
                row.note,
            )
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
