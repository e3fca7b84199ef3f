"""The service's log of events, which every node adds to and any node can follow.

Events wait in a channel, and are stored in batches. One that tells of a game's end cannot be lost:
the store lists a result as unannounced in the write that keeps it, and the leader announces what
a crash has left on that list. A mark for each such game keeps it from being announced twice, and
so does one for each tournament.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import msgspec
import trio
from msgspec import Struct, field

from actors.runtime.archive import Archive, in_good_time
from actors.runtime.channels import drain, offer
from actors.runtime.metrics import Metrics
from actors.storage.formats import Report, encode
from actors.storage.store import Damaged, StoreError
from actors.storage.table import LOG, Span, log_name

GAME_CREATED, GAME_ENDED = "game.created", "game.ended"
PLAYER_JOINED, PLAYER_LEFT = "player.joined", "player.left"
TOURNAMENT_ENDED = "tournament.ended"
OVERLOAD_STARTED, OVERLOAD_ENDED = "overload.started", "overload.ended"
DAMAGED = "damaged"  # Stands in for an event that cannot be read.
KEPT_EVENTS, KEPT_S = 200_000, 7 * 86_400
_WAITING = 20_000  # When it is full the newest event is dropped, and counted.
_A_BATCH = 200
_WRITE_EVERY_S = 0.25
_LOOK_EVERY_S = 0.5  # For other nodes' events.
_RETRY_S = 1.0
_FLUSH_WITHIN_S = 2.0
_SWEEP_EVERY_S = 5.0
_PRUNE_EVERY = 12  # Sweeps.
_SAFE_AFTER_S = 5.0  # By then a replica has the event too, so that a failover cannot lose it.


class Event(Struct, frozen=True, kw_only=True):
    version: int = 1
    type: str
    at: float = field(default_factory=time.time)
    game: Report | None = None
    facts: dict[str, Any] = {}


_read_event = msgspec.msgpack.Decoder(Event).decode


def send_event(channel: trio.MemorySendChannel[Event], metrics: Metrics, event: Event) -> None:
    if not offer(channel, event):
        metrics.unsaved_dropped.labels("events").inc()


def _mark(event: Event) -> str | None:
    if event.type == TOURNAMENT_ENDED:
        return f"ended/tournament/{event.facts['id']}"
    return f"ended/{event.game.id}" if event.game and event.type == GAME_ENDED else None


class EventLog:
    def __init__(self, archive: Archive, metrics: Metrics) -> None:
        self._archive, self._table = archive, archive.table("events")
        self._metrics = metrics
        self.channel, self._receive = trio.open_memory_channel[Event](_WAITING)
        self._written, self._stopping = trio.Event(), trio.Event()

    def publish(self, event: Event) -> None:
        send_event(self.channel, self._metrics, event)

    async def run(self) -> None:
        """Stores this node's events."""
        async for first in self._receive:
            events = iter([first, *drain(self._receive)])
            while batch := list(islice(events, _A_BATCH)):
                while not await self._try_to_append(batch):  # noqa: ASYNC110
                    await trio.sleep(_RETRY_S)
            with trio.move_on_after(_WRITE_EVERY_S):
                await self._stopping.wait()

    async def flush(self) -> None:
        """For a node that stops: waits a short while for `run` to store all that it has."""
        self._stopping.set()
        with trio.move_on_after(_FLUSH_WITHIN_S):
            while not self._receive.statistics().tasks_waiting_receive:  # noqa: ASYNC110
                await trio.sleep(0.005)

    async def _try_to_append(self, events: Sequence[Event]) -> bool:
        with suppress(StoreError):
            await self.append(events)
            return True
        return False

    async def append(self, events: Sequence[Event]) -> None:
        """Stores them now, but for ends that have been announced. Raises `StoreError`."""
        marks, is_stored = [mark for mark in map(_mark, events) if mark], False
        while not is_stored:
            found = zip(marks, await self._table.get(marks), strict=True)
            new = [mark for mark, value in found if value is None]
            wanted = {None, *new}
            is_stored = await self._table.commit(
                dict.fromkeys(new, encode(time.time())),
                expected=dict.fromkeys(new),
                appended=[encode(event) for event in events if _mark(event) in wanted],
            )
        self._written, written = trio.Event(), self._written
        written.set()

    async def read(self, after: int, limit: int = _A_BATCH) -> list[tuple[int, Event]]:
        """Those with higher numbers, in order. Raises `StoreError`."""
        rows = await self._table.scan(Span.of(LOG).after(log_name(after)), limit)
        return [
            (int(name.removeprefix(LOG)), _read_event(data) if data else Event(type=DAMAGED))
            for name, data in rows
        ]

    async def newest(self) -> int:
        """The highest number that is kept, or 0. Raises `StoreError`."""
        rows = await self._table.scan(Span.of(LOG), 1, backwards=True)
        return int(rows[0][0].removeprefix(LOG)) if rows else 0

    async def has_forgotten(self, number: int) -> bool:
        """Whether events after this one may have been pruned. Raises `StoreError`."""
        return number > 0 and not await self._table.scan(Span(LOG, log_name(number + 1)), 1)

    async def next_after(self, after: int) -> list[tuple[int, Event]]:
        """Like `read`, but it waits until there are some, and while the store is away."""
        while True:
            written = self._written
            with suppress(StoreError):
                if events := await self.read(after):
                    return events
            with trio.move_on_after(_LOOK_EVERY_S):
                await written.wait()

    async def run_upkeep(self, task_status: trio.TaskStatus[None]) -> None:
        """The leader's job."""
        task_status.started()
        while True:
            for _ in range(_PRUNE_EVERY):
                with suppress(StoreError):
                    while await self._sweep():
                        pass
                await trio.sleep(_SWEEP_EVERY_S)
            with suppress(StoreError):
                await self._prune()

    async def _sweep(self) -> bool:
        """Announces results that have no event. True if the list has become shorter."""
        with in_good_time():
            game_ids = await self._archive.store.unannounced(_A_BATCH)
        marks = await self._table.get([f"ended/{game_id}" for game_id in game_ids])
        done, missed = [], []
        for game_id, mark in zip(game_ids, marks, strict=True):
            if mark is not None:
                if abs(time.time() - msgspec.msgpack.decode(mark)) >= _SAFE_AFTER_S:
                    done.append(game_id)
            elif result := await self._readable_result(game_id):
                missed.append(Event(type=GAME_ENDED, game=result))
            else:
                done.append(game_id)
        if missed:
            await self.append(missed)
        if done:
            with in_good_time():
                await self._archive.store.announced(done)
        return bool(done)

    async def _readable_result(self, game_id: str) -> Report | None:
        """None if it has expired or is damaged, which must not hold up the rest."""
        with suppress(Damaged):
            return await self._archive.result(game_id)
        return None

    async def _prune(self) -> None:
        excess = await self._table.count(Span.of(LOG)) - KEPT_EVENTS
        oldest_kept = (time.time() - KEPT_S) * 1_000_000
        while events := [
            (number, event)
            for index, (number, event) in enumerate(await self.read(0))
            if index < excess or number < oldest_kept
        ]:
            marks = filter(None, (_mark(event) for _, event in events))
            await self._table.commit(dict.fromkeys([*marks, *(log_name(n) for n, _ in events)]))
            excess -= len(events)
