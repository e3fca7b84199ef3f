"""Judges a measured step: whether the server held it, and whether the run passes."""

from collections.abc import Iterator, Mapping

import msgspec

from tickhall.load.load_test import LoadTest
from tickhall.load.plan import Criterion, Job, Thresholds
from tickhall.load.results import KindResult, LevelResult, RunResult, p99_of

LATE_MS = 25
SHED_PERCENT = 0.1
_LIVE_SHARE = 0.95  # Some are always between one game and the next.
_BUSY_GENERATOR_PERCENT = 90
_LAGGING_GENERATOR_MS = 10


def judge(step: LevelResult, criteria: Mapping[str, Criterion], *, is_steady: bool = True) -> None:
    """Unless `is_steady`, the number of games was meant to change."""
    step.overloaded_by = list(_overloads(step, criteria, is_steady))
    lag = step.generator_lag.p99 if step.generator_lag else 0
    step.generator_is_the_limit = (
        step.generator_cpu_percent > _BUSY_GENERATOR_PERCENT or lag > _LAGGING_GENERATOR_MS
    )


def server_admits_overload(step: LevelResult) -> bool:
    """By figures that a struggling generator cannot spoil."""
    reported = [one.server_lateness.p99 for one in step.kinds.values() if one.server_lateness]
    busy = (step.server_cpu_percent or 0) > _BUSY_GENERATOR_PERCENT
    refused = any(one.shed_percent.refused_games for one in step.kinds.values())
    return busy or refused or max(reported, default=0) > LATE_MS


def _overloads(
    step: LevelResult, criteria: Mapping[str, Criterion], is_steady: bool
) -> Iterator[str]:
    for kind, one in step.kinds.items():
        on_the_server = {"tick lateness on the server": one.server_lateness}
        timings = {
            Criterion.LATENESS: {"tick lateness": one.lateness, **on_the_server},
            Criterion.LATENCY: {"reply time": one.latency},
            Criterion.SERVER_LATENESS: on_the_server,
        }[criteria[kind]]
        if next(iter(timings.values())) is None:
            yield f"{kind}: no client could time anything"
        for name, spread in timings.items():
            if spread is not None and spread.p99 > LATE_MS:
                yield f"{kind}: p99 {name} is {spread.p99:.0f} ms"
        for name, percent in msgspec.structs.asdict(one.shed_percent).items():
            if percent >= SHED_PERCENT:
                yield f"{kind}: {percent:.2f}% {name.replace('_', ' ')}"
        if is_steady and one.live_games < one.games * _LIVE_SHARE - 1:
            yield f"{kind}: only {one.live_games:.0f} of {one.games} games were live"
    if step.error_percent >= SHED_PERCENT:
        yield f"{step.error_percent:.2f}% errors"


def breaches(result: RunResult, job: Job, tests: Mapping[str, LoadTest]) -> Iterator[str]:
    """The run's and each game's thresholds apply to the whole, and a stage's to that stage."""
    if (step := result.measured) is not None:
        for kind, one in step.kinds.items():
            if not one.messages_per_s:
                yield f"{kind}: nothing came from the server"
        yield from _breaches(step, job.thresholds, job.game_thresholds, tests)
    for stage, played in zip(job.stages, result.stages, strict=False):
        for breach in _breaches(played.figures, stage.thresholds, {}, tests):
            yield f"stage {stage.name}: {breach}"


def _breaches(
    step: LevelResult,
    limits: Thresholds,
    by_game: Mapping[str, Thresholds],
    tests: Mapping[str, LoadTest],
) -> Iterator[str]:
    # Once a game has its own allowance of errors, a share of all of them would overrule it.
    by_game_errors = any(own.error_percent is not None for own in by_game.values())
    for kind, one in step.kinds.items():
        own = by_game.get(kind, Thresholds()).over(limits)
        yield from (f"{kind}: {breach}" for breach in _slow_figures(one, own, tests[kind]))
        if by_game_errors:
            yield from (f"{kind}: {breach}" for breach in _errors(one.error_percent, own))
    if not by_game_errors:
        yield from _errors(step.error_percent, limits)


def _errors(percent: float, limits: Thresholds) -> Iterator[str]:
    if limits.error_percent is not None and percent > limits.error_percent:
        yield f"errors are {percent:.2f}% of actions, over {limits.error_percent:g}%"


def _slow_figures(one: KindResult, limits: Thresholds, test: LoadTest) -> Iterator[str]:
    figures = [(*_lateness(one, test), limits.lateness_ms)]
    if test.sockets:  # Otherwise the server's own bots play, and nobody waits for an answer.
        figures.insert(0, ("p99 latency", p99_of(one.latency), limits.latency_ms))
    figures.append(("the longest silence", one.longest_silence_ms or 0, limits.silence_ms))
    for name, value, limit in figures:
        if limit is not None and value is None:
            yield f"{name} could not be measured, so it is not known to be within {limit:g} ms"
        elif limit is not None and value is not None and value > limit:
            yield f"{name} is {value:.1f} ms, over {limit:g}"


def _lateness(one: KindResult, test: LoadTest) -> tuple[str, float | None]:
    """Where clients see no beat, the nearest thing to it."""
    network_ms = 1000 * test.behaviour.network.shortest_round_trip_s
    if test.criterion is Criterion.LATENESS:
        return "p99 tick lateness", p99_of(one.lateness)
    if test.criterion is Criterion.LATENCY:  # With no clock, a tick is due when an action arrives.
        return "p99 lateness of answers", one.latency.p99 - network_ms if one.latency else None
    if one.server_lateness is not None:
        return "the server's bound on p99 tick lateness", one.server_lateness.p99
    silence_ms = one.longest_silence_ms
    return "the latest tick's lateness", silence_ms and silence_ms - 1000 * test.bot_step_s
