"""What clients are still waiting for. Timing only what arrives would hide a server that stops."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Protocol

_MOST_SAMPLES = 64  # More missed ticks than this are recorded in groups.


class Records(Protocol):
    def time(self, name: str, seconds: float, times: int = 1) -> None: ...

    def count(self, name: str, amount: int = 1) -> None: ...

    def silence(self, kind: str, seconds: float) -> None: ...


def record_missed_ticks(
    records: Records, kind: str, first_late_s: float, interval: float, ticks: int
) -> None:
    """Each is as late as the time from its own beat to the end of the silence."""
    size = -(-ticks // _MOST_SAMPLES)
    for tick in range(0, ticks, size or 1):
        records.time(f"{kind}.lateness", first_late_s - tick * interval, min(size, ticks - tick))


class Wait(NamedTuple):
    kind: str
    since: float  # When the silence began.
    due: float | None = None  # The beat of the first tick that has not come, if there is a clock.
    interval: float = 0

    def record(self, records: Records, now: float) -> "Wait":
        """Records it up to `now`, and returns what is left of it."""
        records.silence(self.kind, now - self.since)
        if self.due is None or now <= self.due:
            return self
        ticks = int((late_s := now - self.due) / self.interval) + 1
        record_missed_ticks(records, self.kind, late_s, self.interval, ticks)
        records.count(f"{self.kind}.skipped_ticks", ticks - 1)
        return self._replace(due=self.due + ticks * self.interval)


Ask = Callable[[], Wait | None]


class Waits:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._clients: set[Ask] = set()
        self._given_up: defaultdict[str, list[Wait]] = defaultdict(list)

    @contextmanager
    def including(self, *clients: Ask) -> Iterator[None]:
        self._clients.update(clients)
        try:
            yield
        finally:
            self._clients.difference_update(clients)

    def give_up(self, wait: Wait | None, now: float) -> None:
        """A client has lost its game. The silence goes on until a new client is answered."""
        if wait is not None:
            self._given_up[wait.kind].append(wait.record(self._records, now))

    def end_given_up(self, kind: str, now: float) -> None:
        for wait in self._given_up.pop(kind, ()):
            wait.record(self._records, now)

    def record_all(self, records: Records, now: float) -> None:
        """As if every wait ended now. None does, so `records` must not be the run's own."""
        given_up = (wait for waits in self._given_up.values() for wait in waits)
        for wait in (*filter(None, (ask() for ask in self._clients)), *given_up):
            wait.record(records, now)
