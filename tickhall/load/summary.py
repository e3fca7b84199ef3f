"""A result as rows and sentences, for the terminal and the web page alike."""

from collections.abc import Callable, Iterator

from tickhall.load.plan import Levels
from tickhall.load.results import KindResult, LevelResult, RunResult, Spread

Rows = list[list[str]]  # The first is the heading.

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
    if (step := result.measured) is None:
        return
    rows = [[name, *map(figure, step.kinds.values())] for name, figure in _FIGURES.items()]
    yield [["ms: p50 / p99 / max", *step.kinds], *rows]
    for heading, counts in (("errors", step.errors), ("misbehaviour, as asked", step.misbehaviour)):
        if counts:
            yield [[heading, "count"], *([name, str(count)] for name, count in counts.items())]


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
    for violation in dict.fromkeys(result.violations):
        yield f"VIOLATION {violation}"
    for failure in result.failures:
        yield f"FAILED {failure}"
    if result.interrupted:
        yield "Interrupted."
    elif result.passed:
        yield "Passed."
