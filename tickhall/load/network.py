"""The simulated network between a generator's clients and the server.

UDP passes on what the network does: datagrams are lost, doubled and overtaken. TCP hides all that,
so there a loss is a wait for the segment to be sent again, and all that follows waits behind it.
"""

import math
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import trio

from tickhall.load.plan import Conditions
from tickhall.load.timing import shared_metronome

LOST, OVERTAKEN, DOUBLED = "lost_datagrams", "reordered_datagrams", "duplicated_datagrams"
RESENT = "resent_segments"
_LEAST_RESEND_S = 0.2  # As in Linux, which adds the round trip, and doubles it for each try.
_MOST_RESENDS = 8

Count = Callable[[str], None]


class Network:
    def __init__(self, conditions: Conditions) -> None:
        self.conditions = conditions
        self._droppers: dict[Callable[[], None], None] = {}

    @contextmanager
    def connection(self, drop: Callable[[], None]) -> Iterator[None]:
        """`drop` makes its client connect again."""
        self._droppers[drop] = None
        try:
            yield
        finally:
            del self._droppers[drop]

    def drop_connections(self) -> None:
        for drop in list(self._droppers):
            drop()


_PERFECT = Network(Conditions())
_current: ContextVar[Network] = ContextVar("network")


def current_network() -> Network:
    return _current.get(_PERFECT)


@contextmanager
def using_network(network: Network) -> Iterator[None]:
    """For the clients that are made in this block, and in the tasks that it starts."""
    token = _current.set(network)
    try:
        yield
    finally:
        _current.reset(token)


class _Line:
    """One direction of one client's traffic."""

    def __init__(self, conditions: Conditions, chance: random.Random, count: Count) -> None:
        self._conditions, self._chance, self._count = conditions, chance, count
        self._latest = 0.0  # When the last of what is on its way arrives.

    def _transit_s(self) -> float:
        conditions = self._conditions
        return (conditions.delay_ms + self._chance.random() * conditions.jitter_ms) / 1000

    def _happens(self, percent: float) -> bool:
        return self._chance.random() * 100 < percent


class StreamLine(_Line):
    def arrival(self, sent_at: float) -> float:
        """When a message arrives. It is never before an earlier one."""
        wait = _LEAST_RESEND_S + self._conditions.shortest_round_trip_s
        for _ in range(_MOST_RESENDS):
            if not self._happens(self._conditions.loss_percent):
                break
            self._count(RESENT)
            sent_at, wait = sent_at + wait, 2 * wait
        self._latest = max(self._latest, sent_at + self._transit_s())
        return self._latest


class DatagramLine(_Line):
    disturbances = 0  # Datagrams that it has lost, doubled or let overtake.

    def carry(self, deliver: Callable[[], None], *, may_lose: bool = True) -> bool:
        """Calls `deliver` when a datagram arrives, which may be twice. False if it is lost."""
        if may_lose and self._happens(self._conditions.loss_percent):
            self._disturb(LOST)
            return False
        self._send(deliver)
        if self._happens(self._conditions.duplicate_percent):
            self._disturb(DOUBLED)
            self._send(deliver)
        return True

    def _send(self, deliver: Callable[[], None]) -> None:
        if not (transit_s := self._transit_s()):
            deliver()
            return
        if (due_ms := math.ceil((trio.current_time() + transit_s) * 1000)) < self._latest:
            self._disturb(OVERTAKEN)
        self._latest = max(self._latest, due_ms)
        shared_metronome().call_at(due_ms, deliver)

    def _disturb(self, how: str) -> None:
        self.disturbances += 1
        self._count(how)


class StreamPath:
    """Both directions of one client's TCP traffic."""

    def __init__(self, conditions: Conditions, seed: int, count: Count) -> None:
        chance = random.Random(f"network {seed}")
        self.inward, self.outward = (StreamLine(conditions, chance, count) for _ in range(2))
        self._in_turn = trio.Lock()

    async def receive(self) -> None:
        """Waits until a message that the server has just sent arrives."""
        due = self.inward.arrival(trio.current_time())
        async with self._in_turn:  # Tasks that are due together wake in any order.
            await trio.sleep_until(due)

    async def round_trip(self) -> None:
        await trio.sleep_until(self.inward.arrival(self.outward.arrival(trio.current_time())))
