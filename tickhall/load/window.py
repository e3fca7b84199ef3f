"""Adds up the generators' statuses and the server's metrics over a stretch of time."""

from collections import Counter

from tickhall.load.generator import GeneratorStatus
from tickhall.load.network import DOUBLED, LOST, OVERTAKEN, RESENT
from tickhall.load.plan import Levels
from tickhall.load.player import COUNTED_LATE, DROPPED, LATE_REPLIES, LOST_INPUT
from tickhall.load.recorder import Recorder
from tickhall.load.results import KindResult, LevelResult, Moment, Shed, Spread
from tickhall.load.runner import REFUSED
from tickhall.load.server_stats import ServerStats
from tickhall.load.timing import LAG

_MISBEHAVIOUR = ("slow_reads", DROPPED, LATE_REPLIES, LOST, OVERTAKEN, DOUBLED, RESENT)


class Reading:
    """The running totals at one instant."""

    def __init__(self, time: float, statuses: list[GeneratorStatus]) -> None:
        self.time, self.statuses = time, statuses
        self.server: ServerStats | None = None  # It is asked afterwards, and may be slow to answer.
        self.server_time = time
        self.live: Counter[str] = sum((Counter(one.live) for one in statuses), Counter())


class Window:
    def __init__(self, start: Reading, levels: Levels) -> None:
        self._start = self._end = start
        self._levels = levels
        self._recorder = Recorder()
        self._live: Counter[str] = Counter()
        self._readings = 0

    def extend(self, reading: Reading) -> None:
        self._end = reading
        self._live += reading.live
        self._readings += 1
        self.add_records(reading.statuses)

    def add_records(self, statuses: list[GeneratorStatus]) -> None:
        for status in statuses:
            self._recorder.merge(status.snapshot)

    def add_overdue(self, statuses: list[GeneratorStatus]) -> None:
        """At its end: the ticks that were due and have not come count too."""
        for status in statuses:
            if status.overdue is not None:
                self._recorder.merge(status.overdue)

    @property
    def seconds(self) -> float:
        return self._end.time - self._start.time

    def moment(self, time_s: float, phase: str, stage: str | None) -> Moment:
        def p99(timing: str) -> dict[str, float]:
            spreads = {kind: self._spread(f"{kind}.{timing}") for kind in self._levels}
            return {kind: spread.p99 for kind, spread in spreads.items() if spread}

        return Moment(
            round(time_s, 2),
            phase,
            {kind: self._end.live[kind] for kind in self._levels},
            round(self._total("actions") / self.seconds, 1),
            p99("latency"),
            p99("lateness"),
            self._recorder.errors.total(),
            *self._server_use(),
            self._generator_cpu(),
            stage,
        )

    def step(self) -> LevelResult:
        errors, counts = self._recorder.errors, self._recorder.counts
        return LevelResult(
            round(self.seconds, 2),
            {kind: self._kind(kind) for kind in self._levels},
            dict(errors.most_common()),
            _percent(errors.total(), self._total("actions") + self._total("games")),
            {name: counts[name] for name in sorted(counts) if name.endswith(_MISBEHAVIOUR)},
            *self._server_use(),
            self._generator_cpu(),
            self._spread(LAG),
        )

    def _kind(self, kind: str) -> KindResult:
        counts, server = self._recorder.counts, self._server()
        actions, skipped = counts[f"{kind}.actions"], counts[f"{kind}.skipped_ticks"]
        skipped_percent = _percent(skipped, skipped + counts[f"{kind}.ticks"])
        lost, reported = self._errors(kind, LOST_INPUT), None
        if server is not None:
            skipped = server.skipped[kind]
            skipped_percent = max(skipped_percent, _percent(skipped, skipped + server.ticks[kind]))
            lost = max(lost, server.flooded[kind])
            bounds = [server.lateness_ms(kind, percent) or 0 for percent in (50, 99, 100)]
            reported = Spread(*bounds) if any(bounds) else None
        silence_s = self._recorder.silences.get(kind)
        return KindResult(
            self._levels[kind],
            round(self._live[kind] / self._readings, 1),
            round(actions / self.seconds, 1),
            round(counts[f"{kind}.messages"] / self.seconds, 1),
            self._spread(f"{kind}.latency"),
            self._spread(f"{kind}.lateness"),
            reported,
            Shed(
                _percent(self._errors(kind, REFUSED), self._levels[kind] + counts[f"{kind}.games"]),
                skipped_percent,
                _percent(lost, actions),
                _percent(self._errors(kind, COUNTED_LATE), actions),
            ),
            round(silence_s * 1000, 1) if silence_s else None,
            self._spread(f"{kind}.joining"),
            _percent(self._errors(kind, ""), actions + counts[f"{kind}.games"]),
            round(counts[f"{kind}.watched_frames"] / self.seconds, 1),
        )

    def _total(self, count: str) -> int:
        return sum(self._recorder.counts[f"{kind}.{count}"] for kind in self._levels)

    def _errors(self, kind: str, cause: str) -> int:
        errors = self._recorder.errors
        return sum(errors[name] for name in errors if name.startswith(f"{kind}: {cause}"))

    def _spread(self, timing: str) -> Spread | None:
        values = [self._recorder.percentile_ms(timing, percent) or 0 for percent in (50, 99, 100)]
        return Spread(*values) if any(values) else None

    def _server(self) -> ServerStats | None:
        first, last = self._start.server, self._end.server
        return last.since(first) if first and last else None

    def _server_use(self) -> tuple[float | None, float | None]:
        """A server that is not on Linux does not report them."""
        if (server := self._server()) is None or not server.memory_bytes:
            return None, None
        seconds = self._end.server_time - self._start.server_time
        return round(100 * server.cpu_s / seconds, 1), round(server.memory_bytes / 2**20, 1)

    def _generator_cpu(self) -> float:
        pairs = zip(self._start.statuses, self._end.statuses, strict=True)
        return round(100 * max(last.cpu_s - first.cpu_s for first, last in pairs) / self.seconds, 1)


def _percent(part: float, whole: float) -> float:
    return round(100 * part / max(whole, part), 4) if part else 0
