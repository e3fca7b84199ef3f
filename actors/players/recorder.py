"""The leader's job that follows the log of events, and counts each result for its players.

What results change is one write with the place in the log, so each counts once whatever crashes,
and even if two nodes both take themselves for the leader.
"""

import time
from collections.abc import Sequence
from contextlib import suppress

import trio

from actors.players import rows
from actors.players.accounts import sign_ups_prefix
from actors.players.outcomes import count_result
from actors.players.rows import Career
from actors.runtime.events import GAME_ENDED, Event, EventLog
from actors.runtime.spare_time import SpareTime
from actors.storage.formats import Holder, encode
from actors.storage.store import Damaged, StoreError
from actors.storage.table import Span, Table

HISTORY_KEPT = 1000  # Games, for each player.
_HOLDERS_A_WRITE = 50
_PASSED_UNSAVED = 2000  # Events that change nothing. They are only read again after a restart.
_RETRY_S, _TIDY_EVERY_S = 1.0, 600.0
_A_SLICE = 200  # Rows.

_Events = Sequence[tuple[int, Event]]


def _holders(event: Event) -> Sequence[Holder]:
    return event.game.holders if event.type == GAME_ENDED and event.game else ()


def _first_write(events: _Events) -> _Events:
    holders = 0
    for index, (_, event) in enumerate(events):
        if (holders := holders + len(_holders(event))) >= _HOLDERS_A_WRITE:
            return events[: index + 1]
    return events


class Recorder:
    def __init__(self, table: Table, events: EventLog, spare: SpareTime) -> None:
        self._table, self._events, self._spare = table, events, spare

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        task_status.started()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._tidy)
            while True:
                with suppress(StoreError):
                    await self._follow()
                await trio.sleep(_RETRY_S)

    async def _follow(self) -> None:
        (stored,) = await self._table.get([rows.CURSOR])
        cursor, passed = int(stored or 0), 0
        while True:
            events = await self._events.next_after(cursor)
            while batch := _first_write(events):
                passed += len(batch)
                if passed >= _PASSED_UNSAVED or any(_holders(event) for _, event in batch):
                    if not await self._count(batch, stored):
                        return
                    stored, passed = b"%d" % batch[-1][0], 0
                cursor, events = batch[-1][0], events[len(batch) :]

    async def _count(self, events: _Events, cursor: bytes | None) -> bool:
        """False if another node has moved the cursor."""
        players = {one.player for _, event in events for one in _holders(event)}
        while True:
            found = await self._read([rows.CURSOR], players)
            if found[rows.CURSOR] != cursor:
                return False
            careers = {
                one: rows.read_career(found[rows.career_name(one)])
                for one in players
                if found.get(rows.account_name(one))
            }
            changes = await self._changes(events, careers)
            changes[rows.CURSOR] = b"%d" % events[-1][0]
            if await self._table.commit(changes, expected=found):
                return True

    async def _read(self, names: list[str], players: set[str]) -> dict[str, bytes | None]:
        """A player with a damaged row is left out, so as to hold up nobody else."""
        own = [name(one) for one in players for name in (rows.account_name, rows.career_name)]
        try:
            return dict(zip(names + own, await self._table.get(names + own), strict=True))
        except Damaged:
            if not players:
                raise
        found = await self._read(names, set())
        for one in players if len(players) > 1 else ():
            found |= await self._read([], {one})
        return found

    async def _changes(
        self, events: _Events, careers: dict[str, Career]
    ) -> dict[str, bytes | None]:
        changes: dict[str, bytes | None] = {}
        before, slices = dict(careers), self._spare.slices()
        for number, event in events:
            if not (event.game and _holders(event)):
                continue
            await slices.pace()
            for player, (career, played) in count_result(event.game, event.at, careers).items():
                kind, old = played.kind, careers[player].stats.get(played.kind, rows.Stats())
                changes |= dict.fromkeys(rows.board_rows(player, kind, old))
                entries = rows.board_rows(player, kind, career.stats[kind])
                changes |= {name: encode(entry) for name, entry in entries.items()}
                changes[rows.history_name(player, number)] = encode(played)
                changes[rows.career_name(player)] = encode(career)
                careers[player] = career
        for player, career in careers.items():
            if (surplus := _played(career) - max(_played(before[player]), HISTORY_KEPT)) > 0:
                oldest = await self._table.scan(Span.of(rows.history_prefix(player)), surplus)
                changes |= dict.fromkeys(name for name, _ in oldest)
        return changes

    async def _tidy(self) -> None:
        """Deletes the leaderboards of past weeks, and the counts of past hours' sign-ups."""
        while True:
            weeks = Span(rows.WEEKS, rows.WEEKS + rows.week_of(time.time()))
            for past in (weeks, Span(rows.SIGN_UPS, sign_ups_prefix(time.time()))):
                with suppress(StoreError):
                    while found := await self._table.scan(past, _A_SLICE):
                        await self._table.commit(dict.fromkeys(name for name, _ in found))
                        await self._spare.turn()
            await trio.sleep(_TIDY_EVERY_S)


def _played(career: Career) -> int:
    return sum(stats.played for stats in career.stats.values())
