"""Judges a measured step: whether the server held it, and whether the run passes."""

from collections.abc import Iterator, Mapping

import msgspec

from tickhall.load.plan import Criterion, Thresholds
from tickhall.load.results import LevelResult

LATE_MS = 25
SHED_PERCENT = 0.1
_LIVE_SHARE = 0.95  # Some are always between one game and the next.
_BUSY_GENERATOR_PERCENT = 90
_LAGGING_GENERATOR_MS = 10


def judge(step: LevelResult, criteria: Mapping[str, Criterion]) -> None:
    step.overloaded_by = list(_overloads(step, criteria))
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


def _overloads(step: LevelResult, criteria: Mapping[str, Criterion]) -> Iterator[str]:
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
        if one.live_games < one.games * _LIVE_SHARE - 1:
            yield f"{kind}: only {one.live_games:.0f} of {one.games} games were live"
    if step.error_percent >= SHED_PERCENT:
        yield f"{step.error_percent:.2f}% errors"


def breaches(step: LevelResult, limits: Thresholds) -> Iterator[str]:
    for kind, one in step.kinds.items():
        if not one.messages_per_s:
            yield f"{kind}: nothing came from the server"
        for name, spread, limit in (
            ("latency", one.latency, limits.latency_ms),
            ("tick lateness", one.lateness, limits.lateness_ms),
        ):
            if spread is not None and limit is not None and spread.p99 > limit:
                yield f"{kind}: p99 {name} is {spread.p99:.1f} ms, over {limit:g}"
    if limits.error_percent is not None and step.error_percent > limits.error_percent:
        yield f"errors are {step.error_percent:.2f}% of actions, over {limits.error_percent:g}%"
