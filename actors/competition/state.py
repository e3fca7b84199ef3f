"""All of a competition's records, in memory and in the store. Memory changes only once stored."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager
from typing import Protocol, Self

import trio

from actors.competition import records
from actors.competition.records import LADDER, PREFIX, Bot, Match, MatchState, Record, Tournament
from actors.runtime.kind import Unavailable

NOT_RUNNING = "competitions are starting or stopping; try again shortly"


class Documents(Protocol):
    async def documents(self, prefix: str) -> dict[str, bytes]: ...

    async def write_documents(self, changes: Mapping[str, bytes | None]) -> None: ...


class Change:
    """What is to be written together."""

    def __init__(self) -> None:
        self.records: dict[str, Record | None] = {}

    def put(self, *changed: Record) -> None:
        self.records |= {record.document: record for record in changed}

    def delete(self, *gone: Record) -> None:
        self.records |= {record.document: None for record in gone}


class CompetitionState:
    """Its dictionaries are for others to read only."""

    def __init__(self, store: Documents) -> None:
        self._store = store
        self._records: dict[str, Record] = {}
        self.bots: dict[str, Bot] = {}
        self.tournaments: dict[str, Tournament] = {}
        self.running: dict[str, Match] = {}  # By document.
        self._series: dict[str, dict[int, Match]] = {}
        self._lock = trio.Lock()
        # A failed or cancelled write may have happened all the same. The next one undoes it.
        self.in_doubt: set[str] = set()
        self.changed = trio.Event()  # Set and replaced at each write.
        self.closed = False

    @classmethod
    async def load(cls, store: Documents) -> Self:
        """Raises `StoreError`."""
        competition = cls(store)
        await competition._read(f"{PREFIX}bots/")
        await competition._read(f"{PREFIX}tournaments/")
        for series in (LADDER, *competition.tournaments):
            await competition._read(records.matches_prefix(series))
        return competition

    async def _read(self, prefix: str) -> None:
        for name, data in (await self._store.documents(prefix)).items():
            self._remember(records.decode(name, data))

    def matches(self, series: str) -> Mapping[int, Match]:
        """By number, in order."""
        return self._series.get(series, {})

    def matches_of(self, bot_id: str) -> Iterator[Match]:
        for series, matches in self._series.items():
            if series == LADDER or any(bot_id in one for one in self.tournaments[series].groups):
                for match in matches.values():
                    if any(player.bot == bot_id for player in match.players):
                        yield match

    @asynccontextmanager
    async def changing(self) -> AsyncIterator[Change]:
        """Nothing else changes during the block. Leaving it stores all of the change, or raises."""
        async with self._lock:
            yield (change := Change())
            if change.records or self.in_doubt:
                await self._commit(change.records)

    async def _commit(self, changes: Mapping[str, Record | None]) -> None:
        if self.closed:
            raise Unavailable(NOT_RUNNING)
        wanted = {**{name: self._records.get(name) for name in self.in_doubt}, **changes}
        self.in_doubt |= changes.keys()
        try:
            await self._store.write_documents(
                {name: records.encode(one) if one else None for name, one in wanted.items()}
            )
            self.in_doubt.clear()
            for name, record in changes.items():
                if record is not None:
                    self._remember(record)
                elif name in self._records:
                    self._forget(self._records.pop(name))
        finally:
            self.changed.set()
            self.changed = trio.Event()

    def _remember(self, record: Record) -> None:
        self._records[record.document] = record
        match record:
            case Bot():
                self.bots[record.id] = record
            case Tournament():
                self.tournaments[record.id] = record
            case Match():
                self._series.setdefault(record.series, {})[record.number] = record
                if record.state is MatchState.RUNNING:
                    self.running[record.document] = record
                else:
                    self.running.pop(record.document, None)

    def _forget(self, record: Record) -> None:
        match record:
            case Bot():
                del self.bots[record.id]
            case Tournament():
                del self.tournaments[record.id]
            case Match():
                self.running.pop(record.document, None)
                del (matches := self._series[record.series])[record.number]
                if not matches:
                    del self._series[record.series]
