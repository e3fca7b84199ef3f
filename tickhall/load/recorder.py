"""Collects what simulated clients measure, in a form that adds up across processes."""

from collections import Counter, defaultdict

from hdrh.histogram import HdrHistogram
from msgspec import Struct

from tickhall.load.waits import Waits

_LONGEST_US = 3_600_000_000
_VIOLATIONS_KEPT = 20  # All are counted.


class Snapshot(Struct):
    timings: dict[str, bytes]
    counts: dict[str, int]
    errors: dict[str, int]
    violations: list[str]
    silences: dict[str, float] = {}  # The longest, in seconds, by kind.


def _histogram() -> HdrHistogram:
    return HdrHistogram(1, _LONGEST_US, 2)


class Recorder:
    """Any number of clients may share one. Names start with the game, as in `GAME.latency`."""

    def __init__(self) -> None:
        self._timings: defaultdict[str, HdrHistogram] = defaultdict(_histogram)
        self.counts: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
        self.violations: list[str] = []
        self.silences: dict[str, float] = {}
        self.waits = Waits(self)

    def percentile_ms(self, name: str, percent: float) -> float | None:
        """To within 1%. None if nothing was timed."""
        if name not in self._timings:
            return None
        return float(self._timings[name].get_value_at_percentile(percent)) / 1000

    def time(self, name: str, seconds: float, times: int = 1) -> None:
        self._timings[name].record_value(max(1, int(seconds * 1e6)), times)

    def count(self, name: str, amount: int = 1) -> None:
        self.counts[name] += amount

    def silence(self, kind: str, seconds: float) -> None:
        """A client has heard nothing for this long, though a message was due."""
        if seconds > self.silences.get(kind, 0):
            self.silences[kind] = seconds

    def violation(self, text: str) -> None:
        self.counts["violations"] += 1
        if len(self.violations) < _VIOLATIONS_KEPT:
            self.violations.append(text)

    def take(self) -> Snapshot:
        """All that was recorded since the last call."""
        timings = {name: one.encode() for name, one in self._timings.items()}
        counts, errors = dict(self.counts), dict(self.errors)
        snapshot = Snapshot(timings, counts, errors, self.violations, self.silences)
        self._timings.clear()
        self.counts.clear()
        self.errors.clear()
        self.violations, self.silences = [], {}
        return snapshot

    def merge(self, snapshot: Snapshot) -> None:
        for name, encoded in snapshot.timings.items():
            self._timings[name].decode_and_add(encoded)
        for kind, seconds in snapshot.silences.items():
            self.silence(kind, seconds)
        self.counts.update(snapshot.counts)
        self.errors.update(snapshot.errors)
        self.violations = (self.violations + snapshot.violations)[:_VIOLATIONS_KEPT]
