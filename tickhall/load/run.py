"""Takes the load through its phases, a second at a time, and fills in the result."""

from collections.abc import Callable, Mapping

import trio

from tickhall.load import verdict
from tickhall.load.generator import GeneratorStatus
from tickhall.load.plan import Criterion, Levels, Phases
from tickhall.load.pool import GeneratorPool
from tickhall.load.recorder import Snapshot
from tickhall.load.results import LevelResult, Moment, RunResult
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
    ) -> None:
        self._pool, self._result, self._show = pool, result, show
        self._meter, self._criteria = ServiceMeter(service), criteria
        self._began = trio.current_time()
        self._levels: Levels = {}
        self._window: Window | None = None

    async def measure(self, levels: Levels, phases: Phases) -> LevelResult:
        """Cancelled, or on `Violated`, it still keeps what it had measured."""
        self._levels, self._window = levels, None
        self._last = await self._read(levels, phases.ramp_up_s)
        await self._pass("ramp-up", phases.ramp_up_s)
        await self._await_levels(phases.ramp_up_s + 30)
        await self._pass("warm-up", phases.warm_up_s)
        self._window = window = Window(self._last, levels)
        try:
            await self._pass("measuring", phases.duration_s)
        finally:
            if window.seconds:
                self._result.steps.append(window.step())
                verdict.judge(self._result.steps[-1], self._criteria)
        return self._result.steps[-1]

    async def stop(self) -> None:
        """Ends the games. Actions still unanswered are timed now, and join the last step."""
        if self._result.capacity is not None:  # The search has gone by each step's verdict.
            self._window = None
        statuses = await self._order(dict.fromkeys(self._levels, 0))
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
            self._result.steps[-1] = self._window.step()
            verdict.judge(self._result.steps[-1], self._criteria)

    async def _await_levels(self, patience_s: float) -> None:
        """Making or ending many games can take longer than the ramp."""
        give_up_at = trio.current_time() + patience_s
        while trio.current_time() < give_up_at and any(one.changing for one in self._last.statuses):
            await self._pass("ramp-up", 0.5)

    async def _pass(self, phase: str, seconds: float) -> None:
        start, pieces = trio.current_time(), max(1, round(seconds))
        for piece in range(1, pieces + 1 if seconds else 0):
            await trio.sleep_until(start + seconds * piece / pieces)
            second = Window(self._last, self._levels)
            self._last = await self._read()
            second.extend(self._last)
            if self._window is not None:
                self._window.extend(self._last)
            self._result.timeline.append(second.moment(self._last.time - self._began, phase))
            self._show(self._result.timeline[-1])
            if self._result.violation_count:
                raise Violated

    async def _read(self, levels: Levels | None = None, ramp_up_s: float = 0) -> Reading:
        server = await self._meter.read()
        statuses = await self._order(levels, ramp_up_s)
        return Reading(trio.current_time(), statuses, server)

    async def _order(
        self, levels: Levels | None = None, ramp_up_s: float = 0
    ) -> list[GeneratorStatus]:
        """A violation counts in any phase."""
        statuses, result = await self._pool.order(levels, ramp_up_s), self._result
        for snapshot in (status.snapshot for status in statuses):
            result.violation_count += snapshot.counts.get("violations", 0)
            result.violations = (result.violations + snapshot.violations)[:_VIOLATIONS_SHOWN]
        return statuses
