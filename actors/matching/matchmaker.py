"""The actor that owns every queue. It runs on the leader, and others reach it by `ask`.

A match is made in three steps: its game starts, the store takes its places, and only then are the
players told. A crash between two steps leaves an empty game, which ends by itself.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any, Protocol, assert_never

import structlog
import trio

from actors.matching.grouping import GroupSize, Party, find_groups
from actors.matching.messages import Count, Join, Leave, Look, Match, Request, Sync
from actors.matching.metrics import QueueMetrics
from actors.matching.queues import Entry, Queues
from actors.matching.settings import MatchSettings
from actors.matching.stored_places import ROWS_AT_ONCE, StoredPlace, StoredPlaces, Superseded
from actors.runtime.channels import Wakeup, offer
from actors.runtime.kind import Unavailable
from actors.runtime.spare_time import SpareTime
from actors.storage.store import StoreError
from actors.storage.table import Table

log = structlog.get_logger()

PASS_EVERY_S = 0.5
_ANSWER_WITHIN_S = 5.0
_REQUESTS = 4096  # When the channel is full, the caller is told to try again.
_STARTED_AT_ONCE = 16  # Their places fit in one write.
_STARTING_S = 2.0  # Then the rest of a pass' groups are out of date.
_CHECK_MATCHES_EVERY_S = 60.0
_CHECKED_AT_ONCE = 32
_REVIEWS_A_PAUSE = 250

_Group = tuple[str, list[Party]]  # With its kind.
SizeOf = Callable[[str], GroupSize | None]  # None for a kind that has no queue.


class MatchGames(Protocol):
    """Starts and finds matched games, on any node. Its methods raise `Unavailable`."""

    async def start(self, kind: str, people: int, full: int) -> Match: ...

    async def seated(self, game_id: str) -> set[str] | None:
        """The known players who have a seat in it. None while more may come."""


async def make_pass(
    queues: Queues, size_of: SizeOf, settings: MatchSettings, spare: SpareTime
) -> list[_Group]:
    """Looks at every place once, in spare time. The groups come longest wait first."""
    slices, now = spare.slices(), trio.current_time()
    parties: defaultdict[str, list[Party]] = defaultdict(list)
    for count, entry in enumerate(list(queues.waiting.values())):
        if count % _REVIEWS_A_PAUSE == 0:
            await slices.pace()
        if (party := queues.review(entry, now)) is not None:
            parties[entry.place.kind].append(party)
    groups = []
    for kind, its_parties in parties.items():
        await spare.turn()  # A whole one, since sorting cannot be cut short.
        for group in find_groups(its_parties, size, settings) if (size := size_of(kind)) else ():
            if group is None:
                await slices.pace()
            else:
                groups.append((kind, group))
    await spare.turn()
    return sorted(groups, key=lambda group: -group[1][0].waited_s)


class Matchmaker:
    def __init__(
        self,
        settings: MatchSettings,
        size_of: SizeOf,
        games: MatchGames,
        table: Table,
        spare: SpareTime,
        metrics: QueueMetrics,
    ) -> None:
        self.settings, self._size_of, self._games = settings, size_of, games
        self._table, self._spare, self._metrics = table, spare, metrics
        self._inbox: trio.MemorySendChannel[tuple[Request, trio.MemorySendChannel[Any]]] | None
        self._inbox = None

    async def ask(self, request: Request) -> Any:
        """Raises `Unavailable`."""
        reply, answer = trio.open_memory_channel[Any](1)  # It gets one answer.
        if self._inbox is not None and offer(self._inbox, (request, reply)):
            with trio.move_on_after(_ANSWER_WITHIN_S), answer:
                return await answer.receive()
        raise Unavailable("matchmaking does not answer; try again soon")

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        """Runs on one node at a time, until it is cancelled. It may then be run again."""
        self._inbox, requests = trio.open_memory_channel(_REQUESTS)
        task_status.started()
        try:
            while True:
                first = await requests.receive()  # A service with no queueing pays nothing.
                try:
                    await self._serve_a_term(first, requests)
                except* (StoreError, Superseded) as errors:
                    cause = str(errors.exceptions[0]) or "another node has taken it up"
                    log.warning("matchmaking starts afresh from the store", cause=cause)
                await trio.sleep(PASS_EVERY_S)
        finally:
            self._inbox = None

    async def _serve_a_term(self, asked: Any, requests: trio.MemoryReceiveChannel[Any]) -> None:
        queues, stored = Queues(self.settings, self._metrics), StoredPlaces(self._table)
        slices, has_work = self._spare.slices(), Wakeup()
        try:
            for place_id, one in (await stored.take_over()).items():
                await slices.pace()
                if one is None:
                    queues.unsaved[place_id] = None
                else:
                    queues.restore(one.place, one.match)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._match_for_ever, queues, stored, has_work)
                nursery.start_soon(self._release_for_ever, queues, has_work)
                while True:
                    (request, reply), queues.settings = asked, self.settings
                    if reply.statistics().open_receive_channels:  # Else it has been told "no".
                        reply.send_nowait(_answer(queues, request))
                    has_work.set()
                    asked = await requests.receive()
        finally:
            self._metrics.show_nobody_waiting()

    async def _match_for_ever(self, queues: Queues, stored: StoredPlaces, has_work: Wakeup) -> None:
        while True:
            if not (queues.waiting or queues.unsaved):
                await has_work.wait()
            queues.settings = self.settings
            groups = await make_pass(queues, self._size_of, self.settings, self._spare)
            queues.forget_silent_agents()
            until = trio.current_time() + _STARTING_S
            for start in range(0, len(groups), _STARTED_AT_ONCE):
                some = groups[start : start + _STARTED_AT_ONCE]
                if not await self._match(queues, stored, some) or trio.current_time() > until:
                    break
            with suppress(StoreError):  # They stay unsaved, for the next time.
                await _save(queues, stored)
            await trio.sleep(PASS_EVERY_S)

    async def _match(self, queues: Queues, stored: StoredPlaces, groups: list[_Group]) -> bool:
        """False if no game could start. After a `StoreError`, only the store knows who has one."""
        started: list[tuple[list[Party], Match]] = []
        refused = []

        async def start(kind: str, group: list[Party]) -> None:
            places = [place_id for party in group for place_id in party.places]
            if (size := self._size_of(kind)) and all(one in queues.waiting for one in places):
                try:
                    started.append((group, await self._games.start(kind, len(places), size.full)))
                except Unavailable:
                    refused.append(group)
                    return
                is_full = len(places) == size.full
                self._metrics.matches.labels(kind, "full" if is_full else "short").inc()

        async with trio.open_nursery() as nursery:
            for kind, group in groups:
                nursery.start_soon(start, kind, group)
        matched: list[tuple[Entry, Match]] = [
            (entry, match)
            for group, match in started
            for party in group
            for entry in queues.withdraw(party)
        ]
        if matched:
            await stored.write({one.place.id: StoredPlace(one.place, its) for one, its in matched})
        for entry, match in matched:
            queues.announce(entry, match)
        return bool(started) or not refused

    async def _release_for_ever(self, queues: Queues, has_work: Wakeup) -> None:
        """Asks after a match often while one of its players waits for another, and else seldom."""
        limit = trio.CapacityLimiter(_CHECKED_AT_ONCE)
        due_at: dict[str, float] = {}

        async def check(game_id: str) -> None:
            with suppress(Unavailable):
                if (seated := await self._games.seated(game_id)) is not None:
                    queues.release(game_id, seated)
                    has_work.set()
            limit.release_on_behalf_of(game_id)

        while True:
            await trio.sleep(PASS_EVERY_S)
            slices, now = self._spare.slices(), trio.current_time()
            before, due_at = due_at, {}
            async with trio.open_nursery() as nursery:
                for game_id in list(queues.matched):
                    await slices.pace()
                    due_at[game_id] = before.get(game_id, now + _CHECK_MATCHES_EVERY_S)
                    if due_at[game_id] <= now or queues.holds_someone_back(game_id):
                        due_at[game_id] = now + _CHECK_MATCHES_EVERY_S
                        await limit.acquire_on_behalf_of(game_id)
                        nursery.start_soon(check, game_id)


def _answer(queues: Queues, request: Request) -> object:
    match request:
        case Join(place):
            return queues.join(place)
        case Look(place_id):
            return queues.look(place_id)
        case Leave(place_id):
            return queues.leave(place_id)
        case Count(kind):
            return queues.counts[kind]
        case Sync():
            return queues.sync(request)
        case _:
            assert_never(request)


async def _save(queues: Queues, stored: StoredPlaces) -> None:
    """What is there now. The rest waits, so that a flood of places cannot keep matches back."""
    for _ in range(0, len(queues.unsaved), ROWS_AT_ONCE):
        some = dict(islice(queues.unsaved.items(), ROWS_AT_ONCE))
        rows = {name: StoredPlace(one.place) if one else None for name, one in some.items()}
        await stored.write(rows)
        for name, one in some.items():
            if queues.unsaved[name] is one:
                del queues.unsaved[name]
