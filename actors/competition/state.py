"""A competition's records, in memory and in the store. Memory changes only once stored.

Memory has the matches of the ladder and of running tournaments. `history.py` reads the others.
"""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import Self

import trio

from actors.competition import index, records
from actors.competition.cache import Cache
from actors.competition.index import Manifest
from actors.competition.records import (
    LADDER,
    PREFIX,
    Bot,
    Match,
    MatchState,
    Tournament,
    TournamentState,
)
from actors.competition.series import Series, TournamentSeries
from actors.competition.stored_matches import BLOCK, Documents, read_series
from actors.runtime.channels import Wakeup
from actors.runtime.kind import Unavailable
from actors.runtime.spare_time import SpareTime

NOT_RUNNING = "competitions are starting or stopping; try again shortly"
CACHED_TOURNAMENTS, _CACHED_SEATS = 4, 150_000

Record = records.Record | Manifest


def _encode(record: Record) -> bytes:
    return index.encode(record) if isinstance(record, Manifest) else records.encode(record)


class Change:
    """What is to be written together."""

    def __init__(self) -> None:
        self.records: dict[str, tuple[Record, bool]] = {}  # With whether it is to stay.
        self.unheld: dict[str, bytes | None] = {}  # Documents that memory has no copy of.

    def put(self, *changed: Record) -> None:
        self.records |= {record.document: (record, True) for record in changed}

    def delete(self, *gone: Record) -> None:
        self.records |= {record.document: (record, False) for record in gone}


class CompetitionState:
    """Its dictionaries are for others to read only."""

    def __init__(self, store: Documents, spare: SpareTime) -> None:
        self.store, self.spare = store, spare
        self.bots: dict[str, Bot] = {}
        self.tournaments: dict[str, Tournament] = {}
        self.manifests: dict[str, Manifest] = {}
        self.running: dict[str, Match] = {}  # By document.
        self.ladder = Series()
        self.live: dict[str, TournamentSeries] = {}  # Of running tournaments.
        self.staged: dict[str, TournamentSeries] = {}  # Of those being opened.
        self.ended = Cache[TournamentSeries](
            CACHED_TOURNAMENTS, _CACHED_SEATS, lambda one: one.seats
        )
        self._lock = trio.Lock()
        # A failed or cancelled write may have happened all the same. The next one undoes it.
        self._undo: dict[str, Record | None] = {}
        self.changed = trio.Event()  # Set and replaced at each write.
        self.upkeep_due, self.announcement_due = Wakeup(), Wakeup()
        self.abandonment_due = Wakeup()
        self.closed = False

    @classmethod
    async def load(cls, store: Documents, spare: SpareTime) -> Self:
        """Raises `StoreError`."""
        competition, slices = cls(store, spare), spare.slices()
        for prefix in (f"{PREFIX}bots/", f"{PREFIX}tournaments/", records.matches_prefix(LADDER)):
            for name, data in (await store.documents(prefix)).items():
                await slices.pace()
                competition._remember(records.decode(name, data))
        for name, data in (await store.documents(index.MANIFESTS)).items():
            await slices.pace()
            competition._remember(index.decode_manifest(name, data))
        for one in competition.live:
            series = await read_series(store, competition.tournaments[one], slices)
            competition.live[one] = series
            for match in series.matches.values():
                if match.state is MatchState.RUNNING:
                    competition.running[match.document] = match
        return competition

    @contextmanager
    def staging(self, tournament: Tournament) -> Iterator[TournamentSeries]:
        """For matches that are stored ahead of their tournament. Storing that makes them live."""
        self.staged[tournament.id] = TournamentSeries(tournament)
        try:
            yield self.staged[tournament.id]
        finally:
            del self.staged[tournament.id]
            self.upkeep_due.set()

    @asynccontextmanager
    async def changing(self) -> AsyncIterator[Change]:
        """Nothing else changes during the block. Leaving it stores all of the change, or raises."""
        async with self._lock:
            yield (change := Change())
            if change.records or change.unheld or self._undo:
                await self._commit(change)

    async def write_unheld(self, documents: Mapping[str, bytes | None]) -> None:
        """For documents that are new or are to go: a write that is in doubt deletes them."""
        async with self.changing() as change:
            change.unheld |= documents

    async def _commit(self, change: Change) -> None:
        documents = await self._documents(change)
        if self.closed:
            raise Unavailable(NOT_RUNNING)
        try:
            await self.store.write_documents(documents)
        except BaseException:
            self._undo |= dict.fromkeys(change.unheld)
            self._undo |= {name: self._held(one) for name, (one, _) in change.records.items()}
            raise
        else:
            self._undo.clear()
            # Matches first, since a tournament that ends takes its series out of `live`.
            for record, stays in sorted(
                change.records.values(), key=lambda one: not isinstance(one[0], Match)
            ):
                (self._remember if stays else self._forget)(record)
        finally:
            self.changed.set()
            self.changed = trio.Event()

    async def _documents(self, change: Change) -> dict[str, bytes | None]:
        wanted = self._undo | {
            name: one if stays else None for name, (one, stays) in change.records.items()
        }
        documents: dict[str, bytes | None] = {}
        slices = self.spare.slices()
        for name, record in wanted.items():
            if len(documents) > BLOCK:  # A small change does not keep the lock to wait for a turn.
                await slices.pace()
            documents[name] = None if record is None else _encode(record)
        return documents | change.unheld

    def _series(self, match: Match) -> Series:
        return self.ladder if match.series == LADDER else self.live[match.series]

    def _held(self, record: Record) -> Record | None:
        match record:
            case Bot():
                return self.bots.get(record.id)
            case Tournament():
                return self.tournaments.get(record.id)
            case Manifest():
                return self.manifests.get(record.id)
            case Match():
                return self._series(record).matches.get(record.number)

    def _remember(self, record: Record) -> None:
        match record:
            case Match():
                self._series(record).put(record)
                if record.state is MatchState.RUNNING:
                    self.running[record.document] = record
                else:
                    self.running.pop(record.document, None)
            case Bot():
                self.bots[record.id] = record
            case Manifest():
                self.manifests[record.id] = record
            case Tournament():
                self.tournaments[record.id] = record
                self._remember_series_of(record)

    def _remember_series_of(self, record: Tournament) -> None:
        series = self.live.get(record.id)
        if record.state is not TournamentState.RUNNING:
            if series is not None:
                self.ended.put(record.id, self.live.pop(record.id))
                for due in (self.announcement_due, self.abandonment_due, self.upkeep_due):
                    due.set()
        elif series is None:
            self.live[record.id] = self.staged.get(record.id) or TournamentSeries(record)
        else:
            series.note_change()

    def _forget(self, record: Record) -> None:
        match record:
            case Match():
                self._series(record).remove(record)
                if record.state is MatchState.RUNNING:
                    del self.running[record.document]
            case Bot():
                del self.bots[record.id]
            case Manifest():
                del self.manifests[record.id]
            case Tournament():
                del self.tournaments[record.id]
                self.ended.discard(record.id)
                self.upkeep_due.set()
