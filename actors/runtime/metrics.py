"""Every metric of one server. A label names a kind or a cause, never one game or client."""

from collections import deque

import trio
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from actors.runtime.tick_metrics import BUCKETS_S, PollMetrics, TickMetrics

ERRORS_KEPT = 50


def _count_tasks() -> int:
    in_the_loop = trio.lowlevel.in_trio_run()
    return trio.lowlevel.current_statistics().tasks_living if in_the_loop else 0


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.games = self._gauge("games", "Live games", "game", "state")
        self.connections = self._gauge("connections", "Connected clients and bots", "wire")
        self.games_ended = self._counter("games_ended", "Games that ended", "game", "state")
        self.ticks = TickMetrics()
        self.registry.register(self.ticks)
        self.ticks_skipped = self._counter("ticks_skipped", "Beats lost to stalls", "game")
        self.dropped = self._counter("dropped_messages", "Messages dropped", "game", "reason")
        self.refused = self._counter("refused_messages", "Messages answered with an error", "game")
        self.limit_refusals = self._counter("limit_refusals", "Refused or held back", "limit")
        self.overloaded = self._gauge("overloaded", "1 while load or lateness keeps new games out")
        self.load = self._gauge("load_ratio", "The share of a core that games on a clock take")
        self.stalls = self._counter("stalls", "Steps of a task that took over 50 ms")
        self.bot_replies = PollMetrics()
        self.registry.register(self.bot_replies)
        self.errors = self._counter("errors", "Exceptions that ended a task", "part")
        self._gauge("tasks", "Tasks on the event loop").set_function(_count_tasks)
        self.log_lines_dropped = self._counter("log_lines_dropped", "Lost to a stalled log reader")
        self.store_errors = self._counter("store_errors", "Writes that the store failed")
        self.unsaved_seconds = self._gauge("unsaved_seconds", "The age of the oldest unsaved play")
        self.unsaved_dropped = self._counter("unsaved_dropped", "Given up on saving", "what")
        self.nodes = self._gauge(
            "nodes", "Processes of the service that this one knows to be alive"
        )
        self.lease_held = self._gauge("lease_held", "1 while this node may play its games")
        self.games_moved = self._counter("games_moved", "Games that changed owner", "how")
        self.worker_restarts = self._counter("worker_restarts", "Workers that died")
        self.latest_errors: deque[dict[str, object]] = deque(maxlen=ERRORS_KEPT)  # Log lines.
        self.collector_pauses = self._timing("gc_pause", "Pauses for garbage collection")

    def _timing(self, name: str, meaning: str) -> Histogram:
        name = f"tickhall_{name}_seconds"
        return Histogram(name, meaning, buckets=BUCKETS_S, registry=self.registry)

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"tickhall_{name}", meaning, labels, registry=self.registry)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"tickhall_{name}", meaning, labels, registry=self.registry)


class KindMetrics:
    """One kind of game's series, looked up once because ticks are many. They start at zero."""

    def __init__(self, metrics: Metrics, kind: str) -> None:
        self.games = {
            state: metrics.games.labels(kind, state) for state in ("waiting", "running", "paused")
        }
        self.ticks = metrics.ticks.of(kind)
        self.ticks_skipped = metrics.ticks_skipped.labels(kind)
        self.refused = metrics.refused.labels(kind)
        self.flooded = metrics.dropped.labels(kind, "input_flood")
        self.backlogged = metrics.dropped.labels(kind, "slow_reader")
