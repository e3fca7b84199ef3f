"""A result as rows and sentences, for the terminal and the web page alike."""

import math
from collections.abc import Callable, Iterator

from tickhall.load.plan import Conditions, Levels
from tickhall.load.results import (
    Change,
    Comparison,
    KindResult,
    LevelResult,
    RunResult,
    Spread,
    StageResult,
    p99_of,
)

Rows = list[list[str]]  # The first is the heading.
REGRESSION = "WORSE"  # Ends a row.
BAD_NEWS = ("VIOLATION", "FAILED")  # Each starts a sentence.

_STAGE_HEADING = [
    "stage, times in ms",
    "games live",
    "actions a second",
    "p99 latency",
    "p99 lateness",
    "p99 joining",
    "longest silence",
    "errors",
]
_LIMITS = {
    "server": "Above that the server did not keep up.",
    "generator": "The generator, not the server, was the limit: the server may hold more.",
    "max-games": "The search stopped at its largest level: the server may hold more.",
    "stopped": "The search did not finish: the server may hold more.",
}


def levels_text(levels: Levels) -> str:
    return ", ".join(f"{games} {kind}" for kind, games in levels.items())


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}" if value < 100 else f"{value:.0f}"


def _spread(spread: Spread | None) -> str:
    return " / ".join(map(number, (spread.p50, spread.p99, spread.max))) if spread else "-"


_FIGURES: dict[str, Callable[[KindResult], str]] = {
    "games live": lambda one: f"{one.live_games:.0f} of {one.games}",
    "latency": lambda one: _spread(one.latency),
    "tick lateness": lambda one: _spread(one.lateness),
    "  server's, at most": lambda one: _spread(one.server_lateness),
    "longest silence": lambda one: number(one.longest_silence_ms),
    "joining": lambda one: _spread(one.joining),
    "actions a second": lambda one: number(one.actions_per_s),
    "messages a second": lambda one: number(one.messages_per_s),
    "refused games": lambda one: f"{one.shed_percent.refused_games:.2f}%",
    "skipped ticks": lambda one: f"{one.shed_percent.skipped_ticks:.2f}%",
    "lost inputs": lambda one: f"{one.shed_percent.lost_inputs:.2f}%",
    "timely, counted late": lambda one: f"{one.shed_percent.timely_replies_counted_late:.2f}%",
}


def tables(result: RunResult) -> Iterator[Rows]:
    if result.capacity is not None and result.steps:
        yield [["games", "server CPU", "held"], *map(_search_row, result.steps)]
    if result.stages:
        yield [_STAGE_HEADING, *(row for stage in result.stages for row in _stage_rows(stage))]
    if (step := result.measured) is None:
        return
    kinds = step.kinds.values()
    rows = [[name, *map(figure, kinds)] for name, figure in _FIGURES.items()]
    if any(result.behaviour.of(kind).watchers for kind in step.kinds):
        rows.append(
            ["watched frames a second", *(number(one.watched_frames_per_s) for one in kinds)]
        )
    yield [["ms: p50 / p99 / max", *step.kinds], *rows]
    for heading, counts in (("errors", step.errors), ("misbehaviour, as asked", step.misbehaviour)):
        if counts:
            yield [[heading, "count"], *([name, str(count)] for name, count in counts.items())]
    if result.comparison is not None:
        yield [
            ["", "baseline", "this run", "change", "limit", ""],
            *map(_change_row, result.comparison.changes),
        ]


def _stage_rows(stage: StageResult) -> Iterator[list[str]]:
    name = stage.name if stage.is_measured else f"({stage.name})"
    if not stage.figures.kinds:
        yield [name, "none", *"-" * (len(_STAGE_HEADING) - 2)]
    for kind, one in stage.figures.kinds.items():
        timings = map(p99_of, (one.latency, one.lateness, one.joining))
        figures = map(number, (one.actions_per_s, *timings, one.longest_silence_ms))
        yield [name, f"{math.ceil(one.live_games)} {kind}", *figures, f"{one.error_percent:.2f}%"]
        name = ""


def _change_row(one: Change) -> list[str]:
    change = "-"
    if one.baseline and one.now is not None:
        change = f"{round(100 * (one.now - one.baseline) / one.baseline):+d}%"
    verdict = REGRESSION if one.is_regression else "" if one.limit is None else "ok"
    before, now, limit = (
        f"{value:.2f}" if value is not None and value < 1 else number(value)
        for value in (one.baseline, one.now, one.limit)
    )
    return [one.figure, before, now, change, limit, verdict]


def _search_row(step: LevelResult) -> list[str]:
    held = f"no: {step.overloaded_by[0]}" if step.overloaded_by else "yes"
    return [levels_text(step.levels), f"{number(step.server_cpu_percent)}%", held]


def sentences(result: RunResult) -> Iterator[str]:
    if (step := result.measured) is not None:
        yield f"Measured for {step.duration_s:.0f} s, with {sum(step.errors.values())} errors."
        if step.server_cpu_percent is not None:
            yield f"Server: {step.server_cpu_percent}% of a core, {step.server_memory_mib} MiB."
        lag = f", p99 lag {number(step.generator_lag.p99)} ms" if step.generator_lag else ""
        yield f"Busiest generator: {step.generator_cpu_percent}% of a core{lag}."
        if step.generator_is_the_limit:
            yield (
                "The generator is the limit, so these times overstate the server's. "
                "Raise --processes, or generate from another machine."
            )
    if (capacity := result.capacity) is not None:
        held = levels_text(capacity.games) or "no"
        yield f"Capacity: {held} games. {_LIMITS[capacity.limited_by]}"
    yield from _about_the_network(result.behaviour.network)
    if any(not stage.is_measured for stage in result.stages):
        yield "A stage in brackets is left out of the figures for the whole run."
    if result.comparison is not None:
        yield from _about_the_baseline(result.comparison)
    yield from _outcome(result)


def _outcome(result: RunResult) -> Iterator[str]:
    for violation in dict.fromkeys(result.violations):
        yield f"VIOLATION {violation}"
    for failure in result.failures:
        yield f"FAILED {failure}"
    if result.interrupted:
        yield "Interrupted."
    elif result.passed:
        yield "Passed."


def _about_the_network(network: Conditions) -> Iterator[str]:
    if not network.are_perfect:
        doubled = f", {network.duplicate_percent:g}% doubled" if network.duplicate_percent else ""
        yield (
            f"Simulated network, each way: {network.delay_ms:g} ms of delay, up to "
            f"{network.jitter_ms:g} ms of jitter, {network.loss_percent:g}% lost{doubled}."
        )


def _about_the_baseline(comparison: Comparison) -> Iterator[str]:
    margins = f"{comparison.margin_percent:g}% and, for a time, {comparison.margin_ms:g} ms"
    yield f"Compared with {comparison.baseline}, with a margin of {margins}."
    if comparison.differences:
        yield f"The two runs are not alike: {'; '.join(comparison.differences)}."
