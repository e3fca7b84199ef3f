"""The queues' metrics. Only the leader's move."""

from collections.abc import Iterable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

_WAITS_S = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600)


class QueueMetrics:
    def __init__(self, registry: CollectorRegistry, kinds: Iterable[str]) -> None:
        self._kinds = list(kinds)
        self.waiting = Gauge(
            "tickhall_queue_waiting", "People who wait for a match", ["game"], registry=registry
        )
        self.ended = Counter(
            "tickhall_queue_places",
            "Places in a queue that have ended",
            ["game", "outcome"],
            registry=registry,
        )
        self.matches = Counter(
            "tickhall_queue_matches",
            "Games that a queue has started",
            ["game", "group"],
            registry=registry,
        )
        self.waits = Histogram(
            "tickhall_queue_wait_seconds",
            "How long those who were matched had waited",
            ["game"],
            buckets=_WAITS_S,
            registry=registry,
        )
        self.show_nobody_waiting()

    def show_nobody_waiting(self) -> None:
        for kind in self._kinds:
            self.waiting.labels(kind).set(0)
