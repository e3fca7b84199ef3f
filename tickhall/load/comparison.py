"""Sets a run's figures beside those of a baseline, and finds the regressions."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from tickhall.load.baseline import Baseline
from tickhall.load.load_test import LoadTest
from tickhall.load.plan import Behaviour
from tickhall.load.results import (
    Change,
    Comparison,
    KindResult,
    LevelResult,
    RunResult,
    Spread,
)

# Changes smaller than these are noise, whatever share they are of a small figure.
_LEAST_ERROR_POINTS, _LEAST_CPU_POINTS, _LEAST_A_SECOND = 0.1, 5, 1
_OF_THE_LOAD = ("players", "actions_per_second", "tick_ms", "dialect", "watchers", "player_classes")


def compare(baseline: Baseline, new: RunResult, tests: Mapping[str, LoadTest]) -> Comparison:
    old = baseline.result
    assert old.measured is not None
    assert new.measured is not None
    differences = list(_differences(old, new))
    found = Comparison(baseline.name, baseline.margin_percent, baseline.margin_ms, differences)
    judge = _Judge(found, tests, is_same_load=not any(_load_differences(old, new)))
    if old.capacity is not None and new.capacity is not None:
        # Each was measured at its own limit, so only the limits can be compared.
        held = (sum(one.games.values()) for one in (old.capacity, new.capacity))
        judge.add("capacity, games", *held, least=0, more_is_worse=False)
        return found
    judge.add_whole_runs(old.measured, new.measured)
    earlier = {stage.name: stage.figures for stage in old.stages}
    for stage in new.stages:
        if stage.is_measured and stage.name in earlier and len(new.stages) > 1:
            judge.add_stage(stage.name, earlier[stage.name], stage.figures)
    return found


def regressions(comparison: Comparison) -> Iterator[str]:
    for one in comparison.changes:
        if one.is_regression:
            now = "nothing" if one.now is None else f"{one.now:.2f}"
            figures = f"{one.baseline:.2f} then, {now} now, and the limit is {one.limit:.2f}"
            yield f"regression in {one.figure}: {figures}"


def _differences(old: RunResult, new: RunResult) -> Iterator[str]:
    yield from _load_differences(old, new)
    before, after = (msgspec.structs.asdict(one.behaviour.network) for one in (old, new))
    yield from (
        _differs(key, before[key], after[key]) for key in after if before[key] != after[key]
    )
    if not old.passed:
        yield "the baseline did not pass"


def _load_differences(old: RunResult, new: RunResult) -> Iterator[str]:
    before, after = (one.measured.levels if one.measured else {} for one in (old, new))
    for kind in before | after:
        if before.get(kind) != after.get(kind) and (new.capacity is None or kind not in before):
            yield _differs(f"{kind} games", before.get(kind, 0), after.get(kind, 0))
        if kind in before and kind in after:
            yield from _behaviour_differences(kind, old.behaviour.of(kind), new.behaviour.of(kind))
    if old.behaviour.bad_share != new.behaviour.bad_share:
        yield _differs("bad_share", old.behaviour.bad_share, new.behaviour.bad_share)
    shapes = [[(one.kind, one.figures.levels) for one in run.stages] for run in (old, new)]
    if shapes[0] != shapes[1]:
        yield "the stages are not the same"


def _behaviour_differences(kind: str, old: Behaviour, new: Behaviour) -> Iterator[str]:
    for name in _OF_THE_LOAD:
        if (before := getattr(old, name)) != (after := getattr(new, name)):
            yield _differs(f"{kind} {name}", before, after)


def _differs(what: str, before: Any, after: Any) -> str:
    def show(value: Any) -> str:
        return f"{value:g}" if isinstance(value, int | float) else str(value or "the default")

    return f"{what}: {show(before)} then, {show(after)} now"


def _at(spread: Spread | None, percentile: str) -> float | None:
    return None if spread is None else float(getattr(spread, percentile))


class _Judge:
    def __init__(
        self, comparison: Comparison, tests: Mapping[str, LoadTest], *, is_same_load: bool
    ) -> None:
        self._comparison, self._tests, self._is_same_load = comparison, tests, is_same_load

    def add(
        self,
        figure: str,
        before: float | None,
        now: float | None,
        *,
        least: float | None,
        more_is_worse: bool = True,
    ) -> None:
        """`least` is the smallest change that counts. With None, the figure is only shown."""
        if before is None and now is None:
            return
        limit, is_worse, sign = None, False, 1 if more_is_worse else -1
        if least is not None and before is not None:
            allowed = max(least, before * self._comparison.margin_percent / 100)
            limit = round(max(0, before + sign * allowed), 3)
            is_worse = now is None or sign * (now - limit) > 0
        self._comparison.changes.append(Change(figure, before, now, limit, is_worse))

    def add_whole_runs(self, old: LevelResult, new: LevelResult) -> None:
        least_a_second = _LEAST_A_SECOND if self._is_same_load else None
        for kind, now in new.kinds.items():
            if (before := old.kinds.get(kind)) is None:
                continue
            self._add_timings(kind, kind, before, now, ("p50", "p99"))
            silences = before.longest_silence_ms, now.longest_silence_ms
            self.add(f"{kind} longest silence, ms", *silences, least=None)
            rates = before.actions_per_s, now.actions_per_s
            self.add(f"{kind} actions a second", *rates, least=least_a_second, more_is_worse=False)
            self.add(
                f"{kind} messages a second", before.messages_per_s, now.messages_per_s, least=None
            )
        self.add("errors, %", old.error_percent, new.error_percent, least=_LEAST_ERROR_POINTS)
        is_fair = self._is_same_load and new.server_cpu_percent is not None
        cpu = old.server_cpu_percent, new.server_cpu_percent
        self.add("server CPU, %", *cpu, least=_LEAST_CPU_POINTS if is_fair else None)
        self.add("server memory, MiB", old.server_memory_mib, new.server_memory_mib, least=None)

    def add_stage(self, name: str, old: LevelResult, new: LevelResult) -> None:
        for kind, now in new.kinds.items():
            if (before := old.kinds.get(kind)) is not None:
                self._add_timings(f"{name}: {kind}", kind, before, now, ("p99",))

    def _add_timings(
        self, title: str, kind: str, old: KindResult, new: KindResult, percentiles: tuple[str, ...]
    ) -> None:
        test, least = self._tests[kind], self._comparison.margin_ms
        # Where in its tick a client acts is chance, and few clients do not even that out.
        clients = max(1, min(old.live_games, new.live_games) * test.players)
        by_chance = 0 if test.hosts_bots else 1000 * (test.tick_s or 0) * min(1, 2 / clients**0.5)
        for one in percentiles:
            latencies = _at(old.latency, one), _at(new.latency, one)
            self.add(f"{title} {one} latency, ms", *latencies, least=least + by_chance)
        late = _at(old.lateness, "p99"), _at(new.lateness, "p99")
        self.add(f"{title} p99 tick lateness, ms", *late, least=least)
        if late == (None, None):  # It moves a bucket at a time, so it is the last resort.
            bounds = _at(old.server_lateness, "p99"), _at(new.server_lateness, "p99")
            self.add(
                f"{title} server's p99 lateness, ms", *bounds, least=least if bounds[1] else None
            )
