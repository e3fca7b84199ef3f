"""Takes the load through its phases or stages, a second at a time, and fills in the result."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import trio

from tickhall.load import verdict
from tickhall.load.generator import GeneratorStatus
from tickhall.load.plan import Criterion, Levels, Phases, Stage
from tickhall.load.pool import GeneratorPool
from tickhall.load.recorder import Snapshot
from tickhall.load.results import LevelResult, Moment, RunResult, StageResult
from tickhall.load.server_stats import ServiceMeter
from tickhall.load.service import Service
from tickhall.load.window import Reading, Window

_VIOLATIONS_SHOWN = 20


class Violated(Exception):
    """Nothing that a server with broken rules goes on to do is worth measuring."""


class Run:
    def __init__(
        self,
        pool: GeneratorPool,
        service: Service,
        criteria: Mapping[str, Criterion],
        result: RunResult,
        show: Callable[[Moment], None],
        inspect: Callable[[Sequence[Snapshot]], None] = lambda _: None,
    ) -> None:
        """`inspect` sees all that the generators record, and may raise to end the run."""
        self._pool, self._result, self._show, self._inspect = pool, result, show, inspect
        self._meter, self._criteria = ServiceMeter(service), criteria
        self._began = trio.current_time()
        self._levels: Levels = {}
        self._window: Window | None = None  # What the verdict goes by, while it is open.
        self._stage: tuple[Stage, Window] | None = None
        self._has_overdue = False  # Whether the window has been given what was overdue at its end.
        self._is_steady = True

    async def measure(self, levels: Levels, phases: Phases) -> LevelResult:
        """Cancelled, or on `Violated`, it still keeps what it had measured."""
        self._levels, self._window, self._has_overdue = levels, None, False
        self._last = await self._read(levels, phases.ramp_up_s)
        await self._pass("ramp-up", phases.ramp_up_s)
        await self._await_levels(phases.ramp_up_s + 30)
        await self._pass("warm-up", phases.warm_up_s)
        self._window = window = Window(self._last, levels)
        try:
            await self._pass("measuring", phases.duration_s)
            self._add_overdue(self._last.statuses)
        finally:
            if window.seconds:
                self._result.steps.append(self._figures(window))
        return self._result.steps[-1]

    async def go_through(self, stages: Sequence[Stage], levels: Levels) -> None:
        """`levels` are the most that any stage has. It too keeps what it had measured."""
        self._levels, self._is_steady = levels, False
        measured = [stage for stage in stages if stage.is_measured]
        most = {kind: max(stage.levels[kind] for stage in measured) for kind in levels}
        self._last, whole = await self._read(dict.fromkeys(levels, 0)), None
        self._began = self._last.time  # The generators have taken a while to start.
        try:
            for index, stage in enumerate(stages):
                if stage is measured[0]:
                    whole = Window(self._last, _played(most))
                self._window = whole if stage.is_measured else None
                is_ramp = stage.kind == "ramp" and index
                await self._play(stage, stages[index - 1].levels if is_ramp else {})
                if stage is measured[-1]:
                    self._add_overdue(self._last.statuses)
        finally:
            if whole is not None and whole.seconds:
                self._result.steps.append(self._figures(whole))

    async def _play(self, stage: Stage, ramp_from: Levels) -> None:
        most = {kind: max(stage.levels[kind], ramp_from.get(kind, 0)) for kind in self._levels}
        self._stage = stage, (window := Window(self._last, _played(most)))
        ramp_s = stage.duration_s if stage.kind == "ramp" else 0
        try:
            levels = {kind: stage.levels[kind] for kind in self._levels}
            statuses = await self._order(
                levels, ramp_s, ramp_down_s=ramp_s, reconnect=stage.kind == "reconnect"
            )
            for one in self._open_windows():
                one.add_records(statuses)
            await self._pass("measuring" if stage.is_measured else "warm-up", stage.duration_s)
            window.add_overdue(self._last.statuses)
        finally:
            self._stage = None
            if window.seconds:
                figures = self._figures(window)
                self._result.stages.append(
                    StageResult(stage.name, stage.kind, stage.is_measured, figures)
                )

    async def stop(self) -> None:
        """Ends the games. Actions still unanswered are timed now, and join the last step."""
        if self._result.capacity is not None:  # The search has gone by each step's verdict.
            self._window = None
        statuses = await self._order(dict.fromkeys(self._levels, 0), report_overdue=True)
        self._add_overdue(statuses)
        while True:
            for status in statuses:  # Only those: all else from here on is outside the window.
                timings = status.snapshot.timings.items()
                latencies = {name: one for name, one in timings if name.endswith(".latency")}
                status.snapshot = Snapshot(latencies, {}, {}, [])
            if self._window is not None:
                self._window.add_records(statuses)
            if not any(any(one.live.values()) for one in statuses):
                break
            await trio.sleep(0.05)
            statuses = await self._order()
        if self._window is not None and self._window.seconds:
            self._result.steps[-1] = self._figures(self._window)

    def _add_overdue(self, statuses: list[GeneratorStatus]) -> None:
        if self._window is not None and not self._has_overdue:
            self._has_overdue = True
            self._window.add_overdue(statuses)

    def _open_windows(self) -> list[Window]:
        return [one for one in (self._window, self._stage and self._stage[1]) if one is not None]

    def _figures(self, window: Window) -> LevelResult:
        verdict.judge(step := window.step(), self._criteria, is_steady=self._is_steady)
        return step

    async def _await_levels(self, patience_s: float) -> None:
        """Making or ending many games can take longer than the ramp."""
        give_up_at = trio.current_time() + patience_s
        while trio.current_time() < give_up_at and any(one.changing for one in self._last.statuses):
            await self._pass("ramp-up", 0.5)

    async def _pass(self, phase: str, seconds: float) -> None:
        start, pieces = trio.current_time(), max(1, round(seconds))
        for piece in range(1, pieces + 1 if seconds else 0):
            is_last, ends_at = piece == pieces, start + seconds * piece / pieces
            if ends_at < trio.current_time() and not is_last:  # The server was slow to answer.
                continue
            await trio.sleep_until(ends_at)
            second = Window(self._last, self._levels)
            reading = await self._read_generators(report_overdue=is_last)
            for window in (second, *self._open_windows()):
                window.extend(reading)
            self._last = reading
            await self._ask_the_server(reading)
            stage = self._stage[0].name if self._stage else None
            self._result.timeline.append(second.moment(reading.time - self._began, phase, stage))
            self._show(self._result.timeline[-1])
            if self._result.violation_count:
                raise Violated

    async def _read(self, levels: Levels, ramp_up_s: float = 0) -> Reading:
        await self._ask_the_server(reading := await self._read_generators(levels, ramp_up_s))
        return reading

    async def _read_generators(self, *order: Any, **more: Any) -> Reading:
        statuses = await self._order(*order, **more)
        return Reading(trio.current_time(), statuses)

    async def _ask_the_server(self, reading: Reading) -> None:
        with trio.CancelScope(shield=True):  # Or Ctrl-C would cost the run the server's figures.
            reading.server = await self._meter.read()
        reading.server_time = trio.current_time()

    async def _order(
        self, levels: Levels | None = None, ramp_up_s: float = 0, **more: Any
    ) -> list[GeneratorStatus]:
        """A violation counts in any phase."""
        statuses, result = await self._pool.order(levels, ramp_up_s, **more), self._result
        snapshots = [status.snapshot for status in statuses]
        for snapshot in snapshots:
            result.violation_count += snapshot.counts.get("violations", 0)
            result.violations = (result.violations + snapshot.violations)[:_VIOLATIONS_SHOWN]
        self._inspect(snapshots)
        return statuses


def _played(levels: Levels) -> Levels:
    return {kind: count for kind, count in levels.items() if count}
