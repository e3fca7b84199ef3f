"""The metrics that every tick or poll touches. They are plain numbers, which take no lock."""

import math
import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate

from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

BUCKETS_S = (0.001, 0.002, 0.005, 0.01, 0.015, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_BOUNDS = [floatToGoString(bound) for bound in (*BUCKETS_S, math.inf)]  # type: ignore[no-untyped-call]
_LATENESS = "tickhall_tick_lateness_seconds"


class TickCounts:
    """Of one kind of game."""

    __slots__ = ("buckets", "created", "lateness_s", "played")

    def __init__(self) -> None:
        self.played, self.lateness_s, self.created = 0, 0.0, time.time()
        self.buckets = [0] * len(_BOUNDS)

    def note_lateness(self, seconds: float) -> None:
        self.lateness_s += seconds
        self.buckets[bisect_left(BUCKETS_S, seconds)] += 1


class TickMetrics(Collector):
    def __init__(self) -> None:
        self._by_kind: dict[str, TickCounts] = {}

    def of(self, kind: str) -> TickCounts:
        return self._by_kind.setdefault(kind, TickCounts())

    def collect(self) -> Iterator[Metric]:
        ticks = CounterMetricFamily("tickhall_ticks", "Ticks played", labels=["game"])
        meaning = "From a tick's deadline to its start"
        lateness = HistogramMetricFamily(_LATENESS, meaning, labels=["game"])
        for kind, counts in self._by_kind.items():
            ticks.add_metric([kind], counts.played, counts.created)
            buckets = list(zip(_BOUNDS, accumulate(counts.buckets), strict=True))
            lateness.add_metric([kind], buckets, counts.lateness_s)
            lateness.add_sample(f"{_LATENESS}_created", {"game": kind}, counts.created)
        yield from (ticks, lateness)


class PollMetrics(Collector):
    def __init__(self) -> None:
        self._counts: dict[str, int] = {}
        self._created = time.time()

    def start(self, outcomes: Iterable[str]) -> dict[str, int]:
        """Returns the counts, to be added to. Each of these has one."""
        for outcome in outcomes:
            self._counts.setdefault(str(outcome), 0)
        return self._counts

    def collect(self) -> Iterator[Metric]:
        replies = CounterMetricFamily("tickhall_bot_replies", "Polls of bots", labels=["outcome"])
        for outcome, count in self._counts.items():
            replies.add_metric([outcome], count, self._created)
        yield replies
