"""Runs every case in turn, several times over, and prints Markdown tables."""

import argparse
import statistics
import sys

import trio

from benchmarks.cases import CASES
from benchmarks.disturbances import DISTURBANCES
from benchmarks.meter import Cost
from tickhall.system.errors import first_error
from tickhall.system.process import raise_open_file_limit

CPU, MEMORY = "cpu_us", "kib_a_game"
# What is compared, ours, the peer's (None: an absolute figure), the measure, and the most allowed.
TARGETS = [
    ("Dynablaster CPU, beside Colyseus", "dynablaster 500", "colyseus 500", CPU, 3),
    ("Dynablaster memory, beside Colyseus", "dynablaster 500", "colyseus 500", MEMORY, 0.5),
    ("Our runtime with no rules, beside Colyseus", "no rules 500", "colyseus 500", CPU, 2),
    ("Dynablaster CPU, beside a Quart route", "dynablaster 500", "quart 500", CPU, 0.7),
    ("A Nuggets key, beside a UDP echo", "nuggets key", "udp echo", CPU, 6),
    ("An arena poll, beside an httpx POST", "arena poll", "httpx post", CPU, 0.2),
    *(
        (f"{kind.title()} {name} a game, 500 beside 50", f"{kind} 500", f"{kind} 50", figure, 1.15)
        for kind in ("dynablaster", "nuggets", "arena")
        for name, figure in (("CPU", CPU), ("memory", MEMORY))
    ),
    ("1,000 idle Nuggets games, % of a core", "nuggets idle", None, "core_percent", 1),
    ("1,000 live games back after kill -9, seconds", "recovery", None, "note", 5),
    ("Others' p99 tick lateness beside the largest map, ms", "largest map", None, "note", 25),
    ("p99 tick lateness of a game with 200 watchers, ms", "watchers", None, "note", 25),
    ("CPU a game with two workers, beside one", "two workers", "one worker", CPU, 1.15),
    ("The busier of two workers, beside their mean", "two workers", None, "note", 1.15),
    *(
        (f"A bystander's {what}, {name}", name, None, figure, most)
        for name in DISTURBANCES
        for what, figure, most in [
            ("lost ticks, %", "lost_percent", 1),
            ("latest tick, ms", "latest_ms", 100),
        ]
    ),
]
NOTES = {
    "nuggets key": "DISPLAYs a key",
    "recovery": "Recovery, seconds",
    "largest map": "Lateness beside the largest map, ms",
    "watchers": "Lateness with 200 watchers, ms",
    "two workers": "The busier of two workers, beside their mean",
}


def values_of(costs: list[Cost], figure: str) -> list[float]:
    return [{**vars(cost), **cost.details}[figure] for cost in costs]


def spread(costs: list[Cost], figure: str) -> str:
    values = values_of(costs, figure)
    if not any(values):
        return ""
    digits = 0 if min(values) >= 10 else 2
    low, middle, high = (f"{pick(values):.{digits}f}" for pick in (min, statistics.median, max))
    return f"{middle} ({low} to {high})"


def report(results: dict[str, list[Cost]]) -> bool:
    print("| Case | CPU, µs a unit | % of a core | KiB a game |\n|---|---|---|---|")
    for name, costs in results.items():
        figures = (spread(costs, figure) for figure in (CPU, "core_percent", MEMORY))
        if costs[0].cpu_us:
            print(f"| {name} | {' | '.join(figures)} |")
    for name, note in NOTES.items():
        if name in results:
            print(f"\n{note}: {spread(results[name], 'note')}")
    for name, costs in results.items():
        if costs[0].details:
            shown = [*costs[0].details, *[MEMORY] * bool(costs[0].kib_a_game)]
            figures = (f"{one} {spread(costs, one) or 0}" for one in shown)
            print(f"\n{name}: {', '.join(figures)}")
    print("\n| Ratio of medians | Measured | Target, at most | |\n|---|---|---|---|")
    all_met = True
    for title, ours, peer, figure, most in TARGETS:
        if ours in results and (peer is None or peer in results):
            ratio = statistics.median(values_of(results[ours], figure))
            if peer is not None:
                ratio /= statistics.median(values_of(results[peer], figure))
            all_met = all_met and ratio <= most
            print(f"| {title} | {ratio:.2f} | {most} | {'met' if ratio <= most else 'MISSED'} |")
    return all_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("only", nargs="*", help=f"parts of case names: {', '.join(CASES)}")
    options = parser.parse_args()
    names = [name for name in CASES if any(part in name for part in options.only or [""])]
    if not names:
        parser.error("no case has such a name")
    raise_open_file_limit()
    results: dict[str, list[Cost]] = {name: [] for name in names}
    failures: list[str] = []
    for run in range(options.runs):  # Interleaved, so that a machine's drift touches all alike.
        for name in names:
            try:
                results[name].append(trio.run(CASES[name]))
            except Exception as error:  # The other cases' half hour is worth keeping.
                failures.append(f"run {run + 1}, {name}: FAILED: {first_error(error)!r}")
                print(failures[-1], file=sys.stderr)
                continue
            print(f"run {run + 1}, {name}: {results[name][-1]}", file=sys.stderr)
    all_met = report({name: costs for name, costs in results.items() if costs})
    print(*failures, sep="\n")
    sys.exit(0 if all_met and not failures else 1)


main()
