"""Runs every case in turn, several times over, and prints Markdown tables."""

import argparse
import platform
import statistics
import sys
import sysconfig
from itertools import product
from pathlib import Path
from typing import NamedTuple

import trio

from benchmarks.cases import CASES, PEERS
from benchmarks.disturbances import DISTURBANCES
from benchmarks.environments import ENVIRONMENTS, RATIO, RATIO_WITH_VIEWS
from benchmarks.meter import SERVER_CHECKOUT, Cost
from tickhall.system.errors import first_error
from tickhall.system.process import raise_open_file_limit

CPU, MEMORY = "cpu_us", "kib_a_game"
BEFORE = ", before"  # Ends the name of a case that ran on the other checkout.


class Target(NamedTuple):
    title: str
    ours: str
    peer: str | None  # None: an absolute figure.
    figure: str
    reach: float | None = None  # The most allowed. None: it is only reported.
    goal: float | None = None  # Missing it fails no run.


_TARGETS = [
    ("Dynablaster CPU, beside Colyseus", "dynablaster 500", "colyseus 500", CPU, 1.3, 1),
    ("Our runtime with no rules, beside Colyseus", "no rules 500", "colyseus 500", CPU, 0.85, 0.7),
    ("Dynablaster memory, beside Colyseus", "dynablaster 500", "colyseus 500", MEMORY, 0.25, 0.15),
    ("A Nuggets key, beside a UDP echo", "nuggets key", "udp echo", CPU, 2.8, 2),
    ("An arena poll, beside an httpx POST", "arena poll", "httpx post", CPU, 0.11, 0.08),
    ("The bare design with rules, beside Colyseus", "bare game 500", "colyseus 500", CPU),
    ("The bare design with no rules, beside Colyseus", "bare shape 500", "colyseus 500", CPU),
    ("A new game's tick, beside Colyseus", "new game 200", "colyseus 500", CPU),
    ("An action in the example game, beside Colyseus", "outward 500", "colyseus 500", CPU),
    ("Dynablaster CPU, beside a Quart route", "dynablaster 500", "quart 500", CPU, 0.7),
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
    *(
        (f"The {name}, beside {what}", name, None, figure, 2)
        for name in ENVIRONMENTS
        for what, figure in [("the bare rules", RATIO), ("the rules with views", RATIO_WITH_VIEWS)]
    ),
]
TARGETS = [Target(*row) for row in _TARGETS]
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


def report_costs(results: dict[str, list[Cost]]) -> None:
    print("| Case | CPU, µs a unit | % of a core | KiB a game |\n|---|---|---|---|")
    for name, costs in results.items():
        figures = (spread(costs, figure) for figure in (CPU, "core_percent", MEMORY))
        if costs[0].cpu_us:
            print(f"| {name} | {' | '.join(figures)} |")
    for (name, note), suffix in product(NOTES.items(), (BEFORE, "")):
        if name + suffix in results:
            print(f"\n{note}{suffix}: {spread(results[name + suffix], 'note')}")
    for name, costs in results.items():
        if costs[0].details:
            shown = [*costs[0].details, *[MEMORY] * bool(costs[0].kib_a_game)]
            figures = (f"{one} {spread(costs, one) or 0}" for one in shown)
            print(f"\n{name}: {', '.join(figures)}")


def measured(results: dict[str, list[Cost]], target: Target, suffix: str = "") -> float | None:
    names = [target.ours + suffix, *filter(None, [target.peer])]
    # A peer that is Tickhall itself is taken from the same checkout.
    names[1:] = [name if name in PEERS else name + suffix for name in names[1:]]
    if not all(name in results for name in names):
        return None
    ours, *peer = (statistics.median(values_of(results[name], target.figure)) for name in names)
    return ours / peer[0] if peer else ours


def verdict(ratio: float, most: float | None) -> str:
    return "" if most is None else f"{most}, {'met' if ratio <= most else 'MISSED'}"


def report_targets(results: dict[str, list[Cost]]) -> bool:
    """Whether all are reached."""
    compares = any(name.endswith(BEFORE) for name in results)
    heads = ["Ratio of medians", *["Before"] * compares, "Measured", "Reach", "Goal"]
    print(f"\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    all_met = True
    for target in TARGETS:
        if (ratio := measured(results, target)) is None:
            continue
        all_met &= target.reach is None or ratio <= target.reach
        ratios = [*[measured(results, target, BEFORE)] * compares, ratio]
        cells = ["" if one is None else f"{one:.2f}" for one in ratios]
        cells += verdict(ratio, target.reach), verdict(ratio, target.goal)
        print(f"| {target.title} | {' | '.join(cells)} |")
    return all_met


def describe_python() -> str:
    flags = sysconfig.get_config_var("CONFIG_ARGS") or ""
    build = "optimised" if "--enable-optimizations" in flags else "without --enable-optimizations"
    return f"Python {platform.python_version()}, {build}, from {sys.base_prefix}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--before", type=Path, help="another checkout, to measure by turns")
    parser.add_argument("only", nargs="*", help=f"parts of case names: {', '.join(CASES)}")
    options = parser.parse_args()
    names = [name for name in CASES if any(part in name for part in options.only or [""])]
    if not names:
        parser.error("no case has such a name")
    if options.before:
        if not (options.before / "tickhall/__main__.py").exists():
            parser.error(f"{options.before} is not a checkout of Tickhall")
        names = [one for name in names for one in [name + BEFORE] * (name not in PEERS) + [name]]
    print(describe_python(), end="\n\n", flush=True)
    raise_open_file_limit()
    results: dict[str, list[Cost]] = {name: [] for name in names}
    failures: list[str] = []
    for run in range(options.runs):  # Interleaved, so that a machine's drift touches all alike.
        for name in names:
            SERVER_CHECKOUT.set(options.before if name.endswith(BEFORE) else None)
            try:
                results[name].append(trio.run(CASES[name.removesuffix(BEFORE)]))
            except Exception as error:  # The other cases' half hour is worth keeping.
                failures.append(f"run {run + 1}, {name}: FAILED: {first_error(error)!r}")
                print(failures[-1], file=sys.stderr)
                continue
            print(f"run {run + 1}, {name}: {results[name][-1]}", file=sys.stderr)
    results = {name: costs for name, costs in results.items() if costs}
    report_costs(results)
    all_met = report_targets(results)
    print(*failures, sep="\n")
    sys.exit(0 if all_met and not failures else 1)


main()
