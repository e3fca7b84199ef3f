"""What the server says of itself, read from /metrics."""

import math
from collections import Counter
from contextlib import suppress

import trio
from msgspec import Struct
from msgspec.structs import replace
from prometheus_client.parser import text_string_to_metric_families

from tickhall.client.api import ApiError
from tickhall.load.service import Service

_METRICS_WITHIN_S = 3


class ServerStats(Struct):
    """Running totals, or with `since` the difference between two readings."""

    cpu_s: float
    memory_bytes: float
    ticks: Counter[str]
    skipped: Counter[str]
    flooded: Counter[str]
    lateness: dict[str, dict[float, float]] = {}  # By kind: ticks no later than each bound.

    @classmethod
    def read(cls, text: str) -> "ServerStats":
        stats = cls(0, 0, Counter(), Counter(), Counter())
        for family in text_string_to_metric_families(text):
            for name, labels, value, *_ in family.samples:
                match name.removeprefix("tickhall_"):
                    case "process_cpu_seconds_total":
                        stats.cpu_s += value
                    case "process_resident_memory_bytes":
                        stats.memory_bytes += value
                    case "ticks_total":
                        stats.ticks[labels["game"]] += int(value)
                    case "ticks_skipped_total":
                        stats.skipped[labels["game"]] += int(value)
                    case "dropped_messages_total" if labels["reason"] == "input_flood":
                        stats.flooded[labels["game"]] += int(value)
                    case "tick_lateness_seconds_bucket":
                        buckets = stats.lateness.setdefault(labels["game"], {})
                        buckets[float(labels["le"])] = buckets.get(float(labels["le"]), 0) + value
        return stats

    def since(self, earlier: "ServerStats") -> "ServerStats":
        lateness = {
            kind: {
                bound: count - earlier.lateness.get(kind, {}).get(bound, 0)
                for bound, count in buckets.items()
            }
            for kind, buckets in self.lateness.items()
        }
        return ServerStats(
            self.cpu_s - earlier.cpu_s,
            self.memory_bytes,
            self.ticks - earlier.ticks,
            self.skipped - earlier.skipped,
            self.flooded - earlier.flooded,
            lateness,
        )

    def plus(self, more: "ServerStats") -> "ServerStats":
        lateness = {kind: dict(buckets) for kind, buckets in self.lateness.items()}
        for kind, buckets in more.lateness.items():
            for bound, count in buckets.items():
                sums = lateness.setdefault(kind, {})
                sums[bound] = sums.get(bound, 0) + count
        return ServerStats(
            self.cpu_s + more.cpu_s,
            self.memory_bytes + more.memory_bytes,
            self.ticks + more.ticks,
            self.skipped + more.skipped,
            self.flooded + more.flooded,
            lateness,
        )

    def lateness_ms(self, kind: str, percent: float) -> float | None:
        """The bound of the bucket that holds this percentile.

        A skipped tick was due too. It is counted with the latest, which it cannot have been after.
        """
        buckets = self.lateness.get(kind, {})
        if (total := buckets.get(math.inf, 0)) <= 0:
            return None
        rank = min(total, (total + self.skipped[kind]) * percent / 100)
        bound = min(bound for bound, count in buckets.items() if count >= rank)
        return min(bound, max(one for one in buckets if one != math.inf)) * 1000


class ServiceMeter:
    """Adds up what each node has done since it was last read, so totals never go back."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._latest: dict[str, ServerStats] = {}
        self._total = ServerStats.read("")

    async def read(self) -> ServerStats | None:
        """Memory is that of the nodes which answer now. None if none does."""
        readings: dict[str, ServerStats] = {}

        async def ask(url: str) -> None:
            with suppress(ApiError, ValueError):
                readings[url] = ServerStats.read(
                    await self._service.metrics(url, _METRICS_WITHIN_S)
                )

        with trio.move_on_after(2 * _METRICS_WITHIN_S):
            async with trio.open_nursery() as nursery:
                for url in self._service.nodes.answering():
                    nursery.start_soon(ask, url)
        total = replace(self._total, memory_bytes=0)
        for url, now in readings.items():
            before = self._latest.get(url, now)
            if now.cpu_s < before.cpu_s:  # It has restarted, or one of its workers has.
                before = now
            total = total.plus(now.since(before))
        self._latest |= readings
        self._total = total
        return total if readings else None
